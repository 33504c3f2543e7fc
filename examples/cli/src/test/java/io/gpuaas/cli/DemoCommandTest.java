package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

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
    void aMistypedFilterIsNoBillOfNothing() {
        Run.of("demo --where team=dve").assertFailed(2, "team=dve", "dev, serving");
    }
}
