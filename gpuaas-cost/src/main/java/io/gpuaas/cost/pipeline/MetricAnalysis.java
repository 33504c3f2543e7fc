package io.gpuaas.cost.pipeline;

import io.gpuaas.cost.pipeline.PipelineReport.MoreGpus;
import io.gpuaas.cost.pipeline.metrics.StageLoad;
import io.gpuaas.cost.pipeline.metrics.StagePods;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** Finds a pipeline's bottleneck from CPU throttling and GPU activity. */
final class MetricAnalysis {
    /** Throttling in this share of the periods is enough to affect latency. */
    private static final double NOTABLE_THROTTLING = 0.25;

    /** How far the mean number of pods may differ from the replicas, as it does during a rollout. */
    private static final double POD_TOLERANCE = 0.05;

    private static final String USE_SM_ACTIVE =
            "Turn on " + DcgmGauge.SM_ACTIVE.names().get(0) + ".";
    private static final String USE_TRACES = "Traces of the same time show where requests wait.";

    private final List<Stage> stages;
    private final Map<StagePods, StageLoad> loads;
    private final long windowSeconds;
    private final List<Finding> findings = new ArrayList<>();

    MetricAnalysis(List<Stage> stages, Map<StagePods, StageLoad> loads, Window window) {
        this.stages = stages;
        this.loads = loads;
        this.windowSeconds = window.duration().toSeconds();
    }

    StageEvidence evidence() {
        Verdict verdict = verdict();
        Map<Stage, Double> usedCores = new HashMap<>();
        stages.forEach(stage -> {
            StageLoad load = load(stage);
            noteFindings(stage, load);
            load.cores().filter(it -> isAlways(load.cpuSeconds())).ifPresent(cores -> usedCores.put(stage, cores));
        });
        // Busy cards may still take a larger batch, and starved ones more work, so a GPU stage's capacity stays
        // unknown.
        boolean isAlwaysFull = verdict.limit()
                .filter(it -> !it.isGpu() && isAlways(load(it).throttledSeconds()))
                .isPresent();
        return new StageEvidence(
                "metrics",
                verdict,
                Column.OF_METRICS,
                stages.stream().map(this::readings).toList(),
                usedCores,
                Set.copyOf(where(MetricAnalysis::isMiscounted)),
                isAlwaysFull,
                findings);
    }

    private StageLine readings(Stage stage) {
        StageLoad load = load(stage);
        ImmutableStageLine.Builder line = ImmutableStageLine.builder()
                .stage(stage)
                .usedCores(load.cores().map(Throughput::figure))
                .activityMetric(load.gauge());
        load.throttling().ifPresent(line::throttled);
        load.activity().ifPresent(line::activity);
        return line.build();
    }

    private Verdict verdict() {
        List<Stage> throttled = where((stage, load) -> load.isThrottled());
        List<Stage> busy = where((stage, load) -> load.isBusy());
        if (throttled.isEmpty()) {
            return busy.isEmpty()
                    ? Verdict.open(
                            "No stage was seen at its CPU limit, and no GPU stage at 90% activity.",
                            "Measure under a load that the pipeline cannot keep up with. A memory-bound engine is full at a lower activity. "
                                    + USE_TRACES)
                    : ofBusyCards(busy);
        }
        for (Stage stage : throttled) {
            Optional<String> sidecar = load(stage).fullSidecar();
            if (sidecar.isPresent()) {
                return Verdict.open(
                        "The sidecar " + Texts.excerpt(sidecar.get()) + " of " + stage
                                + " ran at its CPU limit, and requests may or may not pass through it.",
                        "If they do, as through a proxy, raise its limit. If not, give the stage its main container.");
            }
        }
        // Gauges other than SM_ACTIVE read high under any work at all, so they do not outweigh throttling.
        List<Stage> full =
                busy.stream().filter(it -> load(it).hasOnlySmActive()).toList();
        if (!full.isEmpty()) {
            return Verdict.open(
                    Texts.some(throttled) + " ran at the CPU limit, and the cards of " + Texts.some(full)
                            + " were busy too.",
                    "Raise that CPU limit, which costs less, and measure again.");
        }
        if (throttled.size() > 1) {
            return Verdict.open(
                    MoreGpus.WOULD_NOT_HELP,
                    "Several stages ran at their CPU limits: " + Texts.some(throttled) + ".",
                    "Raise their limits or replicas, and measure again.");
        }
        Stage limit = throttled.get(0);
        return Verdict.of(
                limit,
                MoreGpus.WOULD_NOT_HELP,
                limit + " ran at its CPU limit " + during(load(limit).throttledSeconds()) + "."
                        + (limit.isGpu() ? " Its pods need more CPU for the cards that they have." : ""));
    }

