package io.gpuaas.cost.invoice;

import io.gpuaas.model.time.Span;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A number that changes in steps over time, with no binary rounding. It is 0 before the first step and after the last. Immutable. */
final class ExactSteps {
    static final MathContext PRECISION = MathContext.DECIMAL128;
    static final ExactSteps ZERO = new Sum().build();

    private final long[] times;
    private final BigDecimal[] values;

    /** Cached. If two threads race, both compute the same. */
    private volatile BigDecimal @Nullable [] integrals;

    private ExactSteps(long[] times, BigDecimal[] values) {
        this.times = times;
        this.values = values;
    }

    /** Adds up values that each hold for a time. */
    static final class Sum {
        private final Map<Long, BigDecimal> changes = new HashMap<>();

        Sum add(long from, long to, BigDecimal value) {
            if (from < to) {
                changes.merge(from, value, BigDecimal::add);
                changes.merge(to, value.negate(), BigDecimal::add);
            }
            return this;
        }

        ExactSteps build() {
            changes.values().removeIf(change -> change.signum() == 0);
            long[] times = changes.keySet().stream().mapToLong(it -> it).toArray();
            Arrays.sort(times);
            BigDecimal[] values = new BigDecimal[times.length];
            for (int i = 0; i < times.length; i++) {
                values[i] = (i == 0 ? BigDecimal.ZERO : values[i - 1]).add(changes.get(times[i]));
            }
            return new ExactSteps(times, values);
        }
    }

    /** The spans must not overlap. */
    static ExactSteps during(List<Span> spans, BigDecimal value) {
        Sum sum = new Sum();
        spans.forEach(span -> sum.add(span.start(), span.end(), value));
        return sum.build();
    }

    static ExactSteps sum(List<ExactSteps> all) {
        int half = all.size() / 2;
        return half == 0
                ? all.stream().findFirst().orElse(ZERO)
                : sum(all.subList(0, half)).combine(sum(all.subList(half, all.size())), BigDecimal::add);
    }

    ExactSteps minus(ExactSteps other) {
        return combine(other, BigDecimal::subtract);
    }

    ExactSteps min(ExactSteps other) {
        return combine(other, BigDecimal::min);
    }

    ExactSteps times(ExactSteps other) {
        return combine(other, (own, factor) -> own.multiply(factor, PRECISION));
    }

    /** It is 0 where the whole is. */
    ExactSteps shareOf(ExactSteps whole) {
        return combine(
                whole,
                (own, all) -> own.signum() == 0 || all.signum() == 0
                        ? BigDecimal.ZERO
                        : own.compareTo(all) == 0 ? BigDecimal.ONE : own.divide(all, PRECISION));
    }

    private ExactSteps combine(ExactSteps other, BinaryOperator<BigDecimal> rule) {
        long[] changes = new long[times.length + other.times.length];
        BigDecimal[] results = new BigDecimal[changes.length];
        int kept = 0;
        for (int i = 0, k = 0; i < times.length || k < other.times.length; ) {
            long time = Math.min(timeAt(i), other.timeAt(k));
            i += timeAt(i) == time ? 1 : 0;
            k += other.timeAt(k) == time ? 1 : 0;
            BigDecimal result = rule.apply(valueAt(i - 1), other.valueAt(k - 1));
            if (result.compareTo(kept == 0 ? BigDecimal.ZERO : results[kept - 1]) != 0) {
                changes[kept] = time;
                results[kept++] = result;
            }
        }
        return new ExactSteps(Arrays.copyOf(changes, kept), Arrays.copyOf(results, kept));
    }

    private long timeAt(int step) {
        return step < times.length ? times[step] : Long.MAX_VALUE;
    }

    private BigDecimal valueAt(int step) {
        return step < 0 ? BigDecimal.ZERO : values[step];
    }

    private int stepAt(long time) {
        int found = Arrays.binarySearch(times, time);
        return found >= 0 ? found : -found - 2;
    }

    boolean isZero() {
        return times.length == 0;
    }

    BigDecimal max() {
        return Stream.of(values).reduce(BigDecimal.ZERO, BigDecimal::max);
    }

    /** The value times milliseconds, up to a time. */
    BigDecimal integralUntil(long time) {
        BigDecimal[] known = integrals;
        if (known == null) {
            known = integrals(BigDecimal::valueOf);
            integrals = known;
        }
        int step = stepAt(time);
        return step < 0
                ? BigDecimal.ZERO
                : known[step].add(values[step].multiply(BigDecimal.valueOf(time - times[step])));
    }

    /** As {@link #integralUntil} of the product, which it does not build, since the weight may have far more steps. */
    LongFunction<BigDecimal> weightedIntegral(ExactSteps weight) {
        BigDecimal[] known = integrals(weight::integralUntil);
        return time -> {
            int step = stepAt(time);
            return step < 0
                    ? BigDecimal.ZERO
                    : known[step].add(values[step].multiply(
                            weight.integralUntil(time).subtract(weight.integralUntil(times[step]))));
        };
    }

    private BigDecimal[] integrals(LongFunction<BigDecimal> measure) {
        BigDecimal[] sums = new BigDecimal[times.length];
        BigDecimal before = BigDecimal.ZERO;
        for (int i = 0; i < times.length; i++) {
            BigDecimal now = measure.apply(times[i]);
            sums[i] = i == 0 ? BigDecimal.ZERO : sums[i - 1].add(values[i - 1].multiply(now.subtract(before)));
            before = now;
        }
        return sums;
    }
}
