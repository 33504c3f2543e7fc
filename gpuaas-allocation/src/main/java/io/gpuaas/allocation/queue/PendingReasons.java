package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.placement.Demand;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says why pending workloads wait. */
final class PendingReasons {

    private final QueueSimulator simulator;
    private final RoomReasons room;
    private final Map<EquivalentWorkloads, WaitCause> causes = new HashMap<>();

    private PendingReasons(QueueSimulator simulator) {
        this.simulator = simulator;
        this.room = new RoomReasons(simulator);
    }

    /** Oldest first. */
    static List<Waiting> of(QueueSimulator simulator) {
        PendingReasons reasons = new PendingReasons(simulator);
        return simulator.entries.stream()
                .filter(it -> it.held == null)
                .map(reasons::of)
                .toList();
    }

    private Waiting of(QueuedWorkload queued) {
        Queue localQueue = queued.workload.queue();
        Optional<QueueWorkloads> queue = simulator.quotas.queueOf(localQueue);
        WaitCause cause = queue.map(it -> causeIn(it, queued))
                .orElseGet(() -> new WaitCause(
                        Waiting.Reason.NO_QUEUE,
                        "No queue " + Texts.excerpt(localQueue.toString()) + " leads to a ClusterQueue."
                                + (localQueue.namespace().isEmpty()
                                        ? " If LocalQueues of that name lead to several, give its namespace."
                                        : "")));
        return ImmutableWaiting.builder()
                .workload(queued.workload)
                .clusterQueue(queue.map(it -> it.spec.name()))
                .reason(cause.reason())
                .message(cause.inFull())
                .blockers(cause.blockerNames())
                .build();
    }

    private WaitCause causeIn(QueueWorkloads queue, QueuedWorkload queued) {
        if (queued.workload.isGated()) {
            return new WaitCause(Waiting.Reason.QUEUE_HELD, "Its admission-gated-by annotation holds it.");
        }
        if (simulator.quotas.isUnselected(queued.workload.queue())) {
            return new WaitCause(
                    Waiting.Reason.QUEUE_HELD,
                    "The namespaceSelector of " + queue.spec.name() + " leaves out its namespace.");
        }
        if (simulator.quotas.isHeld(queued.workload.queue())) {
            return new WaitCause(
                    Waiting.Reason.QUEUE_HELD, "The LocalQueue " + queued.workload.queue() + " is stopped.");
        }
        if (queue.spec.stopPolicy() != ClusterQueue.StopPolicy.NONE) {
            return new WaitCause(Waiting.Reason.QUEUE_HELD, "The ClusterQueue " + queue.spec.name() + " is stopped.");
        }
        EquivalentWorkloads equivalents = queue.equivalentsOf(queued);
        WaitCause own = causes.computeIfAbsent(equivalents, it -> causeOf(queue, equivalents));
        QueuedWorkload head = queue.head();
        boolean neverFits = own.reason() == Waiting.Reason.NO_FLAVOR || own.reason() == Waiting.Reason.TOO_LARGE;
        if (queue.spec.isStrictFifo() && head != null && head != queued && !neverFits) {
            return new WaitCause(
                    Waiting.Reason.BEHIND_HEAD,
                    queue.spec.name() + " is StrictFIFO, and " + head.name() + " is ahead of it.");
        }
        return own.reason() == Waiting.Reason.PREEMPTING && queued != equivalents.pending.first()
                ? new WaitCause(
                        Waiting.Reason.NOT_ITS_TURN,
                        equivalents.pending.first().name() + " asks for the same, and is ahead of it.")
                : own;
    }

