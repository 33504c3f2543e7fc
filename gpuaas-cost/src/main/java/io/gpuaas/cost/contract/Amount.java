package io.gpuaas.cost.contract;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.Currency;
import java.util.Optional;

/** Money in a contract. A file need not name its currency, and is then in the rate card's. */
record Amount(BigDecimal value, Optional<Currency> currency) {
    static Amount of(Money money) {
        if (money.amount().signum() < 0) {
            throw new BadInputException("An amount in a contract must be zero or more, not " + money);
        }
        return new Amount(Texts.trimmed(money.amount()), Optional.of(money.currency()));
    }

    Money in(Currency wanted) {
        currency.filter(it -> !it.equals(wanted)).ifPresent(other -> {
            throw new BadInputException(
                    "Currencies do not mix: a contract is in " + other + ", and the rate card in " + wanted);
        });
        return Money.of(wanted, value);
    }
}
