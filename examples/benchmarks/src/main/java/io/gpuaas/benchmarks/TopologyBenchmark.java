package io.gpuaas.benchmarks;

import io.gpuaas.allocation.queue.ClusterQueue;
import io.gpuaas.allocation.queue.Flavor;
import io.gpuaas.allocation.queue.QueueFigures;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.Quota;
import io.gpuaas.allocation.queue.Replay;
import io.gpuaas.allocation.queue.Submission;
import io.gpuaas.allocation.queue.Workload;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.allocation.topology.Topology;
import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.allocation.topology.TopologyRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Replays 100,000 workloads on 1,000 nodes with a topology, and compares the time with the same queues without it. */
public final class TopologyBenchmark {
    private static final int NODES = 1000;
    private static final int GPUS_A_NODE = 8;
    private static final int QUEUES = 100;
    private static final int ROUNDS = Integer.getInteger("rounds", 5);
    private static final double MEAN_SECONDS = 3600;
    private static final Duration CHECKPOINTS = Duration.ofMinutes(10);
    private static final String BLOCK = "example.com/block";
    private static final String RACK = "example.com/rack";

    /** Pods, and GPUs for each. */
    private static final int[][] SHAPES = {{1, 1}, {1, 1}, {1, 2}, {1, 4}, {1, 8}, {2, 8}, {4, 4}, {4, 8}};

    private static final List<TopologyRequest> REQUESTS = List.of(
            TopologyRequest.required(RACK),
            TopologyRequest.required(BLOCK),
            TopologyRequest.preferred(RACK),
            TopologyRequest.unconstrained());

    private TopologyBenchmark() {}

    public static void main(String[] args) {
        for (double load : new double[] {0.85, 0.95}) {
            run(load);
        }
    }

    private static void run(double load) {
        WorkloadHistory plain = history(load, false);
        WorkloadHistory placed = history(load, true);
        double[] without = new double[ROUNDS];
        double[] with = new double[ROUNDS];
        List<QueueFigures> figures = List.of(
                Replay.of(plain, queues(false), CHECKPOINTS).total(),
                Replay.of(placed, queues(true), CHECKPOINTS).total());
        for (int round = 0; round < ROUNDS; round++) {
            without[round] = seconds(plain, queues(false));
            with[round] = seconds(placed, queues(true));
        }
        Arrays.sort(without);
        Arrays.sort(with);
        System.out.printf(
                Locale.ROOT,
                "Load %.0f%%: %.2f s with topology against %.2f s, %.2f times; %,d preemptions against %,d, mean wait %d s against %d s%n",
                100 * load,
                with[ROUNDS / 2],
                without[ROUNDS / 2],
                with[ROUNDS / 2] / without[ROUNDS / 2],
                figures.get(1).preemptions(),
                figures.get(0).preemptions(),
                figures.get(1).meanWait().orElseThrow().toSeconds(),
                figures.get(0).meanWait().orElseThrow().toSeconds());
    }

    private static double seconds(WorkloadHistory history, QueueSet queues) {
        long start = System.nanoTime();
        QueueFigures figures = Replay.of(history, queues, CHECKPOINTS).total();
        if (figures.neverAdmitted() > 0) {
            throw new IllegalStateException(figures.toString());
        }
        return (double) (System.nanoTime() - start) / 1e9;
    }

    /** Ten cohorts share five blocks of twenty racks of ten nodes. */
    private static QueueSet queues(boolean hasTopology) {
        QueueSet.Builder set = QueueSet.builder()
                .addFlavors(Flavor.builder("h100")
                        .topology(Optional.of("site").filter(it -> hasTopology))
                        .build());
        for (int i = 0; i < QUEUES; i++) {
            set.addQueues(ClusterQueue.builder("q" + i)
                    .cohort("c" + i % 10)
                    .addQuotas(Quota.gpus("h100", (double) NODES * GPUS_A_NODE / QUEUES))
                    .isStrictFifo(i % 7 == 0)
                    .withinClusterQueue(ClusterQueue.Victims.LOWER_PRIORITY)
                    .reclaimWithinCohort(ClusterQueue.Victims.ANY)
                    .build());
        }
        if (hasTopology) {
            set.addTopologies(Topology.of("site", BLOCK, RACK, Topology.HOST));
            for (int i = 0; i < NODES; i++) {
                set.addNodes(TopologyNode.of("n" + i, GPUS_A_NODE, Map.of(BLOCK, "b" + i / 200, RACK, "r" + i / 10)));
            }
        }
        return set.build();
    }

    /** Arrivals and lengths are exponential. Both histories have the same workloads, at one of three priorities. */
    private static WorkloadHistory history(double load, boolean hasTopology) {
        SplittableRandom random = new SplittableRandom(7);
        double meanGpus =
                Stream.of(SHAPES).mapToInt(it -> it[0] * it[1]).average().orElseThrow();
        double meanGap = MEAN_SECONDS * meanGpus / (load * NODES * GPUS_A_NODE);
        List<Submission> all = new ArrayList<>();
        double time = 0;
        for (int i = 0; i < 100_000; i++) {
            time += meanGap * random.nextExponential();
            int[] shape = SHAPES[random.nextInt(SHAPES.length)];
            Workload workload = Workload.of("w" + i, "q" + random.nextInt(QUEUES), shape[0], shape[1])
                    .withPriority(random.nextInt(3));
            TopologyRequest request = REQUESTS.get(random.nextInt(REQUESTS.size()));
            all.add(Submission.of(
                    hasTopology && shape[0] > 1 ? workload.withTopology(request) : workload,
                    Instant.ofEpochMilli((long) (1000 * time)),
                    Duration.ofMillis((long) (1000 * MEAN_SECONDS * random.nextExponential()))));
        }
        return WorkloadHistory.of(all);
    }
}
