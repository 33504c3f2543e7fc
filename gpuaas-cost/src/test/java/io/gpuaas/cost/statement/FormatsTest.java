package io.gpuaas.cost.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.rate.RateCard;
import org.junit.jupiter.api.Test;

class FormatsTest {
    private static Statement billOf(String... teams) {
        Fixture fixture = Fixture.withCards(4, "NVIDIA L4");
        for (String team : teams) {
            fixture = fixture.team(team).forHours(1000);
        }
        return fixture.bill(RateCard.flat("EUR 2.5"), "team");
    }

    @Test
    void jsonHasPlainNumbersAndNullForUnknown() {
        assertThat(billOf("a\"b").toJson()).isEqualToIgnoringWhitespace("""
                {"from": "2026-01-01T00:00:00Z", "to": "2026-02-11T16:00:00Z", "currency": "EUR",
                 "totals": {"capacityGpuHours": 4000, "allocatedGpuHours": 1000, "unallocatedGpuHours": 3000,
                   "unobservedGpuHours": 0, "allocation": 0.25, "utilization": null, "effective": null,
                   "activityMetric": null, "assetCost": 10000.00, "billedCost": 2500.00, "priceVariance": 0.00,
                   "unallocatedCost": 7500.00, "unobservedCost": 0.00},
                 "lines": [{"key": {"team": "a\\"b"}, "gpuHours": 1000, "estimatedGpuHours": 0, "utilization": null,
                   "cost": 2500.00, "idleCost": null}],
                 "findings": []}""");
    }

    @Test
    void aLabelStaysTextInASpreadsheet() {
        assertThat(billOf("=1+1", "a,\"b\"", "x;@cmd").toCsv().lines())
                .containsExactly(
                        "team,gpuHours,estimatedGpuHours,utilization,cost,idleCost,currency",
                        "'=1+1,1000,0,,2500.00,,EUR",
                        "\"a,\"\"b\"\"\",1000,0,,2500.00,,EUR",
                        "x;'@cmd,1000,0,,2500.00,,EUR");
    }

    @Test
    void aTableStaysAlignedAndCannotSteerTheTerminal() {
        assertThat(billOf("\u001b[2J", "研究").toTable()).contains("""
                team         GPU-hours  Estimated  Utilization       Cost  Idle cost
                --------------------------------------------------------------------
                \\u001b[2J     1,000.00       0.00            -   2,500.00          -
                研究          1,000.00       0.00            -   2,500.00          -
                """);
    }
}
