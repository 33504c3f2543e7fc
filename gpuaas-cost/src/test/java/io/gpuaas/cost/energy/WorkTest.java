package io.gpuaas.cost.energy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.Sacct;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.invoice.InvoiceLine;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.Review;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs, their outcomes and their energy. */
class WorkTest {
    private static final Window DAYS = WorkCluster.DAYS;
    private static final RecordedSamples SAMPLES = WorkCluster.samples();
    private static final Meter METER = Meter.builder().energy(true).build();
    private static final Ledger LEDGER = METER.read(SAMPLES, DAYS);
    private static final Map<String, Integer> OUTCOMES =
            Map.of("succeeded", 2, "failed", 40, "preempted", 4, "cancelled", 11, "", 7);

    @TempDir
    Path folder;

    private static Map<String, Integer> hours(Ledger ledger, String by) {
        return ledger.by(by).entrySet().stream()
                .collect(Collectors.toMap(
                        it -> it.getKey().get(by).orElse(""),
                        it -> it.getValue().allocated().hours().intValueExact()));
    }

    private static List<Window> days() {
        return List.of(Window.parse("2026-09-01", "2026-09-02"), Window.parse("2026-09-02", "2026-09-03"));
    }

    @Test
    void jobPriorityAndOutcomeAreDimensions() {
        assertThat(hours(LEDGER, "job"))
                .isEqualTo(Map.of("good", 2, "bad", 40, "pushed", 4, "stopped", 5, "gone", 6, "long", 7));
        assertThat(hours(LEDGER, "priority_class")).isEqualTo(Map.of("low", 4, "high", 60));
        assertThat(hours(LEDGER, "outcome")).isEqualTo(OUTCOMES);
        assertThat(LEDGER.where("outcome", "failed").findings())
                .map(Finding::message)
                .anyMatch(it -> it.startsWith("7 GPU-hours have no outcome"));
        assertThat(JobDetails.addTo(
                        Labels.of("priority-class", "low", "job_name", "own"), JobDetails.ofPod("Job", "j", "high")))
                .isEqualTo(Labels.of("priority_class", "high", "job_name", "own"));
        assertThat(Statement.of(LEDGER.where("outcome", "failed", "preempted"), RateCard.flat("USD 2"))
                        .billedCost())
                .isEqualTo(Money.parse("USD 88"));
        assertThat(Review.of(LEDGER, RateCard.flat("USD 2"))
                        .explanation()
                        .where("outcome", "failed")
                        .cause(Cause.WORK)
                        .cost())
                .isEqualTo(Money.parse("USD 40"));
    }

    @Test
    void invoicesPriceRequestsAndRulesAndPoolsGoByNodeLabels() {
        days().forEach(day -> LedgerFiles.write(METER.read(SAMPLES, day), folder));
        RateCard rates = RateCard.parse("""
        currency: USD
        pools: [{name: cheap, option: spot, labels: {karpenter.sh/capacity-type: spot}}]
        rates: [{model: H100, perHour: 2}, {model: H100, pool: cheap, perHour: 1}]
        """);
        Billing billing = Billing.of(rates, Contracts.parse("""
        payer: namespace
        terms:
          rules: [{where: {outcome: preempted}, factor: 0}]
          prices: [{item: cpu, perUnit: 0.10}, {item: memory, perUnit: 0.01}]
        """));

        for (Ledger ledger : List.of(LEDGER, LedgerFiles.read(DAYS, folder))) {
            // 39 hours are on the first day, 4 of them preempted, and 25 on the second. Each pod asks for 3 cores and 2
            // GiB.
            assertThat(Statement.of(ledger, rates).billedCost()).isEqualTo(Money.parse("USD 89"));
            assertThat(Stream.of(InvoiceLine.Kind.GPU, InvoiceLine.Kind.CPU, InvoiceLine.Kind.MEMORY)
                            .map(billing.invoices(ledger).of("ml")::amount))
                    .containsExactly(Money.parse("USD 85"), Money.parse("USD 19.20"), Money.parse("USD 1.28"));
        }
    }

    @Test
    void theExportersOwnServiceIsBilledNothing() {
        assertThat(hours(LEDGER, "service")).isEqualTo(Map.of("", 64));
    }

