package io.gpuaas.benchmarks;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;

/** Times rounds, and prints them beside a baseline. */
final class Timings {
    private Timings() {}

    /** Pauses first, so that neither side pays for collecting the garbage that the other left. */
    static long start() throws InterruptedException {
        System.gc();
        Thread.sleep(2000);
        return System.nanoTime();
    }

    static double secondsSince(long start) {
        return (double) (System.nanoTime() - start) / 1e9;
    }

    static void report(String name, double[] seconds, double[] baseline) {
        DoubleSummaryStatistics range = Arrays.stream(seconds).summaryStatistics();
        System.out.printf(
                "%-30s median %6.2f s (%.2f to %.2f)  %5.2f x as long, %5.2f x as fast%n",
                name,
                median(seconds),
                range.getMin(),
                range.getMax(),
                median(seconds) / median(baseline),
                median(baseline) / median(seconds));
    }

    static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
