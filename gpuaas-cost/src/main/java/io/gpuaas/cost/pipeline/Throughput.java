package io.gpuaas.cost.pipeline;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;

/** A rate as a fraction, so that one request in 30 ms sizes a pool with no rounding. */
record Throughput(BigDecimal requests, BigDecimal seconds) implements Comparable<Throughput> {
    /** A double such as 1/3 is inexact beyond these digits, which must not add a replica or break a tie. */
    private static final MathContext EXACT_DIGITS = new MathContext(14);

    /** How far a measured rate may lie from a stated one, and still agree. */
    private static final double TOLERANCE = 0.2;

    static Throughput perSecond(String what, double rate) {
        return new Throughput(
                Sums.plain(Require.within(what + " in requests a second", rate, 1e-6, 1e9)), BigDecimal.ONE);
    }

    static BigDecimal seconds(Duration duration) {
        return BigDecimal.valueOf(duration.getSeconds()).add(BigDecimal.valueOf(duration.getNano(), 9));
    }

    /** Rounds to six decimals, the precision of results. */
    static BigDecimal figure(double value) {
        return figure(BigDecimal.valueOf(value));
    }

    static BigDecimal figure(BigDecimal value) {
        return Texts.rounded(value, 6);
    }

    Throughput times(BigDecimal factor) {
        return new Throughput(requests.multiply(factor), seconds);
    }

    Throughput over(BigDecimal divisor) {
        return new Throughput(requests, seconds.multiply(divisor));
    }

    long neededFor(Throughput demand) {
        return demand.requests
                .multiply(seconds)
                .divide(demand.seconds.multiply(requests), EXACT_DIGITS)
                .setScale(0, RoundingMode.CEILING)
                .longValueExact();
    }

    BigDecimal value() {
        return Texts.trimmed(requests.divide(seconds, 6, RoundingMode.HALF_EVEN));
    }

    boolean isNear(Throughput other) {
        return Math.abs(other.ratioTo(this) - 1) <= TOLERANCE;
    }

    double ratioTo(Throughput other) {
        return requests.multiply(other.seconds).doubleValue()
                / seconds.multiply(other.requests).doubleValue();
    }

    @Override
    public int compareTo(Throughput other) {
        return requests.multiply(other.seconds)
                .divide(other.requests.multiply(seconds), EXACT_DIGITS)
                .compareTo(BigDecimal.ONE);
    }

    @Override
    public String toString() {
        BigDecimal value = value();
        return Texts.grouped(value.compareTo(BigDecimal.ONE) < 0 ? value : Texts.rounded(value, 2)) + "/s";
    }
}
