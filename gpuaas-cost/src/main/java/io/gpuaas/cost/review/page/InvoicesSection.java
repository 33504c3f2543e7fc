package io.gpuaas.cost.review.page;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.html.Tag;
import io.gpuaas.cost.invoice.Invoice;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.model.quantity.Money;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** What each payer is charged under its contract. */
record InvoicesSection(Invoices invoices) {
    Tag section() {
        List<Invoice> all = invoices.all().stream()
                .sorted(Comparator.comparing(Invoice::total).reversed())
                .toList();
        List<Tag> rows = SectionParts.rows(
                all,
                TeamsSection.MAX_LISTED,
                it -> SectionParts.row(
                        it.payer().isEmpty()
                                ? Tag.of("em", "No " + invoices.level())
                                : SectionParts.name(invoices.nameOf(it)),
                        figures(List.of(it))),
                rest -> SectionParts.row(SectionParts.others(rest, "invoice"), figures(rest)));
        rows.add(SectionParts.sumRow("Total", figures(all)));
        return SectionParts.section("invoices", "What is invoiced under the contracts")
                .add(
                        SectionParts.table(
                                "payers",
                                rows,
                                Tag.of("th", "Payer"),
                                SectionParts.figureHeads("Subtotal", "Tax", "Total")),
                        SectionParts.note(
                                "These totals come before any prepaid money. The other figures on this page are costs, at the rate card's prices."));
    }

    private List<Tag> figures(List<Invoice> some) {
        return SectionParts.figures(Stream.<Function<Invoice, Money>>of(Invoice::subtotal, Invoice::tax, Invoice::total)
                .map(it -> FigureFormats.amount(Sums.of(invoices.currency(), some, it)))
                .toArray(String[]::new));
    }
}
