package io.gpuaas.benchmarks;

import io.gpuaas.allocation.queue.ClusterQueue;
import io.gpuaas.allocation.queue.QueueFigures;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.Quota;
import io.gpuaas.allocation.queue.Replay;
import io.gpuaas.allocation.queue.Submission;
import io.gpuaas.allocation.queue.Workload;
import io.gpuaas.allocation.queue.WorkloadHistory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Replays 100,000 workloads over 100 queues, and compares the time with 10,000 that arrive at the same rate. */
public final class ReplayBenchmark {
    private static final int QUEUES = 100;
    private static final int GPUS_A_QUEUE = 8;
    private static final int ROUNDS = Integer.getInteger("rounds", 5);
    private static final double MEAN_SECONDS = 3600;
    private static final double MEAN_GPUS = 3.75;

    private static final Duration CHECKPOINTS = Duration.ofMinutes(10);

    private ReplayBenchmark() {}

    public static void main(String[] args) {
        run(10, 0.85);
        run(1, 0.85);
        run(10, 1.2);
        runWithoutCheckpoints();
    }

    private static QueueSet queues(int cohorts) {
        return QueueSet.of(IntStream.range(0, QUEUES)
                .mapToObj(i -> ClusterQueue.builder("q" + i)
                        .cohort("c" + i % cohorts)
                        .addQuotas(Quota.gpus("h100", GPUS_A_QUEUE))
                        .isStrictFifo(i % 7 == 0)
                        .withinClusterQueue(ClusterQueue.Victims.LOWER_PRIORITY)
                        .reclaimWithinCohort(ClusterQueue.Victims.ANY)
                        .build())
                .toArray(ClusterQueue[]::new));
    }

    private static void run(int cohorts, double load) {
        QueueSet queues = queues(cohorts);
        WorkloadHistory few = history(10_000, load);
        WorkloadHistory many = history(100_000, load);
        QueueFigures figures = Replay.of(many, queues, CHECKPOINTS).total();
        int fewPreemptions = Replay.of(few, queues, CHECKPOINTS).total().preemptions();
        double[] small = new double[ROUNDS];
        double[] large = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            small[round] = seconds(() -> Replay.of(few, queues, CHECKPOINTS));
            large[round] = seconds(() -> Replay.of(many, queues, CHECKPOINTS));
        }
        Arrays.sort(small);
        Arrays.sort(large);
        System.out.printf(
                Locale.ROOT,
                "Cohorts %d, load %.0f%%: %.2f s against %.2f s, %.1f times; %,d preemptions against %,d, mean wait %d min%n",
                cohorts,
                100 * load,
                large[ROUNDS / 2],
                small[ROUNDS / 2],
                large[ROUNDS / 2] / small[ROUNDS / 2],
                figures.preemptions(),
                fewPreemptions,
                figures.meanWait().orElseThrow().toMinutes());
    }

    /** The worst case: each release wakes all the queues, and lost work adds to the load. */
    private static void runWithoutCheckpoints() {
        WorkloadHistory few = history(10_000, 1.2);
        System.out.printf(
                Locale.ROOT,
                "Cohorts 1, load 120%%, no checkpoints: %.2f s for 10,000 workloads%n",
                seconds(() -> Replay.of(few, queues(1))));
    }

    private static double seconds(Supplier<Replay> replay) {
        long start = System.nanoTime();
        QueueFigures figures = replay.get().total();
        double seconds = (double) (System.nanoTime() - start) / 1e9;
        if (figures.neverAdmitted() > 0) {
            throw new IllegalStateException(figures.toString());
        }
        return seconds;
    }

    /** Arrivals and lengths are exponential. Each workload has 1, 2, 4 or 8 GPUs and one of three priorities. */
    private static WorkloadHistory history(int count, double load) {
        SplittableRandom random = new SplittableRandom(7);
        double meanGap = MEAN_SECONDS * MEAN_GPUS / (load * QUEUES * GPUS_A_QUEUE);
        List<Submission> all = new ArrayList<>();
        double time = 0;
        for (int i = 0; i < count; i++) {
            time += meanGap * random.nextExponential();
            all.add(Submission.of(
                    Workload.of("w" + i, "q" + random.nextInt(QUEUES), 1 << random.nextInt(4))
                            .withPriority(random.nextInt(3)),
                    Instant.ofEpochMilli((long) (1000 * time)),
                    Duration.ofMillis((long) (1000 * MEAN_SECONDS * random.nextExponential()))));
        }
        return WorkloadHistory.of(all);
    }
}
