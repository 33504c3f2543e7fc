package io.gpuaas.benchmarks;

import io.gpuaas.model.value.Lists;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Times rounds, and prints them beside a baseline. */
final class Timings {
    private final Map<String, List<Double>> rounds = new HashMap<>();

    void add(String name, double seconds) {
        System.out.printf("  %s: %.2f s%n", name, seconds);
        rounds.merge(name, List.of(seconds), Lists::concat);
    }

    /** Prints the baseline, and the others against it. */
    void report(String baseline, String... others) {
        for (String name : Lists.concat(List.of(baseline), List.of(others))) {
            report(name, secondsOf(name), secondsOf(baseline));
        }
    }

    private double[] secondsOf(String name) {
        return rounds.getOrDefault(name, List.of()).stream()
                .mapToDouble(it -> it)
                .toArray();
    }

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
