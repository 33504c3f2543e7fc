package io.gpuaas.cost.token;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The cost of a model's cards before rounding, since rounding matters in a short window.
 *
 * @param uncounted the part of the cost from time in which nothing counted tokens
 */
record ModelCost(Line line, BigDecimal exact, BigDecimal uncounted) {
    static ModelCost of(Line line, Optional<Line> uncounted) {
        BigDecimal exact = exactOf(line);
        return new ModelCost(
                line,
                exact,
                uncounted.map(ModelCost::exactOf).orElse(BigDecimal.ZERO).min(exact));
    }

    private static BigDecimal exactOf(Line line) {
        return Sums.total(line.charges(), charge -> charge.cost().amount());
    }

    /** The last share is the unattributed one, and it also gets the uncounted time. */
    List<Money> split(List<BigDecimal> shares) {
        if (uncounted.signum() == 0) {
            return line.cost().split(shares);
        }
        BigDecimal sum = shares.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
        List<BigDecimal> scaled = new ArrayList<>(shares);
        scaled.replaceAll(exact.subtract(uncounted)::multiply);
        scaled.set(scaled.size() - 1, scaled.get(scaled.size() - 1).add(sum.multiply(uncounted)));
        return line.cost().split(scaled);
    }

    Money perMillion(long output) {
        Money counted = Money.of(line.cost().currency(), exact.subtract(uncounted));
        return Sums.divided(counted, BigDecimal.valueOf(output, 6), 6);
    }

    /** Gives a finding the fraction {@code part / whole} of the counted time and cost. If either is zero, the size is unknown. */
    Finding withAffected(Finding finding, BigDecimal part, BigDecimal whole) {
        if (part.signum() <= 0 || whole.signum() <= 0 || exact.signum() == 0) {
            return finding;
        }
        BigDecimal fraction = part.min(whole)
                .multiply(exact.subtract(uncounted))
                .divide(whole.multiply(exact), MathContext.DECIMAL128);
        BigDecimal time = new BigDecimal(line.usage().allocated().partMillis()).multiply(fraction);
        return withAmounts(
                finding,
                GpuTime.ofPartMillis(time.setScale(0, RoundingMode.HALF_EVEN).toBigInteger()),
                line.cost().times(fraction).rounded());
    }

    /** Gives a finding the whole time and cost of these lines. */
    static Finding withAffected(Finding finding, Collection<Line> lines) {
        return lines.stream()
                .map(Line::cost)
                .reduce(Money::plus)
                .map(cost -> withAmounts(finding, Sums.time(lines, Line::gpuTime), cost))
                .orElse(finding);
    }

    /** Omits zero amounts, which would suggest that the finding affects nothing. */
    private static Finding withAmounts(Finding finding, GpuTime time, Money cost) {
        Finding timed = time.isZero() ? finding : finding.withGpuHours(time.hours());
        return cost.amount().signum() == 0 ? timed : timed.withCost(cost.amount());
    }
}
