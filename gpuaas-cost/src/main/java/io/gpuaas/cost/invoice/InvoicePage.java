package io.gpuaas.cost.invoice;

import io.gpuaas.cost.contract.Party;
import io.gpuaas.cost.html.Page;
import io.gpuaas.cost.html.Tag;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** An invoice as an HTML page. */
record InvoicePage(Invoice invoice, List<String> advice) {
    private static final DateTimeFormatter DAY = DateTimeFormatter.ofPattern("d MMMM uuuu", Locale.ENGLISH);

    String toHtml() {
        boolean isCorrection = invoice.corrects().isPresent();
        return Page.of(
                invoice.title() + " for " + invoice.recipient().name(),
                InvoicePage.class.getResourceAsStream("invoice.css"),
                header(),
                lines(),
                invoice.notes().stream().map(it -> Tag.of("p.notice", it)).toList(),
                section("Prepaid", invoice.grants(), this::grants),
                section("Use of your commitment", isCorrection ? List.of() : invoice.commitments(), this::commitments),
                section(
                        "GPU-hours by day",
                        invoice.days(),
                        () -> new DayChart(invoice.days(), invoice.window()).tags()),
                section("Idle time", invoice.days(), this::idle));
    }

    private static Optional<Tag> section(String title, List<?> items, Supplier<Object> content) {
        return items.isEmpty()
                ? Optional.empty()
                : Optional.of(Tag.of("section.whole", Tag.of("h2", title), content.get()));
    }

    private Tag header() {
        Tag facts = Tag.of("dl.facts");
        BiConsumer<String, String> fact =
                (name, value) -> facts.add(Tag.of("dt", name), Tag.of("dd", Tag.of("bdi", value)));
        invoice.issued().ifPresent(it -> fact.accept("Issued", DAY.format(it)));
        fact.accept("Period", period());
        invoice.corrects().ifPresent(it -> fact.accept("Corrects", it));
        invoice.reason().ifPresent(it -> fact.accept("Reason", it));
        boolean isRefund = invoice.refund().amount().signum() > 0;
        return Tag.of(
                "header",
                Tag.of(
                        "div.top",
                        Tag.of("h1", invoice.title()),
                        Tag.of(
                                "p.due",
                                Tag.of("small", isRefund ? "In your favour" : "Due"),
                                money(isRefund ? invoice.refund() : invoice.due()))),
                Tag.of("div.parties", party("From", invoice.issuer()), party("To", invoice.recipient()), facts));
    }

    private String period() {
        Window window = invoice.window();
        List<LocalDate> days = DayUse.daysOf(window);
        boolean isWholeDays = Stream.of(window.start(), window.end())
                .allMatch(it -> LocalDate.ofInstant(it, window.zone())
                        .atStartOfDay(window.zone())
                        .toInstant()
                        .equals(it));
        return isWholeDays
                ? DAY.format(days.get(0)) + " to " + DAY.format(days.get(days.size() - 1)) + " ("
                        + window.zone().getId().replaceFirst("^Z$", "UTC") + ")"
                : window.toString();
    }

    private static Tag party(String role, Party party) {
        return Tag.of(
                "div",
                Tag.of("h3", role),
                Tag.of("p.name", Tag.of("bdi", party.name())),
                party.lines().stream().map(it -> Tag.of("p", Tag.of("bdi", it))).toList());
    }

    private Tag lines() {
        Tag body = Tag.of("tbody");
        invoice.lines()
                .forEach(it -> body.add(row(
                        it.description(),
                        figure(InvoiceTable.quantity(it.quantity())),
                        Tag.of("td.unit", Tag.of("bdi", it.unit())),
                        figures(it.unitPrice(), it.amount()))));
        if (invoice.lines().isEmpty()) {
            body.add(Tag.of(
                    "tr",
                    Tag.of("td.none", "No use is charged for this period.").with("colspan", 5)));
        }
        Tag sums = Tag.of("tbody.sums");
        InvoiceTable.sums(invoice)
                .forEach((name, amount) -> sums.add(Tag.of(
                        name.equals("Due") ? "tr.last" : "tr",
                        Tag.of("th", Tag.of("bdi", name)).with("colspan", 4),
                        figures(amount))));
        return Tag.of(
                "section",
                Tag.of(
                        "table.lines",
                        Tag.of(
                                "thead",
                                Tag.of(
                                        "tr",
                                        Tag.of("th", "Description"),
                                        Tag.of("th.figure", "Quantity"),
                                        Tag.of("th", "Unit"),
                                        Tag.of("th.figure", "Unit price"),
                                        Tag.of("th.figure", "Amount, " + invoice.currency()))),
                        body,
                        sums));
    }

    private Tag grants() {
        return table(
                invoice.grants().stream()
                        .map(it -> row(it.name(), figures(it.opening(), it.used(), it.lapsed(), it.left()))),
                "Grant",
                "Before",
                "Used",
                "Lapsed",
                "Left");
    }

    private Tag commitments() {
        return table(
                invoice.commitments().stream()
                        .map(it -> row(
                                it.name(),
                                Stream.of(it.gpuHours(), it.usedGpuHours(), it.unusedGpuHours())
                                        .map(hours -> figure(Texts.fixed(hours, 2)))
                                        .toList(),
                                figure(Texts.percent(
                                        it.gpuHours().signum() == 0
                                                ? OptionalDouble.empty()
                                                : OptionalDouble.of(
                                                        it.usedGpuHours().doubleValue()
                                                                / it.gpuHours().doubleValue()))),
                                figures(it.unusedCost()))),
                "Commitment",
                "GPU-hours",
                "Used",
                "Unused",
                "Share used",
                "Paid for unused");
    }

    private List<Tag> idle() {
        Tag cost = Tag.of(
                "p",
                invoice.idleCost()
                        .map(it -> "At list prices, the time in which your GPUs were held and did no work came to "
                                + money(it) + ". This is no extra charge.")
                        .orElse("Nothing measured how hard your GPUs worked, so the cost of idle time is not known."));
        List<String> changes = !advice.isEmpty()
                        || invoice.idleCost()
                                .filter(it -> it.amount().signum() > 0)
                                .isEmpty()
                ? advice
                : List.of(
                        "Stop pods that hold a GPU and no longer use it, and ask for a part of a card for light work.");
        return changes.isEmpty()
                ? List.of(cost)
                : List.of(
                        cost,
                        Tag.of("h3", "What to change"),
                        Tag.of(
                                "ul",
                                changes.stream().map(it -> Tag.of("li", it)).toList()));
    }

    private static Tag table(Stream<Tag> rows, String first, String... figures) {
        return Tag.of(
                "table",
                Tag.of(
                        "thead",
                        Tag.of(
                                "tr",
                                Tag.of("th", first),
                                Stream.of(figures)
                                        .map(it -> Tag.of("th.figure", it))
                                        .toList())),
                Tag.of("tbody", rows.toList()));
    }

    private static Tag row(String head, Object... cells) {
        return Tag.of("tr", Tag.of("th", Tag.of("bdi", head)).with("scope", "row"))
                .add(cells);
    }

    private static Tag figure(String text) {
        return Tag.of("td.figure", text);
    }

    private static List<Tag> figures(Money... amounts) {
        return Stream.of(amounts).map(it -> figure(Texts.grouped(it.amount()))).toList();
    }

    private static String money(Money amount) {
        return amount.currency() + "\u00a0" + Texts.grouped(amount.amount());
    }
}
