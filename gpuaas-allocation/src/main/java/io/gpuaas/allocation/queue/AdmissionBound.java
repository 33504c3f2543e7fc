package io.gpuaas.allocation.queue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fast, optimistic check of whether any pending workload of a queue could fit or preempt. A "no" stays true until
 * quota is released, which saves trying a full queue one workload at a time.
 */
final class AdmissionBound {
    /** Further priorities share one group, so that a distinct priority on each job does not create a group for each. */
    private static final int MAX_PRIORITIES = 8;

    /** Workloads that can use the same slots. The group's bound uses their highest priority and smallest requests. */
    final class Group {
        private final List<List<ResourceUsage>> choices;
        private final NavigableMap<Long, Integer> priorities = new TreeMap<>();
        private final List<List<NavigableMap<Long, Integer>>> amounts;
        private @Nullable Bound bound;

        private Group(List<List<ResourceUsage>> choices) {
            this.choices = choices;
            this.amounts = choices.stream()
                    .map(need -> Stream.<NavigableMap<Long, Integer>>generate(TreeMap::new)
                            .limit(need.get(0).slots.length)
                            .toList())
                    .toList();
        }

        private void count(EquivalentWorkloads equivalents, int sign) {
            AdmissionBound.count(priorities, equivalents.priority, sign);
            for (int need = 0; need < amounts.size(); need++) {
                long[] asked = equivalents.possible.get(need).get(0).amounts;
                for (int i = 0; i < asked.length; i++) {
                    AdmissionBound.count(amounts.get(need).get(i), asked[i], sign);
                }
            }
            bound = null;
        }

        private boolean mayProgress() {
            if (bound == null) {
                bound = new Bound(
                        priorities.lastKey().intValue(),
                        IntStream.range(0, choices.size())
                                .mapToObj(need -> {
                                    long[] least = amounts.get(need).stream()
                                            .mapToLong(NavigableMap::firstKey)
                                            .toArray();
                                    return choices.get(need).stream()
                                            .map(it -> new ResourceUsage(it.slots, least))
                                            .toList();
                                })
                                .toList());
            }
            return bound.mayProgress();
        }
    }

    /** The check for one priority and request: each need must have a flavor in which all its slots might be obtained. */
    final class Bound {
        private final int priority;
        private final ResourceUsage[][] needs;

        /** For each slot of each flavor in turn, the amount still needed after preempting all that is allowed in this queue. */
        private final long[] shortfalls;

        private long asOf = -1;

        private Bound(int priority, List<List<ResourceUsage>> needs) {
            this.priority = priority;
            this.needs =
                    needs.stream().map(it -> it.toArray(ResourceUsage[]::new)).toArray(ResourceUsage[][]::new);
            this.shortfalls = new long
                    [needs.stream()
                            .flatMap(List::stream)
                            .mapToInt(it -> it.slots.length)
                            .sum()];
        }

        private boolean mayProgress() {
            boolean isStale = asOf != changes;
            asOf = changes;
            int next = 0;
            boolean all = true;
            for (ResourceUsage[] need : needs) {
                boolean any = false;
                for (ResourceUsage usage : need) {
                    boolean fits = true;
                    for (int i = 0; i < usage.slots.length; i++, next++) {
                        shortfalls[next] =
                                isStale ? usage.amounts[i] - preemptible(priority, usage.slots[i]) : shortfalls[next];
                        fits = fits && mayGet(usage.slots[i], usage.amounts[i], shortfalls[next]);
                    }
                    any |= fits;
                }
                all &= any;
            }
            return all;
        }
    }

    private final ClusterQueue queue;
    private final QuotaNode node;
    private final boolean mayPreemptToBorrow;
    private final Map<List<Object>, Group> groups = new HashMap<>();
    private final List<Group> waiting = new ArrayList<>();
    private final Set<Integer> ownPriorities = new HashSet<>();

    /** The admitted amounts, by slot and then by priority. */
    private final Map<Integer, NavigableMap<Integer, Long>> held = new HashMap<>();

    private long changes;

    AdmissionBound(ClusterQueue queue, QuotaNode node, boolean mayPreemptToBorrow) {
        this.mayPreemptToBorrow = mayPreemptToBorrow;
        this.queue = queue;
        this.node = node;
    }

    private static void count(Map<Long, Integer> counts, long value, int sign) {
        counts.merge(value, sign, Integer::sum);
        counts.remove(value, 0);
    }

    /** Call with 1 when a set of equivalent workloads gets its first member, and with -1 when it loses its last. */
    void countWaiting(EquivalentWorkloads equivalents, int sign) {
        if (equivalents.canEverFit) {
            if (equivalents.group == null) {
                equivalents.group = groupOf(equivalents);
            }
            Group group = equivalents.group;
            if (group.priorities.isEmpty()) {
                waiting.add(group);
            }
            group.count(equivalents, sign);
            if (group.priorities.isEmpty()) {
                waiting.remove(group);
            }
        }
    }

    private Group groupOf(EquivalentWorkloads equivalents) {
        if (ownPriorities.size() < MAX_PRIORITIES) {
            ownPriorities.add(equivalents.priority);
        }
        Object slots = equivalents.possible.stream()
                .map(need -> need.stream().map(it -> Arrays.toString(it.slots)).toList())
                .toList();
        return groups.computeIfAbsent(
                List.of(slots, Optional.of(equivalents.priority).filter(ownPriorities::contains)),
                it -> new Group(equivalents.possible));
    }

    void countHeld(QueuedWorkload queued, int sign) {
        if (queue.withinClusterQueue() != ClusterQueue.Victims.NEVER) {
            for (int i = 0; i < queued.usage.slots.length; i++) {
                NavigableMap<Integer, Long> byPriority =
                        held.computeIfAbsent(queued.usage.slots[i], it -> new TreeMap<>());
                byPriority.merge(queued.priority, sign * queued.usage.amounts[i], Long::sum);
                byPriority.remove(queued.priority, 0L);
            }
            changes++;
        }
    }

    boolean mayProgress(EquivalentWorkloads equivalents) {
        if (equivalents.bound == null) {
            equivalents.bound = new Bound(equivalents.priority, equivalents.possible);
        }
        return equivalents.canEverFit && equivalents.bound.mayProgress();
    }

    boolean mayAnyProgress() {
        for (Group group : waiting) {
            if (group.mayProgress()) {
                return true;
            }
        }
        return false;
    }

    private long preemptible(int priority, int slot) {
        long sum = 0;
        for (long amount : held.getOrDefault(slot, Collections.emptyNavigableMap())
                .headMap(priority, queue.withinClusterQueue() != ClusterQueue.Victims.LOWER_PRIORITY)
                .values()) {
            sum += amount;
        }
        return sum;
    }

    private boolean mayGet(int slot, long amount, long shortfall) {
        return amount == 0
                || node.available(slot) >= shortfall
                || (queue.reclaimWithinCohort() != ClusterQueue.Victims.NEVER
                        && (mayPreemptToBorrow
                                || !node.borrowsWith(slot, Math.max(1, shortfall))
                                || node.covering(slot, amount).parent != null));
    }
}
