package io.gpuaas.cost.review;

import io.gpuaas.cost.page.Parts;
import io.gpuaas.cost.page.Shown;
import io.gpuaas.cost.page.Tag;
import io.gpuaas.model.internal.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The training jobs that lost most to stragglers and hangs, and then the largest. */
record TrainingSection(Subject subject) {
    private static final int MOST_JOBS = 5;
    private static final int MOST_EVENTS = 8;

    Tag section() {
        Tag section = Parts.section("training", "Training health");
        List<JobHealth> jobs = subject.training().stream()
                .filter(it -> it.stragglerCost().isPresent())
                .sorted(Comparator.comparing(
                                (JobHealth it) -> it.stragglerCost().orElseThrow())
                        .reversed())
                .toList();
        int silent = subject.training().size() - jobs.size();
        if (jobs.isEmpty()) {
            return section.add(Parts.missing(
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
                        : Tag.of("ul", events.stream().limit(MOST_EVENTS).toList()),
                Parts.table(
                        "training",
                        jobs.stream().limit(MOST_JOBS).map(TrainingSection::row).toList(),
                        Tag.of("th", "Job"),
                        Parts.figureHeads(
                                "GPU-hours", "Communication", "Checkpoint cost", "Stragglers", "Hangs", "Their cost")),
                Parts.note(
                        silent == 0 ? "" : "Not judged, for lack of step metrics: " + Texts.count(silent, "job") + ". ",
                        jobs.size() > MOST_JOBS || events.size() > MOST_EVENTS
                                ? "These are the worst, of " + Texts.count(jobs.size(), "job") + " with "
                                        + Texts.count(events.size(), "event") + ". gpuaas training lists all."
                                : ""));
    }

    private static Tag row(JobHealth job) {
        return Tag.of(
                "tr",
                Parts.rowHead(Parts.name(job.job())),
                Parts.figures(
                        Shown.hours(job.gpuTime()),
                        Texts.percent(job.communicationShare()),
                        Shown.amount(job.checkpointCost()),
                        Shown.count(job.stragglers().size()),
                        Shown.count(job.hangs().size()),
                        Shown.amount(job.stragglerCost())));
    }

    private static Stream<Tag> events(JobHealth job) {
        return Stream.of(
                        job.stragglers().stream()
                                .map(it -> "rank " + it.rank() + " took " + Shown.coordinate(it.slowdown())
                                        + " times the median step, "
                                        + Shown.times(it.window()) + ", on "
                                        + (it.cards().size() == 1 ? "" : "one of ")
                                        + Texts.some(it.cards().stream()
                                                .map(Object::toString)
                                                .toList()) + ": " + it.cause()),
                        job.hangs().stream().map(it -> "no rank made a step, " + Shown.times(it)),
                        Stream.of("its ranks talk over PCIe while NVLink is quiet")
                                .filter(it -> job.talksOverPcie()))
                .flatMap(it -> it)
                .map(words -> Tag.of("li", Tag.of("strong", Parts.name(job.job())), ": " + words + "."));
    }
}
