package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InvoiceCommandsTest {
    private static final String MONTH =
            " --usage @usage.csv --owners @owners.csv --prices @prices.yaml --contracts @contracts.yaml --month 2026-09";

    @TempDir
    Path folder;

    private Run run(String words) {
        return Run.of(words.replace("@", Needs.root().resolve("examples") + "/").replace("#", folder + "/"));
    }

    private static List<String> totals(Run run) throws IOException {
        return StreamSupport.stream(run.json().get("invoices").spliterator(), false)
                .map(it -> it.get("payer").asText() + " "
                        + it.get("total").decimalValue().setScale(2))
                .toList();
    }

    @Test
    void draftsEachPayersInvoice() throws IOException {
        // Discovery: 576 committed, and 128 h at 2.50 and 72 h at 1.75 over it. Ranking: 24 h at 1.75 and 16 h at 2.50.
        // Then 19%.
        assertThat(totals(run("invoice --format json" + MONTH)))
                .containsExactly("discovery 1216.18", "ranking 97.58", "research 59.50");
        assertThat(totals(run(
                        "invoice --format json --log @gateway.jsonl --other-usage @other-usage.csv --where team=ranking"
                                + MONTH)))
                .containsExactly("ranking 311.78");
        assertThat(run("invoice --format html --where team=research" + MONTH).out())
                .contains("Draft invoice", "59.50");
        run("invoice --format html" + MONTH).assertFailed(2, "--where team=NAME");
    }

    @Test
    void closingIssuesThemOnceWithAPageEach() throws IOException {
        Run first = run("close --books #books --out #pages --format json" + MONTH);

        assertThat(first.json().at("/invoices/2/number").asText()).isEqualTo("INV-000003");
        assertThat(run("close --books #books --format json" + MONTH).out()).isEqualTo(first.out());
        assertThat(folder.resolve("pages/INV-000002-ranking.html"))
                .content()
                .isEqualTo(
                        run("statement INV-000002 --books #books --format html").out());
        run("close --books #books --other-usage @other-usage.csv" + MONTH).assertFailed(2, "(--correct)", "support");
        assertThat(totals(run(
                        "close --books #books --other-usage @other-usage.csv --correct Late --format json" + MONTH)))
                .containsExactly("discovery 28.56", "ranking 214.20");
        assertThat(run("statement #books/invoices-0002-2026-09.json").out())
                .contains("Invoice INV-000004 for discovery, correcting INV-000001");
    }

    @Test
    void budgetsChangeAndThePageTakeTheContracts() {
        assertThat(run("budget --budgets @budgets.yaml --as-of 2026-10-01" + MONTH)
                        .out())
                .contains("1,216.18");
        assertThat(run("change --against 2026-10 --where team=discovery" + MONTH)
                        .out())
                .contains("1,216.18")
                .doesNotContain("ranking");
        assertThat(run("report --out #page.html --where team=discovery" + MONTH).exitCode())
                .isZero();
        assertThat(folder.resolve("page.html")).content().contains("1,216.18").doesNotContain("ranking");
    }
}
