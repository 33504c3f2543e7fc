package io.gpuaas.allocation.queue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses a workload's victims under fair sharing: each from the queue that then has the highest share. */
final class FairVictimSearch {
    /** One queue's candidates, in order. {@code next} is null once there are no more. */
    private static final class Candidates {
        final QueueWorkloads from;
        final Iterator<QueuedWorkload> rest;

        @Nullable
        QueuedWorkload next;

        /** The first that failed the first strategy. It is the only one that the second looks at. */
        @Nullable
        QueuedWorkload passedOver;

        Candidates(QueueWorkloads from) {
            this.from = from;
            this.rest = from.admitted.iterator();
        }
    }

    private final Preemptor preemptor;
    private final QuotaNode own;
    private final Shares shares;
    private final IdentityHashMap<QuotaNode, Candidates> candidates = new IdentityHashMap<>();

    /** The cohorts that have nothing more to give under the present strategy. */
    private final Set<QuotaNode> exhausted = Collections.newSetFromMap(new IdentityHashMap<>());

    private final List<Victim> victims = new ArrayList<>();

    private FairVictimSearch(Preemptor preemptor) {
        this.preemptor = preemptor;
        this.own = preemptor.queue.node;
        this.shares = preemptor.queue.quotas.shares;
    }

    static List<Victim> find(Preemptor preemptor) {
        FairVictimSearch search = new FairVictimSearch(preemptor);
        search.addCandidates(search.own.root());
        return search.candidates.isEmpty() ? List.of() : search.run(preemptor.queue.quotas.set.fairSharing());
    }

    private void addCandidates(QuotaNode node) {
        node.children.forEach(this::addCandidates);
        if (node.queue != null && (node == own || node.borrowsAny(preemptor.contested))) {
            Candidates some = new Candidates(node.queue);
            some.next = preemptor.nextCandidate(some.from, some.rest);
            if (some.next != null) {
                candidates.put(node, some);
            }
        }
    }

    /** Shares are compared as if the preemptor were admitted. */
    private List<Victim> run(FairSharing strategies) {
        own.add(preemptor.wanted, 1);
        boolean fits = firstStrategy(strategies != FairSharing.INITIAL_SHARE)
                || (strategies == FairSharing.FINAL_THEN_INITIAL_SHARE && secondStrategy());
        own.add(preemptor.wanted, -1);
        if (fits) {
            return preemptor.neededOf(victims, true);
        }
        Victim.count(victims, 1);
        return List.of();
    }

    private boolean firstStrategy(boolean byFinalShare) {
        boolean reclaims = !own.borrowsAny(preemptor.contested);
        for (Candidates target = nextTarget(); target != null; target = nextTarget()) {
            boolean isOwn = target.from == preemptor.queue;
            QueuedWorkload victim = isOwn || reclaims ? pop(target) : firstThatPasses(target, byFinalShare);
            if (victim != null
                    && fitsWithout(
                            victim,
                            target,
                            isOwn
                                    ? Preemption.Reason.IN_CLUSTER_QUEUE
                                    : reclaims
                                            ? Preemption.Reason.IN_COHORT_RECLAMATION
                                            : Preemption.Reason.IN_COHORT_FAIR_SHARING)) {
                return true;
            }
        }
        return false;
    }

    private @Nullable QueuedWorkload firstThatPasses(Candidates target, boolean byFinalShare) {
        QuotaNode theirs = sideOf(target.from.node, own);
        Shares.Share ours = shares.of(sideOf(own, target.from.node));
        int toInitial = ours.compareTo(shares.of(theirs));
        while (target.next != null) {
            QueuedWorkload queued = pop(target);
            target.from.node.add(queued.usage, -1);
            boolean passes = byFinalShare ? ours.compareTo(shares.of(theirs)) <= 0 : toInitial < 0;
            target.from.node.add(queued.usage, 1);
            if (passes) {
                return queued;
            }
            target.passedOver = Objects.requireNonNullElse(target.passedOver, queued);
            // A share only falls when a workload leaves, so no other of this queue can pass either.
            target.next = toInitial > 0 ? null : target.next;
        }
        return null;
    }

    private boolean secondStrategy() {
        candidates.values().forEach(it -> it.next = it.passedOver);
        exhausted.clear();
        for (Candidates target = nextTarget(); target != null; target = nextTarget()) {
            QueuedWorkload queued = Objects.requireNonNull(target.next);
            target.next = null;
            if (shares.of(sideOf(own, target.from.node)).compareTo(shares.of(sideOf(target.from.node, own))) < 0
                    && fitsWithout(queued, target, Preemption.Reason.IN_COHORT_FAIR_SHARING)) {
                return true;
            }
        }
        return false;
    }

    private QueuedWorkload pop(Candidates target) {
        QueuedWorkload queued = Objects.requireNonNull(target.next);
        target.next = preemptor.nextCandidate(target.from, target.rest);
        return queued;
    }

    private boolean fitsWithout(QueuedWorkload queued, Candidates target, Preemption.Reason reason) {
        Victim victim = new Victim(queued, target.from, reason);
        victims.add(victim);
        victim.count(-1);
        own.add(preemptor.wanted, -1);
        boolean fits = preemptor.fits(true);
        own.add(preemptor.wanted, 1);
        return fits;
    }

    /** Two queues are compared by the children of their lowest common cohort. This is the one on the first queue's side. */
    private static QuotaNode sideOf(QuotaNode queue, QuotaNode other) {
        QuotaNode side = queue;
        while (side.parent != null && !side.parent.contains(other)) {
            side = side.parent;
        }
        return side;
    }

    private @Nullable Candidates nextTarget() {
        QuotaNode node = own.root();
        while (node.queue == null && !exhausted.contains(own.root())) {
            QuotaNode child = highestChild(node);
            if (child == null) {
                exhausted.add(node);
            }
            node = child == null ? own.root() : child;
        }
        Candidates found = candidates.get(node);
        return found == null || found.next == null ? null : found;
    }

    private @Nullable QuotaNode highestChild(QuotaNode cohort) {
        QuotaNode highest = null;
        Shares.Share most = null;
        for (QuotaNode child : cohort.children) {
            if (child.queue == null ? exhausted.contains(child) : firstOf(child) == null) {
                continue;
            }
            Shares.Share share = shares.of(child);
            if (share.isBorrowing() || child.contains(own)) {
                int order = most == null ? 1 : share.compareTo(most);
                if (highest == null || order > 0 || (order == 0 && winsTie(child, highest))) {
                    highest = child;
                    most = share;
                }
            }
        }
        return highest;
    }

    private @Nullable QueuedWorkload firstOf(QuotaNode queue) {
        Candidates some = candidates.get(queue);
        return some == null ? null : some.next;
    }

    /** A cohort goes before a queue. Queues go by their first candidates, and the preemptor's own last. */
    private boolean winsTie(QuotaNode one, QuotaNode other) {
        QueuedWorkload ours = firstOf(one);
        QueuedWorkload theirs = firstOf(other);
        if (ours == null || theirs == null) {
            return ours == null;
        }
        return (ours.isEvicted == theirs.isEvicted && (one == own || other == own))
                ? other == own
                : QueuedWorkload.VICTIM_ORDER.compare(ours, theirs) < 0;
    }
}
