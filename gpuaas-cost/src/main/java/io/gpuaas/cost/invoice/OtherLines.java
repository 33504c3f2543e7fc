package io.gpuaas.cost.invoice;

import io.gpuaas.cost.contract.Terms;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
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
    private record Priced(String payer, String item, String unit, Money price) {}

    private OtherLines() {}

    static void add(OtherUse use, Drafts drafts) {
        Map<String, List<String>> spellings =
                drafts.payers().stream().collect(Collectors.groupingBy(OtherLines::folded));
        Map<String, String> items = new HashMap<>();
        Map<Priced, BigDecimal> quantities = new LinkedHashMap<>();
        Set<String> strangers = new TreeSet<>();
        for (OtherUse.Use row : use.in(drafts.window)) {
            // Spreadsheets capitalise the start of a cell.
            List<String> known = spellings.computeIfAbsent(folded(row.payer()), it -> {
                strangers.add(Texts.excerpt(row.payer()));
                return List.of(row.payer());
            });
            String payer = known.size() == 1 ? known.get(0) : row.payer();
            quantities.merge(
                    priced(payer, items.computeIfAbsent(folded(row.item()), it -> row.item()), row, drafts),
                    row.quantity(),
                    BigDecimal::add);
        }
        quantities.forEach((it, quantity) -> drafts.of(it.payer)
                .lines
                .add(InvoiceLine.priced(InvoiceLine.Kind.OTHER, it.item, quantity, it.unit, it.price)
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

    private static Priced priced(String payer, String item, OtherUse.Use row, Drafts drafts) {
        Optional<Terms.UnitPrice> agreed = drafts.of(payer).terms.priceOf(item, drafts.currency);
        String unit = row.unit().isEmpty() ? agreed.map(Terms.UnitPrice::unit).orElse("units") : row.unit();
        if (row.price().isPresent()) {
            return new Priced(payer, item, unit, row.price().get().apply(drafts.currency));
        }
        Terms.UnitPrice price = agreed.orElseThrow(() ->
                new BadInputException("There is no price for " + Texts.quoted(item) + " of " + Texts.excerpt(payer)
                        + ". Add it under prices in the contracts, or give the row a unit_price."));
        if (!price.unit().equals("units") && !singular(unit).equals(singular(price.unit()))) {
            throw new BadInputException(Texts.quoted(item) + " is priced in " + Texts.excerpt(price.unit())
                    + ", and counted in " + Texts.excerpt(unit) + ". Use one unit.");
        }
        return new Priced(payer, item, price.unit().equals("units") ? unit : price.unit(), price.perUnit());
    }

    private static String singular(String unit) {
        return folded(unit).replaceAll("[-_\\h]|s$", "");
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
