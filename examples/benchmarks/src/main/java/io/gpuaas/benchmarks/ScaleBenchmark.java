package io.gpuaas.benchmarks;

import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cost.statement.Statement;
import java.time.Duration;

/** Meters and bills a generated month of 10,000 GPUs and one of 1,000, with kube-state-metrics joined, in turns.  */
public final class ScaleBenchmark {
    private static final int ROUNDS = Integer.getInteger("rounds", 3);

    private ScaleBenchmark() {}

    public static void main(String[] args) throws InterruptedException {
        System.out.println("The heap is " + (Runtime.getRuntime().maxMemory() >> 20) + " MB");
        nanosASample(1_000);
        double[] small = new double[ROUNDS];
        double[] large = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            small[round] = nanosASample(1_000);
            large[round] = nanosASample(10_000);
        }
        System.out.printf(
                "A sample takes %.1f ns at 1,000 GPUs and %.1f ns at 10,000: %.2f x as long%n",
                Timings.median(small), Timings.median(large), Timings.median(large) / Timings.median(small));
    }

    private static double nanosASample(int cards) throws InterruptedException {
        GeneratedFleet fleet = new GeneratedFleet(cards, Duration.ofSeconds(30), Duration.ofHours(3));
        long start = Timings.start();
        Statement bill = fleet.bill(Meter.standard().read(fleet.joined(), GeneratedFleet.MONTH));
        double seconds = Timings.secondsSince(start);
        System.out.printf("%,d GPUs, %,d samples: %.1f s, %s%n", cards, fleet.samples(), seconds, bill.billedCost());
        return 1e9 * seconds / (double) fleet.samples();
    }
}
