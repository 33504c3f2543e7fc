package io.gpuaas.cost.review;

import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.Entry;
import io.gpuaas.cost.books.PayerLine;
import io.gpuaas.cost.file.Sums;
import io.gpuaas.cost.page.Parts;
import io.gpuaas.cost.page.Shown;
import io.gpuaas.cost.page.Tag;
import io.gpuaas.model.internal.Texts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What each payer owes under a policy. */
record PayersSection(Chargeback books, boolean isSecond) {
    Tag section() {
        List<PayerLine> lines = books.lines().stream()
                .sorted(Comparator.comparing((PayerLine it) -> it.cost()).reversed())
                .toList();
        List<PayerLine> all =
                Stream.concat(lines.stream(), Stream.of(books.platform())).toList();
        List<Entry.Kind> kinds = all.stream()
                .flatMap(it -> it.entries().stream())
                .map(Entry::kind)
                .distinct()
                .sorted()
                .toList();
        List<String> dimensions = books.statement().dimensions();
        List<Tag> rows = new ArrayList<>();
        lines.stream()
                .limit(TeamsSection.MOST_LISTED)
                .forEach(line -> rows.add(Tag.of(
                        "tr",
                        TeamsSection.nameOf(dimensions.stream().map(line.key()::get)),
                        figures(List.of(line), kinds))));
        if (lines.size() > TeamsSection.MOST_LISTED) {
            List<PayerLine> rest = lines.subList(TeamsSection.MOST_LISTED, lines.size());
            rows.add(Tag.of(
                    "tr",
                    Parts.rowHead(Tag.of("em", "The other " + Texts.count(rest.size(), "line"))),
                    figures(rest, kinds)));
        }
        rows.add(Tag.of(
                "tr", Parts.rowHead(Tag.of("em", "Kept by the platform")), figures(List.of(books.platform()), kinds)));
        rows.add(Tag.of("tr.sum", Parts.rowHead("Total"), figures(all, kinds)));
        return (isSecond
                        ? Parts.section("versus", "Who would pay under the second policy")
                        : Parts.section("payers", "Who pays under the policy"))
                .add(
                        kinds.isEmpty()
                                ? Parts.missing(
                                        "There is no cost to share.", "Nothing was held, and the policy adds nothing.")
                                : Parts.table(
                                        "payers",
                                        rows,
                                        Tag.of("th", "Payer"),
                                        Parts.figureHeads(kinds.stream()
                                                .map(PayersSection::titleOf)
                                                .toArray(String[]::new)),
                                        Parts.figureHeads("Owes")));
    }

    private List<Tag> figures(List<PayerLine> lines, List<Entry.Kind> kinds) {
        Currency currency = books.statement().currency();
        return Parts.figures(Stream.concat(
                        kinds.stream().map(kind -> Sums.of(currency, lines, it -> it.cost(kind))),
                        Stream.of(Sums.of(currency, lines, PayerLine::cost)))
                .map(Shown::amount)
                .toArray(String[]::new));
    }

    private static String titleOf(Entry.Kind kind) {
        return kind.name().charAt(0)
                + kind.name().substring(1).toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
