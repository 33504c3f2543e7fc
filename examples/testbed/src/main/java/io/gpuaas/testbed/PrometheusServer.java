package io.gpuaas.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** A real Prometheus on the loopback interface, filled by remote write. */
public final class PrometheusServer implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final String HEAD = "prometheus_tsdb_head_";

    /** One and a half blocks. */
    private static final Duration LONGEST_HEAD = Duration.ofHours(36);

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final Process process;
    private final String url;

    private PrometheusServer(Process process, String url) {
        this.process = process;
        this.url = url;
    }

    public static PrometheusServer start(Path folder) throws IOException, InterruptedException {
        return start(folder, "", "");
    }

    /** Starts a server that keeps its data in the folder. The path prefix is empty, or begins with a slash. */
    public static PrometheusServer start(Path folder, String configuration, String pathPrefix)
            throws IOException, InterruptedException {
        Path program = Needs.prometheus();
        Path log = Files.createDirectories(folder).resolve("prometheus.log");
        String address = "127.0.0.1:" + freePort();
        Process process = new ProcessBuilder(
                        program.toString(),
                        "--config.file=" + Files.writeString(folder.resolve("prometheus.yml"), configuration),
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--storage.tsdb.retention.time=20y",
                        "--storage.tsdb.min-block-duration=24h",
                        "--web.enable-remote-write-receiver",
                        "--web.route-prefix=" + (pathPrefix.isEmpty() ? "/" : pathPrefix),
                        "--web.listen-address=" + address)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        PrometheusServer server = new PrometheusServer(process, "http://" + address + pathPrefix);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!server.isReady()) {
            if (!process.isAlive() || System.nanoTime() > deadline) {
                server.close();
                throw new IOException("Prometheus did not start: " + Files.readString(log));
            }
            Thread.sleep(20);
        }
        return server;
    }

    /** A port on the loopback interface on which nothing listens. */
    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private boolean isReady() throws InterruptedException {
        try {
            return send(request("/-/ready")).statusCode() == 200;
        } catch (IOException notListeningYet) {
            return false;
        }
    }

    public String url() {
        return url;
    }

    /** Returns the body of an answer that must succeed. */
    public String get(String path) {
        return successOf(request(path));
    }

    /** Stores samples. Prometheus refuses those that are over 12 hours older than its newest. */
    public void write(List<Series> batch) {
        successOf(request("/api/v1/write")
                .header("Content-Type", "application/x-protobuf")
                .header("Content-Encoding", "snappy")
                .POST(HttpRequest.BodyPublishers.ofByteArray(WriteRequest.encode(batch))));
        // Prometheus 2.42 can lose the first sample of a series that is written while it trims its head block.
        while (isTrimming()) {
            LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
        }
    }

    private boolean isTrimming() {
        Map<String, Double> head = get("/metrics")
                .lines()
                .filter(line -> line.startsWith(HEAD))
                .collect(Collectors.toMap(
                        line -> line.substring(HEAD.length(), line.lastIndexOf(' ')),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
        return head.getOrDefault("max_time", 0d) - head.getOrDefault("min_time", 0d) > LONGEST_HEAD.toMillis()
                || head.getOrDefault("gc_duration_seconds_count", 0d) < head.getOrDefault("truncations_total", 0d);
    }

    private String successOf(HttpRequest.Builder request) {
        try {
            HttpResponse<String> answer = send(request);
            if (answer.statusCode() / 100 != 2) {
                throw new IOException("Prometheus answered " + answer.statusCode() + ": " + answer.body());
            }
            return answer.body();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(url + path)).timeout(PATIENCE);
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
