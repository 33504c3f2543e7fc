package io.gpuaas.cost.review.page;

import io.gpuaas.cost.html.Tag;
import io.gpuaas.cost.review.page.ReportData.TrainingJob;
import io.gpuaas.model.text.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The page's section on training jobs, ordered by what stragglers and hangs cost, and then by size. */
record TrainingSection(ReportData data) {
    private static final int MAX_JOBS = 5;
    private static final int MAX_EVENTS = 8;

    Tag section() {
        Tag section = SectionParts.section("training", "Training health");
        List<TrainingJob> jobs = data.training().stream()
                .filter(it -> it.stragglerCost().isPresent())
                .sorted(Comparator.comparing(
                                (TrainingJob it) -> it.stragglerCost().orElseThrow())
                        .reversed())
                .toList();
        int silent = data.training().size() - jobs.size();
        if (jobs.isEmpty()) {
            return section.add(SectionParts.missing(
                    silent == 0
                            ? "No training job was seen."
                            : "Stragglers and hangs are not known for " + Texts.count(silent, "job")
                                    + " on several cards.",
                    "They show in train_step_seconds and train_step_total, by job and rank."));
        }
        List<Tag> events = jobs.stream().flatMap(TrainingSection::events).toList();
        return section.add(
                events.isEmpty()
                        ? Tag.of("p", "No job that reports its steps had a straggler or a hang.")
                        : Tag.of("ul", events.stream().limit(MAX_EVENTS).toList()),
                SectionParts.table(
                        "training",
                        jobs.stream().limit(MAX_JOBS).map(TrainingSection::row).toList(),
                        Tag.of("th", "Job"),
                        SectionParts.figureHeads(
                                "GPU-hours", "Communication", "Checkpoint cost", "Stragglers", "Hangs", "Their cost")),
                SectionParts.note(
                        silent == 0 ? "" : "Not judged, for lack of step metrics: " + Texts.count(silent, "job") + ". ",
                        jobs.size() > MAX_JOBS || events.size() > MAX_EVENTS
                                ? "These are the worst, of " + Texts.count(jobs.size(), "job") + " with "
                                        + Texts.count(events.size(), "event") + ". gpuaas training lists all."
                                : ""));
    }

    private static Tag row(TrainingJob job) {
        return SectionParts.row(
                SectionParts.name(job.job()),
                SectionParts.figures(
                        FigureFormats.hours(job.gpuTime()),
                        Texts.percent(job.communicationShare()),
                        FigureFormats.amount(job.checkpointCost()),
                        FigureFormats.count(job.stragglers().size()),
                        FigureFormats.count(job.hangs().size()),
                        FigureFormats.amount(job.stragglerCost())));
    }

    private static Stream<Tag> events(TrainingJob job) {
        return Stream.of(
                        job.stragglers().stream()
                                .map(it -> "rank " + it.rank() + " took " + FigureFormats.coordinate(it.slowdown())
                                        + " times the median step, "
                                        + FigureFormats.times(it.window()) + ", on "
                                        + (it.cards().size() == 1 ? "" : "one of ")
                                        + Texts.some(it.cards().stream()
                                                .map(Object::toString)
                                                .toList()) + ": " + it.cause()),
                        job.hangs().stream().map(it -> "no rank made a step, " + FigureFormats.times(it)),
                        Stream.of("its ranks talk over PCIe while NVLink is quiet")
                                .filter(it -> job.talksOverPcie()))
                .flatMap(it -> it)
                .map(words -> Tag.of("li", Tag.of("strong", SectionParts.name(job.job())), ": " + words + "."));
    }
}
