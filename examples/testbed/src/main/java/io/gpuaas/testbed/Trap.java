package io.gpuaas.testbed;

/** What makes a real cluster's samples hard to bill. A cluster with none has whole cards and plain labels. */
public enum Trap {
    /** Seven- and four-slice cards, with slices left over, a new layout part-way, and parents beside instances. */
    MIG,
    /** Up to three pods on a card or an instance, each with a copy of its series. */
    SHARED_PODS,
    /** {@code pod} is the exporter's, and the workload is in {@code exported_pod}. */
    EXPORTED_LABELS,
    /** With {@code honor_labels}, a free card shows the exporter's own pod. */
    EXPORTER_POD,
    /** The names of exporter 1.x on some nodes, and of DCGM 4.6 on others. */
    OLD_LABELS,
    /** Two scrapers, in step on one node and taking turns on the others. */
    HA_COPIES,
    /** Gaps of minutes and hours, at the window's edges too, and a node that is gone for over a day. */
    OUTAGES,
    /** The store's samples begin well into the window. */
    SHORT_RETENTION,
    /** Cards that lack one activity gauge, two or all three, always or for a time. */
    MISSING_SM_ACTIVE,
    /** Overshoots, negative values, NaN and DCGM's blank-value code. */
    IMPOSSIBLE_VALUES
}
