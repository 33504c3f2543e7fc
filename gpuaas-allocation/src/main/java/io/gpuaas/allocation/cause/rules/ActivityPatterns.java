package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.cause.Threshold;
import io.gpuaas.model.time.Span;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Finds the patterns that take hours or days to show: services with a daily cycle, and duplicate deployments. */
final class ActivityPatterns {
    private static final double RECURRING = 0.75;

    /** A load with deep troughs is off-peak below this fraction of its peak, so that the slopes count too. */
    private static final double NEAR_PEAK = 0.8;

    private ActivityPatterns() {}

    static void find(Holders holders, Thresholds thresholds) {
        for (Job job : holders.jobs) {
            if (job.model().isEmpty() && !job.isDeployment && !mayLastADay(job)) {
                continue;
            }

            QuarterHourMeans profiled = job.activityBy(false);
            QuarterHourMeans gpuUtil = job.activityBy(true);
            job.offPeakBelow = offPeakBelow(profiled, thresholds);
            // GPU_UTIL reads higher than a profiling gauge, so a level that is low for the latter is low for it too.
            job.offPeakBelowGpuUtil = DoubleStream.of(job.offPeakBelow, offPeakBelow(gpuUtil, thresholds))
                    .filter(Double::isFinite)
                    .max()
                    .orElse(Double.NaN);
            job.followsTheDay =
                    !job.reportsTraining && followsTheDay(job.isMostlyFromGpuUtil() ? gpuUtil : profiled, thresholds);
        }
        holders.jobs.stream()
                .filter(job -> job.model().isPresent() && job.peakLoad() < thresholds.of(Threshold.LOW_ACTIVITY))
                .collect(Collectors.groupingBy(job -> List.of(job.cluster(), job.model())))
                .values()
                .forEach(alike -> alike.forEach(job -> job.hasDuplicate = alike.stream()
                        .anyMatch(other -> !other.equals(job)
                                && job.activity()
                                        .cells()
                                        .anyMatch(cell -> other.cards().at(cell) > 0))));
    }

    /** Only a service has off-peak hours, and it takes a day of cells to know one by its load. */
    private static boolean mayLastADay(Job job) {
        long millis = 0;
        for (CardOccupancy occupancy : job.occupancies) {
            millis += occupancy.span.length() + 2 * QuarterHourMeans.MILLIS;
        }
        return millis >= Span.DAY;
    }

    private static double offPeakBelow(QuarterHourMeans activity, Thresholds thresholds) {
        double peak = Job.peakOf(activity);
        boolean swings = activity.quantileOfMeans(0.1) < thresholds.of(Threshold.OFF_PEAK) * peak;
        return Math.max(swings ? NEAR_PEAK : 0, thresholds.of(Threshold.OFF_PEAK)) * peak;
    }

    /** Whether both the quiet and the busy quarter hours recur a day later or earlier, and last for hours. */
    private static boolean followsTheDay(QuarterHourMeans activity, Thresholds thresholds) {
        double line = thresholds.of(Threshold.OFF_PEAK) * Job.peakOf(activity);
        LongPredicate isQuiet = cell -> activity.mean(cell) < line;
        LongPredicate isBusy = cell -> activity.mean(cell) >= line;
        long[] comparable = activity.cells()
                .filter(cell ->
                        !Double.isNaN(activity.mean(cell - Span.DAY)) || !Double.isNaN(activity.mean(cell + Span.DAY)))
                .toArray();
        return comparable.length * QuarterHourMeans.MILLIS >= Span.DAY
                && Stream.of(isQuiet, isBusy).allMatch(kind -> {
                    long[] own = Arrays.stream(comparable).filter(kind).toArray();
                    long recurring = Arrays.stream(own)
                            .filter(cell -> kind.test(cell - Span.DAY) || kind.test(cell + Span.DAY))
                            .filter(cell -> kind.test(cell + QuarterHourMeans.MILLIS))
                            .count();
                    return 10 * own.length >= comparable.length && (double) recurring >= RECURRING * own.length;
                });
    }
}
