package io.gpuaas.cost.invoice;

import io.gpuaas.model.time.Span;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;

/** Some of a use: cards over time, times a share that many uses may have in common. */
final class Portion {
    final HeldUse use;
    private final ExactSteps parts;
    private final Optional<ExactSteps> share;
    private final LongFunction<BigDecimal> integral;

    Portion(HeldUse use, ExactSteps parts, Optional<ExactSteps> share) {
        this.use = use;
        this.parts = parts;
        this.share = share;
        this.integral = share.map(parts::weightedIntegral).orElse(parts::integralUntil);
    }

    ExactSteps parts() {
        return share.map(parts::times).orElse(parts);
    }

    /** In parts times milliseconds. */
    BigDecimal until(long time) {
        return integral.apply(time);
    }

    /** As {@link #until(long)}, for a time that may lie within a millisecond. */
    BigDecimal until(BigDecimal time) {
        long whole = time.setScale(0, RoundingMode.FLOOR).longValueExact();
        BigDecimal before = until(whole);
        return before.add(until(whole + 1).subtract(before).multiply(time.subtract(BigDecimal.valueOf(whole))));
    }

    /** How much of this lies in each named part of its group, such as a pod, in parts times milliseconds. Parts that ran at once share by size. */
    Map<String, BigDecimal> split(Map<String, ExactSteps> named, Span span) {
        ExactSteps weight = named.isEmpty()
                ? ExactSteps.ZERO
                : parts().shareOf(use.ofGroup()).times(ExactSteps.during(List.of(span), BigDecimal.ONE));
        Map<String, BigDecimal> times = new HashMap<>();
        named.forEach(
                (name, own) -> times.put(name, own.weightedIntegral(weight).apply(span.end())));
        return times;
    }
}
