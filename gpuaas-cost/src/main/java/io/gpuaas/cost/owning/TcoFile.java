package io.gpuaas.cost.owning;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.text.TypedTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a TCO file holds. */
record TcoFile(OwnedFleet fleet, Optional<SourcingInputs> inputs) {
    static final String WHAT = "a TCO file";
    static final List<String> KEYS =
            List.of("currency", "zone", "discountRate", "electricity", "purchases", "costs", "compare");
    private static final List<String> COST_KEYS =
            List.of("name", "perMonth", "perCardMonth", "once", "model", "from", "to");
    private static final int MAX_ENTRIES = 200;

    static TcoFile read(Fields top) {
        Optional<Currency> currency = top.required("currency", "USD", Typed::currency);
        ZoneId zone = top.optional("zone", TypedTime::zoneOf).orElse(ZoneOffset.UTC);
        Optional<Double> discountRate = top.optional("discountRate", Typed::rate);
        Optional<Money> perKwh = top.mapping("electricity", List.of("perKwh", "pue"), fields -> {
            Optional<Money> price = fields.required("perKwh", "0.12", Typed.money(currency));
            Optional<Double> pue =
                    fields.required("pue", "1.3", text -> Require.within("The PUE", Typed.number(text), 1, 5));
            return fields.build(() -> price.orElseThrow().times(Sums.plain(pue.orElseThrow())));
        });
        top.limit(MAX_ENTRIES, "purchases", "costs");
        List<Purchase> purchases = top.list(
                "purchases",
                PurchaseFields.KEYS,
                fields -> PurchaseFields.read(fields, Typed.sum(currency), top.has("electricity")));
        if (purchases.isEmpty() && top.isSound()) {
            top.fault("purchases", "there are none; list a model, its cards, from, pricePerCard and lifeYears");
        }
        // If a purchase is invalid, skip the checks that refer to purchases, or they would report false errors.
        Optional<List<Purchase>> all = Optional.of(purchases).filter(it -> top.isSound());
        List<Expense> expenses = top.list("costs", COST_KEYS, fields -> expense(fields, currency, all));
        Optional<SourcingInputs> inputs =
                top.mapping("compare", SourcingInputs.KEYS, fields -> SourcingInputs.read(fields, currency, all));
        return top.finish(() -> new TcoFile(
                new OwnedFleet(currency.orElseThrow(), zone, discountRate, perKwh, purchases, expenses), inputs));
    }

    static CardModel purchased(String text, Optional<List<Purchase>> purchases) {
        CardModel model = CardModel.of(text);
        if (purchases.isPresent() && !Purchase.modelsOf(purchases.get()).contains(model)) {
            throw new BadInputException("no purchase is of " + Texts.excerpt(text));
        }
        return model;
    }

    private static Optional<Expense> expense(
            Fields fields, Optional<Currency> currency, Optional<List<Purchase>> purchases) {
        Optional<String> name = fields.required("name", "Space", text -> Require.text("A name", text));
        List<Expense.Basis> bases = Stream.of(Expense.Basis.values())
                .filter(it -> fields.has(Choices.nameOf(it)))
                .toList();
        if (bases.size() != 1) {
            fields.fault("perMonth", "give one of perMonth, perCardMonth and once");
            return Optional.empty();
        }
        Expense.Basis basis = bases.get(0);
        if (name.filter(Account.OWN_ITEMS::contains).isPresent()) {
            fields.fault("name", "gpuaas works that item out itself; give this cost another name");
        }
        Optional<Money> amount = fields.optional(
                Choices.nameOf(basis), Typed.sum(currency).andThen(it -> Require.wholeAmount("It", it)));
        Optional<CardModel> model = fields.optional("model", text -> purchased(text, purchases));
        Optional<YearMonth> from = fields.optional("from", PurchaseFields::month);
        Optional<YearMonth> to = fields.optional("to", PurchaseFields::month);
        return fields.build(() -> {
            Expense expense = new Expense(name.orElseThrow(), basis, amount.orElseThrow(), model, from, to);
            purchases.ifPresent(all -> requireBorne(expense, all));
            return expense;
        });
    }

    /** A monthly cost accrues only while cards are in service, so dates outside that time would lose part of it. */
    private static void requireBorne(Expense expense, List<Purchase> purchases) {
        if (expense.basis() == Expense.Basis.ONCE && expense.to().isEmpty()) {
            return;
        }
        if (expense.from().isPresent() && !expense.spans(expense.from().get())) {
            throw new BadInputException("to is left out, and must come after from");
        }
        Stream.concat(expense.from().stream(), expense.to().map(to -> to.minusMonths(1)).stream())
                .filter(month -> purchases.stream().noneMatch(it -> expense.isFor(it) && it.servesIn(month)))
                .findFirst()
                .ifPresent(month -> {
                    throw new BadInputException("no card is in service in " + month
                            + " to bear it; enter what is paid outside their service under once");
                });
    }
}
