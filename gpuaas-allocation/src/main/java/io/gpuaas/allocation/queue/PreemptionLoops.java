package io.gpuaas.allocation.queue;

import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Notices when workloads evict each other without end at one instant, as they can in Kueue, and stops them. */
final class PreemptionLoops {
    private static final int MAX_EVICTIONS = 8;

    /** A workload can be evicted this often at one instant with no loop. */
    private static final int USUAL_EVICTIONS = 2;

    private record Eviction(Victim victim, QueuedWorkload by, QueueWorkloads byQueue) {}

    private final Map<QueuedWorkload, Integer> counts = new HashMap<>();
    private final List<Eviction> repeated = new ArrayList<>();
    private final Set<QueuedWorkload> barred = new HashSet<>();

    private final SortedSet<String> preemptors = new TreeSet<>();
    private final SortedSet<String> settings = new TreeSet<>();

    void note(Victim victim, QueuedWorkload by, QueueWorkloads byQueue) {
        int count = counts.merge(victim.queued(), 1, Integer::sum);
        if (count > USUAL_EVICTIONS) {
            repeated.add(new Eviction(victim, by, byQueue));
        }
        if (count > MAX_EVICTIONS && barred.add(by)) {
            report();
        }
    }

    /** Puts the repeated evictions of this instant into the finding. */
    void report() {
        repeated.forEach(it -> {
            preemptors.add(it.by().name());
            settings.add(describe(it));
        });
        repeated.clear();
    }

    boolean isBarred(QueuedWorkload preemptor) {
        return barred.contains(preemptor);
    }

    /** How often it was evicted at this instant, beyond what is usual. */
    int repeats(QueuedWorkload victim) {
        return Math.max(0, counts.getOrDefault(victim, 0) - USUAL_EVICTIONS);
    }

    /** Call it once the queues are quiet. */
    void reset() {
        if (!counts.isEmpty()) {
            counts.clear();
            repeated.clear();
            barred.clear();
        }
    }

    private static String describe(Eviction it) {
        ClusterQueue queue = it.byQueue().spec;
        FairSharing sharing = it.byQueue().quotas.set.fairSharing();
        String reclaim = "reclaimWithinCohort: " + spelt(queue.reclaimWithinCohort());
        String by = switch (it.victim().reason()) {
            case IN_CLUSTER_QUEUE -> "withinClusterQueue: " + spelt(queue.withinClusterQueue());
            case IN_COHORT_RECLAMATION -> reclaim;
            case IN_COHORT_RECLAIM_WHILE_BORROWING -> "borrowWithinCohort";
            case IN_COHORT_FAIR_SHARING -> reclaim + " and preemptionStrategies: " + sharing.strategies();
        };
        return named(queue, sharing) + " preempts in " + named(it.victim().queue().spec, sharing) + " by " + by;
    }

    private static String named(ClusterQueue queue, FairSharing sharing) {
        List<String> settings = new ArrayList<>();
        if (sharing != FairSharing.OFF) {
            settings.add("weight " + Amounts.of(queue.weight()).toPlainString());
        }
        if (queue.isStrictFifo()) {
            settings.add("StrictFIFO");
        }
        return Texts.excerpt(queue.name()) + (settings.isEmpty() ? "" : " (" + String.join(", ", settings) + ")");
    }

    private static String spelt(ClusterQueue.Victims policy) {
        return Stream.of(policy.name().split("_", -1))
                .map(it -> it.charAt(0) + it.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    }

    Optional<Finding> finding() {
        if (preemptors.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(
                Finding.of(
                        Finding.Code.PREEMPTION_LOOP,
                        "These preempt workloads that are then admitted before them, again and again: "
                                + Texts.some(
                                        preemptors.stream().map(Texts::excerpt).toList()) + ". The model stopped them. "
                                + settings.stream()
                                        .limit(MAX_EVICTIONS)
                                        .map(it -> it + ".")
                                        .collect(Collectors.joining(" ")),
                        "Kueue circles here too, without end or until its slowest victim has left, since a victim can take back the quota that it freed. Change one of these settings."));
    }
}