    private WaitCause causeOf(QueueWorkloads queue, EquivalentWorkloads equivalents) {
        if (!equivalents.uncovered.isEmpty()) {
            return new WaitCause(
                    Waiting.Reason.NO_FLAVOR,
                    "The ClusterQueue " + queue.spec.name() + " has no quota of " + Texts.some(equivalents.uncovered)
                            + ".");
        }
        Nomination now = nominate(queue, equivalents.pending.first());
        if (!now.victims.isEmpty() && now.victims.stream().allMatch(it -> it.queued().isEvicted)) {
            return new WaitCause(
                    Waiting.Reason.PREEMPTING,
                    "It waits for these to give up their quota: "
                            + Texts.some(now.victims.stream()
                                    .map(it -> it.queued().name())
                                    .sorted()
                                    .toList()) + ".");
        }
        if (now.fits() || !now.victims.isEmpty()) {
            return new WaitCause(
                    Waiting.Reason.NOT_ITS_TURN,
                    "It " + (now.fits() ? "would fit" : "could preempt")
                            + ", but the head of another queue holds that back, or Kueue will not try it again until quota in its cohort changes.");
        }
        ResourceUsage earlier = ResourceUsage.NONE;
        List<WaitCause> lacks = new ArrayList<>();
        for (EquivalentWorkloads.Need need : equivalents.needs) {
            ResourceUsage before = earlier;
            List<Optional<WaitCause>> each = need.choices().stream()
                    .map(it -> lack(
                            queue,
                            it,
                            before,
                            equivalents.pending.first().workload.podSets().get(need.podSet())))
                    .toList();
            int fitting = each.indexOf(Optional.<WaitCause>empty());
            if (fitting >= 0) {
                earlier = earlier.plus(need.choices().get(fitting).usage());
            } else {
                List<WaitCause> all = each.stream().flatMap(Optional::stream).toList();
                WaitCause nearest = Collections.max(all, Comparator.comparing(WaitCause::reason));
                lacks.add(new WaitCause(
                        nearest.reason(),
                        all.stream().map(WaitCause::message).collect(Collectors.joining(" ")),
                        nearest.blockers()));
            }
        }
        Optional<WaitCause> ofOne = lacks.stream().min(Comparator.comparing(WaitCause::reason));
        if (now.demands.size() > 1
                && queue.node.fits(now.usage, true)
                && ofOne.filter(it -> it.reason() != Waiting.Reason.NO_ROOM).isEmpty()) {
            return room.together(now.demands);
        }
        WaitCause cause = ofOne.orElse(new WaitCause(
                Waiting.Reason.QUOTA_IN_USE,
                "The flavors that Kueue picks for its pod sets do not have room for all of them."));
        return cause.reason() != Waiting.Reason.QUOTA_IN_USE
                ? cause
                : new ShareReasons(simulator)
                        .of(queue, equivalents)
                        .map(it -> new WaitCause(it.reason(), cause.message() + " " + it.message(), it.blockers()))
                        .orElse(cause);
    }

    /** Kueue moves on to later flavors if the nodes of one have no room. */
    private static Nomination nominate(QueueWorkloads queue, QueuedWorkload head) {
        Nomination it = new Nomination(queue, head, Nomination.FROM_FIRST_FLAVOR, true);
        for (int tries = queue.spec.quotas().size();
                tries > 0 && !it.fits() && it.victims.isEmpty() && !it.demands.isEmpty() && it.resumeAt.length > 0;
                tries--) {
            it = new Nomination(queue, head, it.resumeAt, true);
        }
        return it;
    }

    private Optional<WaitCause> lack(
            QueueWorkloads queue, EquivalentWorkloads.Choice choice, ResourceUsage earlier, PodSet pods) {
        if (choice.mismatch().isPresent()) {
            return Optional.of(new WaitCause(
                    Waiting.Reason.NO_FLAVOR,
                    "The flavor " + choice.flavor() + " " + choice.mismatch().get() + "."));
        }
        Optional<Demand> demand = Optional.ofNullable(choice.demand());
        return Stream.concat(
                        Arrays.stream(choice.usage().slots)
                                .mapToObj(slot -> lack(
                                        queue.node,
                                        slot,
                                        earlier.of(slot) + choice.usage().of(slot))),
                        Stream.of(demand.flatMap(it -> room.never(it, pods))))
                .flatMap(Optional::stream)
                .min(Comparator.comparing(WaitCause::reason))
                .or(() -> demand.flatMap(room::now));
    }

    private Optional<WaitCause> lack(QuotaNode node, int slot, long amount) {
        String resource = simulator.quotas.slot(slot).resource();
        LongFunction<String> shown = units -> Amounts.shown(resource, Amounts.amount(resource, Math.max(0, units)));
        String needs = "It needs " + shown.apply(amount) + " " + resource + " of "
                + simulator.quotas.slot(slot).flavor() + ", and " + node.name + " can get ";
        if (amount > node.potential(slot)) {
            return Optional.of(new WaitCause(
                    Waiting.Reason.TOO_LARGE, needs + "at most " + shown.apply(node.potential(slot)) + "."));
        }
        return Optional.of(new WaitCause(
                        Waiting.Reason.QUOTA_IN_USE,
                        needs + shown.apply(node.available(slot)) + " now, within " + limitOn(node, slot) + "."))
                .filter(it -> node.lacks(slot, amount));
    }

    private static String limitOn(QuotaNode node, int slot) {
        String owner = node.queue == null ? "the cohort " + node.name : node.name;
        if (node.parent == null) {
            return (node.queue == null ? "what is shared in " : "the quota of ") + owner;
        }
        return node.allowance(slot) <= node.parent.available(slot)
                ? "the borrowing limit of " + owner
                : limitOn(node.parent, slot);
    }
}
