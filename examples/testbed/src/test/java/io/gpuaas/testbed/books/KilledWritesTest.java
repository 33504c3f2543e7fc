package io.gpuaas.testbed.books;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.store.Store;
import io.gpuaas.testbed.PostgresServer;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Kills a writer, or its database, at seeded moments. {@code -Dgpuaas.kills=N} makes N runs of each. */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class KilledWritesTest {
    private static final int RUNS = Integer.getInteger("gpuaas.kills", 3);

    @TempDir
    Path folder;

    @Test
    void aWriterOfAFolder() throws Exception {
        for (int seed = 0; seed < RUNS; seed++) {
            String place = folder.resolve("run-" + seed).toString();
            assertWhole(
                    place,
                    writeUntilKilled(place, seed, writer -> writer.toHandle().destroyForcibly()));
        }
    }

    @Test
    void aWriterOfADatabaseOrTheDatabaseItself() throws Exception {
        try (PostgresServer server = PostgresServer.start()) {
            for (int seed = 0; seed < 2 * RUNS; seed++) {
                String url = server.newSchema();
                boolean killsServer = seed % 2 == 0;
                int steps = writeUntilKilled(
                        url,
                        seed,
                        killsServer
                                ? writer -> server.kill()
                                : writer -> writer.toHandle().destroyForcibly());
                if (killsServer) {
                    server.restart();
                }
                assertRowsMatchFiles(url);
                assertWhole(url, steps);
            }
        }
    }

    /** Returns how many steps were acknowledged. The kill comes a seeded part of the way into a step. */
    private static int writeUntilKilled(String place, int seed, Consumer<Process> kill) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        Process writer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Bookkeeper.class.getName(),
                        place)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try (BufferedReader steps = writer.inputReader()) {
            int before = random.nextInt(3, 7);
            long[] times = new long[before];
            for (int step = 0; step < before; step++) {
                assertThat(steps.readLine()).isNotNull();
                times[step] = System.nanoTime();
            }
            LockSupport.parkNanos((long) (random.nextDouble() * (double) (times[before - 1] - times[before - 3])));
            kill.accept(writer);
            int all = before + (int) steps.lines().count();
            assertThat(writer.waitFor()).as("the writer did not finish").isNotZero();
            return all;
        }
    }

    private static void assertRowsMatchFiles(String url) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                PreparedStatement query = connection.prepareStatement(
                        "SELECT (SELECT count(*) FROM gpuaas_book_file WHERE name LIKE 'statement%'), count(*), sum(amount) FROM gpuaas_statement_entry");
                ResultSet row = query.executeQuery()) {
            assertThat(row.next()).isTrue();
            assertThat(row.getInt(2)).isEqualTo(row.getInt(1) * Bookkeeper.TEAMS);
            assertThat(row.getInt(3)).isEqualTo(row.getInt(1) * Bookkeeper.TEAMS * 72);
        }
    }

    private static void assertWhole(String place, int steps) {
        Store store = Bookkeeper.storeAt(place);
        StatementFolder books = StatementFolder.at(store);
        int metered = (steps + 1) / 2;
        int closed = steps / 2;
        Function<Integer, GpuTime> held = number ->
                LedgerFiles.read(Bookkeeper.period(number), store).usage().allocated();
        GpuTime whole = GpuTime.ofHours(72L * Bookkeeper.TEAMS);
        assertThat(IntStream.range(0, metered).boxed().map(held)).containsOnly(whole);
        assertThat(books.periods())
                .hasSizeBetween(closed, closed + 1)
                .allSatisfy(period -> assertThat(books.read(period))
                        .singleElement()
                        .returns(Money.parse("USD 2880"), ClosedStatement::total));
        // The period in hand is either whole or refused, and the next run completes it.
        Throwable refusal = catchThrowable(() -> assertThat(held.apply(metered)).isEqualTo(whole));
        assertThat(refusal == null || refusal instanceof SourceException)
                .as("%s", refusal)
                .isTrue();
        Bookkeeper.meter(store, metered);
        assertThat(held.apply(metered)).isEqualTo(whole);
        assertThat(Bookkeeper.close(store, closed).total()).isEqualTo(Money.parse("USD 2880"));
    }
}
