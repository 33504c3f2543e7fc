package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.placement.Assignment;
import io.gpuaas.allocation.topology.placement.Demand;
import io.gpuaas.allocation.topology.placement.NodeUsage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** The flavors, nodes and preemption victims that Kueue would choose now for the head of a queue. */
final class Nomination {
    /** From worst to best. */
    enum Mode {
        NO_FIT,
        NO_VICTIMS,
        PREEMPT,
        RECLAIM,
        FIT
    }

    /** How well a flavor fits. The level is the height of the cohort that must be borrowed from, or 0. */
    private record Fit(Mode mode, int level) {}

    private static final Fit WORST = new Fit(Mode.NO_FIT, Integer.MAX_VALUE);
    private static final Fit BEST = new Fit(Mode.FIT, 0);
    private static final int[] NONE = {};
    static final int[] FROM_FIRST_FLAVOR = NONE;

    /** The order in which a scheduling cycle handles the heads: least borrowing, then highest priority, then oldest. */
    static final Comparator<Nomination> ORDER = (one, other) -> one.level != other.level
            ? Integer.compare(one.level, other.level)
            : QueuedWorkload.BY_PRIORITY_AND_AGE.compare(one.head, other.head);

    final QueueWorkloads queue;
    final QueuedWorkload head;
    /** False if it can neither fit nor preempt, whatever else is admitted. */
    boolean hasFlavors;

    int level;
    ResourceUsage usage = ResourceUsage.NONE;
    List<Victim> victims = List.of();

    /** The flavor that each need got. */
    final List<EquivalentWorkloads.Choice> choices = new ArrayList<>(1);

    /** The pod sets that need room on nodes. */
    final List<Demand> demands = new ArrayList<>(0);

    /** Where its pods go: now, or once its victims have left, or else once all others have. */
    List<Assignment> assignments = List.of();

    /** For each need, the index of the flavor at which the next attempt starts. Empty if all start at the first. */
    int[] resumeAt = NONE;

    private int[] contested = NONE;
    private final boolean mayPreempt;
    private final long treeChanges;
    private final long nodeChanges;

    /** Whether the quota was there, or could be freed, so that the nodes decided. */
    boolean turnsOnRoom;

    /** Whether some need found no quota, and no victims to free it. */
    private boolean lacksQuota;

    /** The only flavors to try, by need. Empty if any will do. */
    private final List<EquivalentWorkloads.Choice> fixed;

    /** The slot of the last single-slot victim search. Its result is reused if the workload needs only that slot. */
    private int searched = -1;

    private List<Victim> found = List.of();

    Nomination(QueueWorkloads queue, QueuedWorkload head, int[] beginAt, boolean mayPreempt) {
        this(queue, head, beginAt, mayPreempt, List.of());
    }

    private Nomination(
            QueueWorkloads queue,
            QueuedWorkload head,
            int[] beginAt,
            boolean mayPreempt,
            List<EquivalentWorkloads.Choice> fixed) {
        this.queue = queue;
        this.head = head;
        this.mayPreempt = mayPreempt;
        this.fixed = fixed;
        this.treeChanges = queue.tree.changes;
        this.nodeChanges = queue.quotas.nodes.changes;
        EquivalentWorkloads equivalents = queue.equivalentsOf(head);
        hasFlavors = equivalents.uncovered.isEmpty();
        for (int i = 0; hasFlavors && i < equivalents.needs.size(); i++) {
            hasFlavors = choose(equivalents.needs, i, beginAt.length == 0 ? 0 : beginAt[i]);
        }
        if (hasFlavors && !demands.isEmpty()) {
            place(equivalents);
        } else if (hasFlavors && contested.length > 0 && mayPreempt) {
            victims = equivalents.needs.size() == 1 && usage.slots.length == 1 && usage.slots[0] == searched
                    ? found
                    : findVictims();
        }
    }

    boolean stillHolds(QueuedWorkload nextHead, boolean nextMayPreempt) {
        return head == nextHead
                && mayPreempt == nextMayPreempt
                && treeChanges == queue.tree.changes
                && (!turnsOnRoom || nodeChanges == queue.quotas.nodes.changes);
    }

    /** Kueue looks for nodes and victims again, in the same flavors, if an earlier head of the cycle took this one's place. */
    Nomination again() {
        return new Nomination(queue, head, NONE, mayPreempt, choices);
    }

    private List<Victim> findVictims() {
        return new Preemptor(queue, head, usage.withoutZeros(), demands, contested).findVictims();
    }

    /** Nodes are looked at only after the flavors are chosen, so a flavor with no room is left in a later cycle. */
    private void place(EquivalentWorkloads equivalents) {
        NodeUsage nodes = queue.quotas.nodes.now;
        // Victims that use any of several slots may free more than those of each slot did.
        turnsOnRoom = !lacksQuota || usage.slots.length > 1;
        boolean isAmbiguous = demands.size() > 1
                && demands.stream().map(Demand::podSet).distinct().count() < demands.size();
        List<Assignment> places = contested.length == 0 && !isAmbiguous ? nodes.place(demands) : null;
        if (places == null) {
            places = isAmbiguous ? null : equivalents.onEmptyNodes(demands, queue.quotas.nodes.empty);
            hasFlavors = places != null;
            for (EquivalentWorkloads.Choice choice : choices) {
                for (int slot : choice.demand() == null ? NONE : choice.usage().slots) {
                    contest(slot);
                }
            }
            victims = hasFlavors && mayPreempt && turnsOnRoom ? findVictims() : List.of();
            if (!victims.isEmpty()) {
                Victim.count(victims, -1);
                places = nodes.place(demands);
                Victim.count(victims, 1);
            }
        }
        assignments = Objects.requireNonNullElse(places, List.of());
    }

