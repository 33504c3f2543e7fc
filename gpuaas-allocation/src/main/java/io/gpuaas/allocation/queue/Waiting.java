package io.gpuaas.allocation.queue;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.value.Internal;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** A pending workload, and why it waits. */
@Value.Immutable
public abstract class Waiting implements JsonResult {
    Waiting() {}

    /** Why it waits. */
    public enum Reason {
        /** Its queue does not exist, or does not lead to exactly one ClusterQueue. */
        NO_QUEUE,
        /** Its LocalQueue or its ClusterQueue is stopped, or does not admit from its namespace, or an admission gate holds it. */
        QUEUE_HELD,
        /** The queue has none of a resource, or only in flavors that the pods cannot run on. */
        NO_FLAVOR,
        /** It would not fit if nothing else ran. */
        TOO_LARGE,
        /** It would fit, but others hold the quota now. */
        QUOTA_IN_USE,
        /** Quota is free, but no host, rack or other domain that it may use has room. */
        NO_ROOM,
        /** Under fair sharing, its queue would borrow at least as much, for its weight, as those that hold the quota. */
        OVER_FAIR_SHARE,
        /** It is not the head of a StrictFIFO queue. */
        BEHIND_HEAD,
        /** Its victims have not yet released their quota. */
        PREEMPTING,
        /** It would fit, or could preempt, but another head holds the quota back, or Kueue has not tried it again. */
        NOT_ITS_TURN;

        /** Whether the workload will wait until it or the queues are changed. */
        @Internal
        public boolean isLasting() {
            return this == NO_QUEUE || this == QUEUE_HELD || this == NO_FLAVOR || this == TOO_LARGE;
        }
    }

    /** The pending workload. */
    public abstract Workload workload();

    /** The ClusterQueue's name. Empty if the workload's queue leads to none. */
    public abstract Optional<String> clusterQueue();

    /** The reason as a constant for programs. {@link #message} has the details. */
    public abstract Reason reason();

    /** The reason in words, with the limit that binds. */
    public abstract String message();

    /** For {@code NO_ROOM} and {@code OVER_FAIR_SHARE}: admitted workloads that would all have to end. None is needless, but fewer might do. */
    public abstract List<String> blockers();

    @Override
    public String toString() {
        return SafeText.printable(workload().name() + ": " + message());
    }
}
