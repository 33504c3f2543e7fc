package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Needs;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.Series;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each command on the example files. */
class BooksCommandsTest {
    private static final String USAGE = " --usage E/usage.csv --owners E/owners.csv";
    private static final String SEPTEMBER = USAGE + " --month 2026-09";
    private static final String PRICES = " --prices E/prices.yaml";

    @TempDir
    Path folder;

    private Run run(String words) {
        return Run.of(
                words.replace("E/", Needs.root().resolve("examples") + "/").replace("T/", folder + "/"));
    }

    @Test
    void billsUnderAPolicyAndBesideAnother() throws IOException {
        // Discovery holds 392 h at 2.50, pays a third of 300, and gets 8 cards x 12 h back.
        assertThat(run("bill" + SEPTEMBER + PRICES + " --policy E/policy.yaml --format json")
                        .json()
                        .at("/chargeback/lines/0/cost")
                        .decimalValue())
                .isEqualByComparingTo("840");
        assertThat(run("bill" + SEPTEMBER + PRICES + " --versus E/policy.yaml --format csv")
                        .out())
                .contains("discovery,980.00,840.00,-140.00,USD");
        run("bill" + SEPTEMBER + PRICES + " --versus E/policy.yaml --format focus")
                .assertFailed(2, "no such format");
    }

    @Test
    void theDemosFocusRowsSumToItsAssetCost() {
        assertThat(run("demo --format focus")
                        .out()
                        .lines()
                        .skip(1)
                        .map(row -> new BigDecimal(row.substring(0, row.indexOf(','))))
                        .reduce(BigDecimal::add))
                .contains(new BigDecimal("115200.00"));
    }

    @Test
    void closesAndCorrects() throws IOException {
        Files.writeString(
                folder.resolve("new.csv"),
                "model,perHour,currency\nNVIDIA H100 80GB HBM3,2.60,USD\nNVIDIA A100-SXM4-80GB,1.40,USD\n");
        String close = "close" + SEPTEMBER + " --books T/books --format json";
        Run issued = run(close + PRICES + " --policy E/policy.yaml");

        assertThat(run(close).out()).isEqualTo(issued.out());
        run(close + " --prices T/new.csv").assertFailed(2, "Nothing was written", "--correct");
        assertThat(run(close + " --prices T/new.csv --correct Contract")
                        .json()
                        .at("/total")
                        .decimalValue())
                .isEqualByComparingTo("43.20");
        assertThat(run(close + " --correct Again").err()).contains("Nothing was written");
        assertThat(run(close.replace("json", "table")).out()).contains("1,429.15");
        run(close).assertFailed(2, "Export each file");
        run(close.replace("2026-09", "2026-10").replace(" --owners E/owners.csv", "") + PRICES
                        + " --policy E/policy.yaml")
                .assertFailed(2, "have no 'team'");
        run(close.replace(" --owners E/owners.csv", "") + " --correct Oops")
                .assertFailed(2, "have no 'team'", "Nothing was written");
        run(close.replace("2026-09", "2026-10") + PRICES).assertFailed(2, "was closed under a policy");
        assertThat(folder.resolve("books/statement-2026-09.json")).hasContent(issued.out());
        assertThat(run("statement T/books/statement-2026-09.correction-1.json --format focus")
                        .out())
                .contains(",Correction,");
    }

    @Test
    void aForgottenOwnershipMapStopsACorrectionThoughSomeTimeHadNoTeamBefore() throws IOException {
        Files.writeString(folder.resolve("some.csv"), "namespace,team\nsearch,discovery\n");
        String close = "close --usage E/usage.csv --month 2026-09 --books T/books" + PRICES;

        assertThat(run(close + " --owners T/some.csv --by label:team").exitCode())
                .isZero();
        run(close + " --correct Oops").assertFailed(2, "have no 'team'");
    }

    @Test
    void aClusterWhoseLedgersEndEarlyStopsAClose() throws IOException {
        run("meter --usage E/usage.csv --month 2026-09 --cluster a --out T/ledgers");
        run("meter --usage E/usage.csv --from 2026-09-01 --to 2026-09-20 --cluster b --out T/ledgers");
        String close = "close --ledger T/ledgers --month 2026-09 --books T/books" + PRICES;

        run(close).assertFailed(2, "cluster b has nothing for 2026-09-20", "--allow-ends");
        assertThat(run(close + " --allow-ends").exitCode()).isZero();
        Files.delete(folder.resolve("ledgers/2026-09-10.a.ledger"));
        run(close + " --allow-ends").assertFailed(1, "cluster a has nothing for 2026-09-10");
    }

