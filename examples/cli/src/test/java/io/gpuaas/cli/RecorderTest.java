package io.gpuaas.cli;

import static io.gpuaas.cli.TestCluster.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.PolicyRuleBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.gpuaas.adapter.kubernetes.Recorder;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Cable;
import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The recorder against a real kube-apiserver and etcd, under the role that is shipped. */
class RecorderTest {
    private static final String H100 = "nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3";
    private static final Duration SLOWEST_EVENT = Duration.ofSeconds(3);

    @TempDir
    static Path servers;

    private static TestCluster cluster;

    @TempDir
    Path folder;

    private final List<Process> recorders = new ArrayList<>();

    @BeforeAll
    static void startCluster() throws Exception {
        cluster = new TestCluster(servers);
        cluster.node("whole", 16, H100 + ", nvidia.com/gpu.count: '16'");
        cluster.node("sliced", 4, H100 + "-SHARED, nvidia.com/gpu.count: '1', nvidia.com/gpu.replicas: '4'");
        cluster.node("dra", 0, "");
        cluster.create("""
                {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: dra}, spec: {driver: gpu.nvidia.com,
                 nodeName: dra, pool: {name: dra, generation: 1, resourceSliceCount: 1}, devices: [{name: gpu-0,
                 attributes: {uuid: {string: GPU-dra}, productName: {string: NVIDIA H100 80GB HBM3}}}]}}""");
    }

    @AfterAll
    static void stopCluster() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @AfterEach
    void stopRecorders() {
        recorders.forEach(Process::destroyForcibly);
    }

