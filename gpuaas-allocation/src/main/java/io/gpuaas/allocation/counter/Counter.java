package io.gpuaas.allocation.counter;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** One counter of one process, as all its scrapers see it. Samples come in order of time. */
final class Counter {
    /** A scrape is dated as it begins, so two scrapers' samples this close may have been read in the other order. */
    private static final long SKEW = Duration.ofSeconds(10).toMillis();

    /** A process's start time is worked out from its machine's boot time, which wobbles. */
    private static final double START_WOBBLE_SECONDS = 5;

    private record Reading(long time, double value) {}

    private final Map<Integer, Reading> copies = new HashMap<>(2);
    private double highest;
    private long highestAt = Long.MIN_VALUE;
    private long restartedAt = Long.MIN_VALUE;
    private double processStart = Double.NaN;

    boolean isNew() {
        return copies.isEmpty();
    }

    /** Returns the highest value before this sample, or 0 if the counter has restarted. The start is NaN if unknown. */
    double accept(int copy, long time, double value, double start) {
        Reading own = copies.put(copy, new Reading(time, value));
        boolean knowsThisRun = own != null && own.time() >= restartedAt;
        boolean fell = own != null && value < own.value();
        if (!knowsThisRun && !fell && time < restartedAt + SKEW) {
            // It may still be of the run that has just ended.
            copies.put(copy, new Reading(restartedAt - 1, value));
            return value;
        }
        boolean hasRestarted = (fell && knowsThisRun)
                || (value < highest && time > highestAt + SKEW)
                || start > processStart + START_WOBBLE_SECONDS;
        if (hasRestarted) {
            highest = 0;
            restartedAt = time;
        }
        processStart = Double.isNaN(start) ? processStart : start;
        double before = highest;
        if (value >= highest) {
            highest = value;
            highestAt = time;
        }
        return Math.min(before, value);
    }
}
