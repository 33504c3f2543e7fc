package io.gpuaas.testbed.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.metrics.measure.Alert;
import io.gpuaas.metrics.measure.Calculator;
import io.gpuaas.metrics.measure.Measure;
import io.gpuaas.metrics.measure.Measures;
import io.gpuaas.metrics.measure.PrometheusVersion;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.makes.MixedFleet;
import io.gpuaas.testbed.support.Feed;
import io.gpuaas.testbed.support.GpuFeed;
import io.gpuaas.testbed.support.ServingFeed;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds every calculator to a real Prometheus 2.42, on seeded series with gaps, resets, stale markers and NaN. A server
 * runs rules only for the present, so each rule's query is run here over the past, and its answer is stored for the next.
 */
class DifferentialTest {
    private static final Measures MEASURES = Measures.standard();
    private static final Duration STEP = Duration.ofSeconds(90);
    private static final int SEEDS = 3;
    private static final Window CLEAN = feed(SEEDS);

    /** This window goes on after each feed ends, where only the lookback keeps a series alive. */
    private static final Window MESSY =
            Window.of(feed(0).start(), feed(SEEDS - 1).end().plus(Duration.ofMinutes(21)));

    private static final Instant A_STEP = MESSY.start().plus(STEP.multipliedBy(27));

    private static PrometheusServer server;
    private static Calculator calculator;

    private static Window feed(int index) {
        Instant start = Instant.parse("2026-03-01T00:00:00Z").plus(Duration.ofHours(3L * index));
        return Window.of(start, start.plus(Duration.ofMinutes(90)));
    }

    @BeforeAll
    static void fill(@TempDir Path folder) throws IOException, InterruptedException {
        server = PrometheusServer.start(folder);
        for (int seed = 0; seed <= SEEDS; seed++) {
            boolean isClean = seed == SEEDS;
            server.write(ServingFeed.addTo(GpuFeed.addTo(new Feed(seed, feed(seed), 30_000, !isClean, isClean)))
                    .series());
        }
        server.write(new MixedFleet(7, feed(SEEDS - 1).start(), 90, true).series());
        MEASURES.recordingRules()
                .forEach(rule -> Answers.record(server, rule.name(), Answers.over(server, rule.promQl(), MESSY, STEP)));
        calculator = Calculator.of(Prometheus.at(server.url())).withVersion(PrometheusVersion.V2_42);
    }

    @AfterAll
    static void stop() {
        if (server != null) {
            server.close();
        }
    }

    static Stream<Measure<Map<Labels, Double>>> everyMeasure() {
        return Stream.concat(
                MEASURES.recordingRules().stream(), MEASURES.alerts().stream().map(Alert::condition));
    }

    private static void assertSameOver(
            Calculator calculator, Measure<Map<Labels, Double>> measure, String query, Window window) {
        SortedMap<Instant, Map<Labels, Double>> expected = Answers.over(server, query, window, STEP);
        SortedMap<Instant, Map<Labels, Double>> actual = calculator.over(measure, window, STEP);
        assertThat(actual.keySet()).isEqualTo(expected.keySet());
        expected.forEach((time, series) -> Answers.assertSame(measure + " at " + time, actual.get(time), series));
        assertThat(expected.values()).as("%s has values", measure).anyMatch(series -> !series.isEmpty());
    }

