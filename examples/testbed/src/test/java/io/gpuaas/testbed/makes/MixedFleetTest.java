package io.gpuaas.testbed.makes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.adapter.monitoring.RuleFile;
import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.allocation.live.Checkup;
import io.gpuaas.allocation.live.Doctor;
import io.gpuaas.allocation.live.Layer;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.PowerUse;
import io.gpuaas.allocation.slo.SloLine;
import io.gpuaas.allocation.slo.SloReport;
import io.gpuaas.cost.energy.EnergyReport;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.Review;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.cost.token.ModelLine;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.metrics.exporter.Dialect;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.measure.Calculator;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.measure.Measures;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.party.Slo;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.PrometheusServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every make and three engines on a real Prometheus, against what the fleet truly did. */
class MixedFleetTest {
    private static final int MINUTES = 180;
    private static final RateCard RATES = RateCard.parse(MixedFleet.rateCard());
    private static final Map<Integer, MixedFleet> FLEETS = new HashMap<>();
    private static final List<PrometheusServer> SERVERS = new ArrayList<>();
    private static final Window WINDOW = Window.parse("2026-03-01T00:00:00Z", "2026-03-01T03:00:00Z");

    /** The server of seed 0 has no kube-state-metrics. */
    @BeforeAll
    static void fill(@TempDir Path folder) throws IOException, InterruptedException {
        for (int seed = 0; seed < 3; seed++) {
            FLEETS.put(seed, new MixedFleet(seed, WINDOW.start(), MINUTES, seed > 0));
            SERVERS.add(PrometheusServer.start(folder.resolve("seed-" + seed)));
            SERVERS.get(seed).write(FLEETS.get(seed).series());
        }
    }

    @AfterAll
    static void stop() {
        SERVERS.forEach(PrometheusServer::close);
    }

    private static Prometheus store(int seed) {
        return Prometheus.at(SERVERS.get(seed).url());
    }

    private static Map<String, BigDecimal> costs(Statement bill) {
        return bill.lines().stream()
                .collect(Collectors.toMap(
                        line -> line.key().get("team").orElse(""),
                        line -> line.cost().amount()));
    }

    @ParameterizedTest
    @CsvSource({"1, AUTO, 240", "2, RANGE_SELECTORS, 240", "2, AUTO, 50"})
    void eachTeamPaysToTheCentAndEachGaugeIsItsMakesOwn(int seed, Prometheus.ReadPath path, int sliceMinutes) {
        MixedFleet fleet = FLEETS.get(seed);
        Ledger ledger = Meter.builder()
                .slice(Duration.ofMinutes(sliceMinutes))
                .build()
                .read(Prometheus.builder(SERVERS.get(seed).url()).readPath(path).build(), WINDOW);
        Statement bill = Statement.of(ledger, RATES, "team");
        assertThat(costs(bill)).isEqualTo(fleet.costByTeam(it -> true));
        assertThat(bill.assetCost().orElseThrow().amount()).isEqualTo(fleet.fleetCost());
        assertThat(ledger.usage().unobserved()).contains(GpuTime.ZERO);
        assertThat(ledger.usage().activityMetric()).contains("mixed");
        for (Machine machine : Machine.values()) {
            Usage own = ledger.where("node", machine.node()).usage();
            assertThat(own.activityMetric()).as(machine.name()).contains(machine.gauge);
            assertThat(own.utilization().orElseThrow())
                    .as(machine.name())
                    .isCloseTo(fleet.utilizationOf(machine), within(1e-6));
        }
        assertThat(ledger.holdings()).allMatch(it -> it.profile().isEmpty());
    }

