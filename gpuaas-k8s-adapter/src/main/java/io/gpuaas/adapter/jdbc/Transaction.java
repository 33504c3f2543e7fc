package io.gpuaas.adapter.jdbc;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.text.Texts;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files of one kind, in one transaction. It leaves the connection's settings as it found them. */
final class Transaction implements Store.Writer {
    private static final Logger LOG = LoggerFactory.getLogger(JdbcStore.class);

    private interface Work<T> {
        T run() throws SQLException;
    }

    private final Database database;
    private final Store.Kind kind;
    private final String table;
    private final String activity;
    private final Sql sql;
    private boolean hadAutoCommit;
    private boolean hasTables = true;

    private Transaction(Database database, Store.Kind kind, String activity) {
        this.database = database;
        this.kind = kind;
        this.activity = activity;
        this.table = switch (kind) {
            case LEDGERS -> "gpuaas_ledger_file";
            case BOOKS -> "gpuaas_book_file";
        };
        try {
            this.sql = new Sql(database.connector().connect());
        } catch (SQLException e) {
            throw database.failure("Connecting to", e);
        }
    }

    static Store.Reader toRead(Database database, Store.Kind kind) {
        Transaction reader = new Transaction(database, kind, "Reading");
        return reader.begin("REPEATABLE READ, READ ONLY", () -> {
            reader.hasTables = Migrations.versionOf(reader.sql, database) > 0;
            return reader;
        });
    }

    /** Under a stricter isolation it would not see what was committed while it waited for the lock. */
    static Store.Writer toWrite(Database database, Store.Kind kind) {
        Transaction writer = new Transaction(database, kind, "Writing to");
        return writer.begin("READ COMMITTED", () -> {
            writer.sql.run(
                    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'");
            // A replica that hangs must not stall the others for good.
            writer.sql.run(
                    "SELECT set_config('lock_timeout', '5min', true) WHERE current_setting('lock_timeout') = '0'");
            Migrations.migrate(writer.sql, database);
            // This mode lets readers in, and is the weakest that keeps other writers out.
            writer.sql.run("LOCK TABLE " + writer.table + " IN SHARE ROW EXCLUSIVE MODE");
            return writer;
        });
    }

    private Transaction begin(String isolation, Work<Transaction> work) {
        try {
            return run(() -> {
                hadAutoCommit = sql.connection().getAutoCommit();
                String product = sql.connection().getMetaData().getDatabaseProductName();
                if (!product.equals("PostgreSQL")) {
                    throw new BadInputException(
                            "JdbcStore needs PostgreSQL, and " + database + " is " + Texts.excerpt(product) + ".");
                }
                sql.connection().setAutoCommit(false);
                sql.run("SET TRANSACTION ISOLATION LEVEL " + isolation);
                return work.run();
            });
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private <T> T run(Work<T> work) {
        try {
            return work.run();
        } catch (SQLException e) {
            throw database.failure(activity, e);
        }
    }

    @Override
    public SortedSet<String> names() {
        return new TreeSet<>(
                hasTables ? run(() -> sql.query("SELECT name FROM " + table, row -> row.getString(1))) : List.of());
    }

    @Override
    public Optional<byte[]> read(String name) {
        return hasTables
                ? run(() -> sql.query("SELECT content FROM " + table + " WHERE name = ?", row -> row.getBytes(1), name))
                        .stream()
                        .findFirst()
                : Optional.empty();
    }

    @Override
    public void write(String name, byte[] bytes) {
        if (!kind.hasName(name)) {
            throw new BadInputException(
                    "'" + Texts.excerpt(name) + "' is no name of a file that " + database + " can keep");
        }
        delete(name);
        run(() -> {
            sql.run("INSERT INTO " + table + " VALUES (?, ?)", name, bytes);
            if (kind == Store.Kind.BOOKS) {
                StatementRows.insert(sql, name, bytes);
                InvoiceRows.insert(sql, name, bytes);
            }
            return true;
        });
    }

    @Override
    public void delete(String name) {
        run(() -> {
            sql.run("DELETE FROM " + table + " WHERE name = ?", name);
            return true;
        });
    }

    @Override
    public void commit() {
        run(() -> {
            sql.connection().commit();
            return true;
        });
    }

    @Override
    public void close() {
        try (Connection connection = sql.connection()) {
            if (!connection.getAutoCommit()) {
                connection.rollback();
                connection.setAutoCommit(hadAutoCommit);
            }
        } catch (SQLException e) {
            // All was committed or reported before, and the server rolls back what a lost connection leaves.
            LOG.debug("The connection to {} did not close cleanly", database, e);
        }
    }
}
