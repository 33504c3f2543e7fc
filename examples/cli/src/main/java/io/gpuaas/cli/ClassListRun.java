package io.gpuaas.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cli.demo.ReferenceMonth;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Loads the classes that a real run needs, so that the launcher can have the JVM archive them. That saves each run half
 * a second. The argument is a rate card.
 */
public final class ClassListRun {
    private static final byte[] ONE_NAME =
            "{\"status\":\"success\",\"data\":[\"DCGM_FI_PROF_SM_ACTIVE\"]}".getBytes(UTF_8);

    private static final byte[] NO_NAME = "{\"status\":\"success\",\"data\":[]}".getBytes(UTF_8);

    private ClassListRun() {}

    public static void main(String[] args) throws IOException {
        for (String format : List.of("table", "json")) {
            run("demo", "--prices", args[0], "--by", "team,queue", "--format", format);
        }
        billFromLedgers(args[0]);
        // This bill finds no samples, but by then it has made each kind of request.
        HttpServer stub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        stub.createContext("/", exchange -> {
            boolean isRead = exchange.getRequestURI().getPath().endsWith("/read");
            exchange.getResponseHeaders()
                    .add("Content-Type", isRead ? "application/x-streamed-protobuf" : "application/json");
            exchange.sendResponseHeaders(200, 0);
            boolean isProbe = exchange.getRequestURI().toString().contains("no_such_metric");
            exchange.getResponseBody().write(isRead ? new byte[0] : isProbe ? NO_NAME : ONE_NAME);
            exchange.close();
        });
        stub.start();
        String url = "http://localhost:" + stub.getAddress().getPort();
        run(
                "bill",
                "--prometheus",
                url,
                "--from",
                "2026-09-01",
                "--to",
                "2026-09-02T00:00:00Z",
                "--prices",
                args[0],
                "--timeout",
                "5s");
        stub.stop(0);
    }

    private static void billFromLedgers(String prices) throws IOException {
        Path folder = Files.createTempDirectory("gpuaas");
        LedgerFiles.write(
                Meter.standard().read(new ReferenceMonth(), Window.parse("2026-09-01", "2026-09-03")), folder);
        run("bill", "--ledger", folder.toString(), "--from", "2026-09-01", "--to", "2026-09-03", "--prices", prices);
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(folder);
    }

    private static void run(String... args) {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        Main.run(args, nowhere, nowhere);
    }
}
