package io.gpuaas.allocation.queue;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Finds admitted workloads whose end would let a pending one start. It leaves all counters as they were. */
record Blockers(QueueSimulator simulator) {
    /** Ends the candidates in order until the condition holds, and then spares each that is not needed. Empty if it never holds. */
    List<QueuedWorkload> among(Collection<QueuedWorkload> candidates, BooleanSupplier couldStart) {
        List<QueuedWorkload> ended = new ArrayList<>();
        boolean isEnough = false;
        for (Iterator<QueuedWorkload> rest = candidates.iterator(); rest.hasNext() && !isEnough; ) {
            QueuedWorkload next = rest.next();
            queueOf(next).vacate(next);
            ended.add(next);
            isEnough = couldStart.getAsBoolean();
        }
        List<QueuedWorkload> needed = new ArrayList<>();
        for (int i = ended.size() - 1; i >= 0; i--) {
            QueuedWorkload spared = ended.get(i);
            queueOf(spared).hold(spared);
            if (isEnough && !couldStart.getAsBoolean()) {
                queueOf(spared).vacate(spared);
                needed.add(spared);
            }
        }
        needed.forEach(it -> queueOf(it).hold(it));
        return needed;
    }

    private QueueWorkloads queueOf(QueuedWorkload admitted) {
        return simulator.quotas.queue(admitted.clusterQueue).orElseThrow();
    }

    /** All admitted workloads, the smallest first. */
    List<QueuedWorkload> admitted() {
        return simulator.entries.stream()
                .filter(it -> it.held != null)
                .map(it -> Map.entry(it.workload.gpus(), it))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();
    }
}
