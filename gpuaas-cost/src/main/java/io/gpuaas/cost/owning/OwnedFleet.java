package io.gpuaas.cost.owning;

import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** All that a TCO file says of the cards. The price of a kWh includes the PUE. */
record OwnedFleet(
        Currency currency,
        ZoneId zone,
        Optional<Double> discountRate,
        Optional<Money> perKwh,
        List<Purchase> purchases,
        List<Expense> expenses) {
    OwnedFleet with(UnaryOperator<Purchase> change) {
        List<Purchase> changed = purchases.stream().map(change).toList();
        return new OwnedFleet(currency, zone, discountRate, perKwh, changed, expenses);
    }

    BigDecimal hoursIn(YearMonth month) {
        Duration length = Duration.between(
                month.atDay(1).atStartOfDay(zone), month.plusMonths(1).atDay(1).atStartOfDay(zone));
        return BigDecimal.valueOf(length.toMinutes()).divide(BigDecimal.valueOf(60), MathContext.DECIMAL64);
    }

    Optional<Money> presentValue(CashFlows monthly) {
        return discountRate.map(yearly -> monthly.npv(yearly / 12));
    }
}
