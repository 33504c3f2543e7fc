package io.gpuaas.cost.review.page;

import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.html.Tag;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The page's section on how much of the time was observed, and on the findings. */
record QualitySection(ReportData data) {
    /** The limit for each code, so that a flood of one kind hides no other. */
    private static final int MAX_FINDINGS_PER_CODE = 5;

    Tag section() {
        Tag section = SectionParts.section("quality", "Data quality")
                .add(
                        data.isBlank()
                                ? SectionParts.missing(
                                        "Nothing was observed.", "No card was seen in this window, held or free.")
                                : coverage());
        if (data.findings().isEmpty()) {
            return section.add(Tag.of("p", "There are no findings."));
        }

        if (data.fleet().isEmpty()) {
            String codes = data.findings().stream()
                    .map(it -> it.code().name())
                    .distinct()
                    .collect(Collectors.joining(", "));
            return section.add(
                    Tag.of("p", "The fleet's data has these findings: ", Tag.of("code", codes), "."),
                    SectionParts.note(
                            "Their text and amounts tell of other teams, so only the page for the whole fleet has them."));
        }
        Tag list = Tag.of("ul.findings");
        Map<Finding.Code, Integer> counts = new LinkedHashMap<>();
        for (Finding finding : data.findings()) {
            if (counts.merge(finding.code(), 1, Integer::sum) <= MAX_FINDINGS_PER_CODE) {
                list.add(Tag.of(
                        "li",
                        Tag.of("code", finding.code()),
                        " ",
                        affectedAmounts(finding, data.statement().currency()),
                        finding.message(),
                        SectionParts.note(finding.advice())));
            }
        }
        counts.forEach((code, count) -> {
            if (count > MAX_FINDINGS_PER_CODE) {
                list.add(Tag.of(
                        "li",
                        Tag.of("code", code),
                        " " + FigureFormats.count(count - MAX_FINDINGS_PER_CODE) + " more of this kind."));
            }
        });
        return section.add(list);
    }

    private static List<Object> affectedAmounts(Finding finding, Currency currency) {
        String amounts = Stream.of(
                        finding.gpuHours().map(it -> FigureFormats.decimals(it, 2) + " GPU-hours"),
                        finding.cost().map(it -> FigureFormats.money(Money.of(currency, it))))
                .flatMap(Optional::stream)
                .collect(Collectors.joining(", "));
        return amounts.isEmpty() ? List.of() : List.of(Tag.of("strong", "In doubt: " + amounts + "."), " ");
    }

    private Tag coverage() {
        Usage usage = data.usage();
        return SectionParts.table(
                "coverage",
                List.of(
                        row(
                                "Held, with an activity reading"
                                        + usage.activityMetric()
                                                .map(it -> " (" + it + ")")
                                                .orElse(""),
                                Optional.of(usage.measured())),
                        row(
                                "Held, with no activity reading",
                                Optional.of(usage.allocated().minus(usage.measured()))),
                        row("Of all held time, estimated across gaps", Optional.of(usage.estimated())),
                        row("Unobserved, and billed to nobody", usage.unobserved())),
                Tag.of("th", "Time"),
                SectionParts.figureHeads("GPU-hours"));
    }

    private static Tag row(String name, Optional<GpuTime> time) {
        return SectionParts.row(
                name, SectionParts.figures(time.map(FigureFormats::hours).orElse(FigureFormats.UNKNOWN)));
    }
}
