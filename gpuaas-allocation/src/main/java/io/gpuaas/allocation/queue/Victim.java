package io.gpuaas.allocation.queue;

import java.util.List;

/** An admitted workload that a preemptor would evict. */
record Victim(QueuedWorkload queued, QueueWorkloads queue, Preemption.Reason reason) {
    /** Takes its quota and its nodes off the counters with -1, and puts them back with 1. */
    void count(int sign) {
        queue.count(queued.usage, queued.assignments, sign);
    }

    static void count(List<Victim> victims, int sign) {
        victims.forEach(it -> it.count(sign));
    }
}
