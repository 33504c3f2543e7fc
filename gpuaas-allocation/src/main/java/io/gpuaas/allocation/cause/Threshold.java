package io.gpuaas.allocation.cause;

/** What tells one {@link Cause} from another. Each is a ratio from 0 to 1, unless it says otherwise. */
public enum Threshold {
    /** Under this a card is taken to wait. Large training at 40 to 50% is normal. */
    LOW_ACTIVITY(0.35, 1),
    /** From this on, neither memory nor the CPU is taken to hold a card back. */
    BUSY_ACTIVITY(0.5, 1),
    /** From this {@code GPU_UTIL} on, some kernel is taken to run all the time. */
    HIGH_UTIL(0.8, 1),
    /** From this {@code DRAM_ACTIVE} on, work may be memory-bound. */
    HIGH_DRAM(0.5, 1),
    /** From this {@code train_comm_wait_ratio} on, a job is bound by communication. */
    COMMUNICATION_WAIT(0.3, 1),
    /** The part of a pod's CPU periods that must be throttled for an input stall. */
    THROTTLED(0.25, 1),
    /** A rank straggles if its step takes this many times the median rank's. */
    SLOW_RANK(1.2, 100),
    /** The minutes with no step that make a hang. */
    HANG_MINUTES(10, 10_080),
    /** A service is off-peak under this part of its peak activity. */
    OFF_PEAK(0.6, 1),
    /** An engine is off-peak under this activity, whatever its peak. */
    QUIET_ENGINE(0.15, 1),
    /** The highest mean activity of a parked card. No quarter hour may have over twice as much. */
    PARKED_ACTIVITY(0.05, 1),
    /** The minutes of such activity that make a card parked. */
    PARKED_MINUTES(120, 10_080);

    private final double usual;
    private final double most;

    Threshold(double usual, double most) {
        this.usual = usual;
        this.most = most;
    }

    /** The value that holds unless another is set. */
    public double usual() {
        return usual;
    }

    /** The highest value that may be set. */
    public double most() {
        return most;
    }
}
