package io.gpuaas.allocation.queue;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * A quick bound on whether anything that waits in a queue could fit or preempt, by GPUs alone. Until quota is given back,
 * a "no" stays a "no", which saves trying a full queue workload by workload.
 */
final class Prospects {
    private final ClusterQueue queue;
    private final QuotaNode node;
    private final int[] slots;

    /** By priority: how many wait for each number of GPUs, and what is held in each slot. */
    private final Map<Integer, NavigableMap<Long, Integer>> waiting = new HashMap<>();

    private final NavigableMap<Integer, long[]> held = new TreeMap<>();

    /** For each slot, the least that any would still need after preempting all that it may in its own queue. */
    private final long[] shortfalls;

    private long least;
    private boolean isStale = true;

    Prospects(ClusterQueue queue, QuotaNode node, int[] slots) {
        this.queue = queue;
        this.node = node;
        this.slots = slots;
        this.shortfalls = new long[slots.length];
    }

    void countWaiting(int priority, long gpus, int sign) {
        NavigableMap<Long, Integer> counts = waiting.computeIfAbsent(priority, it -> new TreeMap<>());
        counts.merge(gpus, sign, Integer::sum);
        counts.remove(gpus, 0);
        waiting.remove(priority, Map.of());
        isStale = true;
    }

    void countHeld(Entry entry, int sign) {
        long[] amounts = held.computeIfAbsent(entry.priority, it -> new long[slots.length]);
        boolean isEmpty = true;
        for (int i = 0; i < slots.length; i++) {
            amounts[i] += sign * entry.use.of(slots[i]);
            isEmpty &= amounts[i] == 0;
        }
        if (isEmpty) {
            held.remove(entry.priority);
        }
        isStale = true;
    }

    /** For one workload alone. */
    boolean mayAct(int priority, long gpus) {
        for (int i = 0; i < slots.length; i++) {
            if (mayAct(slots[i], gpus, shortfall(i, priority, gpus))) {
                return true;
            }
        }
        return gpus == 0;
    }

    boolean mayAnyAct() {
        if (isStale) {
            least = Long.MAX_VALUE;
            Arrays.fill(shortfalls, Long.MAX_VALUE);
            waiting.forEach((priority, counts) -> {
                least = Math.min(least, counts.firstKey());
                Arrays.setAll(shortfalls, i -> Math.min(shortfalls[i], shortfall(i, priority, counts.firstKey())));
            });
            isStale = false;
        }
        for (int i = 0; i < slots.length; i++) {
            if (mayAct(slots[i], least, shortfalls[i])) {
                return true;
            }
        }
        return least == 0;
    }

    private long shortfall(int index, int priority, long gpus) {
        long shortfall = gpus;
        if (queue.withinClusterQueue() != ClusterQueue.Victims.NEVER) {
            for (long[] amounts : held.headMap(
                            priority, queue.withinClusterQueue() != ClusterQueue.Victims.LOWER_PRIORITY)
                    .values()) {
                shortfall -= amounts[index];
            }
        }
        return shortfall;
    }

    private boolean mayAct(int slot, long gpus, long shortfall) {
        return node.available(slot) >= shortfall
                || (queue.reclaimWithinCohort() != ClusterQueue.Victims.NEVER
                        && (queue.borrowWithinCohort().isPresent()
                                || !node.borrowsWith(slot, Math.max(1, shortfall))
                                || node.covering(slot, gpus).parent != null));
    }
}