    @ParameterizedTest
    @MethodSource("everyMeasure")
    void aCalculatorEqualsItsOwnPromQl(Measure<Map<Labels, Double>> measure) {
        assertSameOver(calculator, measure, measure.promQl(), MESSY);
        Answers.assertSame(
                measure.name(), calculator.at(measure, A_STEP), Answers.at(server, measure.promQl(), A_STEP));
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpuaas:holding_share:ratio", "platform:gpu_xid:new", "platform:vllm_ttft_seconds:p95"})
    void itIsTheSameWhereRangeSelectorsHideStaleMarkers(String name) {
        Prometheus noRemoteRead = Prometheus.builder(server.url())
                .readPath(Prometheus.ReadPath.RANGE_SELECTORS)
                .build();
        Calculator other = Calculator.of(noRemoteRead).withVersion(PrometheusVersion.V2_42);
        Measure<Map<Labels, Double>> measure = MEASURES.named(name);
        assertSameOver(other, measure, measure.promQl(), MESSY);
        Answers.assertSame(name, other.at(measure, A_STEP), Answers.at(server, measure.promQl(), A_STEP));
    }

    /** The only part of 3.x that a 2.x server can show: its lookback is one millisecond shorter. */
    @Test
    void version3LeavesOutTheStartOfTheLookback() {
        Measure<Map<Labels, Double>> measure = MEASURES.named("gpuaas:device_sm_active:ratio");
        Calculator version3 = calculator.withVersion(PrometheusVersion.V3);
        assertSameOver(version3.withLookback(Duration.ofMillis(300_001)), measure, measure.promQl(), MESSY);
        assertThat(version3.over(measure, MESSY, STEP)).isNotEqualTo(calculator.over(measure, MESSY, STEP));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            platform:gpu_allocatable:count | sum(kube_node_status_allocatable{resource="nvidia_com_gpu"})
            platform:gpu_allocated:count | sum(kube_pod_container_resource_requests{resource="nvidia_com_gpu"} * on (namespace, pod) group_left kube_pod_status_phase{phase="Running"})
            platform:gpu_allocated_ratio | sum(kube_pod_container_resource_requests * on (namespace, pod) kube_pod_status_phase{phase="Running"}) / sum(kube_node_status_allocatable{resource="nvidia_com_gpu"})
            platform:gpu_allocated_ratio:dcgm | count(DCGM_FI_DEV_GPU_UTIL{pod!=""}) / count(DCGM_FI_DEV_GPU_UTIL)
            platform:gpu_sm_active:avg_allocated | avg(DCGM_FI_PROF_SM_ACTIVE{pod!=""})
            platform:gpu_sm_active:avg_all | avg(DCGM_FI_PROF_SM_ACTIVE)
            platform:gpu_allocated:count_by_team | count by (team) (DCGM_FI_PROF_SM_ACTIVE{pod!=""})
            platform:gpu_sm_active:avg_by_team | avg by (team) (DCGM_FI_PROF_SM_ACTIVE{pod!=""})
            platform:gpu_allocated:count_by_queue | count by (queue) (label_join(DCGM_FI_PROF_SM_ACTIVE{pod!=""}, "queue", "/", "namespace", "kueue_x_k8s_io_local_queue_name"))
            platform:gpu_sm_active:avg_by_queue | avg by (queue) (label_join(DCGM_FI_PROF_SM_ACTIVE{pod!=""}, "queue", "/", "namespace", "kueue_x_k8s_io_local_queue_name"))
            platform:kueue_quota_usage_ratio | sum by (cluster_queue, resource) (kueue_cluster_queue_resource_usage) / sum by (cluster_queue, resource) (kueue_cluster_queue_nominal_quota)
            platform:vllm_ttft_seconds:p95 | histogram_quantile(0.95, sum by (model_name, le) (rate(vllm:time_to_first_token_seconds_bucket[5m])))
            platform:vllm_generation_tokens:rate5m | sum by (model_name) (rate(vllm:generation_tokens_total[5m]))
            platform:gateway_output_tokens:increase1h | sum by (tenant) (label_join(increase(llm_d_epp_request_output_tokens_sum[1h]), "tenant", "", "fairness_id"))
            GpuAllocatedButIdle | avg by (namespace, pod) (DCGM_FI_PROF_SM_ACTIVE{pod!=""}) < 0.02 and on (namespace, pod) kube_pod_status_phase{phase="Running"} == 1
            KueueQueueDepthHigh | sum by (cluster_queue) (kueue_pending_workloads{status="active"}) > 3
            InferenceTTFTP95High | histogram_quantile(0.95, sum by (model_name, le) (rate(vllm:time_to_first_token_seconds_bucket[5m]))) > 2
            GatewayBypassed | label_replace(1 - sum(rate(llm_d_epp_request_output_tokens_sum[15m])) / sum(rate(vllm:generation_tokens_total[15m])) > 0.03, "higher", "engines", "", "")
            """)
    void onCleanWholeCardsItEqualsTheTextbookToo(String name, String textbook) {
        Measure<Map<Labels, Double>> measure =
                everyMeasure().filter(it -> it.name().equals(name)).findFirst().orElseThrow();
        assertSameOver(calculator, measure, textbook, Window.of(CLEAN.start().plusSeconds(300), CLEAN.end()));
    }
}
