package io.gpuaas.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuaas.testbed.Cluster;
import io.gpuaas.testbed.Needs;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.TrueBill;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Times {@code gpuaas bill} on a month, whole process, against fetching that month by {@code query_range}.
 *
 * <p>The arguments are a folder for Prometheus's data, which a later run reuses, and optionally the number of nodes.
 */
public final class MonthBenchmark {
    private static final int ROUNDS = 9;
    private static final int CARDS_A_NODE = 8;

    private static final List<String> SAMPLING_QUERIES = List.of(
            "count by (namespace, pod) (DCGM_FI_DEV_GPU_UTIL{pod!=\"\"})",
            "avg by (namespace, pod) (DCGM_FI_PROF_SM_ACTIVE{pod!=\"\"})",
            "count(DCGM_FI_DEV_GPU_UTIL)");

    private final Cluster cluster;
    private final PrometheusServer server;
    private final Path folder;
    private final TrueBill truth;

    private MonthBenchmark(Cluster cluster, PrometheusServer server, Path folder) {
        this.cluster = cluster;
        this.server = server;
        this.folder = folder;
        this.truth = cluster.trueBill();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length < 1 || args.length > 2) {
            System.err.println("Usage, from the project's top folder: MonthBenchmark DATA_FOLDER [NODES]");
            System.exit(2);
        }
        int nodes = args.length == 2 ? Integer.parseInt(args[1]) : 8;
        Path folder = Path.of(args[0], nodes + "-nodes");
        Cluster cluster = Cluster.month(nodes);
        System.out.printf("%d GPUs, 30 days, 30 s scrapes, %,d pods%n", nodes * CARDS_A_NODE, cluster.pods());
        try (PrometheusServer server = PrometheusServer.start(folder)) {
            if (!Files.exists(folder.resolve("filled"))) {
                System.out.println("Filling Prometheus in " + folder);
                cluster.emit(server::write);
                Files.createFile(folder.resolve("filled"));
            }
            awaitCompaction(server);
            new MonthBenchmark(cluster, server, folder).run();
        }
    }

    /** Prometheus looks for blocks to merge once a minute, and that would take CPU from whichever side was running. */
    private static void awaitCompaction(PrometheusServer server) throws InterruptedException {
        System.out.println("Waiting until Prometheus has no more blocks to merge");
        String before = "";
        for (String now = compactions(server); !now.equals(before); now = compactions(server)) {
            before = now;
            Thread.sleep(Duration.ofSeconds(75).toMillis());
        }
    }

    private static String compactions(PrometheusServer server) {
        return server.get("/metrics")
                .lines()
                .filter(line -> line.matches("prometheus_tsdb_compaction(s_total|_populating_block) .*"))
                .collect(Collectors.joining());
    }

    private void run() throws IOException, InterruptedException {
        Files.writeString(folder.resolve("prices.yaml"), Cluster.rateCard());
        // An untimed round warms the page cache for both, and lets the launcher do its one-off work.
        sample();
        bill("auto");
        double[] sampling = new double[ROUNDS];
        double[] remote = new double[ROUNDS];
        double[] range = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            sampling[round] = sample();
            remote[round] = bill("auto");
            range[round] = bill("range");
        }
        report("three query_range calls", sampling, sampling);
        report("gpuaas bill", remote, sampling);
        report("gpuaas bill --read range", range, sampling);
    }

    /** Only fetches: a script would still have to start, and to parse the answers. */
    private double sample() throws InterruptedException {
        settle();
        long start = System.nanoTime();
        for (String query : SAMPLING_QUERIES) {
            server.get("/api/v1/query_range?step=300&start=" + Cluster.START + "&end=" + cluster.end() + "&query="
                    + URLEncoder.encode(query, UTF_8));
        }
        return secondsSince(start);
    }

    private double bill(String readPath) throws IOException, InterruptedException {
        Path output = folder.resolve("bill.json");
        Path errors = folder.resolve("bill.log");
        ProcessBuilder command = new ProcessBuilder(
                        Needs.root().resolve("examples/gpuaas").toString(),
                        "bill",
                        "--prometheus=" + server.url(),
                        "--from=" + Cluster.START,
                        "--to=" + cluster.end(),
                        "--prices=" + folder.resolve("prices.yaml"),
                        "--by=team",
                        "--format=json",
                        "--read=" + readPath)
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile());
        settle();
        long start = System.nanoTime();
        if (command.start().waitFor() != 0) {
            throw new IOException("gpuaas failed: " + Files.readString(errors));
        }
        double seconds = secondsSince(start);
        requireTrue(new ObjectMapper()
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .readTree(output.toFile()));
        return seconds;
    }

    private void requireTrue(JsonNode bill) {
        Map<String, BigDecimal> billed = new HashMap<>();
        bill.get("lines")
                .forEach(line -> billed.put(
                        line.at("/key/team").asText(""),
                        line.get("cost").decimalValue().setScale(2)));
        Map<String, BigDecimal> owed = new HashMap<>();
        truth.lines().forEach((team, line) -> owed.put(team, line.cost()));
        if (!billed.equals(owed)) {
            throw new IllegalStateException("The bill is " + billed + ", but the truth is " + owed);
        }
    }

    /** So that neither side pays for collecting the garbage that the other left. */
    private static void settle() throws InterruptedException {
        System.gc();
        Thread.sleep(2000);
    }

    private static double secondsSince(long start) {
        return (double) (System.nanoTime() - start) / 1e9;
    }

    private static void report(String name, double[] seconds, double[] baseline) {
        DoubleSummaryStatistics range = Arrays.stream(seconds).summaryStatistics();
        System.out.printf(
                "%-26s median %6.2f s (%.2f to %.2f)  %5.1f x%n",
                name, median(seconds), range.getMin(), range.getMax(), median(baseline) / median(seconds));
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
