package io.gpuaas.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.testbed.Cluster;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;

/**
 * Times {@code gpuaas bill} on a month of 64 GPUs, whole process, against fetching that month by {@code query_range}.
 *
 * <p>The argument is a folder for Prometheus's data.
 */
public final class MonthBenchmark {
    private static final int ROUNDS = Integer.getInteger("rounds", 7);
    private static final String SAMPLING = "three query_range calls";

    private static final List<String> SAMPLING_QUERIES = List.of(
            "count by (namespace, pod) (DCGM_FI_DEV_GPU_UTIL{pod!=\"\"})",
            "avg by (namespace, pod) (DCGM_FI_PROF_SM_ACTIVE{pod!=\"\"})",
            "count(DCGM_FI_DEV_GPU_UTIL)");

    private MonthBenchmark() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length != 1) {
            System.err.println("Usage, from the project's top folder: MonthBenchmark DATA_FOLDER");
            System.exit(2);
        }
        try (StoredMonth month = new StoredMonth(Path.of(args[0]), 8)) {
            // An untimed round warms the page cache for both, and lets the launcher do its one-off work.
            sample(month);
            month.bill("");
            Timings timings = new Timings();
            for (int round = 0; round < ROUNDS; round++) {
                timings.add(SAMPLING, sample(month));
                timings.add("bill", month.bill(""));

                timings.add("bill --dcgm-only", month.bill("", "--dcgm-only"));
                timings.add("bill --read range", month.bill("", "--read=range"));
            }
            timings.report(SAMPLING, "bill", "bill --dcgm-only", "bill --read range");
        }
    }

    /** Only fetches: a script would still have to start, and to parse the answers. */
    private static double sample(StoredMonth month) throws InterruptedException {
        long start = Timings.start();
        for (String query : SAMPLING_QUERIES) {
            month.server.get("/api/v1/query_range?step=300&start=" + Cluster.START + "&end=" + month.cluster.end()
                    + "&query=" + URLEncoder.encode(query, UTF_8));
        }
        return Timings.secondsSince(start);
    }
}
