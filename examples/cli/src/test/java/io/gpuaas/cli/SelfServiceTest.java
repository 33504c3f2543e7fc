package io.gpuaas.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FieldValidateable;
import io.gpuaas.adapter.gitops.GatewayPolicies;
import io.gpuaas.adapter.gitops.RequestManifests;
import io.gpuaas.adapter.kubernetes.KubeObjects;
import io.gpuaas.adapter.kubernetes.KueueObjects;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.limit.Limits;
import io.gpuaas.allocation.limit.TenantLimits;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.request.Catalog;
import io.gpuaas.cost.request.Decision;
import io.gpuaas.cost.request.GpuRequest;
import io.gpuaas.cost.request.Portal;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Needs;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.Series;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Requests and the admission policy against a real kube-apiserver. */
class SelfServiceTest {
    private static final ObjectMapper YAML = new YAMLMapper();
    private static final List<String> AWKWARD = List.of(
            "$(HOME) $$ $",
            " yes ",
            "",
            "null",
            "1e3",
            "a: b\n---\nkind: Pod",
            "\"'\\ #\t\u0085\u2028é🙂",
            "${{ x }} *a &b !!c");

    @TempDir
    static Path folder;

    private static TestCluster cluster;

    private static Path example(String name) {
        return Needs.root().resolve("examples/portal/" + name);
    }

    private static Run request(Path file, String more) {
        return Run.of("request " + file + " --catalog " + example("catalog.yaml") + " --kueue prod="
                + example("kueue.yaml") + " --prices " + example("../prices.yaml") + " --at 2026-09-21" + more);
    }

    private static TestCluster cluster() throws Exception {
        if (cluster == null) {
            cluster = new TestCluster(folder.resolve("servers"));
            for (String name : List.of(
                    "search", "kai-resource-reservation", "kai-scale-adjust", "runai-reservation", "runai-pa")) {
                cluster.create("{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}");
            }
            cluster.admin
                    .load(new ByteArrayInputStream(
                            Run.of("admission-policy").out().getBytes(UTF_8)))
                    .fieldValidation(FieldValidateable.Validation.STRICT)
                    .create();
            TestCluster.await(
                    "the policy",
                    () -> !answerTo(
                                    "search",
                                    "",
                                    "containers: [{name: a, image: a, resources: {limits: {nvidia.com/gpu: 1}}}]")
                            .isEmpty());
        }
        return cluster;
    }

    @AfterAll
    static void stopCluster() {
        if (cluster != null) {
            cluster.close();
        }
    }

    /** The server's refusal of a pod, or nothing. */
    private static String answerTo(String namespace, String labels, String spec) throws IOException {
        return answerTo(
                namespace,
                "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {" + labels + "}}, spec: {" + spec + "}}");
    }

    private static String answerTo(String namespace, String pod) throws IOException {
        try {
            post("/api/v1/namespaces/" + namespace + "/pods", "&dryRun=All", pod);
            return "";
        } catch (KubernetesClientException e) {
            return e.getStatus().getMessage();
        }
    }

    private static String post(String path, String options, String yaml) throws IOException {
        return cluster.admin.raw(
                path + "?fieldValidation=Strict" + options,
                "POST",
                YAML.readTree(yaml).toString());
    }

    private static Job created(String yaml) throws Exception {
        return cluster()
                .admin
                .getKubernetesSerialization()
                .unmarshal(post("/apis/batch/v1/namespaces/search/jobs", "", yaml), Job.class);
    }

