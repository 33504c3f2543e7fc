package io.gpuaas.allocation.cause.rules;

import io.gpuaas.model.time.Span;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A value that changes in steps, and is 0 before the first and after the last. Immutable. */
public final class StepFunction {
    public static final StepFunction ZERO = new Sum().build();

    private final long[] times;
    private final double[] values;
    private final double[] integrals;
    private final double most;

    private StepFunction(long[] times, double[] values) {
        this.times = times;
        this.values = values;
        this.integrals = new double[times.length];
        this.most = Arrays.stream(values).max().orElse(0);
        for (int i = 1; i < times.length; i++) {
            integrals[i] = integrals[i - 1] + values[i - 1] * (double) (times[i] - times[i - 1]);
        }
    }

    /** Adds up values that each apply for a span. They are whole numbers, so subtraction leaves no rounding error. */
    public static final class Sum {
        private final NavigableMap<Long, Long> changes = new TreeMap<>();

        public void add(long from, long to, long value) {
            if (value != 0 && from < to) {
                change(from, value);
                change(to, -value);
            }
        }

        void add(Span span, long value) {
            add(span.start(), span.end(), value);
        }

        public void add(StepFunction steps) {
            for (int i = 0; i + 1 < steps.times.length; i++) {
                add(steps.times[i], steps.times[i + 1], Math.round(steps.values[i]));
            }
        }

        private void change(long time, long by) {
            changes.merge(time, by, (one, other) -> one + other == 0 ? null : one + other);
        }

        public StepFunction build() {
            long[] levels = changes.values().stream().mapToLong(it -> it).toArray();

            for (int i = 1; i < levels.length; i++) {
                levels[i] += levels[i - 1];
            }
            return new StepFunction(
                    changes.keySet().stream().mapToLong(it -> it).toArray(),
                    Arrays.stream(levels).asDoubleStream().toArray());
        }
    }

    /** The number of spans that contain each time. */
    public static StepFunction during(List<Span> spans) {
        Sum sum = new Sum();
        spans.forEach(span -> sum.add(span, 1));
        return sum.build();
    }

    /** The rule receives the functions' values at one time, and must return 0 if all are 0. */
    public static StepFunction combine(List<StepFunction> all, ToDoubleFunction<double[]> rule) {
        long[] changes = all.stream()
                .flatMapToLong(it -> Arrays.stream(it.times))
                .sorted()
                .toArray();
        double[] results = new double[changes.length];
        double[] current = new double[all.size()];
        int kept = 0;
        for (long time : changes) {
            Arrays.setAll(current, i -> all.get(i).at(time));
            double result = rule.applyAsDouble(current);
            if (result != (kept == 0 ? 0 : results[kept - 1])) {
                changes[kept] = time;
                results[kept++] = result;
            }
        }
        return new StepFunction(Arrays.copyOf(changes, kept), Arrays.copyOf(results, kept));
    }

    private int stepAt(long time) {
        int found = Arrays.binarySearch(times, time);
        return found >= 0 ? found : -found - 2;
    }

    public double at(long time) {
        int step = stepAt(time);
        return step < 0 ? 0 : values[step];
    }

    /** Value times milliseconds. */
    public double integral(Span span) {
        return span.isEmpty() ? 0 : integralUntil(span.end()) - integralUntil(span.start());
    }

    /** The integral of the product with another function. It takes time for this one's steps alone, so that should have the fewer. */
    double integralTimes(StepFunction other, Span span) {
        double sum = 0;
        for (int step = Math.max(0, stepAt(span.start()));
                other.most > 0 && step + 1 < times.length && times[step] < span.end();
                step++) {
            sum += values[step] * other.integral(new Span(times[step], times[step + 1]).within(span));
        }
        return sum;
    }

    private double integralUntil(long time) {
        int step = stepAt(time);
        return step < 0 ? 0 : integrals[step] + values[step] * (double) (time - times[step]);
    }

    /** The times at which it changes. */
    LongStream changes() {
        return Arrays.stream(times);
    }

    public double most() {
        return most;
    }

    /** The times in which it is above 0. */
    public List<Span> spans() {
        return Span.union(IntStream.range(0, times.length - 1)
                .filter(i -> values[i] > 0)
                .mapToObj(i -> new Span(times[i], times[i + 1])));
    }
}
