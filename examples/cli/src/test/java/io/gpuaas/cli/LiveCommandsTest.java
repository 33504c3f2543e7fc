package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.adapter.monitoring.RuleFile;
import io.gpuaas.metrics.measure.Measures;
import io.gpuaas.testbed.LocalStore;
import io.gpuaas.testbed.Needs;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.Series;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that look at a cluster or set it up. */
class LiveCommandsTest {
    @TempDir
    Path folder;

    @Test
    void theSixteenCardCaptureIsOneSixteenthAllocated() throws IOException {
        Path capture = Needs.shared("captures/dcgm-h100x16-target-labels.query.json");
        Run run = Run.of("snapshot " + capture + " --format json");

        assertThat(Stream.of("cards", "allocatedCards", "allocation", "utilization", "effective", "powerWatts")
                        .map(run.json()::get))
                .map(JsonNode::toString)
                .containsExactly("16", "1", "0.0625", "0", "0", "null");
        assertThat(run.err()).contains("ACTIVITY_FALLBACK");
        assertThat(Run.of("snapshot " + capture).out()).contains("A 6.25%", "dynamo-workload/");
    }

    @Test
    void badInputIsNamedAndGivesNoResult() throws IOException {
        Path page = Files.writeString(folder.resolve("page"), "<html><title>403 Forbidden</title></html>");
        Path broken = Files.writeString(folder.resolve("broken"), "a 1\nb{ 2\n");

        Run.of("snapshot " + page).assertFailed(2, "HTML page", "403 Forbidden");
        Run.of("doctor " + broken).assertFailed(2, "line 2");
        Run.of("snapshot gpu-1:9400").assertFailed(2, "http://gpu-1:9400");
        Run.of("snapshot http://127.0.0.1:" + LocalStore.freePort()).assertFailed(1, "Cannot reach");
        Run.of("doctor").assertFailed(2, "--prometheus URL");
        Run.of("rules --idle-below 2").assertFailed(2, "0.02 is for 2%");
        Run.of("rules --namespace ops").assertFailed(2, "need --prometheus-rule");
        Run.of("helm-values --chart nginx").assertFailed(2, "gpu-operator or dcgm-exporter");
    }

    @Test
    void withNoFlagsTheRulesAreTheLibrarysAndEachFlagReachesThem() {
        assertThat(Run.of("rules").out()).isEqualTo(RuleFile.toYaml(Measures.standard()));
        assertThat(Run.of(
                                "rules --prometheus-rule --label release=kps --ttft-above 800ms --idle-for 45m --page-xids 13 --record-xids 48"
                                        + " --team-label owner --match cluster=prod --page-severity critical")
                        .out())
                .contains(
                        "PrometheusRule",
                        "release: \"kps\"",
                        "> 0.8",
                        "for: \"45m\"",
                        "172|13",
                        "46|54",
                        "exported_owner",
                        "cluster=\"prod\"",
                        "critical");
        assertThat(Run.of("dashboard --title Ours").out()).contains("\"title\": \"Ours\"");
        assertThat(Run.of("helm-values --chart dcgm-exporter --team-label owner")
                        .out())
                .contains("customMetrics", "^owner$");
    }

    @Test
    void theDoctorExaminesAServerAsItWas() throws IOException, InterruptedException {
        Instant then = Instant.parse("2026-09-01T12:00:00Z");
        try (PrometheusServer server = PrometheusServer.start(folder)) {
            server.write(Stream.of("one", "two")
                    .map(job -> new Series(Map.of(
                                    "__name__",
                                    "DCGM_FI_PROF_SM_ACTIVE",
                                    "UUID",
                                    "a",
                                    "pod",
                                    "p",
                                    "team",
                                    "x",
                                    "job",
                                    job))
                            .add(then.toEpochMilli(), Double.doubleToLongBits(0.5)))
                    .toList());

            JsonNode checkup = Run.of("doctor --format json --prometheus " + server.url() + " --at " + then)
                    .json();

            assertThat(checkup.findValuesAsText("code")).containsExactly("DUPLICATE_SCRAPERS");
            assertThat(checkup.get("fitToBill").asBoolean()).isTrue();
            assertThat(checkup.findValuesAsText("present")).containsExactly("true", "true", "false", "false");
            assertThat(Run.of("doctor --prometheus " + server.url()).out()).contains("NO_CARDS", "Not fit to bill");
        }
    }
}