    @Test
    void theJobIsAcceptedStrictlyAndItsPodIsBilledToItsTeamAndQueue() throws Exception {
        String yaml = request(example("job.yaml"), " --format yaml").out();
        PodTemplateSpec template = created(yaml).getSpec().getTemplate();
        assertThatThrownBy(() -> created(yaml.replace("backoffLimit", "backOffLimit")))
                .hasMessageContaining("unknown field");

        cluster.node("gpu-1", 8, "nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, nvidia.com/gpu.count: '8'");
        Pod pod = cluster.admin
                .resource(new PodBuilder()
                        .withMetadata(template.getMetadata())
                        .editMetadata()
                        .withName("fine-tune-x")
                        .withNamespace("search")
                        .endMetadata()
                        .withSpec(template.getSpec())
                        .editSpec()
                        .withNodeName("gpu-1")
                        .endSpec()
                        .build())
                .create();
        Instant start = Instant.parse(pod.getMetadata().getCreationTimestamp()).plusSeconds(60);
        Ledger ledger = Meter.standard()
                .read(
                        KubeObjects.of(
                                List.of(cluster.admin.nodes().withName("gpu-1").get(), pod)),
                        Window.of(start, start.plus(Duration.ofHours(12))));

        assertThat(Statement.of(ledger, RateCard.flat("USD 2.50"), "team", "queue", "user")
                        .line("discovery", "search/gpus", "ci-bot")
                        .cost())
                .hasToString("USD 240.00");
        assertThat(request(example("job.yaml"), " --format json")
                        .json()
                        .at("/placement/mostCost")
                        .decimalValue())
                .isEqualByComparingTo("240");
        assertThatThrownBy(() -> cluster.admin
                        .resource(pod)
                        .edit(it -> new PodBuilder(it)
                                .editMetadata()
                                .removeFromLabels("team")
                                .endMetadata()
                                .build()))
                .hasMessageContaining("needs the label team");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            search       |                                            | containers     | nvidia.com/gpu: 1         | needs the label team
            search       | team: a                                    | containers     | nvidia.com/mig-1g.10gb: 1 | needs the label kueue
            search       | team: '', kueue.x-k8s.io/queue-name: q     | initContainers | amd.com/gpu: 1            | needs the label team
            search       | team: a, kueue.x-k8s.io/queue-name: q      | containers     | nvidia.com/gpu: 1         |
            ns           | kueue.x-k8s.io/local-queue-name: q         | containers     | nvidia.com/gpu: 1         |
            search       |                                            | containers     | nvidia.com/gpu: 0, cpu: 1 |
            search       |                                            | containers     |                           |
            gpu-operator |                                            | containers     | nvidia.com/gpu: 1         |
            search       |                                            | containers     | volcano.sh/vgpu-number: 1 | needs the label team
            search       |                                            | containers     | volcano.sh/gpu-memory: 9  | needs the label team
            search       | runai-gpu-group: g, app: runai-reservation | containers     | nvidia.com/gpu: 1         | needs the label team
            kai-resource-reservation | runai-gpu-group: g             | containers     | nvidia.com/gpu: 1         |
            kai-scale-adjust         |                                | containers     | nvidia.com/gpu: 1         |
            """)
    void thePolicyStopsOnlyGpuPodsWithNoOwnerOrQueue(
            String namespace, String labels, String list, String limits, String refusal) throws Exception {
        cluster();
        String answer = answerTo(
                namespace,
                Objects.toString(labels, ""),
                list + ": [{name: a, image: a, resources: {limits: {" + Objects.toString(limits, "") + "}}}]"
                        + (list.equals("containers") ? "" : ", containers: [{name: b, image: b}]"));

        assertThat(answer).matches(refusal == null ? "" : ".*" + refusal + ".*");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kai-scheduler     | kai.scheduler/queue: q            | gpu-fraction: "0.5"                 | 0 | needs the label team
            kai-scheduler     | team: a                           | gpu-memory: "2000"                  | 0 | a queue of its scheduler
            kai-scheduler     | team: a, kai.scheduler/queue: q   | gpu-fraction: "0.5"                 | 0 |
            kai-scheduler     |                                   | gpu-fraction: "0"                   | 0 |
            runai-scheduler   | project: p                        | nvidia.com/mig-2g.10gb: "1"         | 0 | needs the label team
            runai-scheduler   | team: a, project: p               | gpu-memory: "2000"                  | 0 |
            volcano           | team: a                           |                                     | 1 | a queue of its scheduler
            volcano           | team: a                           | scheduling.volcano.sh/queue-name: q | 1 |
            volcano           | team: a, volcano.sh/queue-name: q |                                     | 1 |
            default-scheduler | team: a, kai.scheduler/queue: q   |                                     | 1 | needs the label kueue
            """)
    void podsOfOtherSchedulersNeedATeamAndTheirOwnQueue(
            String scheduler, String labels, String annotations, int vgpus, String refusal) throws Exception {
        cluster();
        String answer = answerTo(
                "search",
                "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {" + Objects.toString(labels, "")
                        + "}, annotations: {" + Objects.toString(annotations, "") + "}}, spec: {schedulerName: "
                        + scheduler + ", containers: [{name: a, image: a, resources: {limits: {volcano.sh/vgpu-number: "
                        + vgpus + "}}}]}}");

        assertThat(answer).matches(refusal == null ? "" : ".*" + refusal + ".*");
    }

    @Test
    void ofRunAisCapturedPodsOnlyTheSharerNeedsATeam() throws Exception {
        cluster();
        List<String> answers = new ArrayList<>();
        for (JsonNode pod : YAML.readerFor(JsonNode.class)
                .<JsonNode>readValues(
                        Needs.shared("captures/pods-runai-fraction.yaml").toFile())
                .readAll()) {
            ((ObjectNode) pod.get("metadata")).remove(List.of("resourceVersion", "uid"));
            answers.add(answerTo(pod.at("/metadata/namespace").asText(), pod.toString()));
        }

        assertThat(answers)
                .satisfiesExactly(
                        sharer -> assertThat(sharer).contains("needs the label team"),
                        reservation -> assertThat(reservation).isEmpty());
    }

