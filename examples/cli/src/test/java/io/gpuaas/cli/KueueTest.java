package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.gpuaas.adapter.kubernetes.KueueCluster;
import io.gpuaas.adapter.kubernetes.KueueObjects;
import io.gpuaas.allocation.queue.FairSharing;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.QueueState;
import io.gpuaas.allocation.queue.Waiting;
import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.testbed.ApiServer;
import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the model to what a real Kueue did, and to real traces. */
class KueueTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final ObjectMapper YAML = new YAMLMapper();

    @TempDir
    Path folder;

    private static Path example(String name) {
        return Needs.root().resolve("examples/queues/" + name);
    }

    private static KueueObjects recorded(String dump) {
        return KueueObjects.read(Needs.shared("kueue/" + dump), Needs.shared("kueue/objects-supporting.json"));
    }

    @TestFactory
    Stream<DynamicTest> everyRecordedScenarioAgreesAtEveryStep() throws IOException {
        List<Path> files = new ArrayList<>();
        for (String kind : List.of("scenarios", "fair", "topology")) {
            files.addAll(filesIn(Needs.shared("kueue/" + kind)));
        }
        assertThat(files).hasSizeGreaterThanOrEqualTo(79);
        return replayed(files);
    }

    /** These were recorded from Kueue 0.19.2 on random queues that have both. */
    @TestFactory
    Stream<DynamicTest> fairSharingAndTopologyAgreeTogether() throws IOException {
        return replayed(filesIn(Needs.root().resolve("examples/cli/src/test/resources/kueue/recorded")));
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> all = Files.list(folder)) {
            return all.sorted().toList();
        }
    }

    private Stream<DynamicTest> replayed(List<Path> files) {
        return files.stream()
                .map(file -> DynamicTest.dynamicTest(file.getFileName().toString(), () -> {
                    JsonNode scenario = JSON.readTree(file.toFile());
                    List<JsonNode> expected = new ArrayList<>();
                    scenario.get("steps").forEach(step -> expected.add(((ObjectNode) step).remove("expect")));
                    Path blind = Files.writeString(folder.resolve("blind.json"), scenario.toString());

                    assertThat(Run.of("replay --format json " + blind).json().get("steps"))
                            .containsExactlyElementsOf(expected);
                }));
    }

    private static Map<List<String>, Double> metric(String name, String... labels) throws IOException {
        Map<List<String>, Double> sums = new HashMap<>();
        for (String line : Files.readAllLines(Needs.shared("kueue/metrics.txt"))) {
            if (line.startsWith("kueue_" + name + "{")) {
                sums.merge(
                        Stream.of(labels)
                                .map(it -> line.replaceFirst(".*[{,]" + it + "=\"([^\"]*)\".*", "$1"))
                                .toList(),
                        Double.valueOf(line.substring(line.lastIndexOf(' '))),
                        Double::sum);
            }
        }
        assertThat(sums).isNotEmpty();
        return sums;
    }

    private static void assertAgreesWithMetrics(QueueState state) throws IOException {
        Function<List<String>, Stream<Waiting>> pending =
                key -> state.pending().stream().filter(it -> it.clusterQueue().equals(Optional.of(key.get(0))));

        metric("cluster_queue_resource_usage", "cluster_queue", "flavor", "resource")
                .forEach((key, value) -> assertThat(
                                state.usage(key.get(0), key.get(1), key.get(2)).doubleValue())
                        .as("%s", key)
                        .isEqualTo(value));
        metric("pending_workloads", "cluster_queue")
                .forEach((key, value) ->
                        assertThat(pending.apply(key)).as("%s", key).hasSize(value.intValue()));
        metric("cluster_queue_resource_pending", "cluster_queue", "resource")
                .forEach((key, value) -> assertThat(pending.apply(key)
                                .mapToDouble(
                                        it -> it.workload().request(key.get(1)).doubleValue())
                                .sum())
                        .as("%s", key)
                        .isEqualTo(value));
        metric("reserving_active_workloads", "cluster_queue")
                .forEach((key, value) -> assertThat(state.admitted().values())
                        .filteredOn(it -> it.clusterQueue().equals(key.get(0)))
                        .hasSize(value.intValue()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"objects.json", "objects-v1beta1.json"})
    void theStateOfADumpAgreesWithKueuesMetrics(String dump) throws IOException {
        QueueState state = recorded(dump).state();

        assertAgreesWithMetrics(state);
        assertAgreesWithMetrics(KueueObjects.read(Needs.shared("kueue/" + dump)).state());
        assertThat(state.queues()).isEqualTo(recorded("objects.json").queues());
        assertThat(state.findings()).isEmpty();
        assertThat(state.pending())
                .map(it -> it.reason().name())
                .containsExactly(
                        "QUOTA_IN_USE",
                        "TOO_LARGE",
                        "QUOTA_IN_USE",
                        "PREEMPTING",
                        "BEHIND_HEAD",
                        "QUEUE_HELD",
                        "NO_QUEUE");
        assertThat(state.after(Duration.ZERO).admitted())
                .containsKey("team-c/job-preemptor-a1772")
                .doesNotContainKey("team-c/job-being-evicted-63f2e");
    }

    @Test
    void aDumpsHistoryHasEachWorkloadsLastRun() {
        assertThat(recorded("objects.json").history().submissions())
                .hasSize(9)
                .map(it -> it.workload().name() + " " + it.length().toSeconds())
                .contains("team-a/job-succeeded-961c0 5", "team-b/job-readmitted-96b3e 25");
    }

    @Test
    void readsARealApiServer() throws Exception {
        Path crds = Needs.shared("kueue/crds");
        try (TestCluster cluster = new TestCluster(folder.resolve("servers"))) {
            String queues = "queues --format json --kubeconfig "
                    + Files.writeString(
                            folder.resolve("kubeconfig"),
                            cluster.server.kubeconfig(cluster.server.port(), ApiServer.ADMIN_TOKEN));
            Run.of(queues).assertFailed(1, "Is Kueue installed?");
            for (String plural : List.of("resourceflavors", "cohorts", "clusterqueues", "localqueues", "workloads")) {
                cluster.create(Files.readString(crds.resolve("kueue.x-k8s.io_" + plural + ".yaml")));
            }
            Stream.of("team-a", "team-b", "team-c")
                    .forEach(name ->
                            cluster.create("{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}"));
            for (String dump : List.of("objects-supporting.json", "objects.json")) {
                for (JsonNode object :
                        JSON.readTree(Needs.shared("kueue/" + dump).toFile()).get("items")) {
                    if (!object.get("kind").asText().equals("WorkloadPriorityClass")) {
                        cluster.createWithStatus(object);
                    }
                }
            }

            assertAgreesWithMetrics(KueueCluster.read(cluster.admin).state());
            assertThat(Run.of(queues).json().get("pending")).hasSize(7);

            // No flavor has a topology, but a change may give it one.
            cluster.create("{apiVersion: v1, kind: Node, metadata: {name: n1}}");
            cluster.create(
                    "{apiVersion: v1, kind: Pod, metadata: {namespace: team-a, name: p}, spec: {containers: [{name: c, image: i}]}}");
            cluster.create(
                    "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: team-a, name: kueue-manager-config}, data: {controller_manager_config.yaml: 'fairSharing: {}'}}");
            QueueSet read = KueueCluster.read(cluster.admin).queues();
            assertThat(read.nodes()).map(TopologyNode::name).containsExactly("n1");
            assertThat(read.fairSharing()).isNotEqualTo(FairSharing.OFF);
        }
    }

    @Test
    void aChangeIsTriedOnThePresentState() throws IOException {
        Path more = Files.writeString(folder.resolve("more.yaml"), """
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: Cohort
                metadata: {name: research}
                spec:
                  resourceGroups:
                    - coveredResources: [nvidia.com/gpu]
                      flavors: [{name: h100, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}, {name: a100, resources: [{name: nvidia.com/gpu, nominalQuota: 6}]}]
                """);
        Run run = Run.of("queues --format json --apply " + more + " --kueue " + Needs.shared("kueue/objects.json")
                + " --kueue " + Needs.shared("kueue/objects-supporting.json"));

        assertThat(run.json().get("admitted").findValuesAsText("workload"))
                .contains("team-a/job-reclaimed-ce785", "team-b/job-waiting-62d8d");
        assertThat(KueueObjects.read(example("fixed.yaml"))
                        .with(KueueObjects.read(Files.writeString(
                                folder.resolve("typo.yaml"),
                                Files.readString(example("fixed.yaml")).replace("name: ls", "name: sl"))))
                        .queues()
                        .findings())
                .singleElement()
                .asString()
                .contains("are added: ClusterQueue sl");
    }

    @Test
    void theAlibabaExampleGivesTheTracesTotalAndTheManualsFigures() throws Exception {
        Path usage = Files.writeString(
                folder.resolve("alibaba.csv"),
                Run.ofProcess(
                                Map.of(),
                                "",
                                "awk",
                                "-f",
                                example("alibaba.awk").toString(),
                                Needs.shared("traces/openb_pod_list_default.csv")
                                        .toString())
                        .out());
        String replay = "replay --usage " + usage + " --queues " + example("fixed.yaml") + " --queues "
                + example("cohort.yaml") + " --prices " + example("prices.yaml");
        JsonNode fixed = Run.of(replay + " --format json").json().at("/replays/0");

        assertThat(fixed.at("/total/heldGpuHours").asDouble()).isCloseTo(185_294_426_970L / 3.6e6, within(1e-8));
        assertThat(fixed.get("queues").findValuesAsText("workloads")).containsExactly("2510", "97", "6", "3590");
        assertThat(Files.readString(Needs.root().resolve("docs/guides/queues.md")))
                .contains(Run.of(replay).out().split("\n\n", -1)[1]);
    }

    @Test
    void aSlurmReportReplaysAllItsGpuTime() throws IOException {
        Path queues = Files.writeString(
                folder.resolve("users.yaml"),
                Files.readString(example("fixed.yaml"))
                        + IntStream.rangeClosed(10_000, 10_010)
                                .mapToObj(i ->
                                        "---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: ac"
                                                + i + "}, spec: {clusterQueue: ls}}\n")
                                .collect(Collectors.joining()));
        JsonNode total = Run.of("replay --format json --queue-by Account --sacct "
                        + Needs.shared("traces/sacct_gpu_sample.psv") + " --queues " + queues)
                .json()
                .at("/replays/0/total");

        assertThat(total.get("workloads").asInt()).isEqualTo(65);
        assertThat(total.get("heldGpuHours").decimalValue()).isEqualByComparingTo("933.3425");
    }

    @Test
    void theSmallExampleIsAsWorkedByHand() {
        Run run = Run.of("replay --format csv --usage " + example("jobs.csv") + " --queues " + example("fixed.yaml")
                + " --queues " + example("cohort.yaml") + " --prices " + example("prices.yaml"));

        // With fixed quotas the second sweep waits 6 h. In the cohort it loses 2 h to serve, and waits 2 h.
        assertThat(run.out())
                .contains(
                        "fixed.yaml,be,2,0,0,10800,21600,0,21600,0,72,0,36,90.00,USD",
                        "cohort.yaml,be,2,0,0,3600,7200,0,0,1,84,12,12,30.00,USD");
    }

    private Run scenarioWith(String right, String other) throws IOException {
        return Run.of("replay "
                + Files.writeString(
                        folder.resolve("s.yaml"),
                        Files.readString(example("scenario.yaml")).replace(right, other)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            metadata: {name: h100}   | metadata: {name: h200} | ClusterQueue search, spec.resourceGroups: there is no ResourceFlavor h100
            reclaimWithinCohort: Any | reclaim: Any           | ClusterQueue ads, spec.preemption.reclaim: unknown field
            Cohort: Any              | Cohort: All            | is none of Never, LowerPriority, Any
            nominalQuota: 8          | nominalQuota: -8       | flavors[0].resources[0]: nominalQuota must be zero or more
            pods: 2                  | replicas: 2            | steps[1].replicas: unknown field
            workload: sweep          | workload: train        | steps[1]: There is a workload train already
            cohortName: all | cohort: all | spec.cohort: unknown field
            pods: 2                  | affinity: {m: b}       | steps[1].affinity.m: unknown field
            pods: 2                  | tolerations: [{name: a}] | tolerations[0].name: unknown field
            pods: 2                  | requests: {nvidia.com/gpu: 1} | not both
            action: wait             | action: finish         | steps[3].workload: it is missing
            """)
    void refusesAFaultWithItsPlace(String right, String wrong, String message) throws IOException {
        scenarioWith(right, wrong).assertFailed(2, message);
    }

    @Test
    void saysThatWeightsNeedFairSharingAndTakesAnyLetterCase() throws IOException {
        assertThat(scenarioWith("cohortName: all", "cohortName: all\n      fairSharing: {weight: 2}")
                        .err())
                .contains("Weights change nothing");
        assertThat(scenarioWith("reclaimWithinCohort: Any", "ReclaimWithinCohort: ANY")
                        .out())
                .isEqualTo(scenarioWith("#", "#").out())
                .contains("by rank (InCohortReclamation)");
    }

    @Test
    void aPodAsksForItsHeaviestStepAndFinishedPodsHoldNothing() throws IOException {
        Path file = Files.writeString(folder.resolve("w.yaml"), Files.readString(example("fixed.yaml")) + """
                ---
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: Workload
                metadata: {name: pending, creationTimestamp: "2026-09-01T00:00:00Z"}
                spec:
                  queueName: q
                  podSets:
                    - count: 2
                      template:
                        spec:
                          overhead: {cpu: 100m}
                          initContainers:
                            - {restartPolicy: Always, resources: {requests: {cpu: 1, memory: 1Ki}}}
                            - {resources: {requests: {cpu: 4}}}
                          containers: [{resources: {requests: {cpu: 2, memory: 1Ki}, limits: {cpu: 9, nvidia.com/gpu: 1}}}]
                ---
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: Workload
                metadata: {name: half, creationTimestamp: "2026-09-01T00:00:00Z"}
                spec: {queueName: q, podSets: [{name: main, count: 4}]}
                status:
                  conditions: [{type: QuotaReserved, status: "True", lastTransitionTime: "2026-09-01T00:00:00Z"}]
                  admission: {clusterQueue: ls, podSetAssignments: [{name: main, flavors: {nvidia.com/gpu: gpu}, resourceUsage: {nvidia.com/gpu: 8}}]}
                  reclaimablePods: [{name: main, count: 3}]
                """);
        QueueState state = KueueObjects.read(file).state();

        assertThat(Stream.of("cpu", "memory", "nvidia.com/gpu")
                        .map(state.pending().get(0).workload()::request))
                .map(BigDecimal::toString)
                .containsExactly("10.2", "4096", "2");
        assertThat(state.usage("ls", "gpu", "nvidia.com/gpu")).isEqualByComparingTo("2");
    }

    @Test
    void writesTheConfigurationOfAMigPlan() throws IOException {
        String mig = "mig --model NVIDIA-A30 --pack 4g.24gb=4,2g.12gb=1 --fit 4,10%,2 --cards-per-node 2 --format ";
        Run parted = Run.of(mig + "mig-parted");

        assertThat(parted.out()).contains("# Label 1 node with nvidia.com/mig.config=gpuaas-1");
        assertThat(YAML.readTree(parted.out()).at("/mig-configs/gpuaas-1"))
                .isEqualTo(
                        YAML.readTree(
                                "[{devices: [0], mig-enabled: true, mig-devices: {1g.6gb: 2, 2g.12gb: 1}}, {devices: [1], mig-enabled: true, mig-devices: {4g.24gb: 1}}]"));
        assertThat(YAML.readTree(parted.out()).at("/mig-configs/gpuaas-3/1"))
                .isEqualTo(YAML.readTree("{devices: [1], mig-enabled: false}"));
        assertThat(YAML.readTree(
                                Run.of(mig + "time-slicing --replicas 1g.6gb=4").out())
                        .at("/sharing/timeSlicing/resources"))
                .isEqualTo(YAML.readTree("[{name: nvidia.com/mig-1g.6gb, replicas: 4}]"));
        Run.of("mig --model NVIDIA-A30 --check 2g.12gb@1").assertFailed(2, "can start only at [0, 2]");
    }
}