    @Test
    void aFlagForAShortSourceLetsNoForgottenOwnershipMapThrough() throws IOException {
        run("meter --usage E/usage.csv --month 2026-09 --out T/ledgers");
        String close = "close --ledger T/ledgers --month 2026-09 --books T/books" + PRICES;
        run(close + " --owners E/owners.csv");
        Files.delete(folder.resolve("ledgers/2026-09-10.ledger"));

        run(close + " --correct Oops --allow-partial").assertFailed(2, "have no 'team'", "no setting accepts both");

        run("meter --usage E/usage.csv --month 2026-09 --out T/ledgers");
        assertThat(run(close + " --correct Meant --allow-partial").err())
                .containsPattern("Accepted by --allow-partial: .* have no 'team'");
    }

    @Test
    void missingLabelsThatNeedNoFlagAreNotCalledAccepted() throws IOException {
        Files.writeString(folder.resolve("some.csv"), "namespace,team\nsearch,discovery\n");
        String close = "close --usage E/usage.csv --month 2026-09 --owners T/some.csv" + PRICES;

        assertThat(run(close + " --books T/strict").err()).contains("Wrote", "have no 'team'");
        assertThat(run(close + " --books T/books --allow-partial").err())
                .contains("Wrote")
                .doesNotContain("Accepted");
    }

    @Test
    void ledgersThatWereLostSinceTheCloseAreNoEnd() throws IOException {
        run("meter --usage E/usage.csv --month 2026-09 --cluster a --out T/ledgers");
        run("meter --usage E/usage.csv --month 2026-09 --cluster b --out T/ledgers");
        String close = "close --ledger T/ledgers --month 2026-09 --books T/books --format json" + PRICES;
        run(close);
        Files.delete(folder.resolve("ledgers/2026-09-01.b.ledger"));

        run(close + " --correct Oops --allow-ends").assertFailed(2, "cluster b has nothing", "would refund it");
        // 8 cards for 16 hours at 2.50.
        assertThat(run(close + " --correct Meant --allow-partial")
                        .json()
                        .at("/total")
                        .decimalValue())
                .isEqualByComparingTo("-320");
    }

    @Test
    void onlyItsOwnFlagClosesWithAnUnsizedHolder() throws IOException {
        LedgerData all = Fixture.withCards(1, "L4")
                .during(Window.month("2026-09"))
                .team("a")
                .holds(1)
                .forHours(2)
                .ledger()
                .data();
        DatedFinding unsized =
                DatedFinding.of(Span.of(all.window()), Finding.Code.NOT_BOOKED, "A pod has no size.", "Give it one.");
        LedgerFiles.write(
                Ledger.of(new LedgerData(all.table(), all.window(), all.periods(), all.collector(), List.of(unsized))),
                folder.resolve("ledgers"));
        Files.writeString(folder.resolve("flat.yaml"), "{currency: USD, default: 1}");
        String close = "close --ledger T/ledgers --month 2026-09 --books T/books --prices T/flat.yaml";

        run(close + " --allow-partial --allow-ends")
                .assertFailed(2, "NOT_BOOKED: A pod has no size.", "--allow-unsized");
        assertThat(run(close + " --allow-unsized").err()).contains("Wrote", "NOT_BOOKED");
        assertThat(run(close).err()).contains("Nothing was written: these are the figures");
    }

