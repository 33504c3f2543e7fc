package io.gpuaas.cost.invoice;

import io.gpuaas.cost.contract.Terms;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.Currency;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Prices {@link OtherUse}, with a line for each payer, item and price. */
final class OtherLines {
    private record Priced(Draft draft, String item, String unit, Money price) {}

    private OtherLines() {}

    static void add(OtherUse use, Drafts drafts) {
        Map<String, List<Draft>> spellings =
                drafts.all().stream().collect(Collectors.groupingBy(it -> folded(it.payer.name())));
        Map<String, String> items = new HashMap<>();
        Map<Priced, BigDecimal> quantities = new LinkedHashMap<>();
        Set<String> strangers = new TreeSet<>();
        for (OtherUse.Use row : use.in(drafts.window)) {
            // Spreadsheets capitalise the start of a cell. A payer comes before a parent of its name.
            List<Draft> known = spellings.computeIfAbsent(folded(row.payer()), it -> {
                strangers.add(Texts.excerpt(row.payer()));
                return List.of(drafts.of(row.payer()));
            });
            Draft draft = known.size() == 1
                    ? known.get(0)
                    : known.stream()
                            .filter(it -> it.payer.name().equals(row.payer()))
                            .findFirst()
                            .orElseGet(() -> drafts.of(row.payer()));
            quantities.merge(
                    priced(draft, items.computeIfAbsent(folded(row.item()), it -> row.item()), row, drafts.currency),
                    row.quantity(),
                    BigDecimal::add);
        }
        quantities.forEach((it, quantity) ->
                it.draft.lines.add(InvoiceLine.priced(InvoiceLine.Kind.OTHER, it.item, quantity, it.unit, it.price)
                        .build()));
        if (quantities.isEmpty()) {
            drafts.note(
                    Finding.Code.UNMATCHED_RULE,
                    "No row of the other use is dated in " + drafts.window + ".",
                    "Check its dates.");
        }
        if (!strangers.isEmpty()) {
            drafts.note(
                    Finding.Code.UNMATCHED_RULE,
                    "These have other use, and no GPU use or contract: " + Texts.some(strangers) + ".",
                    "Each gets an invoice, so check how they are spelt.");
        }
    }

    private static Priced priced(Draft draft, String item, OtherUse.Use row, Currency currency) {
        Optional<Terms.UnitPrice> agreed = draft.terms.priceOf(item, currency);
        String unit = row.unit().isEmpty() ? agreed.map(Terms.UnitPrice::unit).orElse("units") : row.unit();
        if (row.price().isPresent()) {
            return new Priced(draft, item, unit, row.price().get().apply(currency));
        }
        Terms.UnitPrice price =
                agreed.orElseThrow(() -> new BadInputException("There is no price for " + Texts.quoted(item) + " of "
                        + draft.payer + ". Add it under prices in the contracts, or give the row a unit_price."));
        if (!price.unit().equals("units") && !singular(unit).equals(singular(price.unit()))) {
            throw new BadInputException(Texts.quoted(item) + " is priced in " + Texts.excerpt(price.unit())
                    + ", and counted in " + Texts.excerpt(unit) + ". Use one unit.");
        }
        return new Priced(draft, item, price.unit().equals("units") ? unit : price.unit(), price.perUnit());
    }

    private static String singular(String unit) {
        return folded(unit).replaceAll("[-_\\h]|s$", "");
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
