package io.gpuaas.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A real PostgreSQL on the loopback interface, which asks for a password. */
public final class PostgresServer implements AutoCloseable {
    public static final String PASSWORD = "s3cret-Pa55";
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final Path initdb = Needs.program("initdb").toRealPath();
    private final Path folder = Files.createTempDirectory("gpuaas-postgres");
    private final int port = LocalStore.freePort();
    private final AtomicInteger schemas = new AtomicInteger();
    private volatile Process process;

    private PostgresServer() throws IOException, InterruptedException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        Path password = Files.writeString(folder.resolve("password"), PASSWORD);
        if (run(
                                "initdb",
                                "-U",
                                "gpuaas",
                                "-A",
                                "scram-sha-256",
                                "--pwfile=" + password,
                                "-E",
                                "UTF8",
                                "--no-locale",
                                "--no-sync")
                        .waitFor()
                != 0) {
            throw failure();
        }
        this.process = launch();
        Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    }

    public static PostgresServer start() throws IOException, InterruptedException {
        return new PostgresServer();
    }

    /** PostgreSQL refuses to run as root. */
    private Process run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(
                System.getProperty("user.name").equals("root")
                        ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
                        : List.of());
        Collections.addAll(
                command,
                initdb.resolveSibling(program).toString(),
                "-D",
                folder.resolve("data").toString());
        Collections.addAll(command, arguments);
        return new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
    }

    private Process launch() throws IOException, InterruptedException {
        Process started = run("postgres", "-h", "127.0.0.1", "-p", Integer.toString(port), "-k", "");
        for (long deadline = System.nanoTime() + TIMEOUT.toNanos();
                started.isAlive() && System.nanoTime() < deadline;
                Thread.sleep(20)) {
            try {
                execute("SELECT 1");
                return started;
            } catch (SQLException notReadyYet) {
                // It is asked again.
            }
        }
        started.destroyForcibly();
        throw failure();
    }

    private IOException failure() throws IOException {
        return new IOException("PostgreSQL did not start: " + Files.readString(folder.resolve("log")));
    }

    private String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=gpuaas&password=" + PASSWORD;
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url());
                PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.execute();
        }
    }

    /** Makes an empty schema, and returns its URL. */
    public String newSchema() {
        String name = "books_" + schemas.incrementAndGet();
        try {
            execute("CREATE SCHEMA " + name);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return url() + "&currentSchema=" + name;
    }

    /** Kills all its processes, with no chance to write anything. */
    public void kill() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    /** Starts it again after {@link #kill}, and waits until it has recovered. */
    public void restart() throws IOException, InterruptedException {
        // A child that was forked at the last moment takes a little while to notice.
        for (int tries = 1; ; tries++) {
            try {
                process = launch();
                return;
            } catch (IOException e) {
                if (tries == 20) {
                    throw e;
                }
                Thread.sleep(200);
            }
        }
    }

    @Override
    public void close() throws IOException {
        run("pg_ctl", "stop", "-m", "immediate").onExit().join();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