    @Test
    void writesNothingForAPeriodThatIsNotOverOrAWrongFormat() {
        run("close" + USAGE + PRICES + " --month 2999-01 --books T/books").assertFailed(2, "is not over");
        run("close" + SEPTEMBER + PRICES + " --books T/books --format opencost").assertFailed(2, "prints as");

        run("close" + USAGE + PRICES + " --month 2026-08 --books T/books").assertFailed(2, "--allow-partial");
        run("change" + USAGE + PRICES + " --month 2999-01").assertFailed(2, "is not over");
        run("capacity --usage E/usage.csv" + PRICES + " --month 2999-01").assertFailed(2, "is not over");

        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void reportsBudgetsAndChanges() {
        assertThat(run("budget" + SEPTEMBER + PRICES + " --budgets E/budgets.yaml --as-of 2026-09-21 --format csv")
                        .out())
                .contains("ranking,USD,200.00,100.00,100.00,14.29,242.86,2026-09-27");
        // From 40 h at 2.50 to 96 h at 2.10.
        assertThat(run("change" + USAGE + PRICES + " --month 2026-10 --format csv")
                        .out())
                .contains("ranking,100.00,201.60,101.60,140.00,-38.40");
    }

    @Test
    void billTakesTheRatesOfTco() throws IOException {
        Files.writeString(
                folder.resolve("owned.yaml"), run("tco E/tco.yaml --rates").out());
        JsonNode cost = run("tco E/tco.yaml --format json").json();

        // 64 H100s in September: depreciation 30,720, interest 7,602.97 by IPMT, power 5,031.94, space 3,840,
        // 64/72 of 20,000, and 64/4,128 of the exit.
        assertThat(run("demo --prices T/owned.yaml --format json")
                        .json()
                        .at("/totals/assetCost")
                        .asDouble())
                .isCloseTo(30_720 + 7602.97 + 5031.94 + 3840 + 17_777.78 + 310.08, within(0.05));
        assertThat(cost.at("/compare/sensitivity").size()).isEqualTo(13);
        run("tco E/tco.yaml --month 2026-09").assertFailed(2, "needs --prometheus");
    }

    @Test
    void tcoTakesPowerFromPrometheus() throws Exception {
        Window hour = Window.parse("2026-09-01", "2026-09-01T01:00:00Z");
        List<Series> copies = Stream.of("a", "b")
                .map(pod -> new Series(Map.of(
                        "__name__",
                        "DCGM_FI_DEV_POWER_USAGE",
                        "UUID",
                        "GPU-1",
                        "modelName",
                        "NVIDIA H100 80GB HBM3",
                        "pod",
                        pod)))
                .toList();
        for (int minute = 0; minute < 60; minute++) {
            for (Series copy : copies) {
                copy.add(
                        hour.start().toEpochMilli() + 60_000L * minute,
                        Double.doubleToLongBits(minute < 15 ? 700 : 100));
            }
        }
        try (PrometheusServer server = PrometheusServer.start(folder)) {
            server.write(copies);
            Run run =
                    run("tco E/tco.yaml --from 2026-09-01 --to 2026-09-03 --format json --prometheus " + server.url());

            assertThat(run.json().at("/models/0/measuredWatts").asDouble()).isEqualTo(250);
            assertThat(run.err()).contains("No power was measured for NVIDIA A100");
        }
    }

    @Test
    void pricesTheHangInALog() throws IOException {
        Files.writeString(
                folder.resolve("jobs.psv"),
                "JobID|Start|End|AllocTRES\n7|2026-09-01T08:00:00|2026-09-01T12:00:00|gres/gpu=4\n");
        Files.writeString(
                folder.resolve("slurm-7.out"),
                "[E901 10:30:00.5 x] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=BROADCAST, Timeout(ms)=1) ran for 900000 milliseconds");
        String incidents = "incidents T/slurm-7.out --sacct T/jobs.psv --month 2026-09 --prices E/queues/prices.yaml";

        assertThat(run(incidents + " --format json")
                        .json()
                        .at("/incidents/0/cost")
                        .decimalValue())
                .isEqualByComparingTo("2.50");
        assertThat(CostPolicy.parse(
                        run(incidents + " --credits --policy E/policy.yaml").out()))
                .isEqualTo(CostPolicy.read(Needs.root().resolve("examples/policy.yaml")));
    }

    @Test
    void plansCapacity() {
        String plan =
                "capacity --usage E/usage.csv --from 2026-09-01 --to 2026-09-04 --prices E/offers.yaml --queued E/queued.csv --format csv";

        // 10 cards for 72 h at 1.90, and 5 for 6 h at 2.99.
        assertThat(run(plan).out()).contains("leastCost,10,5,30,1457.70");
        assertThat(run(plan + " --headroom 0%").out()).contains("p95,12,0,");
        run(plan + " --headroom 25").assertFailed(2, "25%");
    }

    @Test
    void importsOpenCostsPricesOnlyWithTheirUnit() throws IOException {
        Files.writeString(folder.resolve("default.json"), "{\"GPU\": \"730\"}");

        assertThat(RateCard.parse(run("prices T/default.json --per month").out()))
                .isEqualTo(RateCard.flat("USD 1"));
        run("prices T/default.json").assertFailed(2, "--per hour or --per month");
    }
}
