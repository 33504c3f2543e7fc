package io.gpuaas.allocation.queue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A queue's or cohort's quota and usage, by slot. Quota that is not lent is used first, and only usage beyond it is
 * charged to the parent.
 */
final class QuotaNode {
    static final long NO_LIMIT = Amounts.MAX_UNITS;

    final String name;
    final double weight;
    final List<QuotaNode> children = new ArrayList<>();

    @Nullable
    QuotaNode parent;

    /** Null for a cohort. */
    @Nullable
    QueueWorkloads queue;

    /** 0 for a queue. */
    int height;

    /** The node's own quota, plus what its children lend. */
    final long[] quota;

    final long[] borrowingLimit;
    final long[] used;
    private final long[] lendingLimit;
    private final long[] kept;

    /** The slots in which this subtree has a quota, even one of zero. */
    final BitSet listed = new BitSet();

    QuotaNode(String name, double weight, List<Quota> quotas, Map<FlavorResource, Integer> slots) {
        this.name = name;
        this.weight = weight;
        this.quota = new long[slots.size()];
        this.used = new long[slots.size()];
        this.kept = new long[slots.size()];
        this.borrowingLimit = new long[slots.size()];
        Arrays.fill(borrowingLimit, NO_LIMIT);
        this.lendingLimit = borrowingLimit.clone();
        for (Quota it : quotas) {
            int slot = Objects.requireNonNull(slots.get(new FlavorResource(it.flavor(), it.resource())));
            listed.set(slot);
            quota[slot] = Amounts.units(it.resource(), it.nominal());
            it.borrowingLimit().ifPresent(limit -> borrowingLimit[slot] = Amounts.units(it.resource(), limit));
            it.lendingLimit().ifPresent(limit -> lendingLimit[slot] = Amounts.units(it.resource(), limit));
        }
    }

    /** Adds up the quotas of this subtree, and returns the queues in it. */
    List<QueueWorkloads> complete() {
        List<QueueWorkloads> queues =
                new ArrayList<>(Optional.ofNullable(queue).stream().toList());
        for (QuotaNode child : children) {
            queues.addAll(child.complete());
            height = Math.max(height, child.height + 1);
            listed.or(child.listed);
            Arrays.setAll(quota, slot -> Amounts.sum(quota[slot], child.quota[slot] - child.kept[slot]));
        }
        Arrays.setAll(kept, slot -> Math.max(0, quota[slot] - lendingLimit[slot]));
        return queues;
    }

    QuotaNode root() {
        return parent == null ? this : parent.root();
    }

    /** Whether this is the other node, or a cohort above it. */
    boolean contains(QuotaNode other) {
        return other == this || (other.parent != null && contains(other.parent));
    }

    long keptUnused(int slot) {
        return Math.max(0, kept[slot] - used[slot]);
    }

    /** How much more the borrowing limit lets this node take from its parent. */
    long allowance(int slot) {
        return quota[slot] - Math.max(kept[slot], used[slot]) + borrowingLimit[slot];
    }

    /** Negative where a quota was lowered below its use. */
    long available(int slot) {
        return parent == null
                ? quota[slot] - used[slot]
                : keptUnused(slot) + Math.min(allowance(slot), parent.available(slot));
    }

    /** What would be available if nothing were admitted. */
    long potential(int slot) {
        return parent == null
                ? quota[slot]
                : Math.min(quota[slot] + borrowingLimit[slot], Amounts.sum(kept[slot], parent.potential(slot)));
    }

    boolean lacks(int slot, long amount) {
        return amount > 0 && amount > available(slot);
    }

    boolean borrowsWith(int slot, long amount) {
        return used[slot] + amount > quota[slot];
    }

    boolean borrowsAny(int[] slots) {
        for (int slot : slots) {
            if (borrowsWith(slot, 0)) {
                return true;
            }
        }
        return false;
    }

    /** The lowest node, from this one up, whose own quota covers the amount, or else the root. */
    QuotaNode covering(int slot, long amount) {
        return parent == null || !borrowsWith(slot, amount) ? this : parent.covering(slot, amount - keptUnused(slot));
    }

    boolean fits(ResourceUsage usage, boolean mayBorrow) {
        for (int i = 0; i < usage.slots.length; i++) {
            if (lacks(usage.slots[i], usage.amounts[i])
                    || (!mayBorrow && borrowsWith(usage.slots[i], usage.amounts[i]))) {
                return false;
            }
        }
        return true;
    }

    void add(ResourceUsage usage, int sign) {
        for (int i = 0; i < usage.slots.length; i++) {
            add(usage.slots[i], sign * usage.amounts[i]);
        }
    }

    private void add(int slot, long amount) {
        long charged = Math.max(0, used[slot] - kept[slot]);
        used[slot] += amount;
        if (parent != null) {
            parent.add(slot, Math.max(0, used[slot] - kept[slot]) - charged);
        }
    }
}
