package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Needs;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.Series;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs what the README shows, as it stands. */
class ReadmeIT {
    @TempDir
    Path folder;

    private static List<String> blocks(String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(Needs.root().resolve("README.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    private Run compileAndRun(String statements) throws Exception {
        Path source = Files.writeString(
                folder.resolve("Readme.java"),
                Files.readString(Needs.root().resolve("examples/jshell/imports.jsh"))
                        + "import java.nio.file.Path; import static org.junit.jupiter.api.Assertions.*;"
                        + "class Readme { public static void main(String[] args) {\n" + statements + "}}");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return Run.ofProcess(Map.of(), "", java, "-cp", System.getProperty("java.class.path"), source.toString());
    }

    @Test
    void theFirstCommandPrintsTheTableThatIsShown() throws Exception {
        Run run = Run.ofProcess(
                Map.of(),
                "",
                "sh",
                "-c",
                blocks("sh").get(0).lines().findFirst().orElseThrow());

        assertThat(run.out())
                .isEqualTo(blocks("text").get(0))
                .contains("46,080.00", "115,200.00", "A 85.0%", "E 35.0%");
        assertThat(run.exitCode()).isZero();
    }

    @Test
    void sixLinesOfJavaGoFromAUrlToAStatement() throws Exception {
        String statements = blocks("java").get(0);
        Series card = new Series(Map.of(
                "__name__",
                "DCGM_FI_PROF_SM_ACTIVE",
                "UUID",
                "GPU-1",
                "modelName",
                "NVIDIA H100 80GB HBM3",
                "pod",
                "p",
                "team",
                "ads"));
        Window month = Window.month("2026-09");
        for (Instant time = month.start(); !time.isAfter(month.end()); time = time.plusSeconds(240)) {
            card.add(time.toEpochMilli(), Double.doubleToLongBits(0.25));
        }
        try (PrometheusServer server = PrometheusServer.start(folder)) {
            server.write(List.of(card));

            Run run = compileAndRun(statements.replace("http://localhost:9090", server.url()));

            assertThat(run.out()).as(run.err()).containsPattern("ads +720.00 +0.00 +25.0% +1,800.00 +1,350.00");
        }
        assertThat(statements.lines()).hasSizeLessThanOrEqualTo(6);
    }

    @Test
    void thePolicyTestPassesAndCanFail() throws Exception {
        String statements = blocks("java").get(1);

        assertThat(statements.lines()).hasSizeLessThanOrEqualTo(5);
        assertThat(compileAndRun(statements).exitCode()).isZero();
        assertThat(compileAndRun(statements.replace("holds(2)", "holds(3)")).err())
                .contains("but was: <USD 75.00>");
    }
}
