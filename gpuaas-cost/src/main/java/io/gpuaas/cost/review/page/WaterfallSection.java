package io.gpuaas.cost.review.page;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.html.Tag;
import io.gpuaas.cost.review.explanation.CauseBreakdown;
import io.gpuaas.cost.review.explanation.CauseTotal;
import io.gpuaas.model.quantity.GpuTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** The page's waterfall chart, which subtracts one cause at a time from capacity down to work done. */
record WaterfallSection(ReportData data) {
    private static final String EVIDENCE = "Evidence for each cause";

    Tag section() {
        Tag section = SectionParts.section("waterfall", "Where the GPU time went");
        if (data.explanation().isEmpty()) {
            return section.add(SectionParts.missing(
                    "Causes are not kept for this part.",
                    "Narrow by a label or by cards, and give a time as the window."));
        }
        CauseBreakdown explanation = data.explanation().get();
        List<CauseTotal> all = explanation.causes().stream()
                .filter(it -> !it.gpuTime().isZero())
                .toList();
        if (all.isEmpty()) {
            return section.add(SectionParts.missing(
                    "There is no GPU time to split.", "It needs cards that were seen held or free."));
        }
        return section.add(
                Tag.of(
                        "p.legend",
                        SectionParts.key("total", "Total"),
                        SectionParts.key("loss", "A known change gets some back"),
                        SectionParts.key("fixed", "No known change does")),
                SectionParts.table(
                        "falls",
                        rows(all),
                        Tag.of("th"),
                        Tag.of("th"),
                        SectionParts.figureHeads("Points", "GPU-hours", "Cost")),
                caveats(explanation),
                SectionParts.note(
                        "A point is 1% of the capacity, and costs are at the cards' rates. Hidden costs: idle ",
                        Tag.of("strong", FigureFormats.amount(data.idleCost())),
                        ", queueing ",
                        Tag.of("strong", FigureFormats.amount(explanation.queueingCost())),
                        ", cold start ",
                        Tag.of(
                                "strong",
                                FigureFormats.amount(explanation.coldStartCost().filter(it -> data.hasActivity()))),
                        "."),
                Tag.of("details", Tag.of("summary", EVIDENCE), evidence(all)),
                // CSS cannot open a closed details element in every browser, so print gets its own copy.
                Tag.of("div.printed.note", Tag.of("h3", EVIDENCE), evidence(all)));
    }

    private static Tag evidence(List<CauseTotal> all) {
        Tag list = Tag.of("ul");
        for (CauseTotal line : all) {
            if (line.cause() != Cause.WORK) {
                String title = CauseTitle.of(line.cause()).title() + ". ";
                line.evidence().forEach(it -> list.add(Tag.of("li", Tag.of("strong", title), it)));
            }
        }
        return list;
    }

    private boolean hasCapacity() {
        return data.statement().assetCost().isPresent();
    }

    private List<Tag> rows(List<CauseTotal> all) {
        double whole = hoursOf(all);
        List<CauseTotal> held =
                all.stream().filter(it -> !it.cause().isUnheld()).toList();
        List<CauseTotal> work =
                held.stream().filter(it -> it.cause() == Cause.WORK).toList();
        List<Tag> rows = new ArrayList<>();
        if (hasCapacity()) {
            rows.add(total("Capacity", all, whole));
            rows.addAll(causeRows(all, it -> it.cause().isUnheld(), whole));
        }
        boolean worksUnowned =
                Sums.time(held, CauseTotal::gpuTime).compareTo(data.usage().allocated()) > 0;
        rows.add(total(worksUnowned ? "Held, or working with no owner" : "Held", held, whole));
        rows.addAll(causeRows(held, it -> it.cause() != Cause.WORK, whole));
        boolean isUnmeasured = data.explanation().orElseThrow().idleCost().isEmpty()
                || data.usage().activityMetric().isEmpty();
        List<Tag> unknown = SectionParts.figures(FigureFormats.UNKNOWN, FigureFormats.UNKNOWN, FigureFormats.UNKNOWN);
        rows.add(
                work.isEmpty() && isUnmeasured
                        ? SectionParts.sumRow("Work done", Tag.of("td"), unknown)
                        : total("Work done", work, whole));
        return rows;
    }

    private List<Tag> causeRows(List<CauseTotal> from, Predicate<CauseTotal> falling, double whole) {
        List<Tag> rows = new ArrayList<>();
        double left = hoursOf(from);
        for (CauseTotal line : from.stream()
                .filter(falling)
                .sorted(Comparator.comparing(CauseTotal::gpuTime).reversed())
                .toList()) {
            double after = left - hoursOf(List.of(line));
            CauseTitle names = CauseTitle.of(line.cause());
            rows.add(SectionParts.row(
                    List.of(Tag.of("span", names.title()), " ", Tag.of("small", names.meaning())),
                    SectionParts.bars(
                            SectionParts.bar("rest", 0, after / whole),
                            SectionParts.bar(
                                    line.cause().isRecoverable() ? "loss" : "fixed", after / whole, left / whole)),
                    figures(List.of(line))));
            left = after;
        }
        return rows;
    }

    private Tag total(String name, List<CauseTotal> lines, double whole) {
        return SectionParts.sumRow(
                name, SectionParts.bars(SectionParts.bar("total", 0, hoursOf(lines) / whole)), figures(lines));
    }

    private List<Tag> figures(List<CauseTotal> lines) {
        return SectionParts.figures(
                lines.stream().anyMatch(it -> it.points().isEmpty())
                        ? FigureFormats.UNKNOWN
                        : FigureFormats.decimals(
                                Sums.total(lines, it -> it.points().orElseThrow()), 1),
                FigureFormats.hours(Sums.time(lines, CauseTotal::gpuTime)),
                FigureFormats.amount(Sums.of(data.statement().currency(), lines, CauseTotal::cost)));
    }

    private List<Tag> caveats(CauseBreakdown explanation) {
        List<Tag> caveats = new ArrayList<>();
        GpuTime unmeasured = data.usage().allocated().minus(data.usage().measured());
        if (explanation.capacity().isEmpty()) {
            caveats.add(SectionParts.missing(
                    "The source knows no capacity.",
                    "Free cards show only in Prometheus or Kubernetes, so this starts from what was held."));
        }
        if (unmeasured.hours().doubleValue() >= 0.01) {
            caveats.add(SectionParts.missing(
                    FigureFormats.hours(unmeasured) + " held GPU-hours have no activity reading.",
                    "Unless a pod was Pending, they count as unexplained here"
                            + (data.hasActivity() ? ", while U and E take them to be as active as the rest." : ".")));
        }
        return caveats;
    }

    private static double hoursOf(List<CauseTotal> lines) {
        return Sums.time(lines, CauseTotal::gpuTime).hours().doubleValue();
    }
}
