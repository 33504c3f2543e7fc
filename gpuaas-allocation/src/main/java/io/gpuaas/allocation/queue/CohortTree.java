package io.gpuaas.allocation.queue;

import java.util.List;

/** The queues under one top cohort, or a queue with no cohort. */
final class CohortTree {
    final List<QueueWorkloads> queues;

    /** How often its admitted workloads have changed. A nomination that looked at no node holds until they do. */
    long changes;

    /** Whether none of its queues has a head that takes part in a cycle. Any change to its workloads ends that. */
    boolean isIdle;

    /** Whether its parked workloads are to be tried again. */
    boolean isDue;

    CohortTree(List<QueueWorkloads> queues) {
        this.queues = queues;
    }

    void noteChange() {
        changes++;
        isIdle = false;
    }
}
