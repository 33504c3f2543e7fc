package io.gpuaas.benchmarks;

import io.gpuaas.metrics.exporter.Dialects;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/**
 * Times {@code gpuaas bill} on a month of 64 NVIDIA GPUs, against the same bill that looks for no other make or engine.
 *
 * <p>The argument is a folder for Prometheus's data.
 */
public final class DialectBenchmark {
    private static final int ROUNDS = Integer.getInteger("rounds", 21);

    private DialectBenchmark() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length != 1) {
            System.err.println("Usage, from the project's top folder: DialectBenchmark DATA_FOLDER");
            System.exit(2);
        }
        try (StoredMonth month = new StoredMonth(Path.of(args[0]), 8)) {
            String none = "--dialects="
                    + Files.writeString(month.folder.resolve("none.yaml"), "without: " + Dialects.standard());
            month.bill("");
            double[] ratios = new double[ROUNDS];
            // The difference is smaller than the noise, so each pair runs back to back, and the two take turns to go
            // first.
            for (int round = 0; round < ROUNDS; round++) {
                ratios[round] = round % 2 == 0
                        ? month.bill("") / month.bill("", none)
                        : 1 / (month.bill("", none) / month.bill(""));
            }
            Arrays.sort(ratios);
            System.out.printf(
                    Locale.ROOT,
                    "With all dialects it takes %.2f times as long (%.2f to %.2f)%n",
                    ratios[ROUNDS / 2],
                    ratios[0],
                    ratios[ROUNDS - 1]);
        }
    }
}
