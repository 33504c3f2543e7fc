package io.gpuaas.cost.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.model.finding.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostAdviceTest {
    @Test
    void podsThatSpanNumaNodesOrLackNvLinkGetAdvice(@TempDir Path folder) throws IOException {
        Files.copy(Path.of(System.getProperty("gpuaas.root"), "examples/topo.txt"), folder.resolve("topo.txt"));
        String stages = """
                host: topo.txt
                topologyPolicy: best-effort
                stages:
                  - {name: decode, kind: cpu, replicas: 1, rate: 10, cores: %d}
                  - {name: model, kind: gpu, replicas: 1, rate: 20, cards: %d}
                """;

        assertThat(advice(folder, stages.formatted(32, 2))).isEmpty();
        assertThat(advice(folder, stages.formatted(40, 2)))
                .singleElement()
                .asString()
                .contains("2 GPUs and 40 CPUs does not fit", "a pool of their own");
        assertThat(advice(folder, stages.formatted(8, 4))).first().asString().contains("For model", "over PCIe");
    }

    private static List<Finding> advice(Path folder, String yaml) throws IOException {
        return Pipeline.read(Files.writeString(folder.resolve("p.yaml"), yaml)).judgeRates().findings().stream()
                .filter(it -> it.code() == Finding.Code.HOST_LAYOUT)
                .toList();
    }
}
