package io.gpuaas.adapter.jdbc;

import io.gpuaas.model.store.Store;
import java.io.Reader;
import java.io.Writer;
import java.util.List;
import javax.sql.DataSource;

/**
 * Keeps ledgers and closed books in the current schema of a PostgreSQL database. The first write creates or migrates its
 * tables. A reader sees one moment, and a writer is one transaction. Each takes one connection until it is closed.
 *
 * <pre>{@code
 * Store store = JdbcStore.of(dataSource);
 * LedgerFiles.write(ledger, store);
 * StatementFolder.at(store).close(chargeback);
 * }</pre>
 */
public final class JdbcStore implements Store {
    private final Database database;

    private JdbcStore(Database database) {
        this.database = database;
    }

    /** Uses the host's pool. gpuaas commits by itself, so its connections must not join the host's transactions. */
    public static JdbcStore of(DataSource source) {
        return new JdbcStore(new Database(source::getConnection, "the database", List.of()));
    }

    /**
     * Connects for each use, with no pool, to a URL such as {@code jdbc:postgresql://host/books?user=gpuaas}. The driver must
     * be on the class path. No message shows a password.
     */
    public static JdbcStore at(String url) {
        return new JdbcStore(JdbcUrl.parse(url));
    }

    @Override
    public Reader reader(Kind kind) {
        return Transaction.toRead(database, kind);
    }

    @Override
    public Writer writer(Kind kind) {
        return Transaction.toWrite(database, kind);
    }

    /** Returns the URL with no credentials, if it has one. */
    @Override
    public String toString() {
        return database.name();
    }
}
