package io.gpuaas.allocation.diagnosis;

import io.gpuaas.allocation.cause.Threshold;
import io.gpuaas.allocation.signal.Cells;
import io.gpuaas.allocation.store.Span;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what only hours or days of activity show: parked cards, services that follow the day, and duplicates. */
final class Rhythms {
    private static final double RECURRING = 0.75;

    /** A load that falls far is off its peak on the way down and up too. One that only wavers never is. */
    private static final double NEAR_PEAK = 0.8;

    /** A burst of work this long does not end parked time, if the mean stays low. */
    private static final long BURST = 2 * Cells.MILLIS;

    private Rhythms() {}

    static void find(Holders holders, Limits limits) {
        holders.stays.forEach(stay -> stay.parked = parked(stay, limits));
        for (Job job : holders.jobs) {
            boolean swings = Cells.quantile(job.activity.cells().mapToDouble(job.activity::mean), 0.1)
                    < limits.of(Threshold.OFF_PEAK) * job.peakActivity;
            job.offPeakBelow = Math.max(swings ? NEAR_PEAK : 0, limits.of(Threshold.OFF_PEAK)) * job.peakActivity;
            job.followsTheDay = !job.reportsTraining && followsTheDay(job, limits);
        }
        holders.jobs.stream()
                .filter(job -> job.model().isPresent() && job.peakLoad() < limits.of(Threshold.LOW_ACTIVITY))
                .collect(Collectors.groupingBy(job -> List.of(job.cluster(), job.model())))
                .values()
                .forEach(alike -> alike.forEach(job -> job.hasDuplicate = alike.stream()
                        .anyMatch(other -> !other.equals(job)
                                && job.activity.cells().anyMatch(cell -> other.cards.at(cell) > 0))));
    }

    private static List<Span> parked(Stay stay, Limits limits) {
        double most = limits.of(Threshold.PARKED_ACTIVITY);
        List<Span> quiet = stay.activity
                .cells()
                .filter(cell -> stay.activity.mean(cell) <= 2 * most
                        && !stay.isStuck(cell)
                        && !(stay.util.mean(cell) >= limits.of(Threshold.HIGH_UTIL)))
                .mapToObj(cell -> new Span(cell, cell + Cells.MILLIS).within(stay.span))
                .toList();
        // Cells are kept as floats, in which a mean of just the threshold may come out above it.
        Predicate<Span> isParked = run -> run.length() >= limits.millis(Threshold.PARKED_MINUTES)
                && Cells.in(run).mapToDouble(stay.activity::mean).average().orElseThrow() <= most * 1.0001
                && Cells.in(run).noneMatch(stay::isStuck);
        List<Span> unbroken = Span.joined(quiet, 0);
        return Span.joined(
                Stream.concat(unbroken.stream(), Span.joined(unbroken, BURST).stream())
                        .filter(isParked)
                        .toList(),
                0);
    }

    /** Both its quiet and its busy quarter hours come back a day later or earlier, and each lasts for hours. */
    private static boolean followsTheDay(Job job, Limits limits) {
        double line = limits.of(Threshold.OFF_PEAK) * job.peakActivity;
        LongPredicate isQuiet = cell -> job.activity.mean(cell) < line;
        LongPredicate isBusy = cell -> job.activity.mean(cell) >= line;
        long[] comparable = job.activity
                .cells()
                .filter(cell -> !Double.isNaN(job.activity.mean(cell - Span.DAY))
                        || !Double.isNaN(job.activity.mean(cell + Span.DAY)))
                .toArray();
        return comparable.length * Cells.MILLIS >= Span.DAY
                && Stream.of(isQuiet, isBusy).allMatch(kind -> {
                    long[] own = Arrays.stream(comparable).filter(kind).toArray();
                    long recurring = Arrays.stream(own)
                            .filter(cell -> kind.test(cell - Span.DAY) || kind.test(cell + Span.DAY))
                            .filter(cell -> kind.test(cell + Cells.MILLIS))
                            .count();
                    return 10 * own.length >= comparable.length && (double) recurring >= RECURRING * own.length;
                });
    }
}
