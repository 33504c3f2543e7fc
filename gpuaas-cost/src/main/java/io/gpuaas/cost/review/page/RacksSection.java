package io.gpuaas.cost.review.page;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.Reason;
import io.gpuaas.cost.html.Tag;
import io.gpuaas.cost.review.explanation.CauseBreakdown;
import io.gpuaas.cost.review.explanation.CauseTotal;
import io.gpuaas.cost.review.explanation.JobQueries;
import io.gpuaas.cost.review.explanation.Phrases;
import io.gpuaas.cost.review.explanation.Racks;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A picture of the racks, with each node's held and stranded time, and the jobs that ran across racks beside their activity. */
record RacksSection(CauseBreakdown causes, Racks racks, boolean showsFreeTime) {
    private static final int MAX_RACKS = 96;
    private static final int MAX_NODES = 40;
    private static final int MAX_JOBS = 12;
    private static final Pattern NUMBER = Pattern.compile("\\d+");

    Tag section() {
        Tag section = SectionParts.section("racks", "Racks");
        return showsFreeTime ? section.add(lead(), legend(), picture(), jobs()) : section.add(jobs());
    }

    private Tag lead() {
        CauseTotal scattered = causes.cause(Cause.FRAGMENTATION);
        return Tag.of(
                "p",
                scattered.gpuTime().isZero()
                        ? "No free GPU was seen to be stranded. That shows only against the workloads that waited, or unscheduled pods."
                        : Phrases.hours(scattered.gpuTime().hours().doubleValue())
                                + " were free, but too scattered for the work that waited. They cost "
                                + scattered.cost().currency() + " "
                                + Texts.grouped(scattered.cost().amount()) + ".");
    }

    private static Tag legend() {
        return Tag.of(
                "p.legend",
                SectionParts.key("total", "held"),
                SectionParts.key("loss", "stranded"),
                SectionParts.key("fixed", "free otherwise, or unobserved"));
    }

    private static double sum(List<Racks.NodeTime> nodes, ToDoubleFunction<Racks.NodeTime> hours) {
        return nodes.stream().mapToDouble(hours).sum();
    }

    /** If there are too many, it keeps the racks with most stranded time. */
    private List<Tag> picture() {
        List<Tag> shown = racks.nodes().entrySet().stream()
                .sorted(Comparator.comparingDouble(it -> -sum(it.getValue(), Racks.NodeTime::stranded)))
                .limit(MAX_RACKS)
                .sorted(Map.Entry.comparingByKey(Comparator.comparing(RacksSection::withPaddedNumbers)))
                .map(it -> rack(it.getKey(), it.getValue()))
                .toList();
        return List.of(
                Tag.of("div.racks", shown),
                SectionParts.note(
                        "Each box is one ",
                        SectionParts.name(racks.level()),
                        ", and each bar is one node's time.",
                        racks.nodes().size() > MAX_RACKS
                                ? " These are the " + MAX_RACKS + " of "
                                        + racks.nodes().size() + " with most stranded time."
                                : ""));
    }

    /** Sorts rack-2 before rack-10. */
    private static String withPaddedNumbers(String name) {
        return NUMBER.matcher(name)
                .replaceAll(number -> "0".repeat(Math.max(0, 9 - number.group().length())) + number.group());
    }

    private static Tag rack(String name, List<Racks.NodeTime> nodes) {
        List<Tag> bars = SectionParts.rows(
                nodes,
                MAX_NODES,
                it -> bar(it.name(), List.of(it)),
                rest -> bar("The other " + Texts.count(rest.size(), "node"), rest));
        return Tag.of(
                "figure",
                Tag.of("figcaption", name.isEmpty() ? Tag.of("em", "(no label)") : SectionParts.name(name)),
                bars,
                Tag.of(
                        "small",
                        Phrases.percent(sum(nodes, Racks.NodeTime::stranded) / sum(nodes, Racks.NodeTime::all))
                                + " stranded"));
    }

    private static Tag bar(String name, List<Racks.NodeTime> nodes) {
        double held = sum(nodes, Racks.NodeTime::held) / sum(nodes, Racks.NodeTime::all);
        double stranded = sum(nodes, Racks.NodeTime::stranded) / sum(nodes, Racks.NodeTime::all);
        return Tag.of(
                        "svg",
                        Tag.of(
                                "title",
                                name + ": " + Phrases.percent(held) + " held, " + Phrases.percent(stranded)
                                        + " stranded"),
                        SectionParts.bar("fixed", 0, 1),
                        SectionParts.bar("total", 0, held),
                        SectionParts.bar("loss", held, held + stranded))
                .with("role", "img");
    }

    private List<Tag> jobs() {
        Map<Boolean, List<Racks.JobSpan>> bySpread = racks.jobs().stream()
                .sorted(Comparator.comparingDouble(
                                (Racks.JobSpan it) -> -it.job().gpuHours(any -> true))
                        .thenComparing(it -> JobQueries.nameOf(it.job())))
                .collect(Collectors.partitioningBy(it -> it.racks() > 1));
        List<Racks.JobSpan> across = bySpread.getOrDefault(true, List.of());
        List<Racks.JobSpan> within = bySpread.getOrDefault(false, List.of());
        if (across.isEmpty()) {
            return List.of(Tag.of("p", "No job ran across racks."));
        }
        List<Tag> rows = SectionParts.rows(
                across,
                MAX_JOBS,
                it -> SectionParts.row(
                        SectionParts.name(JobQueries.nameOf(it.job())),
                        SectionParts.figures(String.valueOf(it.nodes()), String.valueOf(it.racks())),
                        totals(List.of(it))),
                rest -> SectionParts.row(SectionParts.others(rest, "job"), SectionParts.figures("", ""), totals(rest)));
        rows.add(SectionParts.sumRow("All across racks", SectionParts.figures("", ""), totals(across)));
        if (!within.isEmpty()) {
            rows.add(
                    SectionParts.sumRow("On several nodes of one rack", SectionParts.figures("", "1"), totals(within)));
        }
        return List.of(
                Tag.of("h3", "Jobs that ran across racks"),
                SectionParts.table(
                        "training",
                        rows,
                        Tag.of("th", "Job"),
                        SectionParts.figureHeads("Nodes", "Racks", "GPU-hours", "U")),
                SectionParts.note(
                        "A lower U across racks suggests a required level, but the jobs may differ in other ways too."));
    }

    private static List<Tag> totals(List<Racks.JobSpan> jobs) {
        ToDoubleFunction<Predicate<Reason>> hours = which ->
                jobs.stream().mapToDouble(it -> it.job().gpuHours(which)).sum();
        return SectionParts.figures(
                FigureFormats.decimals(BigDecimal.valueOf(hours.applyAsDouble(any -> true)), 2),
                Phrases.percent(hours.applyAsDouble(it -> it.cause() == Cause.WORK)
                        / hours.applyAsDouble(it -> !it.isUnmeasured())));
    }
}
