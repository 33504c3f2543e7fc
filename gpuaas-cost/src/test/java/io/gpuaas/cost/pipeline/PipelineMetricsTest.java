package io.gpuaas.cost.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.cost.pipeline.PipelineReport.MoreGpus;
import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineMetricsTest {
    /** Longer than one read, so that a slice's edge is crossed. */
    private static final Window WINDOW = Window.parse("2026-09-01T00:00:00Z", "2026-09-01T03:00:00Z");

    private static final String USAGE = "container_cpu_usage_seconds_total";
    private static final String SM_ACTIVE = "DCGM_FI_PROF_SM_ACTIVE";
    private static final Stage MODEL = Stage.gpu("model").withPods("ml", "model-.*");
    private static final Stage PREP =
            Stage.cpu("prep").withPods("ml", "prep-.*").withCores(2);
    private static final Pipeline PIPELINE = Pipeline.of(PREP.withReplicas(1), MODEL);

    private final RecordedSamples samples = new RecordedSamples(Clock.fixed(WINDOW.end(), ZoneOffset.UTC));

    private void series(String metric, Labels labels, int from, int to, IntToDoubleFunction atSecond) {
        for (int second = from; second <= to; second += 30) {
            samples.add(metric, labels, WINDOW.start().plusSeconds(second), atSecond.applyAsDouble(second));
        }
    }

    private static Labels container(String pod, String name) {
        return Labels.of("namespace", "ml", "pod", pod, "container", name);
    }

    /** Cores, and periods and throttled periods a second. */
    private void cpu(Labels labels, int from, int to, double cores, double periods, double throttled) {
        series(USAGE, labels, from, to, it -> cores * (it - from));
        series("container_cpu_cfs_periods_total", labels, from, to, it -> periods * (it - from));
        series("container_cpu_cfs_throttled_periods_total", labels, from, to, it -> throttled * (it - from));
    }

    private void cpu(Labels labels, double cores, double periods, double throttled) {
        cpu(labels, -60, 10_860, cores, periods, throttled);
    }

    private void card(String metric, String namespace, double value) {
        series(
                metric,
                Labels.of(
                        "UUID",
                        "GPU-" + namespace,
                        "pod",
                        "dcgm-exporter-x",
                        "namespace",
                        "monitoring",
                        "exported_pod",
                        "model-0",
                        "exported_namespace",
                        namespace),
                -60,
                10_860,
                it -> value);
    }

    private PipelineReport report() {
        return PIPELINE.judgeMetrics(samples, WINDOW);
    }

    @Test
    void copiesRestartsAndThePodsOwnCgroupChangeNoFigure() {
        for (String pod : List.of("prep-0", "prep-1")) {
            cpu(container(pod, ""), 2, 10, 9);
            cpu(container(pod, "POD"), 0.5, 10, 0);
        }
        // One pod's counters begin again in the same series, and a second scraper joins late.
        cpu(container("prep-0", "app"), -60, 3570, 2, 10, 9);
        cpu(container("prep-0", "app"), 3570, 10_860, 2, 10, 9);
        samples.add(USAGE, container("prep-0", "app"), WINDOW.start().plusSeconds(3570), 2 * 3630);
        samples.add(
                "container_cpu_cfs_periods_total",
                container("prep-0", "app"),
                WINDOW.start().plusSeconds(3570),
                10 * 3630);
        samples.add(
                "container_cpu_cfs_throttled_periods_total",
                container("prep-0", "app"),
                WINDOW.start().plusSeconds(3570),
                9 * 3630);
        cpu(container("prep-0", "app").with("prometheus_replica", "b"), 1007, 10_860, 2, 10, 9);
        // The other's container is replaced, under a new id.
        cpu(container("prep-1", "app").with("id", "/old"), -60, 4020, 2, 10, 9);
        cpu(container("prep-1", "app").with("id", "/new"), 4020, 10_860, 2, 10, 9);
        card(SM_ACTIVE, "ml", 0.3);
        card(SM_ACTIVE, "other", 1);
        card("DCGM_FI_DEV_GPU_UTIL", "ml", 100);
        PipelineReport report = Pipeline.of(PREP.withReplicas(2), MODEL)
                .withServed(50)
                .withTarget(100)
                .judgeMetrics(samples, WINDOW);

        assertThat(report.toCsv())
                .contains("prep,cpu,2,4,0.9,,,5,10,,saturation,prep,wouldNotHelp", "model,gpu,,,,0.3,SM_ACTIVE,");
        assertThat(report.reason()).isEqualTo("prep ran at its CPU limit for 180 of 180 minutes.");
        assertThat(report.cards()).isEmpty();
    }

    @Test
    void burstsOfThrottlingAreNoLimitAndCoresFollowUsage() {
        cpu(container("prep-0", "app"), 0.4, 2, 1.8);
        card(SM_ACTIVE, "ml", 0.3);
        PipelineReport report = PIPELINE.withServed(10).withTarget(100).judgeMetrics(samples, WINDOW);

        assertThat(report.moreGpus()).isEqualTo(MoreGpus.UNKNOWN);
        assertThat(report.findings().toString()).contains("throttled in bursts");
        // 0.04 core-seconds a request, for 125 a second, is 5 cores.
        assertThat(report.lines().get(0).neededReplicas()).contains(3L);
        assertThat(report.throughput()).isEmpty();
    }

    @Test
    void aPeakIsFoundAndGivesNoCapacity() {
        cpu(container("prep-0", "app").with("id", "a"), 0, 9000, 0.2, 10, 0);
        cpu(container("prep-0", "app").with("id", "b"), 9000, 10_800, 2, 10, 10);
        PipelineReport report = PIPELINE.withServed(10).judgeMetrics(samples, WINDOW);

        assertThat(report.reason()).contains("30 of 180 minutes");
        assertThat(report.throughput()).isEmpty();
    }

    @Test
    void busyCardsLimitIfNoCpuStageCould() {
        cpu(container("prep-0", "app"), 0.5, 10, 0);
        card(SM_ACTIVE, "ml", 0.95);
        assertThat(report().limit()).contains(MODEL);
        assertThat(report().moreGpus()).isEqualTo(MoreGpus.WOULD_HELP);

        series(USAGE, container("prep-0", "unlimited"), 0, 10_800, it -> 3.0 * it);
        assertThat(report().reason()).contains("prep could be out of CPU");
    }

    @Test
    void aSingleThreadIsNotCleared() {
        cpu(container("prep-0", "app"), 0.99, 10, 0);
        card(SM_ACTIVE, "ml", 0.95);

        assertThat(report().limit()).isEmpty();
        assertThat(report().findings().toString()).contains("stays at one core");
    }

    @Test
    void gpuUtilProvesNothingAndStarvedCardsNeedCpu() {
        cpu(container("prep-0", "app"), 0.5, 10, 0);
        card("DCGM_FI_DEV_GPU_UTIL", "ml", 100);
        card(SM_ACTIVE, "ml", 2_147_483_632d);
        assertThat(report().moreGpus()).isEqualTo(MoreGpus.UNKNOWN);
        assertThat(report().findings())
                .extracting(Finding::code)
                .contains(Finding.Code.ACTIVITY_FALLBACK, Finding.Code.IMPOSSIBLE_VALUE);

        cpu(container("model-0", "app"), 2, 10, 10);
        assertThat(report().limit()).contains(MODEL);
        assertThat(report().moreGpus()).isEqualTo(MoreGpus.WOULD_NOT_HELP);
    }

    /** A request takes 0.1 core-seconds, so 300 a second need 30 cores however many pods there are. */
    @ParameterizedTest
    @CsvSource({"6, 2, 9.5, 120", "1, 0.5, 0, 15"})
    void podsThatAreNotTheReplicasSizeNothing(int pods, double cores, double throttled, double served) {
        for (int i = 0; i < pods; i++) {
            cpu(container("prep-" + i, "app"), cores, 10, throttled);
        }
        card(SM_ACTIVE, "ml", 0.95);
        PipelineReport report = sized(PREP.withReplicas(3), served);

        assertThat(report.cores()).isEmpty();
        assertThat(report.moreGpus()).isEqualTo(MoreGpus.UNKNOWN);
        assertThat(report.findings().toString())
                .contains("3 replicas, and the mean of its pods that were seen is " + pods + ".");
        assertThat(sized(PREP.withReplicas(pods), served * pods / Math.max(pods, 3))
                        .cores())
                .contains(BigDecimal.valueOf(30));
    }

    private PipelineReport sized(Stage prep, double served) {
        return Pipeline.of(prep, MODEL)
                .withServed(served)
                .withTarget(300)
                .withHeadroom(0)
                .judgeMetrics(samples, WINDOW);
    }

    @ParameterizedTest
    @CsvSource({
        "1, 0.4, WOULD_NOT_HELP, prep ran at its CPU limit for 180",
        "1, 0.92, UNKNOWN, were busy too",
        "0, 0.92, UNKNOWN, prep could be out of CPU"
    })
    void aStageThatUsesAllItsCoresIsNotCleared(double throttled, double activity, MoreGpus moreGpus, String reason) {
        cpu(container("prep-0", "app"), 1.98, 10, throttled);
        cpu(container("prep-0", "logs"), 0.01, 10, 0.5);
        card(SM_ACTIVE, "ml", activity);

        assertThat(report().moreGpus()).isEqualTo(moreGpus);
        assertThat(report().reason()).contains(reason);
    }

    /** With the sidecar, 1.6 cores pass for the limit of 2, and 1.98 for more than it. */
    @ParameterizedTest
    @CsvSource({
        "1.6, 0.2, 0.3, UNKNOWN",
        "1.6, 0.2, 0.97, WOULD_HELP",
        "1.98, 1, 0.92, UNKNOWN",
        "1.98, 1, 0.3, WOULD_NOT_HELP"
    })
    void aSidecarUsesNoneOfTheStatedCores(double cores, double throttled, double activity, MoreGpus moreGpus) {
        cpu(container("prep-0", "app"), cores, 10, throttled);
        cpu(container("prep-0", "proxy"), 0.3, 10, 0);
        card(SM_ACTIVE, "ml", activity);

        assertThat(report().moreGpus()).isEqualTo(moreGpus);
    }

    @Test
    void aLimitThatStatedRatesContradictNeedsTheServedRate() {
        cpu(container("prep-0", "app"), 2, 10, 10);
        Pipeline pipeline = Pipeline.of(
                PREP.withReplicas(1).withRate(400), MODEL.withReplicas(1).withRate(50));

        assertThat(pipeline.judgeMetrics(samples, WINDOW).reason()).endsWith("less is said of model.");
        assertThat(pipeline.withServed(50).judgeMetrics(samples, WINDOW).moreGpus())
                .isEqualTo(MoreGpus.UNKNOWN);
        assertThat(pipeline.withServed(20).judgeMetrics(samples, WINDOW).moreGpus())
                .isEqualTo(MoreGpus.WOULD_NOT_HELP);
    }

    @Test
    void aThrottledSidecarNamesNoStage() {
        cpu(container("prep-0", "app"), 0.5, 10, 0);
        cpu(container("prep-0", "logs"), 0.1, 10, 10);

        assertThat(report().moreGpus()).isEqualTo(MoreGpus.UNKNOWN);
        assertThat(report().reason()).contains("sidecar logs");
    }

    @Test
    void aGapIsNotZeroAndSizesNothing() {
        series(USAGE, container("prep-0", "app"), 0, 1800, it -> 0.5 * it);
        series(USAGE, container("prep-0", "app"), 9000, 10_800, it -> 0.5 * it);
        PipelineReport report = PIPELINE.withServed(10).withTarget(100).judgeMetrics(samples, WINDOW);

        assertThat(report.toCsv()).contains("prep,cpu,1,0.5,,");
        assertThat(report.findings().toString()).contains("seen only for 60 of 180 minutes");
        assertThat(report.cores()).isEmpty();
    }

    @Test
    void noSeriesAndOverlappingStagesAreErrors() {
        assertThatThrownBy(this::report).isInstanceOf(SourceException.class);

        cpu(container("model-0", "app"), 0.5, 10, 0);
        assertThatThrownBy(() -> Pipeline.of(Stage.cpu("all").withPods("ml", ".*"), MODEL)
                        .judgeMetrics(samples, WINDOW))
                .hasMessageContaining("would count twice");
    }
}
