package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServingCommandsTest {
    private static final Path EXAMPLES = Needs.root().resolve("examples");
    private static final String LOG = " --month 2026-09 --log " + EXAMPLES.resolve("gateway.jsonl");
    private static final String USAGE = " --usage " + EXAMPLES.resolve("usage.csv");
    private static final String TOKENS = "tokens --format json --prices " + EXAMPLES.resolve("prices.yaml");

    @TempDir
    Path folder;

    @Test
    void theDemosServingTeamPaysThreeFortySevenAMillion() throws IOException {
        JsonNode model = Run.of("demo --tokens --format json").json().at("/models/0");

        assertThat(model.get("gpuHours").intValue()).isEqualTo(12_000);
        assertThat(model.get("outputTokens").longValue()).isEqualTo(8_640_000_000L);
        assertThat(model.get("costPerMillionOutput").decimalValue()).isEqualByComparingTo("3.472222");
    }

    @Test
    void savedLedgersGiveTheSameTokenBill() throws IOException {
        String policy = " --split 1:0.1:4 --token-prices " + EXAMPLES.resolve("token-prices.yaml");
        Run direct = Run.of(TOKENS + LOG + USAGE + policy);
        Run.of("meter --out " + folder + LOG + USAGE);

        assertThat(direct.json().at("/models/0/cost").decimalValue()).isEqualByComparingTo("5.95");
        assertThat(direct.json().at("/tenants/0/charge").decimalValue()).isEqualByComparingTo("0.00099");
        assertThat(Run.of(TOKENS + " --month 2026-09 --ledger " + folder + policy)
                        .out())
                .isEqualTo(direct.out());
    }

    @Test
    void sloReadsALog() {
        assertThat(Run.of("slo" + LOG + " --ttft 1s --format csv").out())
                .contains("chat,,missed,3,1.2,1.2,", "chat,ads,met,1,");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --split input        | Write --split as
            --split 0:0:0        | not all 0
            --split time         | prefill and decode times
            --log-field colour=x | --log-field
            --log none.csv       | there is no such file
            """)
    void aWrongCallIsRefused(String flags, String message) {
        Run.of(TOKENS + LOG + USAGE + " " + flags).assertFailed(2, message);
    }
}
