package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.io.TextTable;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Invoices as text for a terminal, and as CSV. */
final class InvoiceTable {
    private InvoiceTable() {}

    static String of(Invoice invoice) {
        TextTable table = TextTable.headed(2, "Line", "Unit", "Quantity", "Unit price", "Amount");
        invoice.lines()
                .forEach(it -> table.addRow(List.of(
                        it.description(),
                        it.unit(),
                        quantity(it.quantity()),
                        Texts.grouped(it.unitPrice().amount()),
                        Texts.grouped(it.amount().amount()))));
        table.addRule();
        sums(invoice)
                .forEach((name, amount) -> table.addRow(List.of(name, "", "", "", Texts.grouped(amount.amount()))));
        return SafeText.printable(invoice.title() + " for " + invoice.id()
                        + invoice.corrects().map(it -> ", correcting " + it).orElse(""))
                + ", in " + invoice.currency() + "\n" + table
                + Stream.of(
                                invoice.corrects().isPresent() ? List.of() : invoice.commitments(),
                                invoice.grants(),
                                invoice.notes())
                        .flatMap(List::stream)
                        .map(it -> SafeText.printable(it.toString()) + "\n")
                        .collect(Collectors.joining());
    }

    /** Six decimals let a reader repeat the amount. */
    static String quantity(BigDecimal quantity) {
        return Texts.grouped(Texts.rounded(quantity, 6));
    }

    /** The rows below the lines. */
    static Map<String, Money> sums(Invoice invoice) {
        Map<String, Money> sums = new LinkedHashMap<>();
        sums.put("Subtotal", invoice.subtotal());
        if (invoice.taxTerms().isPresent() || invoice.tax().amount().signum() != 0) {
            sums.put(taxName(invoice), invoice.tax());
        }
        sums.put("Total", invoice.total());
        if (invoice.prepaidUsed().amount().signum() != 0) {
            sums.put(prepaidName(invoice), Sums.negated(invoice.prepaidUsed()));
        }
        if (invoice.refund().amount().signum() > 0) {
            sums.put("In your favour", invoice.refund());
        }
        sums.put("Due", invoice.due());
        return sums;
    }

    static String taxName(Invoice invoice) {
        return invoice.taxTerms()
                .map(it -> it.name() + " "
                        + Texts.trimmed(it.rate().movePointRight(2)).toPlainString() + "%")
                .orElse("Tax");
    }

    static String prepaidName(Invoice invoice) {
        return invoice.prepaidUsed().amount().signum() < 0 ? "Returned to prepaid" : "Paid from prepaid";
    }

    static String csv(List<Invoice> invoices, Currency currency) {
        Rows rows = new Rows(
                List.of("payer", "level", "number"), "kind", "description", "quantity", "unit", "unitPrice", "amount");
        for (Invoice invoice : invoices) {
            Map<String, String> key = Map.of(
                    "payer",
                    invoice.payer(),
                    "level",
                    invoice.level(),
                    "number",
                    invoice.number().orElse(""));
            invoice.lines()
                    .forEach(it -> rows.add(
                            key,
                            Choices.nameOf(it.kind()),
                            it.description(),
                            it.quantity(),
                            it.unit(),
                            it.unitPrice(),
                            it.amount()));
            if (invoice.tax().amount().signum() != 0) {
                rows.add(key, "tax", taxName(invoice), "", "", "", invoice.tax());
            }
            if (invoice.prepaidUsed().amount().signum() != 0) {
                rows.add(key, "prepaid", prepaidName(invoice), "", "", "", Sums.negated(invoice.prepaidUsed()));
            }
        }
        return rows.csv(currency);
    }
}
