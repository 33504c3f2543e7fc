package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.gpuaas.adapter.gitops.RequestManifests;
import io.gpuaas.adapter.kubernetes.KueueObjects;
import io.gpuaas.allocation.queue.FairSharing;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.QueueState;
import io.gpuaas.allocation.queue.Waiting;
import io.gpuaas.allocation.queue.Workload;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.request.Catalog;
import io.gpuaas.cost.request.Decision;
import io.gpuaas.cost.request.GpuRequest;
import io.gpuaas.cost.request.Placement;
import io.gpuaas.cost.request.Portal;
import io.gpuaas.model.party.Queue;
import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fair sharing, topology and the settings that are refused, from files and the command line. */
class KueueTopologyTest {
    private static final String RACK = "example.com/rack";

    @TempDir
    Path folder;

    private static Path example(String name) {
        return Needs.root().resolve("examples/queues/" + name);
    }

    private Path racksWith(String more) throws IOException {
        return Files.writeString(
                folder.resolve("racks.yaml"), Files.readString(example("racks.yaml")) + "---\n" + more);
    }

    @Test
    void endlessPreemptionIsStoppedAndItsQueuesAndSettingsAreNamed() {
        assertThat(Run.of("replay " + Needs.shared("kueue/endless/fair-random-007.json"))
                        .err())
                .contains(
                        "PREEMPTION_LOOP",
                        "team-d (weight 2.3) preempts in team-a (weight 0.7)",
                        "reclaimWithinCohort: Any",
                        "LessThanInitialShare");
    }

    /** The dump is of a running Kueue 0.19.2, after the steps of the recording beside it. */
    @Test
    void aDumpGivesThePlacesThatKueueChose() throws IOException {
        Path files = Needs.root().resolve("examples/cli/src/test/resources/kueue");
        JsonNode steps = new ObjectMapper()
                .readTree(files.resolve("recorded/047-both.json").toFile())
                .get("steps");
        JsonNode expected = steps.get(steps.size() - 1).at("/expect/placed");

        QueueState state = KueueObjects.read(files.resolve("dump.json")).state();

        assertThat(state.queues().notModelled()).isEmpty();
        assertThat(state.queues().fairSharing()).isNotEqualTo(FairSharing.OFF);
        assertThat(expected).isNotEmpty();
        expected.properties()
                .forEach(it -> assertThat(new ObjectMapper()
                                .<JsonNode>valueToTree(state.admitted()
                                        .get("default/" + it.getKey())
                                        .placed()))
                        .isEqualTo(it.getValue()));
        assertThat(state.after(Duration.ZERO).admitted()).isEqualTo(state.admitted());
    }

