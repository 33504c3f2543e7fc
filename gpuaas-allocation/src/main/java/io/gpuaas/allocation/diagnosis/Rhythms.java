package io.gpuaas.allocation.diagnosis;

import io.gpuaas.allocation.cause.Threshold;
import io.gpuaas.allocation.signal.Cells;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.Stretch;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Finds what only hours or days of activity show: parked cards, services that follow the day, and duplicates. */
final class Rhythms {
    private static final double RECURRING = 0.75;

    private Rhythms() {}

    static void find(Holders holders, Limits limits) {
        holders.stays.forEach(stay -> stay.parked = parked(stay, limits));
        for (Job job : holders.jobs) {
            job.peakActivity = Cells.quantile(job.activity.cells().mapToDouble(job.activity::mean), 0.95);
            job.followsTheDay = !job.reportsTraining && followsTheDay(job, limits);
        }
        holders.jobs.stream()
                .filter(job -> job.model().isPresent() && job.peakActivity < limits.of(Threshold.LOW_ACTIVITY))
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
        return Span.joined(quiet, 0).stream()
                .filter(run -> run.length() >= limits.millis(Threshold.PARKED_MINUTES))
                .filter(run -> LongStream.iterate(
                                        Stretch.cellStart(run.start()),
                                        cell -> cell < run.end(),
                                        cell -> cell + Cells.MILLIS)
                                .mapToDouble(stay.activity::mean)
                                .average()
                                .orElseThrow()
                        // Cells are kept as floats, in which a mean of just the threshold may come out above it.
                        <= most * 1.0001)
                .toList();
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
