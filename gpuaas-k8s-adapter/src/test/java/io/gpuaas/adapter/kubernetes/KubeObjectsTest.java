package io.gpuaas.adapter.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The objects are synthetic, after the device plugin's, HAMi's and the DRA driver's sources. */
class KubeObjectsTest {
    private static final Window HOUR = Window.parse("2026-09-01T00:00", "2026-09-01T01:00");
    private static final String H100 = "nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3";
    private static final String HAMI_NODE = node(
            "annotations: {hami.io/node-nvidia-register: '[{\"id\":\"GPU-0\",\"count\":10,\"devmem\":81920,\"devcore\":100,\"type\":\"NVIDIA H100 80GB HBM3\"}]'}",
            "nvidia.com/gpu: '10'");
    private static final String SLICE = """
            kind: ResourceSlice
            apiVersion: resource.k8s.io/v1
            metadata: {name: n-%1$s}
            spec:
              driver: gpu.nvidia.com
              nodeName: n
              pool: {name: n, generation: %1$s}
              devices:
              - name: gpu-0
                attributes: {uuid: {string: GPU-0}, productName: {string: NVIDIA A100-SXM4-40GB}}
                capacity: {memory: {value: 40Gi}}
              - name: gpu-1
                attributes: {uuid: {string: GPU-%1$s}, productName: {string: NVIDIA A100-SXM4-40GB}}
              - name: gpu-1-mig-3g20gb-9-4
                attributes: {uuid: {string: MIG-x}, parentUUID: {string: GPU-%1$s}, profile: {string: 3g.20gb}}
            ---
            """;

    @TempDir
    Path folder;

    private static String node(String metadata, String capacity) {
        return "{kind: Node, metadata: {name: n, " + metadata + "}, status: {capacity: {" + capacity + "}}}\n---\n";
    }

    private static String pod(String name, String metadata, String spec, String status) {
        return "{kind: Pod, metadata: {namespace: ns, name: " + name.split("/", -1)[0] + ", uid: " + name + ", "
                + metadata + "}, spec: {" + spec + "}, status: {" + status + "}}\n---\n";
    }

    private static String asking(String limits) {
        return "nodeName: n, containers: [" + container("main", limits) + "]";
    }

    private static String container(String name, String limits) {
        return "{name: " + name + ", resources: {limits: {" + limits + "}}}";
    }

    private static String ran(String from, String to) {
        return "phase: Succeeded, conditions: [{type: PodScheduled, status: 'True', lastTransitionTime: '2026-09-01T"
                + from + ":00Z'}], containerStatuses: [{state: {terminated: {finishedAt: '2026-09-01T" + to
                + ":00Z'}}}]";
    }

    private static String claim(String name, String result, String... pods) {
        return "{kind: ResourceClaim, apiVersion: resource.k8s.io/v1, metadata: {namespace: ns, name: " + name
                + "}, status: {reservedFor: ["
                + Stream.of(pods).map(uid -> "{uid: " + uid + "}").collect(Collectors.joining(","))
                + "], allocation: {devices: {results: [{driver: gpu.nvidia.com, pool: n, " + result + "}]}}}}\n---\n";
    }

    private static String claiming(String claim) {
        return "nodeName: n, resourceClaims: [{name: gpu, resourceClaimName: " + claim + "}]";
    }

    private Ledger read(Window window, String dump) throws IOException {
        return Meter.standard().read(KubeObjects.read(Files.writeString(folder.resolve("dump"), dump)), window);
    }

    private static BigDecimal held(String pod, Ledger ledger) {
        return ledger.where("pod", pod).usage().allocated().hours();
    }

