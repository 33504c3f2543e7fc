package io.gpuaas.cost.request;

/** What stands between a workload and other teams', weakest first. A namespace or a time slice is no hardware boundary. */
public enum Isolation {
    /** Kubernetes alone, as on a time-sliced card. */
    ORCHESTRATION,
    /** A card or a MIG instance of its own. */
    PARTITION,
    VIRTUAL_MACHINE,
    /** A host on which no other team's pod runs. */
    HOST
}
