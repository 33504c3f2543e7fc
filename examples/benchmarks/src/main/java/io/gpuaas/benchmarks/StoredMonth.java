package io.gpuaas.benchmarks;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuaas.model.value.Lists;
import io.gpuaas.testbed.Cluster;
import io.gpuaas.testbed.Needs;
import io.gpuaas.testbed.PrometheusServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A seeded month in a real Prometheus, and the launcher run against it. A later run reuses the folder. */
final class StoredMonth implements AutoCloseable {
    private static final int CARDS_A_NODE = 8;
    /** Prometheus merges its blocks to this length when it keeps 23 to 67 days. */
    private static final long BLOCK_MILLIS = Duration.ofHours(54).toMillis();

    final Cluster cluster;
    final PrometheusServer server;
    final Path folder;
    private final Map<String, BigDecimal> owed;
    private final Map<String, BigDecimal> owedBySamples;

    StoredMonth(Path data, int nodes) throws IOException, InterruptedException {
        this.folder = data.resolve(nodes * CARDS_A_NODE + "-gpus");
        this.cluster = Cluster.month(nodes);
        System.out.printf("%d GPUs, 30 days, 30 s scrapes, %,d GPU pods%n", nodes * CARDS_A_NODE, cluster.pods());
        if (!Files.exists(folder.resolve("filled"))) {
            System.out.println("Writing Prometheus's blocks in " + folder);
            fill();
            Files.createFile(folder.resolve("filled"));
        }
        Files.writeString(folder.resolve("prices.yaml"), Cluster.rateCard());
        this.owed = cluster.trueJoinedCosts();
        this.owedBySamples = cluster.trueBill().costs();
        this.server = PrometheusServer.start(folder, "", "", "20y", "--storage.tsdb.max-block-duration=54h");
    }

    private void fill() throws IOException {
        long first = Cluster.START.toEpochMilli() - Cluster.MARGIN;
        long end = cluster.end().toEpochMilli() + Cluster.MARGIN;
        for (long from = first - first % BLOCK_MILLIS; from < end; from += BLOCK_MILLIS) {
            long to = Math.min(end, from + BLOCK_MILLIS);
            BlockWriter block = new BlockWriter();
            cluster.emit(from, to, block::add);
            cluster.emitKubeState(from, to, block::add);
            block.write(folder.resolve("data"), from, to);
        }
    }

    /** Returns the seconds from starting the launcher to its exit. */
    double run(String javaOptions, String... words) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of(Needs.root().resolve("examples/gpuaas").toString()));
        Collections.addAll(command, words);
        Collections.addAll(command, "--from=" + Cluster.START, "--to=" + cluster.end());
        Path errors = folder.resolve("errors.log");
        ProcessBuilder process = new ProcessBuilder(command)
                .redirectOutput(folder.resolve("output.json").toFile())
                .redirectError(errors.toFile());
        process.environment().put("JAVA_OPTS", javaOptions);
        long start = Timings.start();
        if (process.start().waitFor() != 0) {
            throw new IOException("gpuaas failed: " + Files.readString(errors));
        }
        return Timings.secondsSince(start);
    }

    /** Bills from Prometheus, and checks the bill against the true one. */
    double bill(String javaOptions, String... flags) throws IOException, InterruptedException {
        double seconds = runOnServer(javaOptions, "bill", Lists.concat(List.of("--format=json"), List.of(flags)));
        requireBill(List.of(flags).contains("--dcgm-only") ? owedBySamples : owed);
        return seconds;
    }

    double runOnServer(String javaOptions, String command, List<String> flags)
            throws IOException, InterruptedException {
        List<String> words =
                List.of(command, "--prometheus=" + server.url(), "--prices=" + folder.resolve("prices.yaml"));
        return run(javaOptions, Lists.concat(words, flags).toArray(String[]::new));
    }

    /** What the last run billed each team. */
    Map<String, BigDecimal> billed() throws IOException {
        Map<String, BigDecimal> billed = new HashMap<>();
        new ObjectMapper()
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .readTree(folder.resolve("output.json").toFile())
                .get("lines")
                .forEach(line -> billed.put(
                        line.at("/key/team").asText(""),
                        line.get("cost").decimalValue().setScale(2)));
        return billed;
    }

    void requireBill(Map<String, BigDecimal> expected) throws IOException {
        if (!billed().equals(expected)) {
            throw new IllegalStateException("The bill is " + billed() + ", but should be " + expected);
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
