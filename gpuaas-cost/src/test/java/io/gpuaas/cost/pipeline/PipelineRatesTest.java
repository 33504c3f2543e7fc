package io.gpuaas.cost.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.cost.pipeline.PipelineReport.MoreGpus;
import io.gpuaas.model.finding.BadInputException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineRatesTest {
    private static final Stage MODEL =
            Stage.gpu("model").withRate(40).withCards(4).withReplicas(2);

    @TempDir
    Path folder;

    @Test
    void twoHundredASecondNeedFiveReplicasOfFourCards() {
        PipelineReport report = Pipeline.of(
                        Stage.cpu("prep").withRate(30).withReplicas(3).withCores(1.5), MODEL)
                .withTarget(200)
                .withHeadroom(0)
                .judgeRates();

        assertThat(report).hasToString("Limit: model, at 80/s. More GPUs would help.");
        assertThat(report.reason()).contains("next limit is prep, at 90/s");
        assertThat(report.lines().get(1).neededReplicas()).contains(5L);
        assertThat(report.lines().get(0))
                .hasToString("prep: kind cpu, replicas 3, capacity 90, loadAtTarget " + 200 / 90.0
                        + ", neededReplicas 7, neededCores 10.5, sizedBy stated");
        assertThat(report.unsplitCards()).contains(BigDecimal.valueOf(28));
        assertThat(report.toTable()).contains("CPU cores 10.5, GPU cards 20.", "in each pod: GPU cards 28.");
    }

    @Test
    void inATieMoreGpusAloneGainNothing() {
        PipelineReport report = Pipeline.of(
                        MODEL,
                        Stage.cpu("post")
                                .withLatency(Duration.ofMillis(75))
                                .withConcurrency(2)
                                .withReplicas(3))
                .judgeRates();

        assertThat(report.moreGpus()).isEqualTo(MoreGpus.WOULD_NOT_HELP);
        assertThat(report.reason()).contains("grow together");
    }

    @Test
    void anExactFitIsNotRoundedUp() {
        // 110 a second at 30 ms each keep 3.3 slots busy; 100 keep exactly 3.
        Pipeline pipeline = Pipeline.of(
                        Stage.gpu("m").withLatency(Duration.ofMillis(30)).withConcurrency(1))
                .withTarget(100);

        assertThat(pipeline.withHeadroom(0).judgeRates().lines().get(0).neededReplicas())
                .contains(3L);
        assertThat(pipeline.withHeadroom(0.1).judgeRates().lines().get(0).neededReplicas())
                .contains(4L);
    }

    @Test
    void aLatencyAloneIsNoRate() {
        Stage link = Stage.transfer("link").withLatency(Duration.ofSeconds(1)).withReplicas(1);
        PipelineReport report = Pipeline.of(link, MODEL).judgeRates();

        assertThat(report.moreGpus()).isEqualTo(MoreGpus.UNKNOWN);
        assertThat(report.throughput()).isEmpty();
        assertThat(Pipeline.of(Stage.cpu("prep").withRate(10).withReplicas(1), link, MODEL)
                        .judgeRates())
                .hasToString("Limit: unknown. More GPUs would not help.");
    }

    @Test
    void theRateFollowsTheLastLatencyInAnyOrder() {
        Stage stage = Stage.gpu("m").withReplicas(1).withConcurrency(8).withLatency(Duration.ofMillis(80));
        PipelineReport report = Pipeline.of(stage.withLatency(Duration.ofMillis(160)))
                .withServed(7)
                .judgeRates();

        assertThat(report.throughput()).contains(BigDecimal.valueOf(50));
        assertThat(report.latency()).contains(Duration.ofMillis(160));
        assertThatThrownBy(() -> stage.withRate(7)).hasMessageContaining("two rates");
        assertThatThrownBy(() -> MODEL.withConcurrency(8)).hasMessageContaining("two rates");
        assertThatThrownBy(() -> Pipeline.of(Stage.gpu("m").withConcurrency(8)))
                .hasMessageContaining("needs a latency");
    }

    @ParameterizedTest
    @CsvSource({"3", "7", "49"})
    void fractionsThatADoubleCannotHoldAddUp(int parts) {
        PipelineReport report = Pipeline.of(
                        Stage.gpu("m").withReplicas(parts).withRate(1.0 / parts).withCards(1.0 / parts),
                        Stage.cpu("post").withReplicas(1).withRate(1))
                .withTarget(1)
                .withHeadroom(0)
                .judgeRates();

        assertThat(report.lines().get(0).neededReplicas()).contains((long) parts);
        assertThat(report.cards()).contains(BigDecimal.ONE);
        assertThat(report.unsplitCards()).contains(BigDecimal.ONE);
        assertThat(report.reason()).contains("grow together");
    }

    @Test
    void coresMayBeWrittenAsInKubernetes() throws IOException {
        Path file = Files.writeString(
                folder.resolve("p.yaml"), "stages: [{name: a, kind: cpu, rate: 1, cores: 500m}, {name: m, kind: gpu}]");

        assertThat(Pipeline.read(file).withTarget(4).judgeRates().cores()).contains(new BigDecimal("2.5"));
    }

    @Test
    void namesStayText() {
        PipelineReport report = Pipeline.of(Stage.gpu("=a\u001b[0m").withRate(1).withReplicas(1))
                .judgeRates();

        assertThat(report.toCsv()).contains("'=a").doesNotContain(",=a", "\n=a");
        assertThat(report.toTable()).doesNotContain("\u001b");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{name: m, kind: gpu, latency: 80}|no time with a unit",
                "{name: m, kind: gpu, rate: 0}|The rate in requests a second must be",
                "{name: m, kind: gpu, rate: 5, latency: 1s, concurrency: 2}|a second rate",
                "{name: m, kind: gpu, concurrency: 2}|needs a latency",
                "{name: m, kind: gpu, cores: 2}|only a CPU stage",
                "{name: m, kind: gpu, pods: m}|need a namespace",
                "{name: m, kind: gpu, namespace: n, pods: (}|no regular expression",
                "{name: m, kind: gpu, replica: 2}|unknown key",
                "{name: m, kind: gpu}, {name: m, kind: cpu}|Two stages",
                "{name: m, kind: cpu}|No stage is on GPUs"
            })
    void aWrongFileIsRefused(String stages, String cause) throws IOException {
        Path file = Files.writeString(folder.resolve("p.yaml"), "stages: [" + stages + "]");

        assertThatThrownBy(() -> Pipeline.read(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }
}