    @Test
    void aPodThatFailsOnALaterDayHasFailedOnItsSavedDaysToo() {
        days().forEach(day -> LedgerFiles.write(METER.read(SAMPLES, day), folder));
        assertThat(hours(LedgerFiles.read(DAYS, folder), "outcome")).isEqualTo(OUTCOMES);
        assertThat(LedgerFiles.write(LEDGER, folder)).isEmpty();
    }

    @Test
    void daysThatWereSavedWithoutThemGainOutcomesAndEnergyAndKeepThem() {
        Ledger plain = Meter.builder().jobDetails(false).tokens(false).build().read(SAMPLES, DAYS);
        LedgerFiles.write(plain, folder);
        assertThatThrownBy(() -> EnergyReport.of(LedgerFiles.read(DAYS, folder)))
                .hasMessageContaining("no energy");
        LedgerFiles.write(Meter.builder().energy(true).tokens(false).build().read(SAMPLES, DAYS), folder);
        LedgerFiles.write(Meter.builder().jobDetails(false).build().read(SAMPLES, DAYS), folder);
        assertEnergy(LedgerFiles.read(DAYS, folder));
        assertThat(hours(LedgerFiles.read(DAYS, folder), "outcome")).isEqualTo(OUTCOMES);
    }

    /** 64 hours at 300 W, and 224 at 50 W. */
    private static void assertEnergy(Ledger ledger) {
        EnergyReport report =
                EnergyReport.of(ledger, EmissionFactors.of("2026-01-01", 0.5).with("2026-09-02", 0.25), "outcome");
        assertThat(report.kWh()).contains(new BigDecimal("30.4"));
        assertThat(report.findLine("failed").orElseThrow().kWh()).contains(new BigDecimal("12"));
        // 22 hours on the first day, and 18 on the second.
        assertThat(report.findLine("failed").orElseThrow().co2Kg()).contains(new BigDecimal("4.65"));
        assertThat(report.findLine("cancelled").orElseThrow().kWh()).contains(new BigDecimal("3.3"));
        assertThat(report.findings()).map(Finding::code).doesNotContain(Finding.Code.NO_POWER);
    }

    @Test
    void energyCountsOnceACardFromTheCounterOrTheGauge() {
        assertEnergy(LEDGER);
    }

    @Test
    void timeWithNoEnergyIsUnknownAndNotZero() {
        Ledger half = METER.read(SAMPLES, days().get(0)).merge(Meter.standard().read(SAMPLES, days().get(1)));
        EnergyReport report = EnergyReport.of(half, "job");
        assertThat(report.findLine("long").orElseThrow().kWh()).isEmpty();
        assertThat(report.findings().get(0).gpuHours()).contains(new BigDecimal("144"));
        assertThatThrownBy(() -> EnergyReport.of(half, EmissionFactors.of("2026-09-02", 0.3)))
                .hasMessageContaining("begins after");
    }

    @Test
    void slurmsStatesAndQosGiveTheSameDimensions() throws IOException {
        Path report = Files.writeString(folder.resolve("jobs.psv"), """
            JobID|QOS|State|Start|End|AllocTRES
            1|high|COMPLETED|2026-09-01T00:00:00|2026-09-01T01:00:00|gres/gpu=1
            2|low|PREEMPTED|2026-09-01T00:00:00|2026-09-01T01:00:00|gres/gpu=2
            3|low|OUT_OF_MEMORY|2026-09-01T00:00:00|2026-09-01T01:00:00|gres/gpu=4
            4|low|CANCELLED by 7|2026-09-01T00:00:00|2026-09-01T01:00:00|gres/gpu=8
            """);
        Ledger ledger = METER.read(Sacct.read(report), DAYS);
        assertThat(hours(ledger, "outcome"))
                .isEqualTo(Map.of("succeeded", 1, "preempted", 2, "failed", 4, "cancelled", 8));
        assertThat(hours(ledger, "priority_class")).isEqualTo(Map.of("high", 1, "low", 14));
        assertThat(hours(ledger, "job")).containsEntry("3", 4);
    }

    /** That file is never written again, and every release must open it. */
    @Test
    void ledgerFormatFourOpens() {
        Path saved = Path.of("src/test/resources/ledgers/format-4");

        assertEnergy(LedgerFiles.read(DAYS, saved));
        assertThat(hours(LedgerFiles.read(DAYS, saved), "outcome")).isEqualTo(OUTCOMES);
    }
}
