package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.placement.Assignment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One scheduling cycle. As in Kueue, its heads claim quota and nodes in turn, and see no admission or eviction before it ends. */
final class Cycle {
    private record Claim(QueueWorkloads queue, ResourceUsage usage, List<Assignment> assignments) {
        void count(int sign) {
            queue.count(usage, assignments, sign);
        }
    }

    private enum Fit {
        FITS,
        NO_QUOTA,
        NO_ROOM
    }

    /** The heads to admit or to preempt for, in their order. */
    final List<Nomination> winners = new ArrayList<>(1);

    boolean hasParked;

    private final List<Claim> claims = new ArrayList<>(0);
    private final List<Victim> victims = new ArrayList<>(0);
    private final Set<QueuedWorkload> targeted = new HashSet<>(0);

    /** Handles the heads, and leaves all counters as they were. */
    Cycle(List<Nomination> heads, boolean isFair) {
        heads.sort(Nomination.ORDER);
        while (!heads.isEmpty()) {
            Nomination next = isFair ? FairOrder.next(heads) : heads.get(0);
            heads.remove(next);
            Claim claim = handle(next);
            if (claim != null && !heads.isEmpty()) {
                claim.count(1);
                claims.add(claim);
            }
        }
        claims.forEach(it -> it.count(-1));
    }

    private @Nullable Claim handle(Nomination first) {
        boolean isDecided =
                claims.isEmpty() || (!first.fits() && first.victims.isEmpty() && first.assignments.isEmpty());
        Fit fit = isDecided ? Fit.FITS : fitOf(first);
        Nomination it = fit == Fit.NO_ROOM ? first.again() : first;
        QueueWorkloads queue = it.queue;
        queue.resumeAt = it.resumeAt;
        queue.resuming = it.resumeAt.length == 0 ? null : it.head;
        if (!it.fits() && it.victims.isEmpty()) {
            if (!queue.spec.isStrictFifo() && queue.resuming == null) {
                queue.park(it.head);
                queue.lacksRoom |= it.turnsOnRoom;
                hasParked = true;
            }
            return it.hasFlavors && queue.reservesQuota() ? new Claim(queue, it.reservation(), it.assignments) : null;
        }
        if (it.victims.stream().anyMatch(victim -> targeted.contains(victim.queued()))
                || (it == first ? fit : fitOf(it)) != Fit.FITS) {
            return null;
        }
        queue.resuming = null;
        queue.resumeAt = Nomination.FROM_FIRST_FLAVOR;
        victims.addAll(it.victims);
        it.victims.forEach(victim -> targeted.add(victim.queued()));
        winners.add(it);
        return new Claim(queue, it.usage, it.assignments);
    }

    /** Whether it would fit once its own victims, and those of earlier heads, had left. */
    private Fit fitOf(Nomination it) {
        List<Victim> own = targeted.isEmpty()
                ? it.victims
                : it.victims.stream()
                        .filter(victim -> !targeted.contains(victim.queued()))
                        .toList();
        Victim.count(victims, -1);
        Victim.count(own, -1);
        Fit fit = !it.queue.node.fits(it.usage, true)
                ? Fit.NO_QUOTA
                : it.queue.quotas.nodes.now.hasRoomAt(it.assignments) ? Fit.FITS : Fit.NO_ROOM;
        Victim.count(own, 1);
        Victim.count(victims, 1);
        return fit;
    }
}
