package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.testbed.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that take a folder, given a JDBC URL. */
class DatabaseCommandsTest {
    @TempDir
    Path folder;

    private static Run succeeding(String words) {
        Run run = Run.of(words);
        assertThat(run.exitCode()).as(run.err()).isZero();
        assertThat(run.out() + run.err()).doesNotContain(PostgresServer.PASSWORD);
        return run;
    }

    @Test
    void aMonthIsMeteredBilledClosedAndCopiedOut() throws Exception {
        String month = " --month 2025-09";
        String usage = " --usage "
                + Files.writeString(
                        folder.resolve("usage.csv"), "start,end,model,gpus,team\n2025-09-01,2025-09-02,H100,2,ads\n");
        String prices = " --prices " + Files.writeString(folder.resolve("prices.yaml"), "{currency: USD, default: 1}");
        try (PostgresServer server = PostgresServer.start()) {
            String url = server.newSchema();
            succeeding("meter --out " + url + usage + month);
            assertThat(succeeding("bill --format csv --ledger " + url + month + prices)
                            .out())
                    .contains("ads,48,0,,48.00");
            succeeding("close --ledger " + url + " --books " + url + month + prices);
            String issued = succeeding("statement statement-2025-09 --format json --books " + url)
                    .out();
            succeeding("copy " + url + " " + folder.resolve("copy"));
            assertThat(folder.resolve("copy/statement-2025-09.json")).hasContent(issued);
            assertThat(succeeding("copy " + folder.resolve("copy") + " " + server.newSchema())
                            .err())
                    .contains("Copied 32 files");

            for (String wrong : List.of(
                    "bill --ledger " + url.replace("jdbc:", ""),
                    "bill --ledger " + url.replace("=gpuaas", "=x"),
                    "bill --usage " + url,
                    "bill " + url,
                    "bill --ledger " + url.replace("?", ";"),
                    "bill --ledger x --by " + url + " --format " + url)) {
                Run run = Run.of(wrong + month + prices);
                assertThat(run.exitCode()).isNotZero();
                assertThat(run.err()).isNotEmpty().doesNotContain(PostgresServer.PASSWORD);
            }
        }
    }
}