    @Test
    void theExportersAloneBillAllButTheCardsWhoseExporterKnowsNoPods() {
        Ledger ledger = Meter.standard().read(store(0), WINDOW);
        Statement bill = Statement.of(ledger, RATES, "team");
        assertThat(costs(bill)).isEqualTo(FLEETS.get(0).costByTeam(it -> it != Machine.NEURON));
        assertThat(bill.assetCost().orElseThrow().amount())
                .isEqualTo(FLEETS.get(0).fleetCost());
        assertThat(ledger.usage().unobserved()).contains(GpuTime.ofHours(3));
        assertThat(ledger.findings())
                .map(Finding::code)
                // Nothing says how many chips the TPU's node has.
                .containsExactlyInAnyOrder(
                        Finding.Code.ENGINE_LIMITS, Finding.Code.POD_MAPPING_OFF, Finding.Code.INVENTORY_ASSUMED);
    }

    @Test
    void aModelWithNoRateIsRefused() {
        Ledger ledger = Meter.standard().read(store(1), WINDOW);
        assertThatThrownBy(() -> Statement.of(
                        ledger, RateCard.parse(MixedFleet.rateCard().replace("Gaudi 2", "Gaudi 3")), "team"))
                .hasMessageContaining("Gaudi 2");
    }

    @Test
    void aRequestCountsOnceHoweverManyLayersAndServersSawIt(@TempDir Path folder) {
        LedgerFiles.write(Meter.standard().read(store(1), WINDOW), folder);
        TokenStatement bill = TokenStatement.of(LedgerFiles.read(WINDOW, folder), RATES);
        assertThat(bill.models()).map(ModelLine::model).containsExactlyInAnyOrder("talk", "coder", "serving/legacy");
        assertThat(bill.model("talk").tokens()).isEqualTo(Tokens.of(4000L * MINUTES, 1000L * MINUTES));
        assertThat(bill.model("coder").tokens())
                .isEqualTo(Tokens.of(6000L * MINUTES, 800L * MINUTES).withCached(2000L * MINUTES));
        assertThat(bill.model("serving/legacy").tokens()).isEqualTo(Tokens.of(500L * MINUTES, 100L * MINUTES));
        // Three hours of an H100, and of an MI300X with an Ascend.
        assertThat(bill.model("talk").costPerMillionOutput().orElseThrow().amount())
                .isEqualByComparingTo("160");
        assertThat(bill.model("coder").costPerMillionOutput().orElseThrow().amount())
                .isEqualByComparingTo("400");
        assertThat(bill.tenant("acme", "talk").cost()).contains(Money.parse("USD 21.60"));
        assertThat(bill.tenant("zeta", "talk").cost()).contains(Money.parse("USD 7.20"));
        assertThat(bill.findings())
                .filteredOn(it -> it.code() == Finding.Code.ENGINE_LIMITS)
                .singleElement()
                .extracting(Finding::message)
                .asString()
                .contains("serving/legacy", "no count of cached tokens");
        assertThat(bill.findings())
                .map(Finding::code)
                .doesNotContain(Finding.Code.TOKEN_GAP, Finding.Code.MODEL_WITHOUT_CARDS, Finding.Code.COPIES_DISAGREE);
    }

    @Test
    void slosCountEachRequestOnceAndSayWhatTheyCannotKnow() {
        SloReport report = SloReport.read(store(1), Slo.of(Duration.ofSeconds(2), Duration.ofMillis(50)), WINDOW);
        assertThat(report.model("talk").requests()).isEqualTo(10 * MINUTES);
        assertThat(report.model("coder").requests()).isEqualTo(20 * MINUTES);
        assertThat(report.model("coder").verdict()).isEqualTo(SloLine.Verdict.MET);
        assertThat(report.loadPoints("coder")).hasSize(12);
        assertThat(report.loadPoints("talk")).hasSize(12);
        assertThat(report.model("serving/legacy").verdict()).isEqualTo(SloLine.Verdict.UNKNOWN);
        assertThat(report.model("serving/legacy").timeToFirstToken()).isEmpty();
        assertThat(report.findings())
                .map(Finding::message)
                .anyMatch(it -> it.contains("serving/legacy do not time the first token"));
    }

