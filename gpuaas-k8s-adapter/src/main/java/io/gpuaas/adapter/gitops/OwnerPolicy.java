package io.gpuaas.adapter.gitops;

import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.gpuaas.metrics.dcgm.DcgmDialect;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A ValidatingAdmissionPolicy, with its binding, that stops GPU pods with no team or no queue. It needs Kubernetes 1.30. */
public final class OwnerPolicy {
    private static final String NAME = "gpuaas-owned-gpus";
    private static final String API = "admissionregistration.k8s.io/v1";

    /** An extended resource always has a limit. A claim does not say what it is for, so any counts. */
    private static final String USES_GPUS =
            "has(object.spec.resourceClaims) || (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,"
                    + " has(c.resources) && has(c.resources.limits) && dyn(c.resources.limits).exists(r,"
                    + " (r.startsWith('nvidia.com/') || r.endsWith('/gpu')) && string(dyn(c.resources.limits)[r]) != '0'))";

    private OwnerPolicy() {}

    /** Pods in these namespaces, such as {@code gpu-operator}, are let through. */
    public static String toYaml(Collection<String> exemptNamespaces) {
        List<String> exempt = exemptNamespaces.stream()
                .map(it -> Yaml.requireName("The namespace", it))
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
        return Yaml.of(List.of(
                Yaml.object(
                        API,
                        "ValidatingAdmissionPolicy",
                        metadata,
                        Map.of(
                                "failurePolicy", "Fail",
                                "matchConstraints", Map.of("resourceRules", List.of(pods)),
                                "matchConditions", List.of(Map.of("name", "uses-gpus", "expression", USES_GPUS)),
                                "validations",
                                        List.of(
                                                requirement(
                                                        it -> has(it, PodParts.TEAM) + " || "
                                                                + has("namespaceObject", PodParts.TEAM),
                                                        "A GPU pod needs the label " + PodParts.TEAM
                                                                + ", on itself or on its namespace."),
                                                requirement(
                                                        it -> DcgmDialect.KUEUE_KEYS.stream()
                                                                .map(key -> has(it, key))
                                                                .collect(Collectors.joining(" || ")),
                                                        "A GPU pod needs the label " + PodParts.QUEUE + ".")))),
                Yaml.object(
                        API,
                        "ValidatingAdmissionPolicyBinding",
                        metadata,
                        Map.of(
                                "policyName", NAME,
                                "validationActions", List.of("Deny"),
                                "matchResources",
                                        Map.of(
                                                "namespaceSelector",
                                                Map.of(
                                                        "matchExpressions",
                                                        exempt.isEmpty()
                                                                ? List.of()
                                                                : List.of(new LabelSelectorRequirement(
                                                                        "kubernetes.io/metadata.name",
                                                                        "NotIn",
                                                                        exempt))))))));
    }

    private static String has(String object, String label) {
        return object + ".metadata.?labels[?'" + label + "'].orValue('') != ''";
    }

    /** A pod from before the policy may still be changed, or its finalizers could never go. */
    private static Map<String, String> requirement(UnaryOperator<String> holds, String message) {
        return Map.of(
                "expression",
                holds.apply("object") + " || (oldObject != null && !(" + holds.apply("oldObject") + "))",
                "message",
                message,
                "reason",
                "Forbidden");
    }
}