    private void contest(int slot) {
        contested = Arrays.copyOf(contested, contested.length + 1);
        contested[contested.length - 1] = slot;
    }

    boolean fits() {
        return hasFlavors && contested.length == 0;
    }

    private boolean choose(List<EquivalentWorkloads.Need> needs, int index, int first) {
        List<EquivalentWorkloads.Choice> all = needs.get(index).choices();
        Fit best = WORST;
        EquivalentWorkloads.Choice chosen = null;
        int chosenLevel = 0;
        int next = first;
        while (next < all.size()) {
            EquivalentWorkloads.Choice choice = all.get(next++);
            if (choice.mismatch().isPresent()
                    || !(fixed.isEmpty() || fixed.get(index).flavor().equals(choice.flavor()))) {
                continue;
            }
            Fit worst = BEST;
            int highest = 0;
            for (int i = 0; i < choice.usage().slots.length && worst.mode() != Mode.NO_FIT; i++) {
                int slot = choice.usage().slots[i];
                Fit own = fit(slot, usage.of(slot) + choice.usage().amounts[i]);
                worst = isBetter(worst, own) ? own : worst;
                highest = Math.max(highest, own.level());
            }
            boolean stops = stopsAt(worst);
            if (stops || isBetter(worst, best)) {
                best = worst;
                chosen = choice;
                chosenLevel = highest;
            }
            if (stops) {
                break;
            }
        }
        if (chosen == null) {
            resetResumePoint(needs, needs.get(index).podSet());
            return false;
        }
        if (next < all.size()) {
            resumeAt = Arrays.copyOf(resumeAt, needs.size());
            resumeAt[index] = next;
        }
        level = Math.max(level, chosenLevel);
        lacksQuota |= best.mode() == Mode.NO_VICTIMS;
        usage = usage.plus(chosen.usage());
        choices.add(chosen);
        if (chosen.demand() != null) {
            demands.add(chosen.demand());
        }
        for (int slot : chosen.usage().slots) {
            if (queue.node.lacks(slot, usage.of(slot))) {
                contest(slot);
            }
        }
        return true;
    }

    /** If a pod set gets no flavor, all its resource groups start again at their first flavor. */
    private void resetResumePoint(List<EquivalentWorkloads.Need> needs, int podSet) {
        if (resumeAt.length > 0) {
            Arrays.setAll(resumeAt, i -> needs.get(i).podSet() == podSet ? 0 : resumeAt[i]);
            resumeAt = Arrays.stream(resumeAt).anyMatch(it -> it > 0) ? resumeAt : NONE;
        }
    }

    private Fit fit(int slot, long amount) {
        QuotaNode node = queue.node;
        if (amount > node.potential(slot)) {
            return WORST;
        }
        QuotaNode covering = node.covering(slot, amount);
        if (!node.lacks(slot, amount)) {
            return new Fit(Mode.FIT, covering.height);
        }
        if (amount > node.quota[slot] && covering.parent == null && !queue.mayPreemptToBorrow()) {
            return WORST;
        }
        int[] only = {slot};
        List<Victim> some = mayPreempt
                ? new Preemptor(queue, head, new ResourceUsage(only, new long[] {amount}), List.of(), only)
                        .findVictims()
                : List.of();
        searched = slot;
        found = some;
        if (some.isEmpty()) {
            return new Fit(Mode.NO_VICTIMS, covering.height);
        }
        Victim.count(some, -1);
        int after = node.covering(slot, amount).height;
        Victim.count(some, 1);
        return new Fit(some.stream().anyMatch(it -> it.queue() == queue) ? Mode.PREEMPT : Mode.RECLAIM, after);
    }

    private boolean isBetter(Fit one, Fit other) {
        int byMode = one.mode().compareTo(other.mode());
        if (one.mode() == Mode.NO_FIT
                || other.mode() == Mode.NO_FIT
                || (byMode != 0 && (one.mode() == Mode.NO_VICTIMS || other.mode() == Mode.NO_VICTIMS))) {
            return byMode > 0;
        }
        int byLevel = Integer.compare(other.level(), one.level());
        return (byMode == 0 || (byLevel != 0 && queue.spec.prefersPreemption()) ? byLevel : byMode) > 0;
    }

    private boolean stopsAt(Fit fit) {
        return fit.mode().compareTo(Mode.NO_VICTIMS) > 0
                && (fit.mode() == Mode.FIT || !queue.spec.triesNextFlavorBeforePreempting())
                && (fit.level() == 0 || !queue.spec.triesNextFlavorBeforeBorrowing());
    }

    /** The quota that a head which needs preemption, but has no victims, reserves against later heads in the cycle. */
    ResourceUsage reservation() {
        long[] amounts = new long[usage.slots.length];
        Arrays.setAll(amounts, i -> {
            int slot = usage.slots[i];
            long limit = queue.node.quota[slot] + (level > 0 ? queue.node.borrowingLimit[slot] : 0);
            return Math.max(0, Math.min(usage.amounts[i], limit - queue.node.used[slot]));
        });
        return new ResourceUsage(usage.slots, amounts);
    }
}