    @Test
    void aPodWithNoOwnerCannotAskForAFractionLater() throws Exception {
        cluster()
                .create(
                        "{apiVersion: v1, kind: Pod, metadata: {namespace: search, name: late}, spec: {containers: [{name: a, image: a}]}}");

        assertThatThrownBy(() -> cluster.admin
                        .pods()
                        .inNamespace("search")
                        .withName("late")
                        .edit(it -> new PodBuilder(it)
                                .editMetadata()
                                .addToAnnotations("gpu-fraction", "0.5")
                                .endMetadata()
                                .build()))
                .hasMessageContaining("needs the label team");
    }

    @Test
    void usersTextStaysTextAndEveryOptionIsValid() throws Exception {
        ObjectNode form = ((ObjectNode) YAML.readTree(example("job.yaml").toFile()))
                .put("name", "a".repeat(61))
                .put("user", "user:default/o'x@example.com")
                .put("pods", 2)
                .put("isolation", "host")
                .put("cpus", 0.5)
                .put("memoryGib", 1.5);
        AWKWARD.forEach(form.putArray("command")::add);
        form.putObject("env").put("ON", "$(HOME)");
        Portal portal = Portal.of(
                Catalog.parse(Files.readString(example("catalog.yaml"))
                        .replace("gpusPerNode: 8", "isolation: host, runtimeClass: kata")
                        .replace("maxHours: 72", "priorityClass: high, priority: 9")),
                RateCard.flat("USD 1"),
                Map.of("prod", KueueObjects.read(example("kueue.yaml")).state()));
        Function<ObjectNode, Decision> decide = it -> portal.decide(
                GpuRequest.read(write("awkward.json", it.toString())), ZonedDateTime.parse("2026-09-01T00:00Z"));
        String yaml = RequestManifests.of(decide.apply(form)).toYaml();
        Job job = created(yaml);
        Container container =
                job.getSpec().getTemplate().getSpec().getContainers().get(0);

        // This is how the kubelet reads them.
        assertThat(container.getCommand())
                .noneMatch(it -> it.replace("$$", "").contains("$"))
                .map(it -> it.replace("$$", "$"))
                .isEqualTo(AWKWARD);
        assertThat(container.getEnv().get(0).getValue()).isEqualTo("$$(HOME)");
        assertThat(job.getMetadata().getAnnotations())
                .containsValue(form.get("user").asText());
        assertThat(yaml).contains("runtimeClassName");
        for (String name : List.of("a".repeat(62), "-a", "A", "a b")) {
            assertThat(decide.apply(form.put("name", name)).toTable()).startsWith("Refused");
            assertThatThrownBy(() -> created(yaml.replace("a".repeat(61), name)))
                    .isInstanceOf(KubernetesClientException.class);
        }
    }

