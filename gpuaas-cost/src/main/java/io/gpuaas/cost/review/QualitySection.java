package io.gpuaas.cost.review;

import io.gpuaas.allocation.diagnosis.Reason;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.page.Parts;
import io.gpuaas.cost.page.Shown;
import io.gpuaas.cost.page.Tag;
import io.gpuaas.cost.review.StuckTime.Stuck;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** How much of the time was seen, and every doubt about the figures. */
record QualitySection(Subject subject) {
    /** Of one code, so that a flood of one kind hides no other. */
    private static final int MOST_ALIKE = 5;

    Tag section() {
        Tag section = Parts.section("quality", "Data quality")
                .add(
                        subject.isBlank()
                                ? Parts.missing(
                                        "Nothing was observed.", "No card was seen in this window, held or free.")
                                : coverage());
        if (subject.findings().isEmpty()) {
            return section.add(Tag.of("p", "There are no findings."));
        }
        Map<Finding.Code, List<Finding>> byCode = subject.findings().stream()
                .collect(Collectors.groupingBy(Finding::code, LinkedHashMap::new, Collectors.toList()));
        if (subject.fleet().isEmpty()) {
            return section.add(
                    Tag.of(
                            "p",
                            "The fleet's data has these findings: ",
                            Tag.of(
                                    "code",
                                    byCode.keySet().stream().map(Enum::name).collect(Collectors.joining(", "))),
                            "."),
                    Parts.note("Their text may name other teams, so only the page for the whole fleet has it."));
        }
        Tag list = Tag.of("ul.findings");
        byCode.forEach((code, alike) -> {
            alike.stream()
                    .limit(MOST_ALIKE)
                    .forEach(it ->
                            list.add(Tag.of("li", Tag.of("code", code), " ", it.message(), Parts.note(it.advice()))));
            if (alike.size() > MOST_ALIKE) {
                list.add(Tag.of(
                        "li",
                        Tag.of("code", code),
                        " " + Shown.count(alike.size() - MOST_ALIKE) + " more of this kind."));
            }
        });
        return section.add(list);
    }

    private Tag coverage() {
        Usage usage = subject.usage();
        return Parts.table(
                "coverage",
                List.of(
                        row(
                                "Held, with an activity reading"
                                        + usage.activityMetric()
                                                .map(it -> " (" + it + ")")
                                                .orElse(""),
                                Optional.of(usage.measured())),
                        subject.stuck().inView() == Stuck.NONE
                                ? Optional.empty()
                                : row(
                                        "Of that, with the gauge stuck at 0 on a busy card",
                                        subject.explanation().map(it -> it.timeOf(Reason.STUCK_GAUGE::equals))),
                        row(
                                "Held, with no activity reading",
                                Optional.of(usage.allocated().minus(usage.measured()))),
                        row("Of all held time, estimated across gaps", Optional.of(usage.estimated())),
                        row("Unobserved, and billed to nobody", usage.unobserved())),
                Tag.of("th", "Time"),
                Parts.figureHeads("GPU-hours"));
    }

    private static Tag row(String name, Optional<GpuTime> time) {
        return Tag.of(
                "tr", Parts.rowHead(name), Parts.figures(time.map(Shown::hours).orElse(Shown.UNKNOWN)));
    }
}
