package io.gpuaas.cost.owning;

import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.time.YearMonth;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Cards of one model that enter service together. Their watts are each card's mean draw, and its share of the host's. */
record Purchase(CardModel model, int cards, YearMonth start, Terms terms, BigDecimal watts, BigDecimal hostWatts) {
    /** How the cards are paid for. */
    sealed interface Terms {
        int months();
    }

    /** An operating lease. The amount is for all the cards. */
    record Leased(Money perMonth, int months) implements Terms {}

    /** Cards that serve for {@code months} and are then sold for {@code proceeds}. Amounts are for all the cards. */
    record Bought(Depreciation depreciation, int months, Money proceeds, Optional<Borrowed> borrowed) implements Terms {
        Money price() {
            return depreciation.bookValue(0);
        }

        /** Uses a straight line, since the depreciation method moves cost between months but changes no total. */
        Bought keptFor(int months, Money residual) {
            return new Bought(Depreciation.straightLine(price(), residual, months), months, residual, borrowed);
        }
    }

    record Borrowed(Money principal, Loan loan) {}

    static List<CardModel> modelsOf(List<Purchase> purchases) {
        return purchases.stream().map(Purchase::model).distinct().toList();
    }

    /** The first month out of service. */
    YearMonth end() {
        return start.plusMonths(terms.months());
    }

    boolean servesIn(YearMonth month) {
        return !month.isBefore(start) && month.isBefore(end());
    }

    Purchase withWatts(BigDecimal watts) {
        return new Purchase(model, cards, start, terms, watts, hostWatts);
    }

    Purchase ifBought(UnaryOperator<Bought> change) {
        return terms instanceof Bought bought
                ? new Purchase(model, cards, start, change.apply(bought), watts, hostWatts)
                : this;
    }
}
