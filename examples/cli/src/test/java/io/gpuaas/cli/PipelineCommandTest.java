package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.testbed.Needs;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PipelineCommandTest {
    private static final String EXAMPLE = "pipeline " + Needs.root().resolve("examples/pipeline.yaml");

    @Test
    void theExampleIsLimitedByPreprocessing() throws IOException {
        JsonNode report = Run.of(EXAMPLE + " --target 300 --format json").json();

        assertThat(report.get("limit").asText()).isEqualTo("preprocess");
        assertThat(report.get("moreGpus").asText()).isEqualTo("wouldNotHelp");
        assertThat(report.get("throughput").intValue()).isEqualTo(120);
        // For 375 a second: 1 gateway of 1 core, 10 preprocessors of 4, 2 postprocessors of a half, and 4 models.
        assertThat(report.get("cores").intValue()).isEqualTo(42);
        assertThat(report.get("cards").intValue()).isEqualTo(4);
        assertThat(report.get("unsplitCards").intValue()).isEqualTo(10);
        assertThat(report.get("latencySeconds").decimalValue()).isEqualByComparingTo("0.19");
    }

    @Test
    void flagsThatWouldBeIgnoredAreRefused() {
        Run.of("pipeline").assertFailed(2, "Give a file of stages");
        Run.of(EXAMPLE + " --month 2026-09").assertFailed(2, "need --prometheus");
        Run.of(EXAMPLE + " --served 10").assertFailed(2, "belongs to metrics or traces");
        Run.of(EXAMPLE + " --headroom 10%").assertFailed(2, "needs --target");
        Run.of(EXAMPLE + " --target NaN").assertFailed(2, "The target");
        Run.of("pipeline --traces nowhere.jsonl").assertFailed(2, "no such file");
        Run.of("pipeline --traces a.jsonl b.jsonl").assertFailed(2, "Put --traces before each file");
    }
}
