package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The part of a line's cost that did no work: cost x (1 - activity). Activity is weighted by price, since an idle hour
 * of an expensive card wastes more. Time with no reading is assumed to be as idle as the rest of the line.
 */
final class IdleCost {

    private IdleCost() {}

    /** Empty if none of the time was measured. */
    static Optional<Money> of(List<Charge> charges, Money cost) {
        if (charges.stream().allMatch(charge -> charge.sum(Usage::measured).isZero())) {
            return Optional.empty();
        }
        BigDecimal whole = BigDecimal.ZERO;
        BigDecimal measured = BigDecimal.ZERO;
        BigDecimal active = BigDecimal.ZERO;
        for (Charge charge : charges) {
            whole = whole.add(charge.exact().numerator());
            measured = measured.add(costOf(charge, Usage::measured));
            active = active.add(costOf(charge, Usage::active));
        }
        if (measured.signum() == 0) {
            // Only time at a zero rate has readings, which says nothing about the paid time.
            return whole.signum() == 0 ? Optional.of(cost) : Optional.empty();
        }
        if (active.signum() == 0) {
            return Optional.of(cost);
        }
        BigDecimal unused = measured.subtract(active);
        // A division that comes out even is slow, and most lines are measured throughout.
        ExactAmount idle = new ExactAmount(
                whole.compareTo(measured) == 0
                        ? unused
                        : whole.multiply(unused).divide(measured, MathContext.DECIMAL128));
        // Round to nine decimals first, so that division error cannot tip an exact half cent.
        Money rounded = idle.shown(cost.currency()).rounded();
        return Optional.of(Collections.min(List.of(rounded, cost)));
    }

    private static BigDecimal costOf(Charge charge, Function<Usage, GpuTime> part) {
        if (charge.rate().profile().isEmpty()) {
            return ExactAmount.of(charge.rate(), charge.sum(part)).numerator();
        }
        return charge.exact()
                .numerator()
                .multiply(new BigDecimal(charge.sum(part).partMillis()))
                .divide(new BigDecimal(charge.gpuTime().partMillis()), MathContext.DECIMAL128);
    }
}
