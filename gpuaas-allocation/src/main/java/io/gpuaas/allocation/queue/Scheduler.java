package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.placement.Assignment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Runs Kueue's scheduling cycles until nothing changes, on one cohort tree or on all the trees that share nodes. */
final class Scheduler {

    private static final int MAX_IDLE_CYCLES = 1024;

    /** Victims keep their quota until the cycles change nothing more, and then release it one at a time, in name order. */
    private final NavigableSet<QueuedWorkload> leaving =
            new TreeSet<>(Comparator.comparing(QueuedWorkload::name).thenComparingLong(it -> it.submitOrder));

    private final List<CohortTree> trees;
    private final QueueSimulator simulator;
    private boolean mustWake;

    /** The room that was freed, and that the other trees have not been offered yet. */
    private final List<Assignment> freed = new ArrayList<>();

    Scheduler(List<CohortTree> trees, QueueSimulator simulator) {
        this.trees = trees;
        this.simulator = simulator;
    }

    /** Kueue requeues the parked workloads of a cohort tree a second later, so active workloads are tried first. */
    void wakeSoon(QueueWorkloads queue) {
        queue.tree.isDue = true;
        mustWake = true;
    }

    private void wake() {
        mustWake = false;
        for (CohortTree tree : trees) {
            if (tree.isDue) {
                tree.isDue = false;
                tree.queues.forEach(QueueWorkloads::wake);
            }
        }
    }

    /** Other trees are retried only after the one that freed the room, and only if that left some. */
    private void offerFreedRoom() {
        if (freed.stream().anyMatch(simulator.quotas.nodes.now::hasAnyLeft)) {
            for (CohortTree tree : trees) {
                tree.queues.stream().filter(queue -> queue.lacksRoom).forEach(QueueWorkloads::wake);
            }
        }
        freed.clear();
    }

    void evict(QueuedWorkload queued, QueueWorkloads queue) {
        queue.admitted.remove(queued);
        queued.isEvicted = true;
        queue.admitted.add(queued);
        queue.tree.noteChange();
        leaving.add(queued);
    }

    void forget(QueuedWorkload queued) {
        leaving.remove(queued);
        if (simulator.retriesAcrossCohorts && trees.size() > 1) {
            freed.addAll(queued.assignments);
        }
    }

    void settle() {
        runUntilQuiet();
        while (mustWake || !leaving.isEmpty() || !freed.isEmpty()) {
            if (mustWake) {
                wake();
            } else if (leaving.isEmpty()) {
                offerFreedRoom();
            } else {
                simulator.release(nextToLeave());
            }
            runUntilQuiet();
        }
        simulator.loops.reset();
    }

    /** Prefers victims with fewer evictions. One that is evicted again and again would otherwise keep the others from leaving. */
    private QueuedWorkload nextToLeave() {
        if (simulator.loops.repeats(leaving.first()) == 0) {
            return leaving.first();
        }
        QueuedWorkload next = Collections.min(leaving, Comparator.comparingInt(simulator.loops::repeats));
        if (next != leaving.first()) {
            simulator.loops.report();
        }
        return next;
    }

    /** A head that resumes at a later flavor changes nothing else, so the cycles stop once the resume points repeat. */
    private void runUntilQuiet() {
        Set<String> resumePoints = new HashSet<>();
        List<QueueWorkloads> resumed = new ArrayList<>();
        for (List<QueueWorkloads> waiting = waiting(); !waiting.isEmpty(); waiting = waiting()) {
            boolean wasResuming = waiting.stream().anyMatch(queue -> queue.resuming != null);
            boolean hasChanged = cycle(waiting);
            waiting.stream().filter(queue -> queue.resuming != null).forEach(resumed::add);
            if (hasChanged) {
                resumePoints.clear();
            } else if ((!wasResuming && waiting.stream().allMatch(queue -> queue.resuming == null))
                    || !resumePoints.add(waiting.stream()
                            .map(queue -> Arrays.toString(queue.resumeAt))
                            .collect(Collectors.joining()))
                    || resumePoints.size() > MAX_IDLE_CYCLES) {
                break;
            }
        }
        resumed.forEach(queue -> queue.resuming = null);
    }

    /** The queues whose heads take part in the next cycle, or none if no head can fit or preempt. */
    private List<QueueWorkloads> waiting() {
        List<QueueWorkloads> waiting = new ArrayList<>();
        boolean mayProgress = false;
        for (CohortTree tree : trees) {
            int before = waiting.size();
            for (int i = 0; !tree.isIdle && i < tree.queues.size(); i++) {
                QueueWorkloads queue = tree.queues.get(i);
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
            tree.isIdle = waiting.size() == before;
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
            heads.add(queue.nominate(head, simulator.loops.isBarred(head)));
        }
        Cycle cycle = new Cycle(heads, simulator.quotas.isFair());
        boolean hasChanged = false;
        for (Nomination it : cycle.winners) {
            hasChanged |= it.fits() ? admit(it) : preempt(it);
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
