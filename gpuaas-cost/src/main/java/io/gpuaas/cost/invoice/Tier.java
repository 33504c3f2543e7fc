package io.gpuaas.cost.invoice;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongFunction;

/** The time in which the count of a payer's uncovered GPU-hours is in one tier. It may begin and end within a millisecond. */
record Tier(BigDecimal from, BigDecimal to, BigDecimal factor, String name) {
    static List<Tier> of(SortedMap<BigDecimal, BigDecimal> terms, List<Portion> uncovered, Span window) {
        NavigableMap<BigDecimal, BigDecimal> factors = new TreeMap<>(terms);
        factors.putIfAbsent(BigDecimal.ZERO, BigDecimal.ONE);
        List<Tier> tiers = new ArrayList<>();
        BigDecimal from = BigDecimal.valueOf(window.start());
        for (Map.Entry<BigDecimal, BigDecimal> tier : factors.entrySet()) {
            Optional<BigDecimal> next = Optional.ofNullable(factors.higherKey(tier.getKey()));
            BigDecimal to =
                    next.map(it -> timeOfReaching(it, uncovered, window)).orElse(BigDecimal.valueOf(window.end()));
            tiers.add(new Tier(
                    from,
                    to,
                    tier.getValue(),
                    tier.getKey().signum() > 0
                            ? ", above " + Texts.grouped(tier.getKey()) + " GPU-hours"
                            : next.map(it -> ", first " + Texts.grouped(it) + " GPU-hours")
                                    .orElse("")));
            from = to;
        }
        return tiers;
    }

    private static BigDecimal timeOfReaching(BigDecimal gpuHours, List<Portion> uncovered, Span window) {
        BigDecimal wanted = gpuHours.multiply(Decimals.GPU_HOUR);
        LongFunction<BigDecimal> count = time -> Sums.total(uncovered, it -> it.until(time));
        long low = window.start();
        long high = window.end();
        if (count.apply(high).compareTo(wanted) <= 0) {
            return BigDecimal.valueOf(high);
        }
        while (high - low > 1) {
            long middle = low + (high - low) / 2;
            if (count.apply(middle).compareTo(wanted) <= 0) {
                low = middle;
            } else {
                high = middle;
            }
        }
        BigDecimal before = count.apply(low);
        return BigDecimal.valueOf(low)
                .add(wanted.subtract(before).divide(count.apply(high).subtract(before), ExactSteps.PRECISION));
    }

    /** Widened to whole milliseconds. */
    Span span() {
        return new Span(
                from.setScale(0, RoundingMode.FLOOR).longValueExact(),
                to.setScale(0, RoundingMode.CEILING).longValueExact());
    }
}
