package io.gpuaas.allocation.slo;

import io.gpuaas.model.party.Slo;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Some observations of one latency, in seconds. */
interface Latencies {
    long count();

    /** The fraction of observations at or under a limit. */
    Bounds within(double limit);

    /** The observation of this rank, from 1. */
    Bounds ranked(long rank);

    default Optional<Bounds> quantile(double quantile) {
        long rank = BigDecimal.valueOf(quantile)
                .multiply(BigDecimal.valueOf(count()))
                .setScale(0, RoundingMode.CEILING)
                .longValue();
        return count() == 0 ? Optional.empty() : Optional.of(ranked(rank));
    }

    /** Builds a report line. Without {@code joint}, the attainment of both limits is bounded from that of each. */
    static SloLine line(
            List<String> group, Latencies ttft, Latencies tpot, Optional<Bounds> joint, Slo slo, Window window) {
        Bounds unknown = Bounds.of(0, 1);
        Bounds a = ttft.count() == 0 ? unknown : ttft.within(seconds(slo.timeToFirstToken()));
        Bounds b = tpot.count() == 0
                ? (joint.isPresent() ? Bounds.of(1, 1) : unknown)
                : tpot.within(seconds(slo.timePerOutputToken()));
        // In this order of operations, rounding cannot lift the lower bound above the upper.
        double leastBoth = Math.min(a.lower(), b.lower()) - (1 - Math.max(a.lower(), b.lower()));
        Optional<Bounds> attainment = joint.or(
                        () -> Optional.of(Bounds.of(Math.max(0, leastBoth), Math.min(a.upper(), b.upper()))))
                .filter(it -> ttft.count() > 0);
        return ImmutableSloLine.builder()
                .model(group.get(0))
                .tenant(group.stream().skip(1).findFirst())
                .requests(ttft.count() > 0 ? ttft.count() : tpot.count())
                .timeToFirstToken(ttft.quantile(slo.quantile()))
                .timePerOutputToken(tpot.quantile(slo.quantile()))
                .attainment(attainment)
                .goodput(attainment.map(it -> it.times((double) ttft.count() / seconds(window.duration()))))
                .verdict(
                        Math.min(a.upper(), b.upper()) < slo.quantile()
                                ? SloLine.Verdict.MISSED
                                : Math.min(a.lower(), b.lower()) >= slo.quantile()
                                        ? SloLine.Verdict.MET
                                        : SloLine.Verdict.UNKNOWN)
                .build();
    }

    static double seconds(Duration duration) {
        return (double) duration.toNanos() / 1e9;
    }
}
