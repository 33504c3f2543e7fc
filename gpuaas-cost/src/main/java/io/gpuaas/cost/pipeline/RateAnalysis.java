package io.gpuaas.cost.pipeline;

import io.gpuaas.cost.pipeline.PipelineReport.MoreGpus;
import io.gpuaas.model.text.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds a pipeline's bottleneck from the rates that the user states for its stages. */
final class RateAnalysis {
    static final String BASIS = "rates";

    private RateAnalysis() {}

    static StageEvidence judge(Pipeline pipeline) {
        List<Stage> stages = pipeline.stages();
        List<StageLine> readings =
                stages.stream().map(it -> readings(it, pipeline.target())).toList();
        return new StageEvidence(
                BASIS, verdict(stages), Column.OF_RATES, readings, Map.of(), Set.of(), false, List.of());
    }

    private static StageLine readings(Stage stage, Optional<Throughput> target) {
        ImmutableStageLine.Builder line = ImmutableStageLine.builder().stage(stage);
        stage.capacity().ifPresent(capacity -> {
            line.capacity(capacity.value());
            target.ifPresent(it -> line.loadAtTarget(it.ratioTo(capacity)));
        });
        return line.build();
    }

    /** Withdraws a measured verdict if another stage's stated capacity is lower, unless the served rate disproves that. */
    static StageEvidence crossCheck(Pipeline pipeline, StageEvidence seen) {
        Optional<Stage> limit =
                seen.verdict().limit().filter(it -> it.capacity().isPresent());
        if (limit.isEmpty()) {
            return seen;
        }
        Optional<Throughput> most = pipeline.served().filter(it -> seen.isLimitAlwaysFull());
        List<Stage> slower = pipeline.stages().stream()
                .filter(it -> it.capacity().isPresent())
                .filter(it -> capacity(it).compareTo(capacity(limit.get())) < 0
                        && !capacity(it).isNear(capacity(limit.get())))
                .filter(it -> most.map(capacity(it)::isNear).orElse(true))
                .toList();
        if (slower.isEmpty()) {
            return seen;
        }
        boolean isNoGpu = seen.verdict().moreGpus() == MoreGpus.WOULD_NOT_HELP
                && slower.stream().noneMatch(Stage::isGpu);
        return seen.withOpenVerdict(
                Verdict.open(
                        isNoGpu ? MoreGpus.WOULD_NOT_HELP : MoreGpus.UNKNOWN,
                        seen.verdict().reason() + " But " + limit.get() + " is said to pass " + capacity(limit.get())
                                + ", and less is said of " + Texts.some(slower) + ".",
                        "Correct the rates and replicas, or give the served rate. Check whether one stage's workers wait for another."));
    }

    /** The lowest stated capacity. Empty unless every stage has one. */
    static Optional<Throughput> throughput(List<Stage> stages) {
        return stages.stream().allMatch(it -> it.capacity().isPresent())
                ? slowest(stages).map(RateAnalysis::capacity)
                : Optional.empty();
    }

    private static Verdict verdict(List<Stage> stages) {
        List<Stage> unrated =
                stages.stream().filter(it -> it.capacity().isEmpty()).toList();
        if (!unrated.isEmpty()) {
            boolean areGpusAhead = unrated.stream().noneMatch(Stage::isGpu)
                    && !slowest(stages).orElseThrow().isGpu();
            return Verdict.open(
                    areGpusAhead ? MoreGpus.WOULD_NOT_HELP : MoreGpus.UNKNOWN,
                    "The capacity of " + Texts.some(unrated) + " is not known.",
                    "Give each stage its replicas, and a rate or a latency with a concurrency, from a load test of one replica.");
        }
        Stage limit = slowest(stages).orElseThrow();
        String reason = limit + " passes " + capacity(limit) + ".";
        Optional<Stage> next =
                slowest(stages.stream().filter(it -> !it.equals(limit)).toList());
        if (next.isPresent()) {
            reason += capacity(next.get()).compareTo(capacity(limit)) == 0
                    ? " So does " + next.get() + ", so they must grow together."
                    : " The next limit is " + next.get() + ", at " + capacity(next.get()) + ".";
        }
        return Verdict.of(limit, reason);
    }

    /** In a tie, prefers a stage without GPUs, as more GPUs alone would gain nothing. */
    private static Optional<Stage> slowest(List<Stage> stages) {
        return stages.stream()
                .filter(it -> it.capacity().isPresent())
                .min(Comparator.comparing(RateAnalysis::capacity).thenComparing(Stage::isGpu));
    }

    private static Throughput capacity(Stage stage) {
        return stage.capacity().orElseThrow();
    }
}
