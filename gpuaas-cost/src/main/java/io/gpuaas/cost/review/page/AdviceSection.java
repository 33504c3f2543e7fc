package io.gpuaas.cost.review.page;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.html.Tag;
import io.gpuaas.cost.review.advice.Recommendation;
import io.gpuaas.cost.review.advice.Recommendation.Kind;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.OptionalDouble;

/** The page's section on advice, and on how earlier advice turned out. */
record AdviceSection(ReportData data) {
    private static final int MAX_LISTED = 10;

    Tag section() {
        Tag section = SectionParts.section("advice", "Advice");
        List<Recommendation> changes = data.changes();
        if (changes.isEmpty()) {
            section.add(none());
        } else {
            section.add(Tag.of(
                    "ol.changes",
                    changes.stream().limit(MAX_LISTED).map(AdviceSection::item).toList()));
            List<Recommendation> rest = changes.stream().skip(MAX_LISTED).toList();
            if (!rest.isEmpty()) {
                section.add(Tag.of(
                        "p",
                        "Not listed: " + Texts.count(rest.size(), "smaller change") + ", worth "
                                + FigureFormats.money(
                                        Sums.of(data.statement().currency(), rest, Recommendation::saving))
                                + " together."));
            }
            data.fleet()
                    .ifPresent(it -> section.add(table(
                            "promise",
                            row("As it was", it.before()),
                            row("With all changes, and the same work", it.promised()))));
            section.add(
                    SectionParts.note(
                            "A freed card saves money once it is used or given up. The full advice has each change with its patch."));
        }
        if (data.fleet().isEmpty()) {
            section.add(SectionParts.note(
                    "Changes that also touch others, and any follow-up, are on the page for the whole fleet."));
        }
        data.fleet()
                .flatMap(ReportData.Fleet::followUp)
                .ifPresent(it -> section.add(
                        Tag.of("h3", "Since the advice for " + it.advised()),
                        table(
                                "since",
                                row("Then", it.before()),
                                row("Promised", it.promised()),
                                row("Now", it.now()),
                                SectionParts.sumRow(
                                        "Verdict",
                                        SectionParts.figures(it.verdicts().toArray(String[]::new))))));
        return section;
    }

    private Tag none() {
        if (data.saving().isPresent()) {
            return Tag.of(
                    "p", data.fleet().isPresent() ? "No change is advised." : "No change is advised for this part.");
        }
        if (data.explanation().isEmpty()) {
            return SectionParts.missing(
                    "Advice is not kept for this part.",
                    "Narrow by a label or by cards, and give a time as the window.");
        }
        return data.hasChangesLeftOut()
                ? SectionParts.missing(
                        "A change is advised that covers more than this part.", "Its saving is not split.")
                : SectionParts.missing(
                        "There is too little to advise from.",
                        "Advice needs held time with its activity and causes, or queues with their history.");
    }

    private static Tag item(Recommendation change) {
        return Tag.of(
                "li",
                Tag.of(
                        "div",
                        Tag.of("h3", change.summary()),
                        Tag.of("p", String.join(" ", change.evidence())),
                        change.assumptions().isEmpty()
                                ? ""
                                : SectionParts.note("Assumed: " + String.join(" ", change.assumptions()))),
                Tag.of(
                        "div.figure",
                        Tag.of("strong", FigureFormats.money(change.saving())),
                        SectionParts.note(
                                FigureFormats.decimals(change.gpuTime().hours(), 2) + " GPU-hours"),
                        change.kind() == Kind.QUOTA ? SectionParts.note("of waiting, on no bill") : ""));
    }

    private static Tag row(String name, List<OptionalDouble> ratios) {
        return SectionParts.row(
                name, SectionParts.figures(ratios.stream().map(Texts::percent).toArray(String[]::new)));
    }

    private static Tag table(String kind, Tag... rows) {
        return SectionParts.table(kind, List.of(rows), Tag.of("th"), SectionParts.figureHeads("A", "U", "E"));
    }
}
