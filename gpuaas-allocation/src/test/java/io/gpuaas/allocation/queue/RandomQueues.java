package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.queue.ClusterQueue.Victims;
import io.gpuaas.model.party.Queue;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** Seeded queues and steps, with no weights and no topology. */
final class RandomQueues {
    static final List<String> FLAVORS = List.of("x", "y");

    private RandomQueues() {}

    static QueueSet queues(SplittableRandom random) {
        QueueSet.Builder set = QueueSet.builder()
                .flavors(FLAVORS.stream().map(Flavor::of).toList())
                .addCohorts(Cohort.of("child").withParent("root"));
        for (int i = 0; i < 4; i++) {
            Victims reclaim =
                    List.of(Victims.NEVER, Victims.LOWER_PRIORITY, Victims.ANY).get(random.nextInt(3));
            set.addQueues(ClusterQueue.builder("q" + i)
                    .cohort(List.of("root", "child", "apart").get(random.nextInt(3)))
                    .quotas(FLAVORS.stream()
                            .map(it -> Quota.gpus(it, random.nextInt(13)))
                            .toList())
                    .isStrictFifo(random.nextInt(5) == 0)
                    .withinClusterQueue(
                            List.of(Victims.NEVER, Victims.LOWER_PRIORITY, Victims.LOWER_OR_NEWER_EQUAL_PRIORITY)
                                    .get(random.nextInt(3)))
                    .reclaimWithinCohort(reclaim)
                    .borrowWithinCohort(
                            reclaim != Victims.NEVER && random.nextBoolean() ? OptionalInt.of(1) : OptionalInt.empty())
                    .triesNextFlavorBeforeBorrowing(random.nextBoolean())
                    .triesNextFlavorBeforePreempting(random.nextBoolean())
                    .build());
        }
        return set.build();
    }

    /** Submits and finishes workloads, each changed by {@code shaped}, and returns the state after each step. */
    static List<QueueState> play(QueueSet queues, SplittableRandom random, UnaryOperator<Workload> shaped) {
        List<QueueState> states = new ArrayList<>();
        List<String> alive = new ArrayList<>();
        QueueState state = QueueState.of(queues);
        for (int step = 0; step < 40; step++) {
            if (alive.size() > 5 && random.nextInt(3) == 0) {
                state = state.finish(alive.remove(random.nextInt(alive.size())));
            } else {
                alive.add("w" + step);
                List<PodSet> podSets = Stream.generate(() -> PodSet.builder(1 + random.nextInt(3))
                                .putRequests("nvidia.com/gpu", BigDecimal.valueOf(1L << random.nextInt(3)))
                                .build())
                        .limit(random.nextInt(6) == 0 ? 2 : 1)
                        .toList();
                state = state.submit(shaped.apply(Workload.of("w" + step, Queue.parse("q" + random.nextInt(4)), podSets)
                        .withPriority(random.nextInt(3))));
            }
            states.add(state);
        }
        return states;
    }

    /** A checksum of all admissions and preemptions of 300 such runs. */
    static long checksum(UnaryOperator<QueueSet> changed) {
        CRC32 sum = new CRC32();
        for (int seed = 0; seed < 300; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            play(changed.apply(queues(random)), random, it -> it)
                    .forEach(it -> sum.update((it.admitted() + " " + it.preempted()).getBytes(StandardCharsets.UTF_8)));
        }
        return sum.getValue();
    }
}
