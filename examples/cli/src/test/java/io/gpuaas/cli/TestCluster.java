package io.gpuaas.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.gpuaas.testbed.ApiServer;
import io.gpuaas.testbed.Needs;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;

/** Plays the scheduler and the kubelets on a real API server, and says what times it gave each pod. */
final class TestCluster implements AutoCloseable {
    final ApiServer server;
    final KubernetesClient admin;
    final String recorderToken;

    TestCluster(Path folder) throws Exception {
        server = new ApiServer(folder);
        await("the server's key", () -> Files.exists(folder.resolve("certs/apiserver.key")));
        admin = client(server.port(), ApiServer.ADMIN_TOKEN);
        await("the API server", () -> admin.raw("/readyz") != null);
        for (String namespace : List.of("gpuaas", "gpu-operator", "ns")) {
            create("{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace + ", labels: {team: search}}}");
        }
        try (InputStream role = Files.newInputStream(Needs.root().resolve("examples/recorder-role.yaml"))) {
            admin.load(role).create();
        }
        recorderToken = admin.serviceAccounts()
                .inNamespace("gpuaas")
                .withName("gpuaas-recorder")
                .tokenRequest()
                .getStatus()
                .getToken();
    }

    KubernetesClient client(int port, String token) {
        Config config = Config.fromKubeconfig(server.kubeconfig(port, token));
        config.setRequestRetryBackoffLimit(0);
        return new KubernetesClientBuilder().withConfig(config).build();
    }

    /** A condition that throws is not met yet. */
    static void await(String what, Callable<Boolean> condition) throws InterruptedException {
        Exception last = null;
        for (long deadline = System.nanoTime() + Duration.ofSeconds(60).toNanos();
                System.nanoTime() < deadline;
                Thread.sleep(100)) {
            try {
                if (condition.call()) {
                    return;
                }
            } catch (Exception notYet) {
                last = notYet;
            }
        }
        throw new AssertionError("Gave up waiting for " + what, last);
    }

    HasMetadata create(String yaml) {
        return admin.resource("---\n" + yaml).create();
    }

    /** Plays a controller: it creates a custom object as another server held it, and then gives it its status. */
    void createWithStatus(JsonNode object) throws InterruptedException {
        JsonNode metadata = object.get("metadata");
        ((ObjectNode) metadata).retain("name", "namespace");
        String path = "/apis/" + object.get("apiVersion").asText()
                + (metadata.has("namespace")
                        ? "/namespaces/" + metadata.get("namespace").asText()
                        : "") + "/" + object.get("kind").asText().toLowerCase(Locale.ROOT) + "s";
        await("the definition of " + path, () -> admin.raw(path) != null);
        ObjectNode made = admin.getKubernetesSerialization()
                .unmarshal(admin.raw(path, "POST", object.toString()), ObjectNode.class);
        if (object.get("kind").asText().equals("Workload")) {
            admin.raw(
                    path + "/" + metadata.get("name").asText() + "/status",
                    "PUT",
                    made.set("status", object.get("status")).toString());
        }
    }

    void node(String name, int units, String labels) {
        create("{apiVersion: v1, kind: Node, metadata: {name: " + name + ", labels: {" + labels
                + "}}, status: {capacity: {nvidia.com/gpu: '" + units + "'}}}");
    }

    /** Creates a pod and binds it as the scheduler does. Returns when the server says that it was bound. */
    Instant bind(String name, String node, int gpus) {
        return bind(
                name,
                node,
                "containers: [{name: main, image: x, resources: {limits: {nvidia.com/gpu: '" + gpus + "'}}}]");
    }

    Instant bind(String name, String node, String spec) {
        create("{apiVersion: v1, kind: Pod, metadata: {namespace: ns, name: " + name
                + "}, spec: {restartPolicy: Never, " + spec + "}}");
        admin.raw(
                "/api/v1/namespaces/ns/pods/" + name + "/binding",
                "POST",
                Map.of("metadata", Map.of("name", name), "target", Map.of("name", node)));
        return Instant.parse(pod(name).getStatus().getConditions().get(0).getLastTransitionTime());
    }

    Pod pod(String name) {
        return admin.pods().inNamespace("ns").withName(name).get();
    }

    Instant finish(String name) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        admin.resource(new PodBuilder(pod(name))
                        .editStatus()
                        .withPhase("Succeeded")
                        .addNewContainerStatus()
                        .withName("main")
                        .withNewState()
                        .withNewTerminated()
                        .withExitCode(0)
                        .withFinishedAt(now.toString())
                        .endTerminated()
                        .endState()
                        .endContainerStatus()
                        .endStatus()
                        .build())
                .updateStatus();
        return now;
    }

    /** Returns a moment just before it was deleted. */
    Instant delete(String name) {
        Instant before = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        admin.pods().inNamespace("ns").withName(name).withGracePeriod(0).delete();
        return before;
    }

    @Override
    public void close() {
        admin.close();
        server.close();
    }
}
