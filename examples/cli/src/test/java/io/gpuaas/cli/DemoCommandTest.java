package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.cli.demo.ReferenceMonth;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoCommandTest {
    @Test
    void billsTheReferenceMonth() throws IOException {
        Run run = Run.of("demo --format JSON");
        JsonNode bill = run.json();

        Map.of(
                        "/totals/capacityGpuHours", "46080",
                        "/totals/allocatedGpuHours", "39168",
                        "/totals/assetCost", "115200",
                        "/totals/billedCost", "97920",
                        "/totals/unallocatedCost", "17280",
                        "/totals/allocation", "0.85",
                        "/totals/effective", "0.35",
                        "/lines/0/cost", "12500",
                        "/lines/0/idleCost", "12000",
                        "/lines/1/gpuHours", "12000")
                .forEach((path, figure) ->
                        assertThat(bill.at(path).decimalValue()).as(path).isEqualByComparingTo(figure));
        assertThat(run.err()).isEmpty();
    }

    @Test
    void narrowsAndGroupsAndKeepsProseOutOfCsv() {
        Run run = Run.of(
                "demo --where team=dev --where team=serving --where day=2026-09-01 --by team,queue --format csv --explain");

        assertThat(run.out().lines())
                .containsExactly(
                        "team,queue,gpuHours,estimatedGpuHours,utilization,cost,idleCost,currency",
                        "dev,,168,0,0.04,420.00,403.20,USD",
                        "serving,,400,0,0.3,1000.00,700.00,USD");
        assertThat(run.err()).contains("168 GPU-hours of NVIDIA H100 80GB HBM3 x USD 2.50", "MISSING_LABEL");
    }

    @Test
    void itsPageTellsTheStoryOfTheReferenceMonth(@TempDir Path folder) throws IOException {
        Run run = Run.of("demo --out " + folder.resolve("demo.html"));
        assertThat(run.err().strip()).isEqualTo("Wrote " + folder.resolve("demo.html"));
        Document page = Jsoup.parse(folder.resolve("demo.html").toFile());
        ToDoubleFunction<String> points =
                cause -> Double.parseDouble(page.select(".falls tr:has(span:containsOwn(" + cause + ")) .figure")
                        .get(0)
                        .text());

        assertThat(page.select(".value").eachText())
                .containsSubsequence("USD 115,200.00", "USD 97,920.00", "USD 57,600.00", "85.0%", "41.2%", "35.0%");
        assertThat(points.applyAsDouble("Off-peak") + points.applyAsDouble("Parked"))
                .isBetween(23.0, 27.0);
        assertThat(points.applyAsDouble("Memory-bound")).isEqualTo(5);
        assertThat(points.applyAsDouble("Quota")).isEqualTo(6);
        assertThat(page.select("#teams").text())
                .contains("dev 5,000.00 4.0% 12,500.00 12,000.00 Parked", "31,100.00 12,440.00", "24,320.00 12,160.00");
        assertThat(page.select("#models").text())
                .contains(
                        "chat 12,000.00 3.4722 25,920,000,000 8,640,000,000 30,000.00",
                        "5,184,000,000 18,000.00",
                        "172,800,000 600.00");
        assertThat(page.select("#training").text())
                .contains("rank 3 took 1.5 times", "1155 MHz", "no rank made a step");
    }

    @Test
    void heldCardsHaveAMeanGpuUtilOf78() {
        DoubleSummaryStatistics util = new DoubleSummaryStatistics();
        try (SampleReader reader = ReferenceMonth.signals().open()) {
            reader.read(
                    Selector.of("DCGM_FI_DEV_GPU_UTIL"),
                    ReferenceMonth.WINDOW,
                    (labels, times, values, count) ->
                            Arrays.stream(values, 0, count).forEach(util));
        }

        assertThat(util.getAverage()).isBetween(77.5, 78.5);
    }

    @Test
    void aMistypedFilterIsNoBillOfNothing() {
        Run.of("demo --where team=dve").assertFailed(2, "team=dve", "a bill by team");
    }
}