    @Test
    void podsThatKueueDidNotPlaceTakeRoomAndThoseThatItDidCountOnce() throws IOException {
        String pod =
                "{apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {%s}}, spec: {nodeName: %s, containers: [{resources: {limits: {nvidia.com/gpu: %d}}}]}, status: {phase: %s}}\n---\n";
        Path dump = racksWith(pod.formatted("other", "", "n1", 3, "Running")
                + pod.formatted("done", "", "n2", 8, "Succeeded")
                + pod.formatted("placed", "kueue.x-k8s.io/podset-required-topology: " + RACK, "n3", 2, "Running")
                + """
                apiVersion: kueue.x-k8s.io/v1beta1
                kind: Workload
                metadata: {name: old, creationTimestamp: "2026-09-01T00:00:00Z"}
                spec: {queueName: q, podSets: [{name: main, count: 1}]}
                status:
                  conditions: [{type: QuotaReserved, status: "True", lastTransitionTime: "2026-09-01T00:00:00Z"}]
                  admission:
                    clusterQueue: ads
                    podSetAssignments:
                      - name: main
                        flavors: {nvidia.com/gpu: h100}
                        resourceUsage: {nvidia.com/gpu: 2}
                        topologyAssignment: {levels: [kubernetes.io/hostname], domains: [{values: [n3], count: 1}]}
                """);

        JsonNode rack = Run.of("queues --format json --kueue " + dump).json().at("/usableCapacity/1");

        assertThat(rack)
                .hasToString(
                        "{\"flavor\":\"h100\",\"level\":\"example.com/rack\",\"freeGpus\":27,\"domain\":\"r2\",\"largestJob\":14,\"largestOnEmptyNodes\":8}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kind: Configuration | kind: Configuration\\nfeatureGates: {TASBalancedPlacement: true} | TASBalancedPlacement
            kind: Configuration | kind: Configuration\\nfeatureGates: {TASProfileMixed: false} | TASProfileMixed
            kind: Configuration | kind: Configuration\\nresources: {transformations: [{input: a}]} | resources.transformations
            kind: Configuration | kind: Configuration\\nwaitForPodsReady: {blockAdmission: true} | blockAdmission
            cohortName: all | admissionScope: {admissionMode: UsageBasedAdmissionFairSharing} | admissionScope
            cohortName: all | admissionChecksStrategy: {admissionChecks: [{name: a}]} | admissionChecksStrategy
            """)
    void aSettingThatIsNotModelledIsRefusedByNameButItsQueuesAreShown(String right, String other, String name)
            throws IOException {
        Path queues = Files.writeString(
                folder.resolve("q.yaml"),
                Files.readString(example("racks.yaml")).replace(right, other.replace("\\n", "\n")));

        Run.of("replay --usage " + example("training.csv") + " --queues " + queues)
                .assertFailed(2, name);
        assertThat(Run.of("queues --kueue " + queues).err()).contains("NOT_MODELLED", name);
    }

    @Test
    void aScenarioRefusesSlices() throws IOException {
        Path file = Files.writeString(
                folder.resolve("s.yaml"),
                Files.readString(example("scenario.yaml")).replace("pods: 2", "topology: {podSetSliceSize: 2}"));

        Run.of("replay " + file).assertFailed(2, "topology.podSetSliceSize: this is not modelled");
    }

    @Test
    void theConfigurationIsReadFromItsConfigMap() throws IOException {
        Path dump = racksWith("""
                apiVersion: v1
                kind: ConfigMap
                metadata: {name: kueue-manager-config}
                data:
                  controller_manager_config.yaml: |
                    fairSharing: {preemptionStrategies: [LessThanInitialShare]}
                    featureGates: {LocalQueueMetrics: false, TASProfileMixed: true}
                    resources: {excludeResourcePrefixes: [pods]}
                """);

        QueueSet queues = KueueObjects.read(dump).queues();

        assertThat(queues.fairSharing()).isEqualTo(FairSharing.INITIAL_SHARE);
        assertThat(queues.notModelled()).isEmpty();
    }

    @Test
    void aNamespaceSelectorKeepsOtherNamespacesOut() throws IOException {
        String local =
                "---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: q, namespace: %s}, spec: {clusterQueue: ads}}\n";
        Path dump = Files.writeString(
                folder.resolve("q.yaml"),
                Files.readString(example("racks.yaml"))
                                .replace(
                                        "namespaceSelector: {}",
                                        "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: in}}")
                        + local.formatted("in")
                        + local.formatted("out")
                        + local.formatted("out").replace("name: q", "name: own"));

        QueueState state = KueueObjects.read(dump)
                .state()
                .submit(Workload.of("a", "in/q", 1))
                .submit(Workload.of("b", "out/q", 1))
                .submit(Workload.of("c", "own", 1))
                .submit(Workload.of("d", "q", 1));

        assertThat(state.admitted()).containsOnlyKeys("a", "d");
        assertThat(state.waiting("b").orElseThrow().message()).contains("namespaceSelector");
    }

    /** With tune on r1 and rank on r2, train waits from 10:00 until rank ends at 13:00. */
    @Test
    void aRequiredRackCostsThreeHoursOfWaiting() {
        Run run = Run.of("replay --format csv --usage " + example("training.csv") + " --queues " + example("racks.yaml")
                + " --prices " + example("prices.yaml") + " --topology required=" + RACK);

        assertThat(run.out())
                .contains(
                        "racks.yaml,search,2,0,0,0,0,0,0,0,40,0,0,0.00,USD,100.00",
                        "racks.yaml + topology,search,2,0,0,5400,10800,0,10800,0,40,0,48,120.00,USD,100.00");
    }

    @Test
    void aQuoteKnowsThatNoRackHasRoomAndItsJobAsksForOne() throws IOException {
        QueueState state = KueueObjects.read(
                        racksWith(
                                "{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: gpus, namespace: search}, spec: {clusterQueue: search}}"))
                .state()
                .submit(Workload.of("a", "ads", 8).withTimeLimit(Duration.ofHours(2)))
                .submit(Workload.of("b", "ads", 8))
                .submit(Workload.of("c", "search", 1))
                .finish("b");
        Portal portal = Portal.of(Catalog.parse("""
                images: [tool]
                teams: [{name: search, namespace: search, queues: [gpus], users: [ci-bot], maxGpus: 32, maxHours: 24}]
                offers: [{cluster: east, flavor: h100, model: NVIDIA H100}]
                """), RateCard.flat("USD 1"), Map.of("east", state));

        Decision decision = portal.decide(
                GpuRequest.parse(
                        "{name: t, team: search, user: ci-bot, image: tool, gpus: 8, pods: 2, hours: 1, topology: {required: "
                                + RACK + "}}"),
                ZonedDateTime.parse("2026-09-01T00:00:00Z"));

        Placement placement = decision.placement().orElseThrow();
        assertThat(placement.waiting().orElseThrow().reason()).isEqualTo(Waiting.Reason.NO_ROOM);
        assertThat(placement.startsWithin()).contains(Duration.ofHours(2));
        assertThat(new YAMLMapper()
                        .readTree(RequestManifests.of(decision).toYaml())
                        .at("/spec/template/metadata/annotations"))
                .hasToString("{\"kueue.x-k8s.io/podset-required-topology\":\"example.com/rack\"}");
    }

    private static String workload(String name, String queue, String more) {
        return "{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: " + name
                + ", creationTimestamp: '2026-09-01T00:00:00Z'" + more
                + "}, spec: {queueName: " + queue
                + ", podSets: [{template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 8}}}]}}}]}}\n---\n"
                + "{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: q}, spec: {clusterQueue: ads}}\n---\n";
    }

    @Test
    void anAdmissionGateHoldsItsWorkload() throws IOException {
        QueueState state = KueueObjects.read(racksWith(
                        workload("w", "q", ", annotations: {kueue.x-k8s.io/admission-gated-by: example.com/budget}")))
                .state();

        assertThat(state.after(Duration.ZERO).waiting("default/w").orElseThrow().reason())
                .isEqualTo(Waiting.Reason.QUEUE_HELD);
    }

    @Test
    void aReplayIgnoresWhatHoldsANodeOnlyJustNow() throws IOException {
        Path busy = Files.writeString(
                folder.resolve("busy.yaml"),
                Files.readString(example("racks.yaml"))
                                .replace("hostname: n1}}", "hostname: n1}}\nspec: {unschedulable: true}")
                        + "---\n{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {nodeName: n2, containers: [{resources: {limits: {nvidia.com/gpu: 8}}}]}}");

        Run run = Run.of("replay --format json --usage " + example("training.csv") + " --queues " + busy);

        assertThat(run.json().at("/replays/0/total/queuedGpuHours").asInt(-1)).isZero();
        assertThat(run.err()).contains("PARTIAL_HISTORY", "n1, n2");
        assertThat(KueueObjects.read(busy)
                        .state()
                        .submit(Workload.of("all", "ads", 4, 8))
                        .waiting("all")
                        .orElseThrow()
                        .reason())
                .isEqualTo(Waiting.Reason.NO_ROOM);
    }

    @Test
    void aSettingOfAnUnrelatedQueueStopsNoOtherQueue() throws IOException {
        QueueState state = KueueObjects.read(racksWith("""
        {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: burst}, spec: {admissionChecksStrategy: {admissionChecks: [{name: a}]}}}
        """)).state();

        assertThat(state.around(Queue.parse("ads"))
                        .submit(Workload.of("w", "ads", 8))
                        .admitted())
                .containsKey("w");
        assertThatThrownBy(() -> state.around(Queue.parse("burst")).submit(Workload.of("w", "burst", 8)))
                .hasMessageContaining("admission checks");
    }

    @Test
    void withNoTopologyTheHostsAreKnownByTheirPods() throws IOException {
        Path plain = Files.writeString(
                folder.resolve("plain.yaml"),
                Files.readString(example("racks.yaml"))
                                .replace(", topologyName: site", "")
                                .replace(
                                        "hostname: n1}}",
                                        "hostname: n1}}\nspec: {taints: [{key: repair, effect: NoSchedule}]}")
                        + "---\n{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {nodeName: n2, containers: [{resources: {limits: {nvidia.com/gpu: 5}}}]}}");

        assertThat(KueueObjects.read(plain).state().usableCapacity())
                .singleElement()
                .hasToString("h100 has 19 free GPUs, and 8 within one kubernetes.io/hostname");
    }
}
