package io.gpuaas.cost.owning;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * How an asset's price is charged over periods of any one length, such as months or years.
 *
 * <p>The charges plus the residual value equal the price, exactly. Book values are rounded, not charges, so a charge is
 * within a cent of the spreadsheet's.
 */
public final class Depreciation {
    static final int MAX_PERIODS = 1200;
    private static final MathContext PRECISE = MathContext.DECIMAL128;

    /** Before the first period, and after each. */
    private final List<Money> bookValues;

    private Depreciation(List<Money> bookValues) {
        this.bookValues = List.copyOf(bookValues);
    }

    /** Equal charges, as by {@code SLN}. */
    public static Depreciation straightLine(Money price, Money residual, int life) {
        return of(price, residual, life, (above, period) -> evenly(above, life - period));
    }

    /**
     * {@code factor / life} of the book value in each period, as by {@code DDB}. It never goes below the residual value
     * that is given, and may stop short of it. {@link #residual} is then what is left.
     */
    public static Depreciation decliningBalance(Money price, Money residual, int life, double factor) {
        UnaryOperator<BigDecimal> declining = declining(residual, life, factor);
        return of(price, residual, life, (above, period) -> declining.apply(above));
    }

    /** A declining balance until a straight line charges more, as by {@code VDB}. */
    public static Depreciation decliningThenStraight(Money price, Money residual, int life, double factor) {
        UnaryOperator<BigDecimal> declining = declining(residual, life, factor);
        return of(
                price, residual, life, (above, period) -> declining.apply(above).max(evenly(above, life - period)));
    }

    /** In proportion to the use, such as GPU-hours, in each period of the whole life. */
    public static Depreciation byUse(Money price, Money residual, double... uses) {
        List<BigDecimal> each = Arrays.stream(uses)
                .mapToObj(it -> Sums.plain(Require.within("A use", it, 0, 1e18)))
                .toList();
        BigDecimal all = each.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
        if (all.signum() == 0) {
            throw new BadInputException("Depreciation by use needs some use");
        }
        BigDecimal base = price.minus(residual).amount();
        return of(
                price,
                residual,
                uses.length,
                (above, period) -> base.multiply(each.get(period)).divide(all, PRECISE));
    }

    private static BigDecimal evenly(BigDecimal amount, int periods) {
        return amount.divide(BigDecimal.valueOf(periods), PRECISE);
    }

    private static UnaryOperator<BigDecimal> declining(Money residual, int life, double factor) {
        BigDecimal times = Sums.plain(Require.within("The factor", factor, 0.1, 10));
        return above -> evenly(above.add(residual.amount()).multiply(times), life);
    }

    /** {@code charge} takes the book value above the residual value, and the period counted from 0. */
    private static Depreciation of(
            Money price, Money residual, int life, BiFunction<BigDecimal, Integer, BigDecimal> charge) {
        Require.within("The life, in periods,", life, 1, MAX_PERIODS);
        if (Require.wholeAmount("The residual value", residual).compareTo(Require.wholeAmount("The price", price))
                > 0) {
            throw new BadInputException("The residual value of " + residual + " is above the value of " + price
                    + " that is to be depreciated");
        }
        List<Money> values = new ArrayList<>(List.of(price));
        BigDecimal above = price.minus(residual).amount();
        for (int period = 0; period < life; period++) {
            above = above.subtract(charge.apply(above, period)).max(BigDecimal.ZERO);
            values.add(residual.plus(Money.of(price.currency(), above).rounded()));
        }

        return new Depreciation(values);
    }

    /** Keeps the charges so far, and spreads the rest evenly over what is left of a new life, counted from the start. */
    public Depreciation extendedAfter(int periods, int newLife) {
        return extendedAfter(periods, newLife, residual());
    }

    /** As {@link #extendedAfter(int, int)}, down to another residual value. */
    public Depreciation extendedAfter(int periods, int newLife, Money newResidual) {
        Money left = bookValue(periods);
        Require.within("The new life, in periods,", newLife, periods + 1, MAX_PERIODS);
        List<Money> values = new ArrayList<>(bookValues.subList(0, periods));
        values.addAll(straightLine(left, newResidual, newLife - periods).bookValues);
        return new Depreciation(values);
    }

    /** What a sale brings above the book value. A loss is negative. */
    public Money gainOnSale(int afterPeriods, Money proceeds) {
        return proceeds.minus(bookValue(afterPeriods));
    }

    /** What is left of the price after so many periods, from 0 to the life. */
    public Money bookValue(int afterPeriods) {
        Require.within("The number of periods", afterPeriods, 0, life());
        return bookValues.get(afterPeriods);
    }

    /** One for each period. */
    public List<Money> charges() {
        return IntStream.range(0, life())
                .mapToObj(i -> bookValues.get(i).minus(bookValues.get(i + 1)))
                .toList();
    }

    /** The number of periods. */
    public int life() {
        return bookValues.size() - 1;
    }

    /** The book value after the last period. */
    public Money residual() {
        return bookValue(life());
    }

    @Override
    public String toString() {
        return bookValue(0) + " to " + residual() + ": " + Texts.some(charges());
    }
}
