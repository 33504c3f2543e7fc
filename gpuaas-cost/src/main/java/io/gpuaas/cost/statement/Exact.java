package io.gpuaas.cost.statement;

import io.gpuaas.cost.rate.Rate;
import io.gpuaas.model.internal.LargestRemainder;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.Currency;
import java.util.List;

/**
 * An amount of money before rounding. An hour's price times parts times milliseconds seldom ends in decimals, so it is
 * kept as that product, over one denominator that all amounts share.
 */
record Exact(BigDecimal numerator) {
    static final Exact ZERO = new Exact(BigDecimal.ZERO);

    private static final BigDecimal HOUR = new BigDecimal(GpuTime.ofHours(1).partMillis());

    static Exact of(Rate rate, GpuTime time) {
        return new Exact(rate.perHour().amount().multiply(new BigDecimal(time.partMillis())));
    }

    static Exact ofCharges(List<Charge> charges) {
        return sum(charges.stream().map(Charge::exact).toList());
    }

    static Exact sum(Collection<Exact> amounts) {
        return amounts.stream().reduce(ZERO, Exact::plus);
    }

    /** Rounds parts by largest remainder, so that they sum to their whole as it was already rounded. */
    static List<Money> apportion(Money whole, List<Exact> parts) {
        int decimals = whole.currency().getDefaultFractionDigits();
        List<BigDecimal> numerators = parts.stream()
                .map(part -> part.numerator.movePointRight(decimals))
                .toList();
        return LargestRemainder.round(whole.amount().movePointRight(decimals), numerators, HOUR).stream()
                .map(units -> Money.of(whole.currency(), units.movePointLeft(decimals)))
                .toList();
    }

    Exact plus(Exact other) {
        return new Exact(numerator.add(other.numerator));
    }

    Exact minus(Exact other) {
        return new Exact(numerator.subtract(other.numerator));
    }

    /** Rounds half-even to the currency's smallest unit. */
    Money rounded(Currency currency) {
        return rounded(currency, currency.getDefaultFractionDigits());
    }

    /** Rounds half-even to nine decimals, for showing the working. */
    Money shown(Currency currency) {
        return rounded(currency, 9);
    }

    private Money rounded(Currency currency, int decimals) {
        return Money.of(currency, numerator.divide(HOUR, decimals, RoundingMode.HALF_EVEN));
    }
}
