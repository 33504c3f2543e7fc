package io.gpuaas.cost.serving;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.allocation.slo.LoadPoint;
import io.gpuaas.model.party.Slo;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlanningTest {
    private static final Slo SLO = Slo.of(Duration.ofSeconds(2), Duration.ofMillis(50));

    private final ServingPlan plan = ServingPlan.of("USD 2.50", 4, 2000);

    @Test
    void fourCardsAtTwoThousandTokensASecond() {
        assertThat(plan.costPerMillionOutput().rounded()).hasToString("USD 1.39");
        assertThat(plan.withLoad(0.4).costPerMillionOutput().rounded()).hasToString("USD 3.47");
        assertThat(plan.withLoad(0.4).withSpeedUp(1.3).costPerMillionOutput().rounded())
                .hasToString("USD 2.67");
        assertThat(plan.withLoad(0.4).withSpeedUp(2).costPerMillionOutput().rounded())
                .hasToString("USD 1.74");
        assertThat(plan.withBatch(128, Duration.ofMillis(40)).costPerMillionOutput())
                .hasToString("USD 0.868056");
        assertThat(plan.withPrefillPool(2, 2).costPerMillionOutput()).hasToString("USD 1.041667");
        assertThat(plan.breakEvenLoad("USD 2.50")).isCloseTo(10 / 18.0, within(1e-12));
        assertThatThrownBy(() -> plan.breakEvenLoad("EUR 2.50")).hasMessageContaining("do not mix");
        assertThatThrownBy(() -> plan.withLoad(40)).hasMessageContaining("40% is 0.40");
    }

    @Test
    void followingTheDaySavesSeventyTwoGpuHoursAndItsStartCostsOnePointSix() {
        Scaling scaling = Scaling.of(40, 4).withColdStart(Duration.ofMinutes(8));
        List<Double> day =
                IntStream.range(0, 24).mapToObj(hour -> hour < 6 ? 60.0 : 200.0).toList();

        assertThat(List.of(
                        scaling.replicasFor(200), scaling.cardsFor(200), scaling.replicasFor(60), scaling.cardsFor(60)))
                .containsExactly(5, 20, 2, 8);
        assertThat(scaling.withSpares(1).replicasFor(List.of(0.0, 200.1))).containsExactly(0, 7);
        assertThat(scaling.saving(day, Duration.ofHours(1)).hours()).isEqualTo("72");
        assertThat(scaling.coldStarts(day).hours()).isEqualTo("1.6");
        assertThat(scaling.threshold()).isBetween(0.7 * 40, 0.8 * 40);
    }

    @Test
    void scalingToZeroPaysOnlyForLongQuietSpells() {
        Scaling scaling = Scaling.of(40, 4).withColdStart(Duration.ofMinutes(9));

        assertThat(scaling.scaleToZeroSaving(List.of(Duration.ofMinutes(84), Duration.ofMinutes(5)))
                        .hours())
                .isEqualTo("4");
        assertThat(scaling.scaleToZeroSaving(List.of(Duration.ofMinutes(18))).hours())
                .isEqualTo("-0.4");
    }

    private static List<LoadPoint> curve(double... firstTokens) {
        return IntStream.range(0, firstTokens.length)
                .mapToObj(i -> point(10.0 * (i + 1), firstTokens[i]))
                .toList();
    }

    private static LoadPoint point(double load, double firstToken) {
        return LoadPoint.of(load, Duration.ofNanos(Math.round(firstToken * 1e9)), Duration.ofMillis(5));
    }

    @Test
    void aReplicaIsPlannedByTheKneeOrByTheSloIfThatFailsFirst() {
        List<LoadPoint> test = curve(0.30, 0.32, 0.35, 0.45, 1.8, 4);

        assertThat(Saturation.of(test, SLO).knee()).hasValue(40);
        assertThat(Saturation.of(test, SLO).sloLimit()).hasValue(50);
        assertThat(Saturation.of(test, SLO).goodput()).hasValue(40);
        assertThat(Saturation.of(test, Slo.of(Duration.ofMillis(330), Duration.ofMillis(50)))
                        .goodput())
                .hasValue(20);
        assertThat(Saturation.of(curve(0.30, 0.30, 0.31), SLO))
                .hasToString("Saturation at no less than 30.0 requests/s");
        assertThat(Saturation.of(curve(3, 4, 9), SLO).goodput()).isEmpty();
    }

    @Test
    void aNoisyHistoryShowsTheSameKnee() {
        Random random = new Random(53);
        List<LoadPoint> history = random.doubles(2000, 1, 60)
                .mapToObj(load -> point(
                        load,
                        (0.3 + 0.2 * Math.max(0, load - 40))
                                * (random.nextInt(20) == 0 ? 9 : 0.9 + random.nextDouble() / 5)))
                .toList();

        assertThat(Saturation.of(history, SLO).goodput().orElseThrow()).isBetween(36.0, 43.0);
    }
}
