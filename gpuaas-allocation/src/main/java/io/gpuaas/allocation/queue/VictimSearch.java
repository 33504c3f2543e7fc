package io.gpuaas.allocation.queue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Chooses a workload's victims by Kueue's classic preemption rules. It restores all counters before it returns. */
final class VictimSearch {

    /** Where a candidate's queue stands relative to the preemptor. Victims are taken in this order. */
    private enum Kind {
        /** The queue borrows quota that the preemptor's side of the tree owns, and that would cover the preemptor. */
        RECLAIMABLE,
        BORROWING,
        SAME_QUEUE
    }

    /** One queue's candidates, in order. */
    private final class Candidates {
        final QueueWorkloads from;
        final @Nullable QuotaNode common;
        final Kind kind;
        Iterator<QueuedWorkload> rest;
        QueuedWorkload next = preemptor.queued;

        Candidates(QueueWorkloads from, @Nullable QuotaNode common, Kind kind) {
            this.from = from;
            this.common = common;
            this.kind = kind;
            this.rest = from.admitted.iterator();
        }

        boolean restart() {
            rest = from.admitted.iterator();
            return advance();
        }

        boolean advance() {
            QueuedWorkload found = preemptor.nextCandidate(from, rest);
            next = found == null ? next : found;
            return found != null;
        }

        boolean stillBorrows() {
            QuotaNode node = from.node;
            while (node != null && node != common && node.borrowsAny(contested)) {
                node = node.parent;
            }
            return node == common;
        }
    }

    private static final Comparator<Candidates> ORDER =
            (one, other) -> one.next.isEvicted == other.next.isEvicted && one.kind != other.kind
                    ? one.kind.compareTo(other.kind)
                    : QueuedWorkload.VICTIM_ORDER.compare(one.next, other.next);

    private final QueueWorkloads queue;
    private final Preemptor preemptor;
    private final ResourceUsage wanted;
    private final int[] contested;
    private final List<Candidates> sources = new ArrayList<>();

    private VictimSearch(Preemptor preemptor) {
        this.queue = preemptor.queue;
        this.preemptor = preemptor;
        this.wanted = preemptor.wanted;
        this.contested = preemptor.contested;
    }

    /** Returns an empty list if no set of victims would make the preemptor fit. */
    static List<Victim> find(Preemptor preemptor) {
        VictimSearch search = new VictimSearch(preemptor);
        QueueWorkloads queue = preemptor.queue;
        if (queue.spec.withinClusterQueue() != ClusterQueue.Victims.NEVER) {
            search.add(queue, null, Kind.SAME_QUEUE);
        }
        if (queue.spec.reclaimWithinCohort() != ClusterQueue.Victims.NEVER) {
            search.addOtherQueues();
        }
        return search.sources.isEmpty() ? List.of() : search.run();
    }

    private void add(QueueWorkloads from, @Nullable QuotaNode common, Kind kind) {
        Candidates source = new Candidates(from, common, kind);
        if (source.advance()) {
            sources.add(source);
        }
    }

    private boolean isUnderNominal() {
        for (int slot : contested) {
            if (queue.node.borrowsWith(slot, 1)) {
                return false;
            }
        }
        return true;
    }

    private void addOtherQueues() {
        long[] left = wanted.amounts.clone();
        boolean isCovered = false;
        for (QuotaNode below = queue.node; below.parent != null; below = below.parent) {
            boolean covers = true;
            for (int i = 0; i < left.length; i++) {
                covers &= !below.borrowsWith(wanted.slots[i], left[i]);
                left[i] = Math.max(0, left[i] - below.keptUnused(wanted.slots[i]));
            }
            isCovered |= covers;
            // Other borrowers are victims only in the no-borrowing pass, which a queue at its quota skips.
            if (isCovered || queue.spec.borrowWithinCohort().isPresent() || isUnderNominal()) {
                addBorrowers(below.parent, below, below.parent, isCovered ? Kind.RECLAIMABLE : Kind.BORROWING);
            }
        }
    }

    private void addBorrowers(QuotaNode cohort, QuotaNode skipped, QuotaNode common, Kind kind) {
        for (QuotaNode child : cohort.children) {
            if (child != skipped && child.borrowsAny(contested)) {
                if (child.queue != null) {
                    add(child.queue, common, kind);
                } else {
                    addBorrowers(child, skipped, common, kind);
                }
            }
        }
    }

    private List<Victim> run() {
        boolean mayPreemptToBorrow = queue.spec.borrowWithinCohort().isPresent();
        if (sources.stream().allMatch(it -> it.kind == Kind.SAME_QUEUE) || (!mayPreemptToBorrow && !isUnderNominal())) {
            return pass(true);
        }
        boolean borrowsFirst = mayPreemptToBorrow || sources.stream().anyMatch(it -> it.kind == Kind.RECLAIMABLE);
        List<Victim> first = pass(borrowsFirst);
        return first.isEmpty() ? pass(!borrowsFirst) : first;
    }

    private List<Victim> pass(boolean mayBorrow) {
        PriorityQueue<Candidates> order = new PriorityQueue<>(ORDER);
        for (Candidates source : sources) {
            boolean mayBeVictim = !mayBorrow
                    || source.kind != Kind.BORROWING
                    || queue.spec.borrowWithinCohort().isPresent();
            if (mayBeVictim && source.restart()) {
                order.add(source);
            }
        }
        List<Victim> victims = new ArrayList<>();
        boolean fits = false;
        while (!fits && !order.isEmpty()) {
            Candidates source = order.remove();
            if (source.kind != Kind.SAME_QUEUE && !source.stillBorrows()) {
                continue;
            }
            QueuedWorkload queued = source.next;
            boolean isBelowThreshold = source.kind == Kind.BORROWING
                    && queued.priority < preemptor.queued.priority
                    && queue.spec.borrowWithinCohort().stream().anyMatch(threshold -> queued.priority <= threshold);
            if (!mayBorrow || source.kind != Kind.BORROWING || isBelowThreshold) {
                victims.add(new Victim(
                        queued,
                        source.from,
                        source.kind == Kind.SAME_QUEUE
                                ? Preemption.Reason.IN_CLUSTER_QUEUE
                                : isBelowThreshold
                                        ? Preemption.Reason.IN_COHORT_RECLAIM_WHILE_BORROWING
                                        : Preemption.Reason.IN_COHORT_RECLAMATION));
                victims.get(victims.size() - 1).count(-1);
                fits = preemptor.fits(mayBorrow);
            } else if (!queued.isEvicted) {
                continue;
            }
            if (source.advance()) {
                order.add(source);
            }
        }
        if (fits) {
            return preemptor.neededOf(victims, mayBorrow);
        }
        Victim.count(victims, 1);
        return List.of();
    }
}
