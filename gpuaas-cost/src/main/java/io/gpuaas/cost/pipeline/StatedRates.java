package io.gpuaas.cost.pipeline;

import io.gpuaas.cost.pipeline.PipelineReport.MoreGpus;
import io.gpuaas.model.finding.BadInputException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Judges a pipeline by the rates that its stages are said to have. */
final class StatedRates {
    static final String BASIS = "rates";

    private StatedRates() {}

    static Evidence judge(Pipeline pipeline) {
        if (pipeline.served().isPresent()) {
            throw new BadInputException(
                    "A served rate belongs to metrics or traces. To size from stated rates, give a target.");
        }
        Map<Stage, List<Object>> readings = new HashMap<>();
        for (Stage stage : pipeline.stages()) {
            readings.put(
                    stage,
                    List.of(
                            stage.capacity().map(Pace::value),
                            stage.capacity()
                                    .flatMap(capacity -> pipeline.target().map(it -> it.ratioTo(capacity)))));
        }
        return new Evidence(
                BASIS,
                verdict(pipeline.stages()),
                List.of("capacity", "loadAtTarget"),
                readings,
                Map.of(),
                false,
                List.of());
    }

    /** Empty unless every one of them has a capacity. */
    static Optional<Pace> throughput(List<Stage> stages) {
        return stages.stream().allMatch(it -> it.capacity().isPresent())
                ? slowest(stages).map(StatedRates::capacity)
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
                    "The capacity of " + Stage.names(unrated) + " is not known.",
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

    /** In a tie it is not the GPU stage, as more GPUs alone would then gain nothing. */
    private static Optional<Stage> slowest(List<Stage> stages) {
        return stages.stream()
                .filter(it -> it.capacity().isPresent())
                .min(Comparator.comparing(StatedRates::capacity).thenComparing(Stage::isGpu));
    }

    private static Pace capacity(Stage stage) {
        return stage.capacity().orElseThrow();
    }
}