    private static Path write(String name, String text) {
        try {
            return Files.writeString(folder.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void anEndpointIsScaledByItsOwnWaitingRequests() throws Exception {
        List<JsonNode> documents = YAML.readerFor(JsonNode.class)
                .<JsonNode>readValues(
                        request(example("endpoint.yaml"), " --format yaml").out())
                .readAll();

        assertThat(documents.get(0).at("/spec/predictor/labels"))
                .isEqualTo(YAML.readTree("{team: discovery, user: ci-bot, kueue.x-k8s.io/queue-name: gpus}"));
        assertThat(documents.get(0).at("/spec/predictor/model/args"))
                .isEqualTo(YAML.readTree("[--model_name=chat, --served-model-name=chat, --model_id=acme/chat-8b]"));
        assertThat(documents.get(1).at("/spec/scaleTargetRef/name").asText()).isEqualTo("chat-predictor");
        try (PrometheusServer prometheus = PrometheusServer.start(folder.resolve("prometheus"))) {
            prometheus.awaitReady();
            // vLLM's model_name is its --served-model-name. One pod has two engines, and one is scraped twice.
            prometheus.write(List.of(
                    waiting("search", "chat", "a", "0", "pods", 3),
                    waiting("search", "chat", "a", "1", "pods", 4),
                    waiting("search", "chat", "b", "0", "pods", 5),
                    waiting("search", "chat", "b", "0", "services", 5),
                    waiting("search", "code", "c", "0", "pods", 100),
                    waiting("other", "chat", "d", "0", "pods", 100)));
            String query =
                    documents.get(1).at("/spec/triggers/0/metadata/query").asText();

            assertThat(prometheus.post("/api/v1/query", "query", query, "time", "1790000000"))
                    .contains("[1790000000,\"12\"]");
        }
    }

    private static Series waiting(String namespace, String model, String pod, String engine, String job, double count) {
        return new Series(Map.of(
                        "__name__", "vllm:num_requests_waiting",
                        "namespace", namespace,
                        "model_name", model,
                        "pod", pod,
                        "engine", engine,
                        "job", job))
                .add(1_790_000_000_000L, Double.doubleToLongBits(count));
    }

    @Test
    void writesStableFilesAndReplacesNoOtherRequest() throws IOException {
        String out = " --out " + folder.resolve("gitops");
        request(example("job.yaml"), out);

        assertThat(request(example("job.yaml"), out).out())
                .contains("It would start now.", "USD 20.00 an hour, and at most USD 240.00 for 96 GPU-hours");
        request(write("other.yaml", Files.readString(example("job.yaml")).replace("12", "13")), out)
                .assertFailed(2, "holds a request of that name");
        assertThat(folder.resolve("gitops/prod/search/job-fine-tune.yaml"))
                .hasContent(request(example("job.yaml"), " --format yaml").out());
    }

    @Test
    void aSpentBudgetRefuses() {
        request(
                        example("job.yaml"),
                        " --budgets " + example("../budgets.yaml") + " --usage " + example("../usage.csv")
                                + " --owners " + example("../owners.csv"))
                .assertFailed(2, "BUDGET", "the team has -80.00 left");
        assertThat(request(
                                example("job.yaml"),
                                " --budgets " + example("../budgets.yaml") + " --usage " + example("../usage.csv"))
                        .err())
                .contains("have no 'team'");
    }

    @Test
    void theBackstageFormHasTheFieldsOfARequest() throws IOException {
        Run.of("backstage --repo acme/gitops --catalog " + example("catalog.yaml") + " --out "
                + folder.resolve("form"));
        ObjectNode filled = YAML.createObjectNode().put("user", "ci-bot");
        YAML.readTree(folder.resolve("form/template.yaml").toFile())
                .at("/spec/parameters")
                .findValues("properties")
                .forEach(page -> page.properties()
                        .forEach(field -> filled.set(
                                field.getKey(),
                                field.getValue().has("enum")
                                        ? field.getValue().at("/enum/0")
                                        : YAML.valueToTree(Map.of("array", List.of("x"), "object", Map.of("X", "x"))
                                                .getOrDefault(
                                                        field.getValue()
                                                                .get("type")
                                                                .asText(),
                                                        "2")))));

        assertThat(filled.replace("topology", filled.textNode("preferred=rack")))
                .isNotNull();
        assertThat(filled).hasSize(19);
        assertThat(GpuRequest.parse(filled.toString()))
                .extracting(GpuRequest::team, GpuRequest::maxReplicas)
                .containsExactly("discovery", 2);
    }

    @Test
    void envoysUsualRulesLeaveOutTenantsWithTheirOwn() throws IOException {
        Run run = Run.of("gateway --namespace ai --route chat --catalog " + example("catalog.yaml"));
        JsonNode rules = YAML.readerFor(JsonNode.class)
                .<JsonNode>readValues(run.out())
                .readAll()
                .get(1)
                .at("/spec/rateLimit/global/rules");

        assertThat(rules.findValuesAsText("requests")).containsExactly("600", "200000", "600", "2000000");
        assertThat(rules.at("/1/clientSelectors/0/headers"))
                .isEqualTo(
                        YAML.readTree(
                                "[{name: x-tenant-id, type: Distinct}, {name: x-tenant-id, type: Exact, value: batch-scoring, invert: true}]"));
        assertThat(run.err()).contains("concurrency");
    }

    /** The CRD of 1.8 takes 256 rules of 8 selectors, and that of 1.6 takes 16 headers in each. */
    @Test
    void envoysRulesFor127TenantsFitItsSchema() throws IOException {
        Limits limits = Limits.none().withRequestsPerMinute(60).withTokensPerMinute(6000);
        TenantLimits tenants = TenantLimits.of(limits);
        for (int i = 0; i < 127; i++) {
            tenants = tenants.with("t" + i, limits.withTokensPerMinute(7000 + i));
        }
        JsonNode rules = YAML.readerFor(JsonNode.class)
                .<JsonNode>readValues(GatewayPolicies.of(tenants, "ai", "chat").toYaml())
                .readAll()
                .get(1)
                .at("/spec/rateLimit/global/rules");
        TenantLimits tooMany = tenants.with("more", limits);

        assertThat(rules).hasSize(256);
        assertThat(rules.findValues("clientSelectors")).allMatch(it -> it.size() <= 8);
        assertThat(rules.findValues("headers")).allMatch(it -> it.size() <= 16);
        assertThat(rules.get(0).findValuesAsText("value"))
                .containsExactlyInAnyOrderElementsOf(tenants.byTenant().keySet());
        assertThatThrownBy(() -> GatewayPolicies.of(tooMany, "ai", "chat")).hasMessageContaining("at most 127");
    }
}
