package io.gpuaas.benchmarks;

import io.airlift.compress.snappy.SnappyCompressor;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.wire.ReadQuery;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Cluster;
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
import java.util.stream.Stream;

/**
 * Times {@code gpuaas bill} on a month of 512 GPUs in a heap of 256 MB, whole process: against draining two gauges' raw
 * chunks, and against billing again from saved ledgers at new prices.
 *
 * <p>The argument is a folder for Prometheus's data.
 */
public final class FleetBenchmark {
    private static final int ROUNDS = 7;
    private static final String HEAP = "-Xmx256m";

    private FleetBenchmark() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length != 1) {
            System.err.println("Usage, from the project's top folder: FleetBenchmark DATA_FOLDER");
            System.exit(2);
        }
        try (StoredMonth month = new StoredMonth(Path.of(args[0]), 64)) {
            String server = "--prometheus=" + month.server.url();
            Path ledgers = month.folder.resolve("ledgers");
            String newPrices = "--prices="
                    + Files.writeString(
                            month.folder.resolve("new.yaml"), Cluster.rateCard().replace("2.10", "1.93"));
            // These are untimed, and warm the page cache.
            drain(month);
            month.run(HEAP, "meter", server, "--out=" + ledgers);
            month.run(HEAP, "bill", server, newPrices, "--format=json");
            Map<String, BigDecimal> repriced = month.billed();
            double[] drain = new double[ROUNDS];
            double[] bill = new double[ROUNDS];
            double[] again = new double[ROUNDS];
            for (int round = 0; round < ROUNDS; round++) {
                drain[round] = drain(month);
                bill[round] = month.bill(HEAP, "auto");
                again[round] = month.run(HEAP, "bill", "--ledger=" + ledgers, newPrices, "--format=json");
                month.requireBill(repriced);
            }
            Timings.report("draining two gauges", drain, drain);
            Timings.report("bill --prometheus", bill, drain);
            Timings.report("bill --ledger, against that", again, bill);
        }
    }

    /** Both gauges at once, each in one request, with the bytes thrown away. */
    private static double drain(StoredMonth month) throws InterruptedException {
        long start = Timings.start();
        long least = Stream.of("DCGM_FI_PROF_SM_ACTIVE", "DCGM_FI_DEV_GPU_UTIL")
                .map(gauge ->
                        CompletableFuture.supplyAsync(() -> drain(month, gauge), task -> new Thread(task).start()))
                .toList()
                .stream()
                .mapToLong(CompletableFuture::join)
                .min()
                .orElseThrow();
        if (least < month.cluster.pods()) {
            throw new IllegalStateException("A gauge gave only " + least + " bytes");
        }
        return Timings.secondsSince(start);
    }

    private static long drain(StoredMonth month, String gauge) {
        byte[] query = ReadQuery.request(
                List.of(new ReadQuery(Selector.of(gauge), Window.of(Cluster.START, month.cluster.end()))));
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