    private Verdict ofBusyCards(List<Stage> busy) {
        String seen = "The cards of " + Texts.some(busy) + " were busy";
        if (!busy.stream().allMatch(it -> load(it).hasOnlySmActive())) {
            return Verdict.open(seen + " by a gauge that one running kernel fills.", USE_SM_ACTIVE + " " + USE_TRACES);
        }
        List<Stage> unclear = where((stage, load) -> stage.kind() == Stage.Kind.CPU
                && (!load.showsThrottling()
                        || load.staysAtOneCore()
                        || load.staysAtItsCores()
                        || lacksPods(stage, load)));
        if (!unclear.isEmpty()) {
            return Verdict.open(
                    seen + ", but " + Texts.some(unclear) + " could be out of CPU without being throttled.",
                    "Throttling shows only for pods that are named and scraped, have CPU limits and use several threads. "
                            + USE_TRACES);
        }
        if (busy.size() > 1) {
            return Verdict.open(MoreGpus.WOULD_HELP, seen + ", and no stage ran at its CPU limit.", USE_TRACES);
        }
        findings.add(Finding.of(
                Finding.Code.LIMIT_UNCERTAIN,
                "Activity is not load: an engine that batches can keep its cards busy and still take more.",
                "Before buying cards, check that requests wait in the engine, in traces or "
                        + VllmMetric.WAITING_REQUESTS
                                .names(VllmMetric.DEFAULT_PREFIX)
                                .get(0) + "."));
        return Verdict.of(
                busy.get(0),
                seen + " " + during(load(busy.get(0)).busySeconds()) + ", and no stage ran at its CPU limit.");
    }

    /** The pods that were seen, as a share of the replicas. It is 1 if either is not known. */
    private static double podsSeen(Stage stage, StageLoad load) {
        return load.pods()
                .flatMap(pods -> stage.replicas().map(it -> pods / it))
                .orElse(1.0);
    }

    private static boolean lacksPods(Stage stage, StageLoad load) {
        return podsSeen(stage, load) < 1 - POD_TOLERANCE;
    }

    /** One replica of a large model may be several pods. */
    private static boolean isMiscounted(Stage stage, StageLoad load) {
        return lacksPods(stage, load) || (!stage.isGpu() && podsSeen(stage, load) > 1 + POD_TOLERANCE);
    }

    private void noteFindings(Stage stage, StageLoad load) {
        if (load.impossible() > 0) {
            note(
                    Finding.Code.IMPOSSIBLE_VALUE,
                    stage + " has " + Texts.count(load.impossible(), "impossible reading") + ", left out.",
                    "Check its exporters.");
        }
        if (load.seenSeconds() == 0) {
            if (stage.kind() != Stage.Kind.TRANSFER || stage.pods().isPresent()) {
                note(
                        Finding.Code.NO_MATCH,
                        "Nothing was read for " + stage + ".",
                        "Check its namespace and pods. The expression must match a whole name.");
            }
            return;
        }
        if (!isAlways(load.seenSeconds())) {
            note(
                    Finding.Code.SCRAPE_GAP,
                    stage + " was seen only " + during(load.seenSeconds()) + ".",
                    "Its figures are for that time. Take a window in which it ran and was scraped.");
        }
        if (isMiscounted(stage, load)) {
            note(
                    Finding.Code.SIZE_UNCERTAIN,
                    stage + " is said to have " + Texts.count(stage.replicas().orElseThrow(), "replica")
                            + ", and the mean of its pods that were seen is "
                            + Throughput.figure(Math.round(100 * load.pods().orElseThrow()) / 100.0)
                                    .toPlainString()
                            + ". Its figures are of those, and do not size it.",
                    "Correct its replicas or its pods, and check that every node is scraped. If it scales by itself, leave its replicas out.");
        }
        if (!load.isThrottled() && load.staysAtItsCores()) {
            note(
                    Finding.Code.LIMIT_UNCERTAIN,
                    stage
                            + " uses all the cores that it is said to have, and no throttling shows that they are its limit.",
                    "Add a replica or a worker, and see whether the throughput rises.");
        }
        if (!load.showsThrottling()) {
            note(
                    Finding.Code.LIMIT_UNCERTAIN,
                    "Containers of " + stage + " have no CFS counters, so a want of CPU would not show.",
                    "cAdvisor gives them only where there is a CPU limit. " + USE_TRACES);
        }
        if (!load.isThrottled() && load.throttling().orElse(0.0) >= NOTABLE_THROTTLING) {
            note(
                    Finding.Code.LIMIT_UNCERTAIN,
                    stage + " is throttled in bursts, which adds latency and does not prove it full.",
                    "Raise its CPU limit, or give it fewer threads.");
        }
        if (stage.kind() == Stage.Kind.CPU && !load.isThrottled() && load.staysAtOneCore()) {
            note(
                    Finding.Code.LIMIT_UNCERTAIN,
                    "A container of " + stage + " stays at one core, as a single thread at its limit does.",
                    "Add a replica or a worker, and see whether the throughput rises.");
        }
        if (stage.isGpu() && load.activity().isEmpty()) {
            note(
                    Finding.Code.NO_ACTIVITY,
                    "No card's activity names a pod of " + stage + ".",
                    "Turn on dcgm-exporter's pod mapping.");
        } else if (stage.isGpu() && !load.hasOnlySmActive()) {
            note(
                    Finding.Code.ACTIVITY_FALLBACK,
                    "Some activity of " + stage + " is from a gauge that reads higher than SM_ACTIVE.",
                    USE_SM_ACTIVE);
        }
    }

    private void note(Finding.Code code, String message, String advice) {
        findings.add(Finding.of(code, message, advice));
    }

    private boolean isAlways(long seconds) {
        return seconds >= StageEvidence.ALWAYS * windowSeconds;
    }

    private String during(long seconds) {
        return "for " + Math.round(seconds / 60.0) + " of " + Texts.count(Math.round(windowSeconds / 60.0), "minute");
    }

    private List<Stage> where(BiPredicate<Stage, StageLoad> test) {
        return stages.stream().filter(it -> test.test(it, load(it))).toList();
    }

    private StageLoad load(Stage stage) {
        return Objects.requireNonNull(loads.get(stage.podSelector()));
    }
}
