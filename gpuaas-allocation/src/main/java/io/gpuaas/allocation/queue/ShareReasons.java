package io.gpuaas.allocation.queue;

import io.gpuaas.model.text.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** Says when a workload waits because its queue has its fair share. */
record ShareReasons(QueueSimulator simulator) {
    /** Present if, with this request, its queue or a cohort above would have no lower a share than any neighbour that borrows. */
    Optional<WaitCause> of(QueueWorkloads queue, EquivalentWorkloads equivalents) {
        if (!simulator.quotas.isFair() || !equivalents.canEverFit) {
            return Optional.empty();
        }
        ResourceUsage wanted =
                equivalents.possible.stream().map(it -> it.get(0)).reduce(ResourceUsage.NONE, ResourceUsage::plus);
        if (IntStream.of(wanted.slots)
                .anyMatch(slot -> wanted.of(slot) > queue.node.keptUnused(slot) + queue.node.allowance(slot))) {
            return Optional.empty();
        }
        // With no right to preempt, shares decide only who gets what is freed, so a queue that is level with the others
        // is not over.
        boolean isLevel = queue.spec.reclaimWithinCohort() == ClusterQueue.Victims.NEVER
                && compare(queue.node, 1).isEmpty();
        queue.node.add(wanted, 1);
        Optional<String> comparison = compare(queue.node, 0).filter(it -> !isLevel);
        queue.node.add(wanted, -1);
        return comparison.map(it ->
                new WaitCause(Waiting.Reason.OVER_FAIR_SHARE, it, blockersOf(queue, equivalents.pending.first())));
    }

    /** Present if its share compares to the highest of its neighbours as {@code least} or more: 0 for no lower, and 1 for higher. */
    private Optional<String> compare(QuotaNode own, int least) {
        Shares shares = simulator.quotas.shares;
        if (own.parent == null || !shares.of(own).isBorrowing()) {
            return Optional.empty();
        }
        Optional<QuotaNode> highest = own.parent.children.stream()
                .filter(it -> it != own && shares.of(it).isBorrowing())
                .max(Comparator.comparing(shares::of));
        if (highest.isEmpty()) {
            return compare(own.parent, least);
        }
        String cohort = own.parent.name;
        return highest.filter(it -> shares.of(own).compareTo(shares.of(it)) >= least)
                .map(it -> own.name + " is over its fair share of " + cohort + ". With this it would borrow "
                        + shown(shares.of(own)) + ", and " + it.name + " borrows " + shown(shares.of(it)) + ".");
    }

    private static String shown(Shares.Share share) {
        return Texts.percent(OptionalDouble.of(share.borrowed() / 1000)) + " at weight "
                + Amounts.of(share.weight()).toPlainString();
    }

    /** Its own queue's work, since what others free may go to a queue with a lower share. If that is not enough, anyone's. */
    private List<QueuedWorkload> blockersOf(QueueWorkloads queue, QueuedWorkload head) {
        Blockers blockers = new Blockers(simulator);
        List<QueuedWorkload> own = blockers.among(List.copyOf(queue.admitted), () -> {
            Nomination it = new Nomination(queue, head, Nomination.FROM_FIRST_FLAVOR, true);
            return it.fits() || !it.victims.isEmpty();
        });
        return own.isEmpty()
                ? blockers.among(
                        queue.tree.queues.stream()
                                .flatMap(it -> it.admitted.stream())
                                .sorted(QueuedWorkload.VICTIM_ORDER)
                                .toList(),
                        () -> new Nomination(queue, head, Nomination.FROM_FIRST_FLAVOR, false).fits())
                : own;
    }
}
