package io.gpuaas.cost.review.page;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.Entry;
import io.gpuaas.cost.books.PayerLine;
import io.gpuaas.cost.html.Tag;
import java.util.Comparator;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What each payer owes under a policy. */
record PayersSection(Chargeback chargeback, boolean isSecond, boolean hasPlatform) {
    Tag section() {
        List<PayerLine> lines = chargeback.lines().stream()
                .sorted(Comparator.comparing((PayerLine it) -> it.cost()).reversed())
                .toList();
        List<PayerLine> all =
                Stream.concat(lines.stream(), Stream.of(chargeback.platform())).toList();
        List<Entry.Kind> kinds = all.stream()
                .flatMap(it -> it.entries().stream())
                .map(Entry::kind)
                .distinct()
                .sorted()
                .toList();
        List<Tag> rows = SectionParts.rows(
                lines,
                TeamsSection.MAX_LISTED,
                line -> SectionParts.row(TeamsSection.nameOf(line.key()), figures(List.of(line), kinds)),
                rest -> SectionParts.row(SectionParts.others(rest, "line"), figures(rest, kinds)));
        if (hasPlatform) {
            rows.add(SectionParts.row(
                    Tag.of("em", "Kept by the platform"), figures(List.of(chargeback.platform()), kinds)));
        }
        rows.add(SectionParts.sumRow("Total", figures(all, kinds)));
        return (isSecond
                        ? SectionParts.section("versus", "Who would pay under the second policy")
                        : SectionParts.section("payers", "Who pays under the policy"))
                .add(
                        kinds.isEmpty()
                                ? SectionParts.missing(
                                        "There is no cost to share.", "Nothing was held, and the policy adds nothing.")
                                : SectionParts.table(
                                        "payers",
                                        rows,
                                        Tag.of("th", "Payer"),
                                        SectionParts.figureHeads(kinds.stream()
                                                .map(PayersSection::titleOf)
                                                .toArray(String[]::new)),
                                        SectionParts.figureHeads("Owes")));
    }

    private List<Tag> figures(List<PayerLine> lines, List<Entry.Kind> kinds) {
        Currency currency = chargeback.statement().currency();
        return SectionParts.figures(Stream.concat(
                        kinds.stream().map(kind -> Sums.of(currency, lines, it -> it.cost(kind))),
                        Stream.of(Sums.of(currency, lines, PayerLine::cost)))
                .map(FigureFormats::amount)
                .toArray(String[]::new));
    }

    private static String titleOf(Entry.Kind kind) {
        return kind.name().charAt(0)
                + kind.name().substring(1).toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
