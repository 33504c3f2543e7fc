package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.cause.Threshold;
import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the hours in which a running holder did almost no work. */
record ParkedTime(Span window, Thresholds thresholds) {
    /** A burst of work this long does not end parked time, if the mean stays low. */
    private static final long MAX_BURST_MILLIS = 2 * QuarterHourMeans.MILLIS;

    void find(CardOccupancy occupancy) {
        Span running = new Span(occupancy.runningSince, occupancy.span.end());
        occupancy.parked = occupancy.pending.isEmpty()
                ? parkedIn(occupancy, running)
                : running.without(occupancy.pending).stream()
                        .flatMap(span -> parkedIn(occupancy, span).stream())
                        .toList();
        if (mayHaveBeenPending(occupancy)) {
            occupancy.mayHaveBeenPending = true;
            occupancy.parked = parkedIn(occupancy, new Span(occupancy.firstActivity, occupancy.span.end()));
        }
    }

    /**
     * If a pod's phases are unknown, the hours before its first work may be an image pull. That is unlikely for a pod
     * that existed at the window's start and is also parked later.
     */
    private boolean mayHaveBeenPending(CardOccupancy occupancy) {
        if (occupancy.hasReadyTime
                || occupancy.firstActivity == ActivityCells.NEVER
                || occupancy.firstActivity <= occupancy.startupEnd
                || !occupancy.lacksPhase()) {
            return false;
        }
        Span later = new Span(occupancy.firstActivity, occupancy.span.end());
        return QuarterHourMeans.in(later)
                        .anyMatch(cell ->
                                occupancy.activity.mean(cell) > maxQuietActivity() && !occupancy.isContradicted(cell))
                && (occupancy.span.start() > window.start()
                        || parkedIn(occupancy, later).isEmpty());
    }

    /** A single quarter hour may exceed the limit on a parked card's mean activity. */
    private double maxQuietActivity() {
        return 2 * thresholds.of(Threshold.PARKED_ACTIVITY);
    }

    private List<Span> parkedIn(CardOccupancy occupancy, Span span) {

        List<Span> quiet = new ArrayList<>();
        for (long cell = QuarterHourMeans.cellAt(span.start()); cell < span.end(); cell += QuarterHourMeans.MILLIS) {
            if (occupancy.activity.mean(cell) <= maxQuietActivity()
                    && !occupancy.isContradicted(cell)
                    && !(occupancy.util.mean(cell) >= thresholds.of(Threshold.HIGH_UTIL))) {
                quiet.add(QuarterHourMeans.spanOf(cell).within(span));
            }
        }
        if (quiet.isEmpty()
                || quiet.get(quiet.size() - 1).end() - quiet.get(0).start()
                        < thresholds.millis(Threshold.PARKED_MINUTES)) {
            return List.of();
        }
        double maxMean = thresholds.of(Threshold.PARKED_ACTIVITY);

        // Cells are floats, so a mean exactly at the threshold may round to just above it.
        Predicate<Span> isParked = run -> run.length() >= thresholds.millis(Threshold.PARKED_MINUTES)
                && QuarterHourMeans.in(run)
                                .mapToDouble(occupancy.activity::mean)
                                .average()
                                .orElseThrow()
                        <= maxMean * 1.0001
                && QuarterHourMeans.in(run).noneMatch(occupancy::isContradicted);
        List<Span> unbroken = Span.joined(quiet, 0);
        return Span.union(Stream.concat(unbroken.stream(), Span.joined(unbroken, MAX_BURST_MILLIS).stream())
                .filter(isParked));
    }
}
