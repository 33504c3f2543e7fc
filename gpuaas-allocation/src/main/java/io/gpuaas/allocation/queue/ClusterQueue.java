package io.gpuaas.allocation.queue;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import org.immutables.value.Value;

/** Kueue's ClusterQueue, with its defaults. */
@Value.Immutable
public abstract class ClusterQueue {
    ClusterQueue() {}

    /** Whom a workload that does not fit may preempt. */
    public enum Victims {
        /** Nobody. */
        NEVER,
        /** Workloads of a lower priority than its own. */
        LOWER_PRIORITY,
        /** A lower priority, or the same priority and newer. Valid only for {@code withinClusterQueue}. */
        LOWER_OR_NEWER_EQUAL_PRIORITY,
        /** Any priority. Valid only for {@code reclaimWithinCohort}. */
        ANY
    }

    /** Whether it admits, and whether what it has admitted may stay. */
    public enum StopPolicy {
        /** It admits as usual. */
        NONE,
        /** It admits nothing, and what it has admitted stays. */
        HOLD,
        /** It admits nothing, and evicts what it has admitted. */
        HOLD_AND_DRAIN
    }

    /** Begins a queue with no quota and no cohort, which preempts nobody. */
    public static Builder builder(String name) {
        return new Builder().name(name);
    }

    /** Builds a queue. */
    public static final class Builder extends ImmutableClusterQueue.Builder {
        Builder() {}
    }

    /** Unique among the queues of a {@link QueueSet}. */
    public abstract String name();

    /** The cohort in which it lends and borrows. Empty if it does neither. */
    public abstract Optional<String> cohort();

    /** Flavors are tried in this order. Those with the same resources form a resource group. */
    public abstract List<Quota> quotas();

    /** Kueue's {@code StrictFIFO}: no workload may overtake the head of the queue. */
    @Value.Default
    public boolean isStrictFifo() {
        return false;
    }

    /** Whom a workload may preempt in this queue. The default is {@code NEVER}, and it cannot be {@code ANY}. */
    @Value.Default
    public Victims withinClusterQueue() {
        return Victims.NEVER;
    }

    /**
     * Whom a workload may preempt in the cohort's queues that borrow. The default is {@code NEVER}, and it cannot be
     * {@code LOWER_OR_NEWER_EQUAL_PRIORITY}.
     */
    @Value.Default
    public Victims reclaimWithinCohort() {
        return Victims.NEVER;
    }

    /** The highest priority that a workload may preempt in the cohort while it borrows. Empty if it may not do so. */
    public abstract OptionalInt borrowWithinCohort();

    /** Kueue's {@code whenCanBorrow: TryNextFlavor}. */
    @Value.Default
    public boolean triesNextFlavorBeforeBorrowing() {
        return false;
    }

    /** Kueue's {@code whenCanPreempt: TryNextFlavor}. */
    @Value.Default
    public boolean triesNextFlavorBeforePreempting() {
        return true;
    }

    /** Kueue's {@code preference: PreemptionOverBorrowing}. */
    @Value.Default
    public boolean prefersPreemption() {
        return false;
    }

    /** The default is {@code NONE}, so it admits. */
    @Value.Default
    public StopPolicy stopPolicy() {
        return StopPolicy.NONE;
    }

    /** Its weight under {@link FairSharing}: with twice the weight it may borrow twice as much. The default is 1, and 0 is last in all. */
    @Value.Default
    public double weight() {
        return 1;
    }

    /** Returns this queue with another weight. */
    public ClusterQueue withWeight(double weight) {
        return new Builder().from(this).weight(weight).build();
    }

    /** For each resource group, its flavors in order. */
    final Map<Set<String>, List<String>> groups() {
        Map<String, Set<String>> resources = new LinkedHashMap<>();
        quotas().forEach(it -> resources
                .computeIfAbsent(it.flavor(), flavor -> new TreeSet<>())
                .add(it.resource()));
        Map<Set<String>, List<String>> groups = new LinkedHashMap<>();
        resources.forEach((flavor, covered) ->
                groups.computeIfAbsent(covered, it -> new ArrayList<>()).add(flavor));
        return groups;
    }
}