    @Test
    void takesFabric8sOwnObjects() {
        List<HasMetadata> objects = new ArrayList<>(List.of(
                new NamespaceBuilder()
                        .withNewMetadata()
                        .withName("ns")
                        .addToLabels("team", "search")
                        .endMetadata()
                        .build(),
                new NodeBuilder()
                        .withNewMetadata()
                        .withName("n")
                        .addToLabels(Map.of(
                                "nvidia.com/gpu.product",
                                "Tesla-T4-SHARED",
                                "nvidia.com/gpu.count",
                                "1",
                                "nvidia.com/gpu.replicas",
                                "12"))
                        .endMetadata()
                        .withNewStatus()
                        .addToCapacity("nvidia.com/gpu", new Quantity("12"))
                        .endStatus()
                        .build()));
        for (int i = 0; i < 4; i++) {
            objects.add(new PodBuilder()
                    .withNewMetadata()
                    .withNamespace("ns")
                    .withName("p" + i)
                    .addToLabels("kueue.x-k8s.io/local-queue-name", "batch")
                    .endMetadata()
                    .withNewSpec()
                    .withNodeName("n")
                    .addNewContainer()
                    .withNewResources()
                    .addToLimits("nvidia.com/gpu", new Quantity("1"))
                    .endResources()
                    .endContainer()
                    .endSpec()
                    .build());
        }

        Ledger ledger = Meter.standard().read(KubeObjects.of(objects), HOUR);

        assertThat(ledger.usage().capacity()).contains(GpuTime.ofHours(1));
        assertThat(ledger.where("team", "search")
                        .where("queue", "ns/batch")
                        .usage()
                        .allocated())
                .isEqualTo(GpuTime.of(Share.of(1, 3), HOUR.duration()));
        assertThat(ledger.isProvisional()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GPU-0,NVIDIA,20480,25:;  | nvidia.com/gpumem: '20480', nvidia.com/gpucores: '25' | 0.25
            ''                       | nvidia.com/gpumem: '20480', nvidia.com/gpucores: '25' | 0.25
            GPU-0,NVIDIA,40960,10:;  | nvidia.com/gpumem-percentage: '50'                    | 0.5
            GPU-0,NVIDIA,8000,60:;   | nvidia.com/gpumem: 8k, nvidia.com/gpucores: '60'      | 0.6
            GPU-0,NVIDIA,1,0:;       | nvidia.com/gpumem: '20480'                            | 0.25
            GPU-0,NVIDIA,1,0:;       | nvidia.com/gpucores: '100'                            | 1
            GPU-0,NVIDIA,8192,0:;    | ''                                                    | 0.1
            nonsense                 | nvidia.com/gpumem: '20480'                            | 0.25
            """)
    void aHamiPodHoldsWhatItWasGivenAndNoLessThanItAskedFor(String annotation, String limits, BigDecimal hours)
            throws IOException {
        Ledger ledger = read(
                HOUR,
                HAMI_NODE
                        + pod(
                                "a",
                                "annotations: {hami.io/vgpu-devices-allocated: '" + annotation + "'}",
                                asking("nvidia.com/gpu: '1', " + limits),
                                ""));

        assertThat(ledger.where("card", "GPU-0")
                        .where("model", "NVIDIA-H100-80GB-HBM3")
                        .usage()
                        .allocated()
                        .hours())
                .isEqualTo(hours);
        assertThat(ledger.usage().unallocated()).contains(GpuTime.ofHours(BigDecimal.ONE.subtract(hours)));
    }

    @Test
    void readsHamisOlderListOfCards() throws IOException {
        Ledger ledger = read(
                HOUR,
                node(
                                "annotations: {hami.io/node-nvidia-register: 'GPU-0,10,16000,100,NVIDIA-Tesla T4,0,true:GPU-1,10,16000,100,NVIDIA-Tesla T4,0,true:'}",
                                "nvidia.com/gpu: '20'")
                        + pod(
                                "a",
                                "annotations: {hami.io/vgpu-devices-allocated: ';GPU-1,NVIDIA,4000,0:;'}",
                                "nodeName: n, containers: [{name: log}, "
                                        + container("main", "nvidia.com/gpu: '1', nvidia.com/gpumem: 4k") + "]",
                                ""));

        assertThat(ledger.where("model", "Tesla T4").usage().capacity()).contains(GpuTime.ofHours(2));
        assertThat(held("a", ledger.where("card", "GPU-1"))).isEqualTo("0.25");
    }

    @Test
    void onlyTheTimeFromBindingToTheEndCounts() throws IOException {
        String eight = asking("nvidia.com/gpu: '8'");
        Ledger ledger = read(
                Window.parse("2026-09-01T00:00", "2026-09-01T12:00"),
                node("labels: {" + H100 + "}", "nvidia.com/gpu: '16'")
                        + pod("pending", "creationTimestamp: '2026-09-01T10:00:00Z'", eight, "phase: Pending")
                        + pod("unbound", "", eight.replace("nodeName: n, ", ""), "phase: Pending")
                        + pod("done", "", eight, ran("00:00", "00:00"))
                        + pod("twice/1", "", asking("nvidia.com/gpu: '1'"), ran("00:00", "05:00"))
                        + pod("twice/2", "", asking("nvidia.com/gpu: '1'"), ran("07:00", "10:00")));

        assertThat(Stream.of("pending", "unbound", "done", "twice")
                        .map(pod -> held(pod, ledger).intValueExact()))
                .containsExactly(16, 0, 0, 8);
    }

    @ParameterizedTest
    @CsvSource({"false, 4", "true, 5"})
    void aSidecarCountsWithTheInitContainersThatStartAfterIt(boolean sidecarFirst, int cards) throws IOException {
        String init = container("load", "nvidia.com/gpu: '4'");
        String sidecar = container("proxy, restartPolicy: Always", "nvidia.com/gpu: '1'");
        String spec = asking("nvidia.com/gpu: '2'") + ", initContainers: ["
                + (sidecarFirst ? sidecar + "," + init : init + "," + sidecar) + "]";

        assertThat(held(
                        "a",
                        read(HOUR, node("labels: {" + H100 + "}", "nvidia.com/gpu: '8'") + pod("a", "", spec, ""))))
                .isEqualTo(BigDecimal.valueOf(cards));
    }

    @Test
    void draClaimsHoldTheirDevicesAndPodsOfOneClaimSplitIt() throws IOException {
        Ledger ledger = read(
                Window.parse("2026-09-01T00:00", "2026-09-01T07:00"),
                SLICE.formatted(2)
                        + SLICE.formatted(1)
                        + claim("whole", "device: gpu-0", "a", "b")
                        + claim("mig", "device: gpu-1-mig-3g20gb-9-4", "c")
                        + claim("watch", "device: gpu-0, adminAccess: true", "admin")
                        + pod("a", "", claiming("whole"), "")
                        + pod("b", "", claiming("whole"), ran("00:00", "02:00"))
                        + pod("c", "", claiming("mig"), "")
                        + pod("admin", "", claiming("watch"), "")
                        + pod("lost", "", claiming("gone"), ran("00:00", "01:00")));

        assertThat(Stream.of("a", "b", "c", "admin")
                        .map(pod -> held(pod, ledger).intValueExact()))
                .containsExactly(6, 1, 3, 0);
        assertThat(ledger.by("card").keySet()).map(Key::toString).containsExactly("card=GPU-0", "card=GPU-2");
        assertThat(ledger.usage().capacity()).contains(GpuTime.ofHours(14));
        assertThat(ledger.findings().toString())
                .contains("NOT_BOOKED", "ns/lost")
                .doesNotContain("OVERSOLD");
    }

    @Test
    void aClaimOnPartOfADeviceHoldsThatPartAndOneForAnExtendedResourceCountsOnce() throws IOException {
        Ledger ledger = read(
                HOUR,
                SLICE.formatted(1)
                        + claim("part", "device: gpu-0, shareID: s1, consumedCapacity: {memory: 10Gi}", "a")
                        + claim("made", "device: gpu-1", "b")
                        + pod("a", "", claiming("part"), "")
                        + pod(
                                "b",
                                "",
                                asking("nvidia.com/gpu: '1'"),
                                "extendedResourceClaimStatus: {resourceClaimName: made}"));

        assertThat(held("a", ledger)).isEqualTo("0.25");
        assertThat(held("b", ledger)).isEqualTo("1");
    }

    @Test
    void aPodWhoseNodeWasLostHoldsUntilItWasDisrupted() throws IOException {
        String status = "phase: Failed, startTime: '2026-09-01T00:00:00Z', containerStatuses: [{state: {running: {}}}],"
                + " initContainerStatuses: [{state: {terminated: {finishedAt: '2026-09-01T00:01:00Z'}}}],"
                + " conditions: [{type: DisruptionTarget, status: 'True', lastTransitionTime: '2026-09-01T00:30:00Z'}]";

        assertThat(held("a", read(HOUR, pod("a", "", asking("nvidia.com/gpu: '8'"), status))))
                .isEqualTo("4");
    }

    @Test
    void podsAloneKnowNoCapacity() throws IOException {
        Usage usage =
                read(HOUR, pod("a", "", asking("nvidia.com/gpu: '2'"), "")).usage();

        assertThat(usage.allocated()).isEqualTo(GpuTime.ofHours(2));
        assertThat(usage.capacity()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"apiVersion\":\"v1\",\"items\":[{\"kind\":\"Pod\",%1$s},{\"kind\":\"Service\"}],\"kind\":\"List\"}",
                "\ufeff\r\n{\"kind\":\"PodList\",\"items\":[{%1$s}]}",
                "{\"kind\":\"Pod\",%1$s}\n{\"kind\":\"Pod\",%1$s}",
                "# kubectl get pods\r\nitems:\r\n- {\"kind\":\"Pod\",%1$s}\r\nkind: List\r\n"
            })
    void readsEachFormThatKubectlPrints(String form) throws IOException {
        String pod =
                "\"metadata\":{\"name\":\"a\"},\"spec\":{\"nodeName\":\"n\",\"containers\":[{\"resources\":{\"limits\":{\"nvidia.com/gpu\":2}}}]}";

        assertThat(held("a", read(HOUR, form.formatted(pod)))).isEqualTo("2");
    }

    static Stream<Arguments> wrongDumps() {
        return Stream.of(
                Arguments.of("", "has no Kubernetes object"),
                Arguments.of("NAME READY\na 1/1", "it begins with 'NAME"),
                Arguments.of("{\"items\":[{\"kind\":\"Pod\"}", "not what kubectl"),
                Arguments.of("items:\n- {kind: Pod}", "may be cut short"),
                Arguments.of("{\"a\":" + "[".repeat(5000), "nesting depth"),
                Arguments.of(pod("a", "creationTimestamp: today", "", ""), "Pod ns/a (a): 'today' is no time"),
                Arguments.of(pod("a", "", asking("nvidia.com/gpu: many"), ""), "'many' is no quantity"),
                Arguments.of(
                        pod("a", "resourceVersion: '1'", "", "") + pod("a", "resourceVersion: '2'", "", ""),
                        "two states"));
    }

    @ParameterizedTest
    @MethodSource("wrongDumps")
    void refusesWhatIsNoDumpOfOneMoment(String dump, String cause) {
        assertThatThrownBy(() -> read(HOUR, dump))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("dump", cause);
    }

    @Test
    void aPodThatTheDefaultSchedulerPlacedGetsNothingForItsAnnotation() throws IOException {
        String half = "annotations: {gpu-fraction: '0.5'}";
        Path dump = Files.writeString(
                folder.resolve("kai.yaml"),
                node("labels: {" + H100 + "}", "nvidia.com/gpu: '1'")
                        + pod("a", half, "nodeName: n, schedulerName: kai-scheduler", "")
                        + pod("b", half, "nodeName: n, schedulerName: default-scheduler", ""));

        assertThat(Meter.standard().read(KubeObjects.read(dump), HOUR).by("pod").keySet())
                .map(String::valueOf)
                .containsExactly("pod=a");
    }

    /** The id of a device for passthrough is a hash of its address, and equal on all nodes that are alike. */
    @Test
    void aCardThatIsPassedThroughIsOneCardOfItsOwnNode() throws IOException {
        String slice = """
                {kind: ResourceSlice, apiVersion: resource.k8s.io/v1, metadata: {name: %1$s},
                 spec: {driver: gpu.nvidia.com, nodeName: %1$s, pool: {name: %1$s, generation: 1}, devices: [
                  {name: gpu-vfio-0, attributes: {type: {string: vfio}, uuid: {string: hash}, productName: {string: 'AD104GL [L4]'},
                   resource.kubernetes.io/pciBusID: {string: '0000:31:00.0'}}}]}}
                ---
                """;
        String claim = """
                {kind: ResourceClaim, apiVersion: resource.k8s.io/v1, metadata: {name: c, namespace: ns},
                 status: {allocation: {devices: {results: [{driver: gpu.nvidia.com, pool: n, device: gpu-vfio-0}]}}}}
                ---
                """;
        Path dump = Files.writeString(
                folder.resolve("vfio.yaml"),
                slice.formatted("n")
                        + slice.formatted("m")
                        + claim
                        + pod(
                                "vm",
                                "labels: {}",
                                "nodeName: n, resourceClaims: [{name: gpu, resourceClaimName: c}]",
                                ""));

        Usage usage = Meter.standard()
                .read(KubeObjects.read(dump), HOUR)
                .where("model", "NVIDIA L4")
                .usage();

        assertThat(usage.capacity()).contains(GpuTime.ofHours(2));
        assertThat(usage.allocated()).isEqualTo(GpuTime.ofHours(1));
    }

    @ParameterizedTest
    @CsvSource({
        "DisruptionTarget, PreemptionByScheduler, preempted",
        "TerminationTarget, WorkloadEvictedDueToPreempted, preempted",
        "TerminationTarget, WorkloadEvictedDueToPodsReadyTimeout, failed"
    })
    void aPodsConditionSaysWhetherItWasPreempted(String type, String reason, String outcome) throws IOException {
        String status = ran("00:00", "00:30")
                .replace("Succeeded", "Failed")
                .replace(
                        "conditions: [", "conditions: [{type: " + type + ", status: 'True', reason: " + reason + "}, ");

        Ledger ledger = read(
                HOUR,
                node("labels: {" + H100 + "}", "nvidia.com/gpu: '1'")
                        + pod("a", "labels: {}", asking("nvidia.com/gpu: '1'"), status));

        assertThat(ledger.where("outcome", outcome).usage().allocated().hours()).isEqualByComparingTo("0.5");
    }
}
