package io.gpuaas.cost.owning;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.time.YearMonth;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Assigns an owned fleet's costs to its card models, month by month, in the currency's smallest unit. */
final class Accounts {
    private final OwnedFleet fleet;
    private final Map<CardModel, Account> byModel = new LinkedHashMap<>();

    private Accounts(OwnedFleet fleet) {
        this.fleet = fleet;
    }

    static Map<CardModel, Account> of(OwnedFleet fleet) {
        Accounts accounts = new Accounts(fleet);
        fleet.purchases().forEach(accounts::assign);
        fleet.expenses().forEach(accounts::assign);
        return accounts.byModel;
    }

    private void assign(Purchase purchase) {
        Account account = byModel.computeIfAbsent(purchase.model(), it -> new Account(fleet.currency()));
        if (purchase.terms() instanceof Purchase.Bought bought) {
            assignCapital(account, purchase, bought);
        }

        BigDecimal kilowatts = purchase.watts().add(purchase.hostWatts()).movePointLeft(3);
        for (int i = 0; i < purchase.terms().months(); i++) {
            YearMonth month = purchase.start().plusMonths(i);
            BigDecimal cardHours = fleet.hoursIn(month).multiply(BigDecimal.valueOf(purchase.cards()));
            account.in(month).cards += purchase.cards();
            account.in(month).cardHours = account.in(month).cardHours.add(cardHours);
            if (purchase.terms() instanceof Purchase.Leased leased) {
                account.spend(month, Account.LEASE, leased.perMonth());
            }
            fleet.perKwh()
                    .ifPresent(price -> account.spend(
                            month,
                            Account.ELECTRICITY,
                            price.times(kilowatts.multiply(cardHours)).rounded()));
        }
    }

    private void assignCapital(Account account, Purchase purchase, Purchase.Bought bought) {
        List<Money> charges = bought.depreciation().charges();
        for (int i = 0; i < bought.months(); i++) {
            account.charge(purchase.start().plusMonths(i), Account.DEPRECIATION, charges.get(i));
        }
        account.pay(purchase.start(), bought.price());
        account.pay(purchase.end(), Sums.negated(bought.proceeds()));
        bought.borrowed().ifPresent(borrowed -> assignLoan(account, purchase, borrowed));
        Money gain = bought.depreciation().gainOnSale(bought.months(), bought.proceeds());
        if (gain.amount().signum() != 0) {
            // Counted in the total but in no month, or it would be billed to whoever held the cards last.
            account.items.merge(Account.RESALE, Sums.negated(gain), Money::plus);
        }
    }

    /** The remaining debt is repaid when the loan ends or the cards leave service. */
    private static void assignLoan(Account account, Purchase purchase, Purchase.Borrowed borrowed) {
        List<Money> payments = borrowed.loan().payments();
        List<Money> interest = borrowed.loan().interest();
        int months = Math.min(payments.size(), purchase.terms().months());
        Money owed = borrowed.principal();
        account.pay(purchase.start(), Sums.negated(owed));
        for (int i = 0; i < months; i++) {
            account.charge(purchase.start().plusMonths(i), Account.INTEREST, interest.get(i));
            account.pay(purchase.start().plusMonths(i + 1L), payments.get(i));
            owed = owed.plus(interest.get(i)).minus(payments.get(i));
        }
        account.pay(purchase.start().plusMonths(months), owed);
    }

    private record Served(Account account, YearMonth month) {
        BigDecimal cards() {
            return BigDecimal.valueOf(account.in(month).cards);
        }
    }

    private void assign(Expense expense) {
        List<Served> served = fleet.purchases().stream()
                .filter(expense::isFor)
                .map(purchase -> Objects.requireNonNull(byModel.get(purchase.model())))
                .distinct()
                .flatMap(account -> account.months.keySet().stream().map(month -> new Served(account, month)))
                .toList();
        if (expense.basis() == Expense.Basis.ONCE) {
            YearMonth paid = expense.from()
                    .orElseGet(() ->
                            Collections.min(served.stream().map(Served::month).toList()));
            // A what-if may end the cards' service before the expense's period begins.
            List<Served> span = served.stream()
                    .filter(it -> expense.to().isPresent() && expense.spans(it.month()))
                    .toList();
            Sums.split(expense.amount(), span.isEmpty() ? served : span, Served::cards, (it, part) -> {
                it.account().charge(it.month(), expense.name(), part);
                it.account().pay(paid, part);
            });
            return;
        }
        BiConsumer<Served, Money> spend = (it, part) -> it.account().spend(it.month(), expense.name(), part);
        for (List<Served> month : served.stream()
                .filter(it -> expense.spans(it.month()))
                .collect(Collectors.groupingBy(Served::month))
                .values()) {
            if (expense.basis() == Expense.Basis.PER_MONTH) {
                Sums.split(expense.amount(), month, Served::cards, spend);
            } else {
                month.forEach(it ->
                        spend.accept(it, expense.amount().times(it.cards()).rounded()));
            }
        }
    }
}
