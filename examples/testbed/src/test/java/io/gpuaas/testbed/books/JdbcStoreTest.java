package io.gpuaas.testbed.books;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuaas.adapter.jdbc.JdbcStore;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.fixture.StoreContract;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.invoice.InvoiceBook;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.store.FolderStore;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Needs;
import io.gpuaas.testbed.PostgresServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Both stores, the second on a real PostgreSQL. */
class JdbcStoreTest {
    private static final Window DAYS = Window.parse("2020-09-01", "2020-09-03");
    private static final String TEAM = "a'; DROP TABLE gpuaas_statement; --\"é";
    private static PostgresServer server;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() throws Exception {
        server = PostgresServer.start();
    }

    @AfterAll
    static void stop() throws Exception {
        if (server != null) {
            server.close();
        }
    }

    private static Ledger ledger() {
        return Fixture.withCards(3, "H100")
                .during(DAYS)
                .team(TEAM)
                .team("ads")
                .forHours(10)
                .ledger();
    }

    private static Chargeback at(String price) {
        return Chargeback.of(ledger(), RateCard.flat(price), CostPolicy.standard());
    }

    private static List<String> query(String url, String sql, String... parameters) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setString(i + 1, parameters[i]);
            }
            List<String> rows = new ArrayList<>();
            if (statement.execute()) {
                try (ResultSet found = statement.getResultSet()) {
                    while (found.next()) {
                        rows.add(found.getString(1));
                    }
                }
            }
            return rows;
        }
    }

    @Test
    void bothStoresKeepTheContract() {
        AtomicInteger next = new AtomicInteger();
        StoreContract.verify(() -> FolderStore.at(folder.resolve("store" + next.incrementAndGet())));
        StoreContract.verify(() -> JdbcStore.at(server.newSchema()));
    }

    @Test
    void soDoesAHostsDataSourceWithOtherDefaults() {
        StoreContract.verify(() -> {
            PGSimpleDataSource source = new PGSimpleDataSource();
            source.setUrl(server.newSchema());
            source.setOptions("-c default_transaction_isolation=serializable -c synchronous_commit=off");
            return JdbcStore.of(source);
        });
    }

    @Test
    void theContractFailsAStoreThatLosesWrites() {
        Store forgetful = new Store() {
            @Override
            public Reader reader(Kind kind) {
                return FolderStore.at(folder.resolve("read")).reader(kind);
            }

            @Override
            public Writer writer(Kind kind) {
                return FolderStore.at(folder.resolve("written")).writer(kind);
            }
        };
        assertThatThrownBy(() -> StoreContract.verify(() -> forgetful))
                .isInstanceOf(AssertionError.class)
                .hasMessageStartingWith("Files come back");
    }

    @Test
    void closedLinesAreRowsThatSumWithTheirCorrections() throws SQLException {
        String url = server.newSchema();
        StatementFolder books = StatementFolder.at(JdbcStore.at(url));
        books.close(at("USD 2"));
        books.correct(at("USD 2.50"), "New price");

        assertThat(
                        query(
                                url,
                                "SELECT concat(payer, ' ', sum(cost), ' ', sum(gpu_hours)) FROM gpuaas_statement_line WHERE bearer = 'payer' GROUP BY payer"))
                .containsExactlyInAnyOrder(TEAM + " 120.00 48", "ads 25.00 10");
        assertThat(query(
                        url,
                        "SELECT sum(amount) FROM gpuaas_statement_entry UNION SELECT sum(total) FROM gpuaas_statement"))
                .containsExactly("360.00");
        assertThat(query(url, "SELECT key ->> 'team' FROM gpuaas_statement_line WHERE payer = ?", TEAM))
                .containsExactly(TEAM, TEAM);
    }

    @Test
    void invoicesAreRowsTooAndTablesOfVersion1AreMigrated() throws SQLException {
        String url = server.newSchema();
        StatementFolder.at(JdbcStore.at(url)).close(at("USD 2"));
        query(url, "DROP TABLE gpuaas_invoice_line, gpuaas_invoice; DELETE FROM gpuaas_schema WHERE version > 1");
        InvoiceBook book = InvoiceBook.at(JdbcStore.at(url));
        Function<String, Invoices> at = price -> Billing.of(
                        RateCard.flat(price), Contracts.of(Terms.none().withTax("VAT", 0.1)))
                .invoices(ledger());

        assertThat(book.read(DAYS)).isEmpty();
        book.close(at.apply("USD 2"));
        book.correct(at.apply("USD 1.50"), "New price");

        assertThat(query(
                        url,
                        "SELECT concat_ws(' ', number, corrects, total) FROM gpuaas_invoice WHERE payer = ? ORDER BY number",
                        TEAM))
                .containsExactly("INV-000001 105.60", "INV-000003 INV-000001 -26.40");
        assertThat(query(url, "SELECT sum(amount) FROM gpuaas_invoice_line")).containsExactly("87.00");
        JdbcStore.at(url).copyTo(FolderStore.at(folder));
        assertThat(InvoiceBook.at(folder).read(DAYS)).hasSize(2).isEqualTo(book.read(DAYS));
    }

    @Test
    void aLaterSchemaOnTheSearchPathKeepsItsOwnBooks() {
        String first = server.newSchema();
        String both = server.newSchema() + "," + first.replaceFirst(".*currentSchema=", "");
        StatementFolder.at(JdbcStore.at(first)).close(at("USD 2"));

        assertThat(StatementFolder.at(JdbcStore.at(both)).periods()).isEmpty();
        assertThat(StatementFolder.at(JdbcStore.at(both))
                        .close(at("USD 3"))
                        .line("ads")
                        .cost())
                .isEqualTo(Money.parse("USD 30"));
    }

    @Test
    void aWriterThatWaitsTooLongIsTold() {
        String url = server.newSchema();
        StatementFolder.at(JdbcStore.at(url)).close(at("USD 2"));

        try (Store.Writer other = JdbcStore.at(url).writer(Store.Kind.BOOKS)) {
            assertThatThrownBy(() ->
                            JdbcStore.at(url + "&options=-c%20lock_timeout=50").writer(Store.Kind.BOOKS))
                    .hasMessageContaining("Another writer holds the lock");
            assertThat(other.names()).isNotEmpty();
        }
    }

    @Test
    void ofTwoReplicasWithDifferentFiguresOneClosesAndOneIsRefused() {
        String url = server.newSchema();
        List<CompletableFuture<String>> closes = Stream.of("USD 2", "USD 3")
                .map(price -> CompletableFuture.supplyAsync(
                                () -> StatementFolder.at(JdbcStore.at(url))
                                        .close(at(price))
                                        .id(),
                                task -> new Thread(task).start())
                        .exceptionally(e -> e.getCause().getClass().getSimpleName()))
                .toList();
        assertThat(closes)
                .map(CompletableFuture::join)
                .containsExactlyInAnyOrder("statement-2020-09-01_2020-09-03", "BadInputException");
    }

    @Test
    void aStatementOfEitherFormatSurvivesJsonbButNoEdit() throws Exception {
        List<ClosedStatement> all = new ArrayList<>(List.of(ClosedStatement.of(at("USD 2.50"))));
        try (Stream<Path> files =
                Files.list(Needs.root().resolve("gpuaas-cost/src/test/resources/statements/format-1"))) {
            files.map(ClosedStatement::read).forEach(all::add);
        }
        String url = server.newSchema();
        for (ClosedStatement issued : all) {
            String stored = query(url, "SELECT ?::jsonb::text", issued.toJson()).get(0);
            assertThat(stored).doesNotStartWith("{\"format\"");
            assertThat(ClosedStatement.parse(stored).toJson()).isEqualTo(issued.toJson());
            assertThatThrownBy(() -> ClosedStatement.parse(stored.replace("\"ads\"", "\"adz\"")))
                    .hasMessageContaining("changed after the close");
        }
        assertThat(all).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gpuaas-allocation/src/test/resources/ledgers",
                "gpuaas-cost/src/test/resources/ledgers",
                "gpuaas-cost/src/test/resources/statements/format-1"
            })
    void theFilesOfEarlierReleasesGoInAndComeBackUnchanged(String name) throws IOException {
        Path old = Needs.root().resolve(name);
        Store database = JdbcStore.at(server.newSchema());
        List<String> copied = FolderStore.at(old).copyTo(database);
        assertThat(FolderStore.at(old).copyTo(database)).isEmpty();
        database.copyTo(FolderStore.at(folder));
        try (Stream<Path> files = Files.walk(old)) {
            assertThat(copied).hasSize((int) files.filter(Files::isRegularFile).count());
        }
        assertThat(copied)
                .allSatisfy(file -> assertThat(folder.resolve(file)).hasSameBinaryContentAs(old.resolve(file)));
    }

    @Test
    void otherBooksAreNeverMixedIn() {
        Store database = JdbcStore.at(server.newSchema());
        StatementFolder.at(database).close(at("USD 2"));
        StatementFolder.at(folder).close(at("USD 3"));
        LedgerFiles.write(Fixture.withCards(1, "H100").during(DAYS).ledger(), folder);
        assertThatThrownBy(() -> FolderStore.at(folder).copyTo(database)).hasMessageContaining("Nothing was copied");
        assertThatThrownBy(() -> LedgerFiles.read(DAYS, database)).hasMessageContaining("There is no .ledger file");
    }

    @Test
    void tablesOfALaterReleaseAreRefused() throws SQLException {
        String url = server.newSchema();
        StatementFolder books = StatementFolder.at(JdbcStore.at(url));
        books.close(at("USD 2"));
        query(url, "INSERT INTO gpuaas_schema VALUES (99)");
        assertThatThrownBy(books::periods).hasMessageContaining("Upgrade gpuaas");
    }

    @Test
    void noFailureShowsThePassword() {
        String url = server.newSchema();
        for (String wrong : List.of(
                url.replace("user=gpuaas", "user=other"),
                url.replace("/postgres?", "/none?"),
                url + "_none",
                url + "&sslmode=" + PostgresServer.PASSWORD,
                url.replace("?", ";"),
                url + "%",
                url.replace("//", "//a:" + PostgresServer.PASSWORD + "@"))) {
            Throwable failure =
                    catchThrowable(() -> StatementFolder.at(JdbcStore.at(wrong)).close(at("USD 2")));
            assertThat(failure).isInstanceOfAny(SourceException.class, BadInputException.class);
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            assertThat(trace.toString()).doesNotContain(PostgresServer.PASSWORD);
        }
    }
}
