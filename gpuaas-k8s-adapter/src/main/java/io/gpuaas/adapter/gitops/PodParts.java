package io.gpuaas.adapter.gitops;

import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.gpuaas.cost.request.GpuRequest;
import io.gpuaas.cost.request.Placement;
import io.gpuaas.model.text.KubeNames;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the pods of a job and of an endpoint have in common. */
record PodParts(GpuRequest request, Placement placement) {
    static final String TEAM = "team";
    static final String QUEUE = "kueue.x-k8s.io/queue-name";

    /** Billing reads these from the pods. */
    Map<String, String> labels() {
        Map<String, String> labels = new TreeMap<>(
                Map.of(TEAM, request.team(), QUEUE, placement.queue().name()));
        if (KubeNames.isLabelValue(KubeNames.loginOf(request.user()))) {
            labels.put("user", KubeNames.loginOf(request.user()));
        }
        placement.priorityClass().ifPresent(it -> labels.put("kueue.x-k8s.io/priority-class", it));
        return labels;
    }

    ObjectMetaBuilder metadata() {
        return new ObjectMetaBuilder()
                .withName(request.name())
                .withNamespace(placement.queue().namespace().orElseThrow())
                .withLabels(labels())
                .addToAnnotations("gpuaas/requested-by", request.user());
    }

    /** Kubernetes expands {@code $(NAME)} and turns {@code $$} into {@code $}, so each dollar sign is doubled. */
    private static String escaped(String text) {
        return text.replace("$", "$$");
    }

    List<String> command() {
        return request.command().stream().map(PodParts::escaped).toList();
    }

    ContainerBuilder container() {
        Map<String, Quantity> amounts =
                new TreeMap<>(Map.of(placement.resource(), new Quantity(String.valueOf(request.gpus()))));
        request.cpus().ifPresent(it -> amounts.put("cpu", new Quantity(it.toPlainString())));
        request.memoryGib().ifPresent(it -> amounts.put("memory", new Quantity(it.toPlainString() + "Gi")));
        return new ContainerBuilder()
                .withImage(request.image())
                .withEnv(request.env().entrySet().stream()
                        .map(it -> new EnvVar(it.getKey(), escaped(it.getValue()), null))
                        .toList())
                .withResources(new ResourceRequirementsBuilder()
                        .withRequests(amounts)
                        .withLimits(amounts)
                        .build());
    }

    /** A pod spec that confines the pods to the nodes whose price was quoted. */
    PodSpecBuilder podSpec() {
        return new PodSpecBuilder()
                .withNodeSelector(new TreeMap<>(placement.flavor().nodeLabels()))
                .withTolerations(placement.flavor().taints().stream()
                        .map(PodParts::tolerationOf)
                        .toList())
                .withRuntimeClassName(placement.runtimeClass().orElse(null));
    }

    private static Toleration tolerationOf(String taint) {
        String[] effect = (taint + ":").split(":", -1);
        String[] pair = (effect[0] + "=").split("=", -1);
        return new TolerationBuilder()
                .withKey(pair[0])
                .withOperator("Equal")
                .withValue(pair[1])
                .withEffect(effect[1])
                .build();
    }
}
