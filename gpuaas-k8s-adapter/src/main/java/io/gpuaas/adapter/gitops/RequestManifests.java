package io.gpuaas.adapter.gitops;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.cost.output.Yaml;
import io.gpuaas.cost.request.Decision;
import io.gpuaas.cost.request.GpuRequest;
import io.gpuaas.cost.request.Placement;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** An approved request as a file for a GitOps commit: a Job, or an InferenceService with its ScaledObject. Immutable. */
public final class RequestManifests {
    private static final String WAITING_REQUESTS =
            VllmMetric.WAITING_REQUESTS.names(VllmMetric.DEFAULT_PREFIX).get(0);
    private static final String WAITING_PER_REPLICA = "5";

    private final GpuRequest request;
    private final PodParts pods;

    private RequestManifests(GpuRequest request, Placement placement) {
        this.request = request;
        this.pods = new PodParts(request, placement);
    }

    /** Throws {@link BadInputException} with every reason if the request was refused. */
    public static RequestManifests of(Decision decision) {
        if (decision.placement().isEmpty()) {
            throw new BadInputException(decision.toTable().strip());
        }
        return new RequestManifests(decision.request(), decision.placement().get());
    }

    /** Such as {@code prod/search/job-fine-tune.yaml}. */
    public String path() {
        return pods.placement().cluster() + "/" + namespace() + "/"
                + request.kind().name().toLowerCase(Locale.ROOT) + "-" + request.name() + ".yaml";
    }

    private String namespace() {
        return pods.placement().queue().namespace().orElseThrow();
    }

    /** Returns the Kubernetes objects, as new instances that the caller may change. */
    public List<HasMetadata> objects() {
        return request.kind() == GpuRequest.Kind.JOB ? List.of(job()) : List.of(inferenceService(), scaledObject());
    }

    /** The YAML has no timestamp or price, so the same request and placement always give the same bytes. */
    public String toYaml() {
        return Yaml.printAll(objects());
    }

    /**
     * Sets no {@code suspend}, which a GitOps controller and Kueue would fight over, and no TTL, after which the
     * controller would run the job again.
     */
    private HasMetadata job() {
        long seconds = request.timeLimit().orElseThrow().toSeconds();
        return new JobBuilder()
                .withMetadata(pods.metadata()
                        .addToLabels("kueue.x-k8s.io/max-exec-time-seconds", String.valueOf(seconds))
                        .build())
                .withNewSpec()
                .withParallelism(request.pods())
                .withCompletions(request.pods())
                .withCompletionMode(request.pods() > 1 ? "Indexed" : null)
                .withBackoffLimit(0)
                .withActiveDeadlineSeconds(seconds)
                .withNewTemplate()
                .withMetadata(new ObjectMetaBuilder()
                        .withLabels(pods.labels())
                        .withAnnotations(topology())
                        .build())
                .withSpec(pods.podSpec()
                        .withRestartPolicy("Never")
                        .withAutomountServiceAccountToken(false)
                        .withContainers(pods.container()
                                .withName("main")
                                .withCommand(pods.command())
                                .build())
                        .build())
                .endTemplate()
                .endSpec()
                .build();
    }

    private Map<String, String> topology() {
        return pods.placement().topology().map(TopologyRequest::annotation).orElse(Map.of());
    }

    private HasMetadata inferenceService() {
        List<String> args = Lists.concat(
                List.of(
                        "--model_name=" + request.name(),
                        // vLLM labels its metrics with this name. Without it, vLLM would use the model's id.
                        "--served-model-name=" + request.name(),
                        "--model_id=" + request.servedModel().orElseThrow()),
                pods.command());
        ObjectNode model = Yaml.toTree(pods.container().withArgs(args).build());
        model.putObject("modelFormat").put("name", "huggingface");
        ObjectNode predictor = Yaml.toTree(
                pods.podSpec().withAutomountServiceAccountToken(false).build());
        predictor
                .put("minReplicas", request.minReplicas())
                .put("maxReplicas", request.maxReplicas())
                .set("model", model);
        predictor.set("labels", Yaml.toTree(pods.labels()));
        if (!topology().isEmpty()) {
            predictor.set("annotations", Yaml.toTree(topology()));
        }
        // KEDA refuses a Deployment that KServe has given an autoscaler of its own.
        ObjectMeta metadata = pods.metadata()
                .addToAnnotations("serving.kserve.io/deploymentMode", "Standard")
                .addToAnnotations("serving.kserve.io/autoscalerClass", "external")
                .build();
        return Manifests.object(
                "serving.kserve.io/v1beta1", "InferenceService", metadata, Map.of("predictor", predictor));
    }

    private HasMetadata scaledObject() {
        String query = "sum(max by (pod, engine) (" + WAITING_REQUESTS + "{namespace=" + Texts.quoted(namespace())
                + ",model_name=" + Texts.quoted(request.name()) + "}))";
        String prometheus = pods.placement().prometheus().orElseThrow();
        Map<String, String> trigger =
                Map.of("serverAddress", prometheus, "query", query, "threshold", WAITING_PER_REPLICA);
        ObjectMeta metadata = pods.metadata()
                .withLabels(Map.of(PodParts.TEAM, request.team()))
                .build();
        Map<String, Object> spec = Map.of(
                "scaleTargetRef",
                Map.of("name", request.name() + "-predictor"),
                "minReplicaCount",
                request.minReplicas(),
                "maxReplicaCount",
                request.maxReplicas(),
                "triggers",
                List.of(Map.of("type", "prometheus", "metadata", trigger)));
        return Manifests.object("keda.sh/v1alpha1", "ScaledObject", metadata, spec);
    }

    @Override
    public String toString() {
        return toYaml();
    }
}
