package io.gpuaas.allocation.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostLayoutTest {
    /** Two pairs of cards, each with NVLink and 32 CPUs. */
    private static final Path MATRIX = Path.of(System.getProperty("gpuaas.root"), "examples/topo.txt");

    private static final String ZONES = """
            apiVersion: topology.node.k8s.io/v1alpha2
            kind: NodeResourceTopology
            attributes: [{name: topologyManagerPolicy, value: single-numa-node}]
            zones:
              - {name: node-0, type: Node, resources: [{name: cpu, capacity: "32", available: "4"}, {name: nvidia.com/gpu, capacity: "2", available: "2"}]}
              - {name: node-1, type: Node, resources: [{name: cpu, capacity: "32", available: "30"}, {name: nvidia.com/gpu, capacity: "2", available: "1"}]}
            """;

    @ParameterizedTest
    @CsvSource({
        "2, 32, SINGLE_NUMA_NODE, true, true, true",
        "2, 33, SINGLE_NUMA_NODE, false, false, true",
        "2, 32.5, SINGLE_NUMA_NODE, false, true, true",
        "4, 8, BEST_EFFORT, false, true, false",
        "4, 8, RESTRICTED, false, false, false",
        "4, 40, RESTRICTED, false, true, false"
    })
    void theMatrixGivesNumaNodesAndLinks(
            int gpus,
            double cpus,
            HostLayout.Policy policy,
            boolean fitsOne,
            boolean isAdmitted,
            boolean sharesNvLink) {
        HostFit fit = HostLayout.read(MATRIX).withPolicy(policy).fit(gpus, cpus);

        assertThat(List.of(fit.fitsOneNumaNode(), fit.isAdmitted(), fit.sharesNvLink()))
                .containsExactly(Optional.of(fitsOne), Optional.of(isAdmitted), Optional.of(sharesNvLink));
    }

    @Test
    void aMatrixFromATerminalReadsTheSame() throws IOException {
        String pasted = "$ nvidia-smi topo -m\r\n"
                + Files.readString(MATRIX)
                        .replaceFirst("GPU0", "\u001b[4mGPU0")
                        .replace("\t", "   ")
                        .replace("\n", "\r\n")
                + "\r\nLegend:\r\n  X = Self";

        assertThat(HostLayout.parse(pasted).fit(2, 32))
                .isEqualTo(HostLayout.read(MATRIX).fit(2, 32));
    }

    @Test
    void whatASourceDoesNotTellIsUnknown() throws IOException {
        HostFit inAVm = HostLayout.parse(Files.readString(MATRIX).replace("\t0\t\t", "\t0-1\t\t"))
                .fit(2, 1);

        assertThat(List.of(
                        inAVm.fitsOneNumaNode(),
                        inAVm.isAdmitted(),
                        HostLayout.parse(ZONES).fit(2, 1).sharesNvLink()))
                .containsOnly(Optional.empty());
    }

    @Test
    void zonesKnowWhatIsFreeAndThePolicy(@TempDir Path folder) throws IOException {
        HostLayout host = HostLayout.read(MATRIX, Files.writeString(folder.resolve("nrt.yaml"), ZONES));

        assertThat(host.fit(2, 8))
                .hasToString(
                        "A pod of 2 GPUs and 8 CPUs does not fit one NUMA node. Under the policy single-numa-node the kubelet rejects it. Its cards can share NVLink.");
        assertThat(host.fit(1, 8).isAdmitted()).contains(true);
    }

    @Test
    void aMatrixThatIsCutShortIsRefused() throws IOException {
        String half = String.join("\n", Files.readAllLines(MATRIX).subList(0, 3));

        assertThatThrownBy(() -> HostLayout.parse(half)).hasMessageContaining("the whole matrix");
    }

    @Test
    void aHostThatIsFullOrTooSmallIsToldFromABadLayout() {
        HostLayout busy = HostLayout.parse(ZONES).withPolicy(HostLayout.Policy.BEST_EFFORT);

        assertThat(busy.fit(1, 35)).hasToString("A pod of 1 GPU and 35 CPUs is more than the host has free.");
        assertThat(busy.fit(1, 35).isAdmitted()).contains(false);
        assertThat(busy.whenEmpty().fit(2, 32).fitsOneNumaNode()).contains(true);
        assertThat(HostLayout.read(MATRIX).fit(5, 1).sharesNvLink()).isEmpty();
    }

    @Test
    void aBlankColumnOfCpusIsNotReadAsOneCpu() throws IOException {
        assertThat(HostLayout.parse(Files.readString(MATRIX).replace("16-31,48-63", "") + "Legend:")
                        .fit(2, 8)
                        .fitsOneNumaNode())
                .isEmpty();
    }
}
