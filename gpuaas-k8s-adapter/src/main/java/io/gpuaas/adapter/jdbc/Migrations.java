package io.gpuaas.adapter.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.finding.BadInputException;
import java.sql.SQLException;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** Creates and migrates the tables. Version N is the script {@code schema-N.sql}, which never changes once it is released. */
final class Migrations {
    static final int LATEST = 2;

    /** The first half of an advisory lock's key: "gpua" in ASCII. */
    private static final int LOCK = 0x67707561;

    private Migrations() {}

    /** 0 if there are no tables yet. It reads the catalog as a table, since to_regclass may answer from a cache. */
    static int versionOf(Sql sql, Database database) throws SQLException {
        boolean exists = !sql.query(
                        "SELECT 1 FROM pg_catalog.pg_tables WHERE tablename = 'gpuaas_schema' AND schemaname = current_schema()",
                        row -> true)
                .isEmpty();
        int version = exists
                ? sql.query("SELECT coalesce(max(version), 0) FROM gpuaas_schema", row -> row.getInt(1))
                        .get(0)
                : 0;
        if (version > LATEST) {
            throw new BadInputException("The tables in " + database + " have version " + version
                    + ", and this gpuaas knows up to " + LATEST + ". Upgrade gpuaas.");
        }
        return version;
    }

    /** It is part of the caller's transaction, so a crash leaves the old version whole. */
    static void migrate(Sql sql, Database database) throws SQLException {
        if (versionOf(sql, database) < LATEST) {
            sql.run("SELECT pg_advisory_xact_lock(?, 0)", LOCK);
            int version = versionOf(sql, database);
            if (version == 0) {
                sql.run("CREATE TABLE IF NOT EXISTS gpuaas_schema (version integer PRIMARY KEY)");
            }
            for (int next = version + 1; next <= LATEST; next++) {
                sql.run(script(next));
                sql.run("INSERT INTO gpuaas_schema VALUES (?)", next);
            }
        }
    }

    private static String script(int version) {
        return Uncheck.get(() -> IOUtils.toString(
                Objects.requireNonNull(Migrations.class.getResource("schema-" + version + ".sql")), UTF_8));
    }
}