    private Process record(Cable cable) throws IOException {
        Path kubeconfig = Files.writeString(
                folder.resolve("kubeconfig"), cluster.server.kubeconfig(cable.port(), cluster.recorderToken));
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "record",
                        "--out=" + folder.resolve("books"),
                        "--kubeconfig=" + kubeconfig,
                        "--cluster=prod",
                        "--interval=400ms")
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
                .start();
        recorders.add(process);
        return process;
    }

    /** Waits until the ledger has passed the present second, and returns a moment that it holds. */
    private Instant awaitBooks() throws InterruptedException {
        Instant next = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
        await("the ledger to reach " + next, () -> {
            Instant probe =
                    Collections.max(List.of(next, Instant.now().minusSeconds(4).truncatedTo(ChronoUnit.MILLIS)));
            return LedgerFiles.read(Window.of(probe, probe.plusMillis(1)), folder.resolve("books"))
                    .usage()
                    .unobserved()
                    .orElseThrow()
                    .isZero();
        });
        return Instant.now().truncatedTo(ChronoUnit.MILLIS);
    }

    private static GpuTime cards(int count, Instant from, Instant to) {
        return GpuTime.of(Share.WHOLE, Duration.between(from, to).multipliedBy(count));
    }

    private static Usage of(String pod, Ledger ledger) {
        return ledger.where("pod", pod).usage();
    }

    private HttpServer exporterOn(String node) throws IOException {
        HttpServer exporter = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        exporter.createContext("/metrics", exchange -> {
            byte[] page =
                    "DCGM_FI_PROF_SM_ACTIVE{UUID=\"GPU-s\",modelName=\"NVIDIA H100 80GB HBM3\",Hostname=\"exporter\"} 0.75\n"
                            .getBytes(UTF_8);
            exchange.sendResponseHeaders(200, page.length);
            exchange.getResponseBody().write(page);
            exchange.close();
        });
        exporter.start();
        Pod pod = (Pod) cluster.create(
                "{apiVersion: v1, kind: Pod, metadata: {namespace: gpu-operator, name: exporter, labels: {app: nvidia-dcgm-exporter}},"
                        + " spec: {nodeName: " + node
                        + ", containers: [{name: c, image: x, ports: [{name: metrics, containerPort: "
                        + exporter.getAddress().getPort() + "}]}]}}");
        cluster.admin
                .resource(new PodBuilder(pod)
                        .editStatus()
                        .withPhase("Running")
                        .withPodIP("127.0.0.1")
                        .endStatus()
                        .build())
                .updateStatus();
        return exporter;
    }

    private static Instant bindWithClaim(String pod) {
        cluster.create("{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {namespace: ns, name: claim},"
                + " spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}}");
        Instant bound = cluster.bind(
                pod,
                "dra",
                "containers: [{name: main, image: x}], resourceClaims: [{name: gpu, resourceClaimName: claim}]");
        String status = "{\"status\": {\"reservedFor\": [{\"resource\": \"pods\", \"name\": \"" + pod
                + "\", \"uid\": \"" + cluster.pod(pod).getMetadata().getUid()
                + "\"}], \"allocation\": {\"devices\": {\"results\": [{\"request\": \"gpu\", \"driver\": \"gpu.nvidia.com\", \"pool\": \"dra\", \"device\": \"gpu-0\"}]}}}}";
        cluster.admin
                .genericKubernetesResources("resource.k8s.io/v1", "ResourceClaim")
                .inNamespace("ns")
                .withName("claim")
                .subresource("status")
                .patch(PatchContext.of(PatchType.JSON_MERGE), status);
        return bound;
    }

    @Test
    void theLedgerMatchesTheTruthThroughABrokenWatchAndAKill() throws Exception {
        HttpServer exporter = exporterOn("sliced");
        try (Cable cable = new Cable(cluster.server.port())) {
            cluster.bind("long", "whole", 2);
            cluster.bind("replica", "sliced", 1);
            bindWithClaim("claimer");
            cluster.bind("vanishes", "whole", 1);
            cluster.bind("ends-while-killed", "whole", 1);
            Process first = record(cable);
            Instant start = awaitBooks();

            Instant quickBound = cluster.bind("quick", "whole", 4);
            Instant firstBound = cluster.bind("twice", "whole", 1);
            awaitBooks();
            Instant quickFinished = cluster.finish("quick");
            Instant firstDeleted = cluster.delete("twice");
            Instant claimerFinished = cluster.finish("claimer");
            cluster.admin
                    .genericKubernetesResources("resource.k8s.io/v1", "ResourceClaim")
                    .inNamespace("ns")
                    .withName("claim")
                    .delete();
            awaitBooks();

            cable.pull();
            Instant pulled = Instant.now();
            Instant vanished = cluster.delete("vanishes");
            cluster.bind("ghost", "whole", 3);
            Thread.sleep(1200);
            cluster.delete("ghost");
            Instant secondBound = cluster.bind("twice", "whole", 1);
            Thread.sleep(1000);
            Instant plugged = Instant.now();
            cable.plug();
            awaitBooks();

            first.destroyForcibly().waitFor();
            Instant killed = Instant.now();
            Thread.sleep(1100);
            Instant endedWhileKilled = cluster.finish("ends-while-killed");
            Instant bornBound = cluster.bind("born-while-killed", "whole", 2);
            Instant restarted = Instant.now();
            Process second = record(cable);
            Instant end = awaitBooks();
            second.destroy();
            second.waitFor();

            Ledger ledger = LedgerFiles.read(Window.of(start, end), folder.resolve("books"));
            String log = Files.readString(folder.resolve("log"));
            assertThat(ledger.where("cluster", "prod").usage().capacity())
                    .as(log)
                    .contains(cards(18, start, end));
            assertThat(of("long", ledger).allocated()).isEqualTo(cards(2, start, end));
            assertThat(of("replica", ledger).allocated())
                    .isEqualTo(GpuTime.of(Share.of(1, 4), Duration.between(start, end)));
            assertThat(of("replica", ledger).utilization()).hasValue(0.75);
            assertThat(of("claimer", ledger.where("card", "GPU-dra")).allocated())
                    .isEqualTo(cards(1, start, claimerFinished));
            assertThat(of("quick", ledger).allocated())
                    .isEqualTo(cards(4, Collections.max(List.of(start, quickBound)), quickFinished));
            assertThat(of("ends-while-killed", ledger).allocated()).isEqualTo(cards(1, start, endedWhileKilled));
            assertThat(of("born-while-killed", ledger).allocated()).isEqualTo(cards(2, bornBound, end));
            GpuTime twice = cards(1, Collections.max(List.of(start, firstBound)), firstDeleted)
                    .plus(cards(1, secondBound, end));
            assertThat(of("twice", ledger).allocated())
                    .isBetween(twice, twice.plus(GpuTime.of(Share.WHOLE, SLOWEST_EVENT)));
            assertThat(ledger.where("pod", "twice").by("pod_uid")).hasSize(2);
            assertThat(ledger.where("team", "search").usage().allocated())
                    .isEqualTo(ledger.usage().allocated());

            // What could not be seen is neither billed nor called free.
            assertThat(of("vanishes", ledger).allocated())
                    .isBetween(cards(1, start, quickFinished), cards(1, start, vanished));
            assertThat(of("ghost", ledger).allocated()).isEqualTo(GpuTime.ZERO);
            for (Window blind : List.of(Window.of(pulled, plugged), Window.of(killed, restarted))) {
                Usage usage = ledger.during(blind).usage();
                assertThat(usage.unallocated()).contains(GpuTime.ZERO);
                assertThat(usage.estimated()).isEqualTo(usage.allocated());
            }
            Usage seen = ledger.during(Window.of(start, quickFinished)).usage();
            assertThat(seen.estimated().plus(seen.unobserved().orElseThrow())).isEqualTo(GpuTime.ZERO);
            assertThat(ledger.findings())
                    .map(Finding::code)
                    .containsExactlyInAnyOrder(Finding.Code.NO_ACTIVITY, Finding.Code.LIFECYCLE_GAP);
            assertThat(log).contains("A watch broke", "watched again").doesNotContain(cluster.recorderToken, "\tat ");
        } finally {
            cluster.admin.pods().inNamespace("gpu-operator").withGracePeriod(0).delete();
            exporter.stop(0);
        }
    }

    @Test
    void embeddedItBooksUpToItsCloseAndLeavesNoThread() throws Exception {
        Instant start;
        Instant closing;
        try (KubernetesClient client = cluster.client(cluster.server.port(), cluster.recorderToken)) {
            try (Recorder recorder = Recorder.builder(client, folder).start()) {
                start = recorder.recordedUntil();
                assertThatThrownBy(() -> Recorder.builder(client, folder).start())
                        .hasMessageContaining("Another recorder");
                closing = Instant.now().plusMillis(5).truncatedTo(ChronoUnit.MILLIS);
                Thread.sleep(10);
            }
            assertThat(client.nodes().list().getItems()).hasSize(3);
        }

        assertThat(LedgerFiles.read(Window.of(start, closing), folder).usage().capacity())
                .contains(cards(18, start, closing));
        assertNoThreadIsLeft();
    }

    private static void assertNoThreadIsLeft() {
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(it -> it.getName().startsWith("gpuaas-recorder"));
    }

    @Test
    void anInterruptedCloseSaysSoAndLeavesNoThreadAtASilentExporter() throws Exception {
        try (KubernetesClient client = cluster.client(cluster.server.port(), cluster.recorderToken);
                ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Recorder recorder = Recorder.builder(client, folder)
                    .exporter("http://127.0.0.1:" + silent.getLocalPort())
                    .start();
            try (Socket scrape = silent.accept()) {
                assertThat(scrape.getInputStream().read()).isEqualTo('G');
                Thread.currentThread().interrupt();

                assertThatThrownBy(recorder::close).hasMessageContaining("Nothing was booked after");
                assertThat(Thread.interrupted()).isTrue();
                assertNoThreadIsLeft();
            }
        }
    }

    @Test
    void whatAFullDiskRefusesIsBookedOnceThereIsRoom() throws Exception {
        Path full = Path.of("/dev/full");
        assumeTrue(Files.exists(full));
        Instant start;
        Instant end;
        try (KubernetesClient client = cluster.client(cluster.server.port(), cluster.recorderToken);
                Recorder recorder = Recorder.builder(client, folder)
                        .interval(Duration.ofMillis(200))
                        .start()) {
            start = recorder.recordedUntil();
            await("the first file", () -> recorder.recordedUntil().isAfter(start));
            await("a write to fail", () -> {
                Path draft = folder.resolve("." + LocalDate.now(ZoneOffset.UTC) + ".ledger.draft");
                try {
                    Files.createSymbolicLink(draft, full);
                } catch (FileAlreadyExistsException stillThere) {
                    // The recorder removes it after each write.
                }
                return recorder.problem().orElse("").contains("could not be written");
            });
            end = Instant.now().truncatedTo(ChronoUnit.MILLIS);
            await("the books to catch up", () -> recorder.recordedUntil().isAfter(end));
        }

        Usage usage = LedgerFiles.read(Window.of(start, end), folder).usage();
        assertThat(usage.capacity()).contains(cards(18, start, end));
        assertThat(usage.unobserved().orElseThrow().isZero()).isTrue();
    }

    @Test
    void aDeletionThatIsHeardAfterAStallIsNotDatedByItsArrival() throws Exception {
        AtomicLong stalled = new AtomicLong();
        InstantSource jumping = () -> Instant.now().plusSeconds(stalled.get());
        Instant bound = cluster.bind("stalled", "whole", 1);
        Instant start;
        try (KubernetesClient client = cluster.client(cluster.server.port(), cluster.recorderToken);
                Recorder recorder = Recorder.builder(client, folder)
                        .clock(jumping.withZone(ZoneOffset.UTC))
                        .start()) {
            start = recorder.recordedUntil();
            stalled.set(600);
            cluster.delete("stalled");
        }

        Ledger ledger = LedgerFiles.read(Window.of(start, bound.plusSeconds(600)), folder);
        assertThat(ledger.holdings().filter(it -> it.owner().toString().equals("ns/stalled")))
                .allSatisfy(it -> assertThat(it.window().duration()).isLessThan(SLOWEST_EVENT));
        assertThat(ledger.usage().unallocated()).contains(GpuTime.ZERO);
    }

    @Test
    void aRefusedTokenOrAServerThatIsGoneAtTheEndIsAFailure() throws Exception {
        Path kubeconfig = Files.writeString(
                folder.resolve("kubeconfig"), cluster.server.kubeconfig(cluster.server.port(), "expired"));
        Run.of("record --out " + folder + " --kubeconfig " + kubeconfig).assertFailed(1, "refuses the credentials");

        try (Cable cable = new Cable(cluster.server.port());
                KubernetesClient client = cluster.client(cable.port(), cluster.recorderToken)) {
            Recorder recorder = Recorder.builder(client, folder).start();
            assertThat(recorder.problem()).isEmpty();
            cable.pull();

            assertThatThrownBy(recorder::close)
                    .isInstanceOf(SourceException.class)
                    .hasMessageContainingAll("Nothing was booked after", "cannot be watched");
        }
    }

    @Test
    void theRoleGrantsNothingThatTheRecorderCanDoWithout() throws Exception {
        List<PolicyRule> grants = new ArrayList<>();
        cluster.admin
                .rbac()
                .clusterRoles()
                .withName("gpuaas-recorder")
                .get()
                .getRules()
                .forEach(rule -> rule.getResources()
                        .forEach(resource -> rule.getVerbs()
                                .forEach(verb -> grants.add(new PolicyRuleBuilder(rule)
                                        .withResources(resource)
                                        .withVerbs(verb)
                                        .build()))));
        assertThat(grants).hasSize(10);
        for (PolicyRule lacking : grants) {
            String name = "no-" + lacking.getVerbs().get(0) + "-"
                    + lacking.getResources().get(0);
            cluster.create("{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: gpuaas, name: " + name + "}}");
            cluster.admin
                    .resource(new ClusterRoleBuilder()
                            .withNewMetadata()
                            .withName(name)
                            .endMetadata()
                            .withRules(grants.stream()
                                    .filter(rule -> !rule.equals(lacking))
                                    .toList())
                            .build())
                    .create();
            cluster.create("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: "
                    + name + "}, roleRef: {kind: ClusterRole, name: " + name
                    + "}, subjects: [{kind: ServiceAccount, namespace: gpuaas, name: " + name + "}]}");
            String token = cluster.admin
                    .serviceAccounts()
                    .inNamespace("gpuaas")
                    .withName(name)
                    .tokenRequest()
                    .getStatus()
                    .getToken();
            Path kubeconfig =
                    Files.writeString(folder.resolve(name), cluster.server.kubeconfig(cluster.server.port(), token));

            // The binding takes a moment to count, and until then the first request is the one refused.
            await(name, () -> {
                Run run = Run.of("record --for 1ms --out " + folder.resolve("books") + " --kubeconfig " + kubeconfig);
                run.assertFailed(1, "needs to list and watch");
                String refusal =
                        lacking.getVerbs().contains("list") ? "cannot list resource \"" : "cannot be watched for ";
                return run.err().contains(refusal + lacking.getResources().get(0));
            });
        }
    }

    @Test
    void whatTheServerListsIsADump() throws IOException {
        Path nodes = Files.writeString(folder.resolve("nodes.json"), cluster.admin.raw("/api/v1/nodes"));
        Path slices = Files.writeString(
                folder.resolve("slices.json"), cluster.admin.raw("/apis/resource.k8s.io/v1/resourceslices"));

        Run run = Run.of("bill --kube " + nodes + " --kube " + slices
                + " --from 2100-01-01 --to 2100-01-02 --format json --prices "
                + Needs.root().resolve("examples/prices.yaml"));

        assertThat(run.json().at("/totals/capacityGpuHours").intValue()).isEqualTo(18 * 24);
    }
}
