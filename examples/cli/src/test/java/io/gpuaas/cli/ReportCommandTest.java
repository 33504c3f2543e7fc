package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportCommandTest {
    private static final String HEADER = "start,end,model,gpus,team\n";
    private static final String TWO_TEAMS = HEADER
            + "2026-09-01T00:00:00Z,2026-09-01T10:00:00Z,H100,4,搜索\n2026-09-02T00:00:00Z,2026-09-02T01:00:00Z,H100,1,vision\n";

    @TempDir
    Path folder;

    private Path out() {
        return folder.resolve("pages/page.html");
    }

    private Run report(String usage, String flags) throws IOException {
        return Run.of("report --month 2026-09 --prices "
                + Files.writeString(folder.resolve("prices.yaml"), "{currency: USD, default: 2}") + " --usage "
                + Files.writeString(folder.resolve("usage.csv"), usage) + " --out " + out() + flags);
    }

    private Document page() throws IOException {
        return Jsoup.parse(out().toFile());
    }

    @Test
    void writesAndReplacesThePageAndPrintsNoResult() throws IOException {
        Run run = report(TWO_TEAMS, "");

        assertThat(run.exitCode()).isZero();
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains("NO_SIGNALS: ");
        assertThat(page().select(".value").eachText())
                .containsExactly("unknown", "USD 82.00", "unknown", "unknown", "unknown", "unknown", "unknown");
        assertThat(page().select("#waterfall").text()).contains("The source knows no capacity.", "Work done unknown");

        report(TWO_TEAMS, " --where team=搜索");

        assertThat(page().text()).contains("搜索 40.00 unknown 80.00 unknown").doesNotContain("vision");
    }

    @Test
    void anEmptyMonthSaysWhatIsMissing() throws IOException {
        Run run = report(HEADER, "");

        assertThat(run.exitCode()).as(run.err()).isZero();
        assertThat(page().select(".value").eachText()).containsOnly("unknown");
        assertThat(page().select("section:not(:has(.missing))").eachAttr("id")).containsExactly("scorecard");
    }

    @Test
    void aFailureLeavesTheEarlierPageWhole() throws IOException {
        report(TWO_TEAMS, "");
        String earlier = Files.readString(out());

        report(TWO_TEAMS, " --where team=visoin").assertFailed(2, "team=visoin");

        assertThat(out()).hasContent(earlier);
        assertThat(folder.resolve("pages").toFile().list()).containsExactly("page.html");
    }

    @Test
    void aFolderIsNoPage() throws IOException {
        Files.createDirectories(out());

        report(TWO_TEAMS, "").assertFailed(2, "it is a folder");
    }
}
