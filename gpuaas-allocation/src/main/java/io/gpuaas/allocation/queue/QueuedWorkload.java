package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.PlacedPods;
import io.gpuaas.allocation.topology.placement.Assignment;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A workload and its mutable state in a simulation. Times are milliseconds. */
final class QueuedWorkload {
    static final long FOREVER = Long.MAX_VALUE / 4;

    static final Comparator<QueuedWorkload> BY_PRIORITY_AND_AGE = (one, other) -> one.priority != other.priority
            ? Integer.compare(other.priority, one.priority)
            : Long.compare(one.submitOrder, other.submitOrder);

    /** The order of a queue. */
    static final Comparator<QueuedWorkload> QUEUE_ORDER = (one, other) ->
            one.isPreemptor != other.isPreemptor ? (one.isPreemptor ? -1 : 1) : BY_PRIORITY_AND_AGE.compare(one, other);

    /** The order in which victims are picked. */
    static final Comparator<QueuedWorkload> VICTIM_ORDER = (one, other) -> one.isEvicted != other.isEvicted
            ? (one.isEvicted ? -1 : 1)
            : one.priority != other.priority
                    ? Integer.compare(one.priority, other.priority)
                    : Long.compare(other.admitOrder, one.admitOrder);

    final Workload workload;
    final int priority;

    /** Older workloads have lower numbers. */
    final long submitOrder;

    long workLeft = FOREVER;
    long timeLeft;

    /** When it began to wait, or to run. */
    long since;

    long waited;

    /** In a BestEffortFIFO queue, a workload that has preempted others stays at the head. */
    boolean isPreemptor;

    boolean isParked;
    boolean isEvicted;

    /** Later admissions have higher numbers. */
    long admitOrder;

    /** Null while pending. It is not keyed by slot, since slot numbers differ from one simulator to the next. */
    @Nullable
    Map<FlavorResource, Long> held;

    String clusterQueue = "";
    ResourceUsage usage = ResourceUsage.NONE;

    /** Its places on this simulator's nodes. */
    List<Assignment> assignments = List.of();

    /** The same by name, as another simulator takes them up. Null until they are asked for, since a replay never does. */
    @Nullable
    List<PlacedPods> placed = List.of();

    @Nullable
    EquivalentWorkloads equivalents;

    private @Nullable QueuedWorkload origin;

    QueuedWorkload(Workload workload, long submitOrder, long now) {
        this.workload = workload;
        this.priority = workload.priority();
        this.submitOrder = submitOrder;
        this.since = now;
        this.timeLeft = workload.timeLimit().map(Duration::toMillis).orElse(FOREVER);
    }

    long endsAt() {
        return since + Math.min(workLeft, timeLeft);
    }

    List<PlacedPods> placed() {
        if (placed == null) {
            placed = assignments.stream().flatMap(Assignment::placed).toList();
        }
        return placed;
    }

    /** Whether a preemption policy lets this workload evict another. */
    boolean mayPreempt(QueuedWorkload other, ClusterQueue.Victims policy) {
        return switch (policy) {
            case NEVER -> false;
            case ANY -> true;
            case LOWER_PRIORITY -> other.priority < priority;
            case LOWER_OR_NEWER_EQUAL_PRIORITY ->
                other.priority < priority || (other.priority == priority && other.submitOrder > submitOrder);
        };
    }

    String name() {
        return workload.name();
    }

    /** Returns a copy for a {@link QueueState}, or the original if nothing changed, so that states share memory. */
    QueuedWorkload frozen() {
        if (origin != null && origin.facts().equals(facts())) {
            return origin;
        }
        QueuedWorkload copy = copy();
        copy.origin = null;
        return copy;
    }

    private List<Object> facts() {
        return List.of(since, timeLeft, isPreemptor, isParked, isEvicted, admitOrder, held == null);
    }

    QueuedWorkload copy() {
        QueuedWorkload copy = new QueuedWorkload(workload, submitOrder, since);
        copy.origin = this;
        copy.timeLeft = timeLeft;
        copy.isPreemptor = isPreemptor;
        copy.isParked = isParked;
        copy.isEvicted = isEvicted;
        copy.admitOrder = admitOrder;
        copy.held = held;
        copy.placed = placed();
        copy.clusterQueue = clusterQueue;
        return copy;
    }
}