    @Test
    void aCardsPowerCountsOnceForAllItsPartitionsAndExporters() {
        assertThat(PowerUse.read(store(1), WINDOW).meanWatts())
                .hasSize(4)
                .allSatisfy((model, watts) -> assertThat(watts).isEqualTo(Machine.WATTS));
        EnergyReport energy =
                EnergyReport.of(Meter.builder().energy(true).build().read(store(1), WINDOW), "team");
        // Twelve cards have a gauge of power.
        assertThat(energy.kWh().orElseThrow()).isEqualByComparingTo("10.8");
    }

    @Test
    void aFreeCardWithAFaultIsExplainedAsThat() {
        Review review = Review.builder(Meter.standard().read(store(1), WINDOW), RATES)
                .signals(store(1))
                .build();
        int freeMinutes = MINUTES
                - FLEETS.get(1).runs.stream()
                        .filter(run -> run.machine() == Machine.MI300X && run.device() == 1)
                        .mapToInt(run -> run.to() - run.from())
                        .sum();
        assertThat(review.explanation().cause(Cause.FAULT).gpuTime().hours().doubleValue())
                .isCloseTo(freeMinutes / 60.0, within(1e-6));
    }

    @Test
    void theDoctorNamesEachExporterAndEngine() {
        Checkup checkup = Doctor.standard().examine(store(1), WINDOW.start().plusSeconds(5400));
        assertThat(checkup.layers()).containsExactly(Layer.values());
        assertThat(checkup.toTable())
                .contains(
                        "amd and ascend and dcgm-exporter and gaudi and gke and gke-monitoring and neuron and nvidia-smi and tpu report "
                                + MixedFleet.cards() + " cards",
                        "sglang serves coder",
                        "tgi serves serving/legacy");
        assertThat(checkup.findings())
                .map(Finding::code)
                .contains(Finding.Code.CARD_FAULT)
                .doesNotContain(
                        Finding.Code.SM_ACTIVE_OFF, Finding.Code.CARD_COUNTS_DIFFER, Finding.Code.OTHER_ACCELERATORS);
    }

    @ParameterizedTest
    @ValueSource(ints = {31, 90, 141})
    void theRulesGiveTheTruth(int minute) {
        Calculator calculator = Calculator.of(store(1));
        Measures measures = Measures.standard();
        Instant time = WINDOW.start().plusSeconds(60L * minute + 30);
        MixedFleet fleet = FLEETS.get(1);
        assertThat(calculator.at(measures.cards(), time)).hasValue(MixedFleet.cards());
        assertThat(calculator.at(measures.allocatableCards(), time)).hasValue(MixedFleet.cards());
        assertThat(calculator.at(measures.requestedCards(), time))
                .hasValue(
                        fleet.cardsAt(minute, it -> true, (machine, team) -> "").get(""));
        assertThat(calculator.at(measures.cardsByTeam(), time))
                .isEqualTo(fleet.cardsAt(minute, it -> true, (machine, team) -> team));
        assertThat(calculator.at(measures.cardsByGauge(), time))
                .isEqualTo(fleet.cardsAt(minute, it -> it != Machine.NEURON, (machine, team) -> machine.gauge));
        Map<String, Double> perMinute = Map.of("talk", 1000.0, "coder", 800.0, "serving/legacy", 100.0);
        assertThat(calculator.at(measures.tokenRate(), time))
                .hasSize(3)
                .allSatisfy((model, rate) -> assertThat(60 * rate).isCloseTo(perMinute.get(model), within(1e-6)));
        assertThat(calculator
                        .at(measures.named("platform:vllm_requests_waiting:by_replica"), time)
                        .values())
                .containsExactly(6.0, 6.0);
    }

    @Test
    void theDialectsOfASiteAreThoseThatItsStoreHas() {
        Dialects found = Dialects.standard().foundIn(store(1), WINDOW);
        assertThat(found.engines()).map(Dialect::name).containsExactly("sglang", "tgi", "dynamo", "envoy-ai-gateway");
        assertThat(found.accelerators()).isEqualTo(Dialects.standard().accelerators());
        assertThat(RuleFile.toYaml(
                        Measures.of(MeasureSettings.builder().dialects(found).build())))
                .contains("sglang:")
                .doesNotContain("trtllm");
    }
}
