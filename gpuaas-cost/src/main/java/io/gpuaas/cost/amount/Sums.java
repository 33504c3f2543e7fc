package io.gpuaas.cost.amount;

import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.Collections;
import java.util.Currency;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Adds, splits and divides money and GPU time exactly. */
public final class Sums {
    private Sums() {}

    public static <T> Money of(Currency currency, Collection<T> items, Function<T, Money> amount) {
        return items.stream().map(amount).reduce(Money.zero(currency), Money::plus);
    }

    /** Splits an amount exactly among items by weight, or evenly if all weights are zero. */
    public static <T> void split(
            Money whole, List<T> items, Function<T, BigDecimal> weight, BiConsumer<T, Money> give) {
        if (items.isEmpty() && whole.amount().signum() == 0) {
            return;
        }
        List<BigDecimal> weights = items.stream().map(weight).toList();
        boolean hasWeights = weights.stream().anyMatch(it -> it.signum() > 0);
        List<BigDecimal> used = hasWeights ? weights : Collections.nCopies(items.size(), BigDecimal.ONE);
        Iterator<Money> parts = whole.split(used).iterator();
        items.forEach(item -> give.accept(item, parts.next()));
    }

    public static <T> GpuTime time(Collection<T> items, Function<T, GpuTime> time) {
        return items.stream().map(time).reduce(GpuTime.ZERO, GpuTime::plus);
    }

    public static <T> BigDecimal total(Collection<T> items, Function<T, BigDecimal> number) {
        return items.stream().map(number).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    public static Money negated(Money amount) {
        return amount.times(BigDecimal.ONE.negate());
    }

    /** Rounds half-even to the given decimals. */
    public static Money divided(Money amount, BigDecimal divisor, int decimals) {
        return Money.of(amount.currency(), amount.amount().divide(divisor, decimals, RoundingMode.HALF_EVEN));
    }

    /** Converts by the shortest decimal that identifies the double, so 0.1 stays 0.1. */
    public static BigDecimal plain(double value) {
        return Texts.trimmed(BigDecimal.valueOf(value));
    }
}
