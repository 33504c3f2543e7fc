package io.gpuaas.benchmarks;

import io.airlift.compress.snappy.SnappyCompressor;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.wire.ReadQuery;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Cluster;
import io.gpuaas.testbed.PostgresServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Times whole processes on a month of 512 GPUs. The bill runs in 256 MB, against draining the raw chunks of only what it
 * needs. The bill from saved ledgers and the reviews, which are run once, are compared with that bill, and the bill from PostgreSQL with that from a folder.
 *
 * <p>The argument is a folder for Prometheus's data.
 */
public final class FleetBenchmark {
    private static final int ROUNDS = Integer.getInteger("rounds", 3);
    private static final String HEAP = "-Xmx256m";
    private static final String REVIEW_HEAP = "-Xmx512m";

    /** Here the names of GPU pods alone begin so. A real cluster has no such shortcut, and the meter does not use it. */
    private static final LabelMatcher GPU_PODS = LabelMatcher.parse("pod=~job-.*");

    private static final List<Selector> NEEDED = List.of(
            Selector.of("kube_pod_status_phase", GPU_PODS),
            Selector.of("DCGM_FI_PROF_SM_ACTIVE"),
            Selector.of("DCGM_FI_DEV_GPU_UTIL"),
            Selector.of("kube_pod_container_resource_requests", LabelMatcher.parse("resource=nvidia_com_gpu")),
            Selector.of("kube_pod_labels", GPU_PODS));

    private FleetBenchmark() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length != 1) {
            System.err.println("Usage, from the project's top folder: FleetBenchmark DATA_FOLDER");
            System.exit(2);
        }
        try (StoredMonth month = new StoredMonth(Path.of(args[0]), 64);
                PostgresServer postgres = PostgresServer.start()) {
            String server = "--prometheus=" + month.server.url();
            Path ledgers = month.folder.resolve("ledgers");
            String newPrices = "--prices="
                    + Files.writeString(
                            month.folder.resolve("new.yaml"), Cluster.rateCard().replace("2.10", "1.93"));
            // These are untimed, and warm the page cache.
            drain(month);
            month.run(REVIEW_HEAP, "meter", server, "--out=" + ledgers);
            month.run(HEAP, "bill", server, newPrices, "--format=json");
            Map<String, BigDecimal> repriced = month.billed();
            String page = "--out=" + month.folder.resolve("report.html");
            String database = postgres.newSchema();
            month.run(REVIEW_HEAP, "meter", "--ledger=" + ledgers, "--out=" + database);
            Timings timings = new Timings();
            for (int round = 0; round < ROUNDS; round++) {
                timings.add("drain", drain(month));
                timings.add("bill", month.bill(HEAP));
                timings.add(
                        "bill --ledger", month.run(HEAP, "bill", "--ledger=" + ledgers, newPrices, "--format=json"));
                month.requireBill(repriced);
                timings.add(
                        "bill --ledger jdbc",
                        month.run(HEAP, "bill", "--ledger=" + database, newPrices, "--format=json"));
                month.requireBill(repriced);
            }
            timings.report("drain", "bill");
            timings.report("bill --ledger", "bill --ledger jdbc");
            timings.add("explain", month.runOnServer(REVIEW_HEAP, "explain", List.of()));
            timings.add("report", month.runOnServer(REVIEW_HEAP, "report", List.of(page)));
            timings.add("report --by pod", month.runOnServer(REVIEW_HEAP, "report", List.of("--by=pod", page)));
            timings.report("bill", "bill --ledger", "explain", "report", "report --by pod");
        }
    }

    /** All five at once, each in one request, with the bytes thrown away. */
    private static double drain(StoredMonth month) throws InterruptedException {
        long start = Timings.start();
        long least = NEEDED.stream()
                .map(series ->
                        CompletableFuture.supplyAsync(() -> drain(month, series), task -> new Thread(task).start()))
                .toList()
                .stream()
                .mapToLong(CompletableFuture::join)
                .min()
                .orElseThrow();
        if (least < month.cluster.pods()) {
            throw new IllegalStateException("A metric gave only " + least + " bytes");
        }
        return Timings.secondsSince(start);
    }

    private static long drain(StoredMonth month, Selector series) {
        byte[] query = ReadQuery.request(List.of(new ReadQuery(series, Window.of(Cluster.START, month.cluster.end()))));
        SnappyCompressor snappy = new SnappyCompressor();
        byte[] packed = new byte[snappy.maxCompressedLength(query.length)];
        try {
            HttpURLConnection request = (HttpURLConnection)
                    URI.create(month.server.url() + "/api/v1/read").toURL().openConnection();
            request.setDoOutput(true);
            request.getOutputStream()
                    .write(packed, 0, snappy.compress(query, 0, query.length, packed, 0, packed.length));
            try (InputStream body = request.getInputStream()) {
                return body.transferTo(OutputStream.nullOutputStream());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
