package io.gpuaas.adapter.gitops;

import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.gpuaas.cost.output.Yaml;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.metrics.dialect.SchedulerQueues;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.model.value.Lists;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A ValidatingAdmissionPolicy, with its binding, that stops GPU pods with no team or no queue. It needs Kubernetes 1.30. */
public final class OwnerPolicy {
    private static final String NAME = "gpuaas-owned-gpus";
    private static final String API = "admissionregistration.k8s.io/v1";

    /** A pod keeps its part of a card when the annotation that asked for it is removed. */
    private static final String USES_GPUS =
            usesGpus("object") + " || (oldObject != null && " + usesGpus("oldObject") + ")";
    /** KAI and Run:ai run pods here that reserve a card for its sharers, or make the autoscaler add a node for them. */
    private static final List<String> SCHEDULER_NAMESPACES =
            Lists.concat(Schedulers.KAI.reservationNamespaces(), List.of("kai-scale-adjust", "runai-scale-adjust"));

    private OwnerPolicy() {}

    /** Pods in these namespaces, such as {@code gpu-operator}, are let through, as are those of KAI and Run:ai themselves. */
    public static String toYaml(Collection<String> exemptNamespaces) {
        List<String> exempt = Stream.concat(exemptNamespaces.stream(), SCHEDULER_NAMESPACES.stream())
                .map(it -> Manifests.requireName("The namespace", it))
                .sorted()
                .distinct()
                .toList();
        ObjectMeta metadata = new ObjectMetaBuilder().withName(NAME).build();
        Map<String, Object> pods = Map.of(
                "apiGroups",
                List.of(""),
                "apiVersions",
                List.of("v1"),
                "operations",
                List.of("CREATE", "UPDATE"),
                "resources",
                List.of("pods"));
        String noTeam = "A GPU pod needs the label " + PodParts.TEAM + ", on itself or on its namespace.";
        String noQueue = "A GPU pod needs the label " + PodParts.QUEUE
                + ", or a queue of its scheduler: KAI, Run:ai or Volcano.";
        Map<String, Object> policy = Map.of(
                "failurePolicy",
                "Fail",
                "matchConstraints",
                Map.of("resourceRules", List.of(pods)),
                "matchConditions",
                List.of(Map.of("name", "uses-gpus", "expression", USES_GPUS)),
                "validations",
                List.of(requirement(OwnerPolicy::hasTeam, noTeam), requirement(OwnerPolicy::hasQueue, noQueue)));
        LabelSelectorRequirement notExempt =
                new LabelSelectorRequirement("kubernetes.io/metadata.name", "NotIn", exempt);
        Map<String, Object> binding = Map.of(
                "policyName",
                NAME,
                "validationActions",
                List.of("Deny"),
                "matchResources",
                Map.of("namespaceSelector", Map.of("matchExpressions", List.of(notExempt))));
        return Yaml.printAll(List.of(
                Manifests.object(API, "ValidatingAdmissionPolicy", metadata, policy),
                Manifests.object(API, "ValidatingAdmissionPolicyBinding", metadata, binding)));
    }

    /** Updates of a GPU pod that already broke the rule are allowed, or its finalizers could never be removed. */
    private static Map<String, String> requirement(UnaryOperator<String> holds, String message) {
        String wasExempt = "oldObject != null && " + usesGpus("oldObject") + " && !(" + holds.apply("oldObject") + ")";
        String expression = holds.apply("object") + " || (" + wasExempt + ")";
        return Map.of("expression", expression, "message", message, "reason", "Forbidden");
    }

    /**
     * A CEL expression about the pod in this variable. It checks limits, since an extended resource always has one. Any DRA claim counts, since a pod does not show a
     * claim's device class. Annotations count, since KAI and Run:ai give part of a card for an annotation alone.
     */
    private static String usesGpus(String pod) {
        return ("(has(POD.spec.resourceClaims)"
                        + " || (POD.spec.containers + POD.spec.?initContainers.orValue([])).exists(c,"
                        + " has(c.resources) && has(c.resources.limits) && dyn(c.resources.limits).exists(r,"
                        + " (r.startsWith('" + NvidiaNames.DOMAIN
                        + "/') || r.matches('/v?gpu($|[-.])')) && string(dyn(c.resources.limits)[r]) != '0'))"
                        + " || (has(POD.metadata.annotations) && POD.metadata.annotations.exists(a,"
                        + " (a in ['gpu-fraction', 'gpu-memory'] || a.startsWith('" + NvidiaNames.MIG_PREFIX + "'))"
                        + " && !POD.metadata.annotations[a].matches('^[0.]*$'))))")
                .replace("POD", pod);
    }

    private static String hasTeam(String pod) {
        return has(pod, "labels", PodParts.TEAM) + " || " + has("namespaceObject", "labels", PodParts.TEAM);
    }

    private static String hasQueue(String pod) {
        return Stream.concat(
                        DcgmDialect.KUEUE_KEYS.stream().map(key -> has(pod, "labels", key)),
                        SchedulerQueues.ALL.stream().map(it -> hasQueueOf(pod, it)))
                .collect(Collectors.joining(" || "));
    }

    private static String hasQueueOf(String pod, SchedulerQueues queues) {
        String isScheduled = pod + ".spec.?schedulerName.orValue('') == '" + queues.scheduler() + "'";
        return Stream.concat(
                        queues.labels().stream().map(key -> has(pod, "labels", key)),
                        queues.annotations().stream().map(key -> has(pod, "annotations", key)))
                .collect(Collectors.joining(" || ", "(" + isScheduled + " && (", "))"));
    }

    private static String has(String object, String place, String key) {
        return object + ".metadata.?" + place + "[?'" + key + "'].orValue('') != ''";
    }
}
