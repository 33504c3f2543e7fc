package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code bill} and {@code meter} on files. */
class SourcesTest {
    private static final String SACCT = " --from 2025-09-01 --to 2025-10-01 --zone Europe/Oslo --format json --sacct ";

    @TempDir
    Path folder;

    private Run bill(String flags) throws IOException {
        // A GPU-second costs 1, so that each cost is a whole number.
        return Run.of("bill --prices "
                + Files.writeString(folder.resolve("prices.yaml"), "{currency: USD, default: 3600}") + " " + flags);
    }

    private static Map<String, Long> seconds(Run run, String by) throws IOException {
        Map<String, Long> seconds = new HashMap<>();
        run.json()
                .get("lines")
                .forEach(line -> seconds.put(
                        line.at("/key/" + by).asText(""),
                        line.get("cost").decimalValue().longValueExact()));
        return seconds;
    }

    @Test
    void aRealSacctReportGivesItsPublishedTotalsAlsoOnceSaved() throws IOException {
        String source = SACCT + Needs.shared("traces/sacct_gpu_sample.psv");

        Run byModel = bill("--by model" + source);
        Run metered = Run.of("meter --out " + folder.resolve("books") + source.replace(" --format json", ""));

        assertThat(byModel.json().at("/totals/billedCost").decimalValue()).isEqualByComparingTo("3360033");
        assertThat(seconds(byModel, "model"))
                .isEqualTo(Map.of(
                        "a100", 1995103L, "a100_80", 1235751L, "a40", 17529L, "l40s", 41786L, "rtx30", 63737L, "",
                        6127L));
        assertThat(seconds(bill("--by account" + source), "account"))
                .isEqualTo(Map.of(
                        "ac10000", 1192379L, "ac10001", 1044117L, "ac10002", 802724L, "ac10003", 44928L, "ac10004",
                        188578L, "ac10005", 23177L, "ac10006", 11139L, "ac10008", 18988L, "ac10009", 6127L, "ac10010",
                        27876L));
        assertThat(seconds(bill("--by state" + source), "state")).containsEntry("RUNNING", 3249670L);
        assertThat(seconds(bill("--by job" + source), "job")).hasSize(65);
        assertThat(Stream.of(
                        "capacityGpuHours",
                        "unallocatedGpuHours",
                        "allocation",
                        "effective",
                        "assetCost",
                        "unallocatedCost"))
                .allMatch(field -> byModel.out().contains('"' + field + "\": null"));
        assertThat(byModel.err()).contains("PROVISIONAL", "2025-09-26T07:19:11Z", "18 GPU jobs");
        assertThat(metered.exitCode()).isZero();
        assertThat(bill("--by model" + SACCT.replace("--sacct", "--ledger") + folder.resolve("books"))
                        .out())
                .isEqualTo(byModel.out());
    }

    @Test
    void theExampleFilesBillByTheOwnerOfTheTime() throws IOException {
        Path examples = Needs.root().resolve("examples");

        Run run = bill("--month 2026-09 --format json --usage " + examples.resolve("usage.csv") + " --owners "
                + examples.resolve("owners.csv"));

        assertThat(seconds(run, "team"))
                .isEqualTo(Map.of(
                        "discovery", 3600L * (8 * 48 + 4 * 2), "ranking", 3600L * 4 * 10, "research", 1800L * 17 / 2));
    }

    @Test
    void meterTopsUpAndRefusesAConflictAndBillRefusesAMissingDay() throws IOException {
        Path usage =
                Files.writeString(folder.resolve("usage.csv"), "start,end,model,gpus\n2026-09-01,2026-09-04,H100,1");
        String meter = "meter --usage " + usage + " --out " + folder.resolve("books") + " --from 2026-09-01 --to ";
        String books =
                "--by cluster --format json --from 2026-09-01 --to 2026-09-04 --ledger " + folder.resolve("books");

        assertThat(Run.of(meter + "2026-09-02").err()).contains("24 GPU-hours", "Wrote 1 file");
        bill(books).assertFailed(1, "nothing is there for 2026-09-02 to 2026-09-04");
        assertThat(Run.of(meter + "2026-09-04").err()).contains("Wrote 2 files");
        assertThat(Run.of(meter + "2026-09-04").err()).contains("had to change");
        Files.writeString(usage, "start,end,model,gpus\n2026-09-01,2026-09-04,H100,2");
        Run.of(meter + "2026-09-04").assertFailed(2, "conflict", "2026-09-01.ledger");
        assertThat(Run.of(meter + "2026-09-04 --cluster lab").exitCode()).isZero();

        assertThat(seconds(bill(books), "cluster")).isEqualTo(Map.of("", 72 * 3600L, "lab", 144 * 3600L));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --by team                   | Give a source
            --ledger nowhere            | no such folder or file
            --ledger src                | no .ledger file
            --ledger src --cluster a    | --where cluster=NAME
            --usage pom.xml             | no header names start, end, model, gpus
            --sacct pom.xml             | --parsable2
            --kube pom.xml              | not what kubectl
            --usage pom.xml --match a=b | --match picks series
            """)
    void aWrongSourceIsBadInput(String flags, String message) throws IOException {
        bill("--month 2026-09 " + flags).assertFailed(2, message);
    }
}
