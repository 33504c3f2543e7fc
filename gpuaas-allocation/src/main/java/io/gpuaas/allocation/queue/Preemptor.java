package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.placement.Demand;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A workload that does not fit, and what it wants. */
final class Preemptor {
    final QueueWorkloads queue;
    final QueuedWorkload queued;
    final ResourceUsage wanted;

    /** A victim must use one of these slots. */
    final int[] contested;

    private final List<Demand> demands;

    Preemptor(
            QueueWorkloads queue, QueuedWorkload queued, ResourceUsage wanted, List<Demand> demands, int[] contested) {
        this.queue = queue;
        this.queued = queued;
        this.wanted = wanted;
        this.demands = demands;
        this.contested = contested;
    }

    /** Empty if no set of victims would make it fit. All counters are as before when it returns. */
    List<Victim> findVictims() {
        return queue.quotas.isFair() ? FairVictimSearch.find(this) : VictimSearch.find(this);
    }

    boolean fits(boolean mayBorrow) {
        return queue.node.fits(wanted, mayBorrow) && (demands.isEmpty() || queue.quotas.nodes.now.hasRoomFor(demands));
    }

    /** The next of a queue's admitted workloads, in the order of victims, that its policy lets this one evict. */
    @Nullable
    QueuedWorkload nextCandidate(QueueWorkloads from, Iterator<QueuedWorkload> rest) {
        ClusterQueue.Victims policy =
                from == queue ? queue.spec.withinClusterQueue() : queue.spec.reclaimWithinCohort();
        while (policy != ClusterQueue.Victims.NEVER && rest.hasNext()) {
            QueuedWorkload next = rest.next();
            if (queued.mayPreempt(next, policy)) {
                if (next.usage.hasAny(contested)) {
                    return next;
                }
            } else if (!next.isEvicted
                    && (next.priority > queued.priority || policy == ClusterQueue.Victims.LOWER_PRIORITY)) {
                return null;
            }
        }
        return null;
    }

    /**
     * Ends a search, whose victims are off the counters. It goes back through them, spares each one without which the preemptor still
     * fits, and puts all back.
     */
    List<Victim> neededOf(List<Victim> victims, boolean mayBorrow) {
        List<Victim> needed = new ArrayList<>(victims.subList(victims.size() - 1, victims.size()));
        for (int i = victims.size() - 2; i >= 0; i--) {
            victims.get(i).count(1);
            if (!fits(mayBorrow)) {
                victims.get(i).count(-1);
                needed.add(victims.get(i));
            }
        }
        Victim.count(needed, 1);
        return needed;
    }
}
