package io.gpuaas.allocation.cause.rules;

import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Finds a job's checkpoints: activity dips that occur on all ranks at once, and at regular intervals. */
final class Checkpoints {
    private static final double MIN_DIPPING_SHARE = 0.8;
    private static final double INTERVAL_TOLERANCE = 0.25;
    private static final int MIN_CHECKPOINTS = 3;

    private Checkpoints() {}

    static void find(Job job) {
        if (job.occupancies().allMatch(occupancy -> occupancy.dips.all().isEmpty())) {
            return;
        }
        StepFunction.Sum dipping = new StepFunction.Sum();
        job.occupancies().forEach(occupancy -> {
            long parts = occupancy.cardShare().parts();
            occupancy.dips.all().forEach(dip -> dipping.add(dip.span(), parts));
        });
        StepFunction mostDip = StepFunction.combine(
                List.of(dipping.build(), job.cards()), at -> at[0] > 0 && at[0] >= MIN_DIPPING_SHARE * at[1] ? 1 : 0);
        // Nodes are scraped at different moments, so one dip may appear briefly interrupted.
        List<Span> together = Span.joined(mostDip.spans(), Duration.ofMinutes(1).toMillis());
        List<Span> regular = regular(together);
        job.checkpoints = regular.isEmpty() && !Double.isNaN(job.checkpointSeconds.mean()) ? together : regular;
        StepFunction saving = StepFunction.during(job.checkpoints);
        job.occupancies()
                .forEach(occupancy -> occupancy.checkpoints = occupancy.dips.all().stream()
                        .filter(dip -> saving.integral(dip.span()) > 0)
                        .toList());
        // A long checkpoint also has no steps, and is not a hang.
        job.hangs = job.hangs.stream()
                .filter(hang -> saving.integral(hang) < (double) hang.length() / 2)
                .toList();
    }

    /** The dips that are about the median interval from a neighbour, if most are. Random dips seldom pass. */
    private static List<Span> regular(List<Span> dips) {
        long[] intervals = IntStream.range(1, dips.size())
                .mapToLong(i -> dips.get(i).start() - dips.get(i - 1).start())
                .toArray();
        double median = QuarterHourMeans.quantile(Arrays.stream(intervals).asDoubleStream(), 0.5);
        IntPredicate isRegular = i -> i >= 0
                && i < intervals.length
                && Math.abs((double) intervals[i] - median) <= INTERVAL_TOLERANCE * median;
        long regularCount =
                IntStream.range(0, intervals.length).filter(isRegular).count();
        return regularCount < MIN_CHECKPOINTS - 1 || 5 * regularCount < 3L * intervals.length
                ? List.of()
                : IntStream.range(0, dips.size())
                        .filter(i -> isRegular.test(i - 1) || isRegular.test(i))
                        .mapToObj(dips::get)
                        .toList();
    }
}
