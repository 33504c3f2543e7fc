package io.gpuaas.allocation.queue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** Runs Kueue's scheduling cycles until nothing changes, on one cohort tree or on all the trees that share nodes. */
final class Scheduler {

    private static final int MAX_IDLE_CYCLES = 1024;

    /** Victims keep their quota until the cycles change nothing more, and then release it one at a time, in name order. */
    private final NavigableSet<QueuedWorkload> leaving =
            new TreeSet<>(Comparator.comparing(QueuedWorkload::name).thenComparingLong(it -> it.submitOrder));

    private final List<QueueWorkloads> queues;
    private final QueueSimulator simulator;

    /** Cached nominations of heads that start at their first flavor. Any admission or eviction clears them. */
    private Map<QueuedWorkload, Nomination> nominations = new HashMap<>();

    /** The queues whose parked workloads are due to be tried again, tree by tree. */
    private final List<List<QueueWorkloads>> toWake = new ArrayList<>();

    Scheduler(List<QueueWorkloads> queues, QueueSimulator simulator) {
        this.queues = queues;
        this.simulator = simulator;
    }

    /** Kueue requeues the parked workloads of a cohort tree a second later, so active workloads are tried first. */
    void wakeSoon(QueueWorkloads queue) {
        List<QueueWorkloads> due = simulator.retriesAcrossCohorts ? queues : queue.tree;
        if (toWake.stream().noneMatch(it -> it.get(0) == due.get(0))) {
            toWake.add(due);
        }
    }

    void evict(QueuedWorkload queued, QueueWorkloads queue) {
        queue.admitted.remove(queued);
        queued.isEvicted = true;
        queue.admitted.add(queued);
        leaving.add(queued);
    }

    void forget(QueuedWorkload queued) {
        leaving.remove(queued);
    }

    void settle() {
        runUntilQuiet();
        while (!toWake.isEmpty() || !leaving.isEmpty()) {
            if (toWake.isEmpty()) {
                simulator.release(nextToLeave());
            } else {
                toWake.forEach(tree -> tree.forEach(QueueWorkloads::wake));
                toWake.clear();
            }
            runUntilQuiet();
        }
        simulator.loops.reset();
    }

    /** Prefers victims with fewer evictions. One that is evicted again and again would otherwise starve the others. */
    private QueuedWorkload nextToLeave() {
        ToIntFunction<QueuedWorkload> repeats = simulator.loops::repeats;
        return repeats.applyAsInt(leaving.first()) == 0
                ? leaving.first()
                : Collections.min(leaving, Comparator.comparingInt(repeats));
    }

    /** A head that resumes at a later flavor changes nothing else, so the cycles stop once the resume points repeat. */
    private void runUntilQuiet() {
        Set<String> resumePoints = new HashSet<>();
        nominations = new HashMap<>();
        for (List<QueueWorkloads> waiting = waiting(); !waiting.isEmpty(); waiting = waiting()) {
            boolean wasResuming = waiting.stream().anyMatch(queue -> queue.resuming != null);
            if (cycle(waiting)) {
                resumePoints.clear();
            } else if ((!wasResuming && waiting.stream().allMatch(queue -> queue.resuming == null))
                    || !resumePoints.add(waiting.stream()
                            .map(queue -> Arrays.toString(queue.resumeAt))
                            .collect(Collectors.joining()))
                    || resumePoints.size() > MAX_IDLE_CYCLES) {
                break;
            }
        }
        queues.forEach(queue -> queue.resuming = null);
    }

    /** The queues whose heads take part in the next cycle, or none if no head can fit or preempt. */
    private List<QueueWorkloads> waiting() {
        List<QueueWorkloads> waiting = new ArrayList<>();
        boolean mayProgress = false;
        for (QueueWorkloads queue : queues) {
            QueuedWorkload head = queue.head();
            if (head != null) {
                boolean own = queue.mayAnyProgress(head);
                mayProgress |= own;
                if (own || queue.holdsOthersBack()) {
                    waiting.add(queue);
                } else {
                    queue.parkAll();
                }
            }
        }
        if (!mayProgress) {
            waiting.forEach(QueueWorkloads::parkAll);
        }
        return mayProgress ? waiting : List.of();
    }

    /** Returns whether anything was admitted, evicted or parked. */
    private boolean cycle(List<QueueWorkloads> waiting) {
        List<Nomination> heads = new ArrayList<>(waiting.size());
        for (QueueWorkloads queue : waiting) {
            QueuedWorkload head = Objects.requireNonNull(queue.head());
            Function<int[], Nomination> nominate = beginAt ->
                    new Nomination(queue, head, beginAt, queue.mayProgress(head) && !simulator.loops.isBarred(head));
            heads.add(
                    queue.resuming == head
                            ? nominate.apply(queue.resumeAt)
                            : nominations.computeIfAbsent(head, it -> nominate.apply(Nomination.FROM_FIRST_FLAVOR)));
        }
        Cycle cycle = new Cycle(heads, simulator.quotas.isFair());
        boolean hasChanged = false;
        for (Nomination it : cycle.winners) {
            hasChanged |= it.fits() ? admit(it) : preempt(it);
        }
        if (hasChanged) {
            nominations = new HashMap<>();
        }
        return hasChanged || cycle.hasParked;
    }

    private boolean admit(Nomination it) {
        simulator.admit(it.head, it.queue, it.usage, it.assignments);
        return true;
    }

    /** Returns false if all its victims were leaving already. */
    private boolean preempt(Nomination it) {
        it.queue.keepAtHead(it.head);
        boolean hasEvicted = false;
        for (Victim victim : it.victims) {
            if (!victim.queued().isEvicted) {
                evict(victim.queued(), victim.queue());
                simulator.preempted(victim, it.head);
                simulator.loops.note(victim, it.head, it.queue);
                hasEvicted = true;
            }
        }
        return hasEvicted;
    }
}
