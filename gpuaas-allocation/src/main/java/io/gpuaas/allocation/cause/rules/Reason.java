package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmGauge;

/** A rule that assigns time to a cause, with the text that reports show as evidence. */
public enum Reason {
    WORK(Cause.WORK, "held, and active"),
    WORK_WHILE_STARTING(Cause.WORK, "active before the pod was ready"),
    WORK_WHILE_HUNG(Cause.WORK, "busy by GPU_UTIL while no rank made a step"),
    WORK_UNOWNED(Cause.WORK, "active on cards that nobody was seen to hold"),
    PENDING(Cause.STARTUP, "held while the pod was Pending"),
    PENDING_UNMEASURED(Cause.STARTUP, "held while the pod was Pending, with no activity read"),
    BEFORE_ACTIVITY(Cause.STARTUP, "held before the first activity"),
    BEFORE_READY(Cause.STARTUP, "held before kube_pod_status_ready_time"),
    WAIT_REPORTED(Cause.COMMUNICATION, "train_comm_wait_ratio was high"),
    SPINNING(Cause.COMMUNICATION, "GPU_UTIL was high and activity low, in a job of several cards"),
    OVER_PCIE(Cause.COMMUNICATION, "ranks waited, with NVLink quiet and PCIe busy, which is the platform's fault"),
    DIPS(Cause.CHECKPOINT, "activity dipped on all ranks at once, at even intervals or with train_ckpt_seconds"),
    SLOW_RANK(Cause.STRAGGLER, "train_step_seconds of one rank stood well above the median"),
    HANG(Cause.STRAGGLER, "the job hung: no rank made a step"),
    THROTTLED(Cause.INPUT_STALL, "the pod's CPU was throttled while its GPU waited"),
    QUIET_HOURS(Cause.OFF_PEAK, "a service kept its cards while its load was low"),
    DUPLICATE(Cause.OFF_PEAK, "several deployments served one model at low load"),
    PARKED(Cause.PARKED, "held for hours with activity near 0"),
    PARKED_UNCHECKED(
            Cause.PARKED, "held for hours with activity at 0, and no GPU_UTIL among the signals to confirm it"),
    MEMORY_BOUND(Cause.MEMORY_BOUND, "DRAM_ACTIVE was high and activity low"),
    NO_READING(Cause.UNEXPLAINED, "no activity was read; " + DcgmGauge.SM_ACTIVE.metric() + " would tell"),
    PENDING_OR_PARKED(
            Cause.UNEXPLAINED,
            "held for hours before the first activity; kube_pod_status_phase would tell start-up from parked time"),
    CONTRADICTED(
            Cause.UNEXPLAINED,
            "GPU_UTIL contradicts the ledger's activity, as in the quarter hour in which a gauge sticks, or in a ledger of an earlier release"),
    NORMAL(
            Cause.UNEXPLAINED,
            "the gaps in work at a normal activity; "
                    + DcgmField.TENSOR_ACTIVE.names().get(0) + " and a profiler would tell more"),
    LOW(Cause.UNEXPLAINED, "activity was low, and no signal says why"),
    QUOTA(Cause.QUOTA, "free while queued workloads asked for at least as many GPUs"),
    QUOTA_AT_MOST(
            Cause.QUOTA,
            "free while kueue_pending_workloads was above 0; kueue_cluster_queue_resource_pending would tell how many were wanted"),
    QUOTA_OF_ANY_MODEL(
            Cause.QUOTA,
            "free while queued workloads waited, perhaps for another model; a queue label on pods would tell"),
    NO_FIT(Cause.FRAGMENTATION, "free on nodes where no unscheduled pod fitted"),
    STRANDED(
            Cause.FRAGMENTATION,
            "stranded: enough were free for a waiting workload, but no host or required domain had room for it"),
    STRANDED_SURPLUS(Cause.FRAGMENTATION, "stranded at those times too, beyond what the waiting workloads asked for"),
    XID(Cause.FAULT, "free since a hardware XID or another fault"),
    NODE_DOWN(Cause.FAULT, "free on a node that was cordoned or not ready"),
    UNHEALTHY(Cause.FAULT, "in a node's capacity and not allocatable"),
    NO_DEMAND(Cause.NO_DEMAND, "free, and nothing waited for them"),
    NO_DEMAND_UNCHECKED(
            Cause.NO_DEMAND,
            "free, with no metric of what waits; kueue_pending_workloads would tell quota from no demand"),
    UNOBSERVED(Cause.UNOBSERVED, "no scrape covers this time");

    private final Cause cause;
    private final String words;

    Reason(Cause cause, String words) {
        this.cause = cause;
        this.words = words;
    }

    public Cause cause() {
        return cause;
    }

    public String words() {
        return words;
    }

    /** Whether the time was held, and is known not to have been active. */
    public boolean isIdle() {
        return cause != Cause.WORK && !cause.isUnheld() && !isUnmeasured();
    }

    public boolean isUnmeasured() {
        return this == NO_READING || this == PENDING_UNMEASURED;
    }
}
