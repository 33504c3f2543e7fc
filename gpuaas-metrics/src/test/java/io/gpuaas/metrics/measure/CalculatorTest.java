package io.gpuaas.metrics.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.metrics.promql.Buckets;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigGeometry;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Window;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What no server here can show: 2.55 and 3.x. The expected values are worked by hand from Prometheus's formulas. */
class CalculatorTest {
    private static final Measures MEASURES = Measures.standard();
    private static final Instant NOW = Instant.parse("2026-09-01T12:00:00Z");
    private static final Labels MODEL = Labels.of("model_name", "m");

    private final RecordedSamples samples = new RecordedSamples(Clock.fixed(NOW, ZoneOffset.UTC));

    private void tokens(int secondsAgo, double total) {
        samples.add("vllm:generation_tokens_total", MODEL, NOW.minusSeconds(secondsAgo), total);
    }

    private double rate(PrometheusVersion version) {
        return Calculator.of(samples)
                .withVersion(version)
                .at(MEASURES.tokenRate(), NOW)
                .get("m");
    }

    @Test
    void version3IsTheDefaultAndLeavesOutTheStartOfARange() {
        tokens(300, 1000);
        tokens(200, 1700);
        tokens(100, 1800);
        tokens(0, 1900);

        assertThat(Calculator.of(samples).at(MEASURES.tokenRate(), NOW).get("m"))
                .isCloseTo(1, within(1e-12));
        assertThat(rate(PrometheusVersion.V2_55)).isCloseTo(3, within(1e-12));
    }

    @Test
    void laterVersionsStretchAYoungCounterByHalfASpacingAtMost() {
        // It would have been zero 48 s before its first sample, and half a spacing is 30 s.
        tokens(60, 48);
        tokens(0, 108);

        assertThat(rate(PrometheusVersion.V2_42)).isCloseTo(108 / 300.0, within(1e-12));
        assertThat(rate(PrometheusVersion.V2_55)).isCloseTo(90 / 300.0, within(1e-12));
        assertThat(rate(PrometheusVersion.V3)).isCloseTo(90 / 300.0, within(1e-12));
    }

    @Test
    void aSampleIsCurrentUntilItIsStaleOrTheLookbackEnds() {
        Labels card = Labels.of("UUID", "a");
        samples.add("DCGM_FI_DEV_GPU_UTIL", card, NOW, 0)
                .add("DCGM_FI_DEV_GPU_UTIL", Labels.of("UUID", "b"), NOW, 0)
                .markStale("DCGM_FI_DEV_GPU_UTIL", card, NOW.plusSeconds(100));
        Window window = Window.of(NOW, NOW.plusSeconds(401));

        assertThat(Calculator.of(samples)
                        .over(MEASURES.cards(), window, Duration.ofSeconds(100))
                        .values())
                .map(OptionalDouble::orElseThrow)
                .containsExactly(2d, 1d, 1d, 0d, 0d);
        assertThat(Calculator.of(samples)
                        .withVersion(PrometheusVersion.V2_55)
                        .at(MEASURES.cards(), NOW.plusSeconds(300)))
                .hasValue(1);
    }

    @Test
    void bucketsThatDifferByARoundingErrorAreEqualFrom249() {
        Buckets buckets = new Buckets();
        buckets.add(1, 10);
        buckets.add(2, 10.000000000001);
        buckets.add(Double.POSITIVE_INFINITY, 10.000000000001);

        assertThat(buckets.quantile(1, true)).isEqualTo(1);
        assertThat(buckets.quantile(1, false)).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "NVIDIA A100-SXM4-40GB",
                "NVIDIA H100 NVL",
                "NVIDIA GH200 480GB",
                "NVIDIA B200",
                "NVIDIA A30",
                "NVIDIA-RTX-PRO-6000-Blackwell"
            })
    void theRulesGiveEachProfileTheShareThatTheMeterDoes(String model) {
        MigGeometry geometry = CardModel.of(model).migGeometry().orElseThrow();
        geometry.placements().forEach(placement -> {
            String profile = placement.profile() + "+me";
            Labels labels = Labels.of(
                    "UUID",
                    profile,
                    "GPU_I_ID",
                    "1",
                    "GPU_I_PROFILE",
                    profile,
                    "modelName",
                    model,
                    "pod",
                    profile,
                    "team",
                    profile);
            samples.add("DCGM_FI_DEV_FB_USED", labels, NOW, 1);
        });

        assertThat(Calculator.of(samples).at(MEASURES.cardsByTeam(), NOW))
                .hasSameSizeAs(geometry.placements())
                .allSatisfy((profile, cards) -> assertThat(cards * Share.PARTS_PER_CARD)
                        .isCloseTo(geometry.share(MigProfile.of(profile)).parts(), within(1e-6)));
    }

    @Test
    void badSettingsAndTooManyStepsAreRefused() {
        List<UnaryOperator<MeasureSettings.Builder>> mistakes = List.of(
                it -> it.teamLabel("team) or vector(1"),
                it -> it.modelLabel("a.b"),
                it -> it.vllmPrefix("vllm{"),
                it -> it.pageSeverity("{{ $value }}"),
                it -> it.exporterPods("(?!x)"),
                it -> it.idleBelow(2),
                it -> it.addMatchers(LabelMatcher.parse("team=x")),
                it -> it.tokenGapAbove(Double.NaN),
                it -> it.idleFor(Duration.ofMillis(1500)),
                it -> it.interval(Duration.ofMinutes(6)),
                it -> it.addMatchers(LabelMatcher.parse("pod=x")));
        assertThat(mistakes)
                .allSatisfy(mistake -> assertThatThrownBy(
                                () -> mistake.apply(MeasureSettings.builder()).build())
                        .isInstanceOf(BadInputException.class));
        assertThatThrownBy(() ->
                        Calculator.of(samples).over(MEASURES.cards(), Window.month("2026-09"), Duration.ofSeconds(1)))
                .hasMessageContaining("2,592,000 steps");
    }
}
