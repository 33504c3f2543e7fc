package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.placement.Assignment;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One ClusterQueue's workloads: admitted, active, or parked (Kueue's "inadmissible") until quota may have been freed. */
final class QueueWorkloads {
    private static final Comparator<EquivalentWorkloads> BY_HEAD =
            (one, other) -> QueuedWorkload.QUEUE_ORDER.compare(one.pending.first(), other.pending.first());

    final ClusterQueue spec;
    final QuotaNode node;
    CohortTree tree = new CohortTree(List.of());

    /** Whether a workload was parked that the nodes kept from starting, so that room freed by another tree may help. */
    boolean lacksRoom;

    /** The last nomination of a head that started at its first flavor. */
    private @Nullable Nomination nomination;

    final NavigableSet<QueuedWorkload> admitted = new TreeSet<>(QueuedWorkload.VICTIM_ORDER);

    /** The head whose flavor search stopped early, if any. {@code resumeAt} says where each of its needs continues. */
    @Nullable
    QueuedWorkload resuming;

    int[] resumeAt = {};

    final QuotaTrees quotas;
    private final AdmissionBound admissionBound;
    private final Map<EquivalentWorkloads.Key, EquivalentWorkloads> equivalentsByKey = new HashMap<>();

    private NavigableSet<EquivalentWorkloads> active = new TreeSet<>(BY_HEAD);
    private NavigableSet<EquivalentWorkloads> parked = new TreeSet<>(BY_HEAD);
    private @Nullable QueuedWorkload preemptor;

    QueueWorkloads(ClusterQueue spec, QuotaNode node, QuotaTrees quotas) {
        this.spec = spec;
        this.node = node;
        this.quotas = quotas;
        this.admissionBound = new AdmissionBound(spec, node, mayPreemptToBorrow());
    }

    EquivalentWorkloads equivalentsOf(QueuedWorkload queued) {
        if (queued.equivalents == null) {
            Workload workload = queued.workload;
            queued.equivalents = equivalentsByKey.computeIfAbsent(
                    new EquivalentWorkloads.Key(workload.priority(), workload.podSets(), workload.model()),
                    key -> new EquivalentWorkloads(key, spec, node, quotas));
        }
        return queued.equivalents;
    }

    /** Adds a pending workload. It is parked at once if its equivalents are parked. */
    void add(QueuedWorkload queued) {
        tree.isIdle = false;
        EquivalentWorkloads equivalents = equivalentsOf(queued);
        boolean isParked = (!equivalents.pending.isEmpty() && take(equivalents)) || queued.isParked;
        queued.isParked = false;
        queued.isPreemptor &= !spec.isStrictFifo();
        equivalents.pending.add(queued);
        (isParked && !spec.isStrictFifo() ? parked : active).add(equivalents);
        if (equivalents.pending.size() == 1) {
            admissionBound.countWaiting(equivalents, 1);
        }
        preemptor = queued.isPreemptor ? queued : preemptor;
    }

    /** Takes the equivalents out of the active or the parked set, and returns whether they were parked. */
    private boolean take(EquivalentWorkloads equivalents) {
        return !active.remove(equivalents) && parked.remove(equivalents);
    }

    boolean remove(QueuedWorkload queued) {
        tree.isIdle = false;
        EquivalentWorkloads equivalents = equivalentsOf(queued);
        boolean isParked = take(equivalents);
        equivalents.pending.remove(queued);
        if (equivalents.pending.isEmpty()) {
            admissionBound.countWaiting(equivalents, -1);
        } else {
            (isParked ? parked : active).add(equivalents);
        }
        preemptor = queued.isPreemptor ? null : preemptor;
        queued.isPreemptor = false;
        return isParked;
    }

    void keepAtHead(QueuedWorkload queued) {
        if (!queued.isPreemptor && !spec.isStrictFifo()) {
            QueuedWorkload earlier = preemptor;
            if (earlier != null) {
                earlier.isParked = remove(earlier);
                add(earlier);
            }
            remove(queued);
            queued.isPreemptor = true;
            add(queued);
        }
    }

    @Nullable
    QueuedWorkload head() {
        return active.isEmpty() || spec.stopPolicy() != ClusterQueue.StopPolicy.NONE
                ? null
                : active.first().pending.first();
    }

    void park(QueuedWorkload head) {
        active.remove(equivalentsOf(head));
        parked.add(equivalentsOf(head));
    }

    void parkAll() {
        if (!spec.isStrictFifo()) {
            gather();
            swap();
        }
    }

    void wake() {
        tree.isIdle = false;
        lacksRoom = false;
        gather();
    }

    /** Makes all active. It moves the smaller set, so that a long queue costs nothing to wake. */
    private void gather() {
        if (parked.size() > active.size()) {
            swap();
        }
        if (!parked.isEmpty()) {
            active.addAll(parked);
            parked.clear();
        }
    }

    private void swap() {
        NavigableSet<EquivalentWorkloads> other = active;
        active = parked;
        parked = other;
    }

    /** Flags the parked workloads, so that a later simulator can restore them as parked. */
    void markParked() {
        parked.forEach(equivalents -> equivalents.pending.forEach(queued -> queued.isParked = true));
    }

    /** Adds to what the queue uses of quota and of nodes, or takes off. */
    void count(ResourceUsage usage, List<Assignment> assignments, int sign) {
        node.add(usage, sign);
        quotas.nodes.now.add(assignments, sign);
    }

    Nomination nominate(QueuedWorkload head, boolean isBarred) {
        boolean mayPreempt = mayProgress(head) && !isBarred;
        if (resuming == head) {
            return new Nomination(this, head, resumeAt, mayPreempt);
        }
        if (nomination == null || !nomination.stillHolds(head, mayPreempt)) {
            nomination = new Nomination(this, head, Nomination.FROM_FIRST_FLAVOR, mayPreempt);
        }
        return nomination;
    }

    void hold(QueuedWorkload queued) {
        tree.noteChange();
        quotas.nodes.changes += queued.assignments.size();
        admitted.add(queued);
        count(queued.usage, queued.assignments, 1);
        admissionBound.countHeld(queued, 1);
    }

    void vacate(QueuedWorkload queued) {
        tree.noteChange();
        quotas.nodes.changes += queued.assignments.size();
        admitted.remove(queued);
        count(queued.usage, queued.assignments, -1);
        admissionBound.countHeld(queued, -1);
    }

    /** False only if no pending workload can fit or preempt. */
    boolean mayAnyProgress(QueuedWorkload head) {
        return spec.isStrictFifo() ? mayProgress(head) : admissionBound.mayAnyProgress();
    }

    boolean mayProgress(QueuedWorkload head) {
        return admissionBound.mayProgress(equivalentsOf(head));
    }

    boolean mayPreemptToBorrow() {
        return spec.borrowWithinCohort().isPresent()
                || (quotas.isFair() && spec.reclaimWithinCohort() != ClusterQueue.Victims.NEVER);
    }

    /** Whether a head that cannot be admitted still bears on others: it reserves quota, or stands for its cohort in the fair order. */
    boolean holdsOthersBack() {
        return reservesQuota() || (quotas.isFair() && node.parent != null && node.parent.parent != null);
    }

    /** Whether a head that cannot be admitted still reserves quota against the other heads in its cycle. */
    boolean reservesQuota() {
        return spec.reclaimWithinCohort() != ClusterQueue.Victims.ANY;
    }
}
