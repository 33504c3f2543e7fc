package io.gpuaas.adapter.kubernetes.kueue;

import io.gpuaas.allocation.queue.NodeRule;
import io.gpuaas.allocation.queue.PodSet;
import io.gpuaas.allocation.topology.TopologyRequest;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/** Reads a pod template's resource requests and node constraints. */
public final class KueuePods {
    private KueuePods() {}

    public static PodSet of(
            int pods, Map<String, BigDecimal> requests, ManifestNode podSpec, Optional<TopologyRequest> topology) {
        Map<String, BigDecimal> ofNode = requests(podSpec);
        return podSpec.withLocation(() -> PodSet.builder(pods)
                .requests(requests)
                .nodeRequests(ofNode.equals(requests) ? Map.of() : ofNode)
                .topology(topology)
                .nodeSelector(podSpec.at("nodeSelector").map(it -> it.text("")))
                .nodeAffinity(terms(podSpec).stream()
                        .map(term -> term.at("matchExpressions").items().stream()
                                .map(KueuePods::rule)
                                .toList())
                        .toList())
                .tolerations(tolerations(podSpec))
                .build());
    }

    static List<ManifestNode> terms(ManifestNode podSpec) {
        return podSpec.at(
                        "affinity",
                        "nodeAffinity",
                        "requiredDuringSchedulingIgnoredDuringExecution",
                        "nodeSelectorTerms")
                .items();
    }

    /** Checks a spec that no API server has validated, in which a misspelt field would silently allow every node. */
    public static ManifestNode requireKnownFields(ManifestNode spec) {
        String required = "requiredDuringSchedulingIgnoredDuringExecution";
        spec.at("affinity").requireOnly("nodeAffinity", "podAffinity", "podAntiAffinity");
        spec.at("affinity", "nodeAffinity").requireOnly(required, "preferredDuringSchedulingIgnoredDuringExecution");
        ManifestNode selector = spec.at("affinity", "nodeAffinity", required);
        selector.requireOnly("nodeSelectorTerms");
        selector.at("nodeSelectorTerms").items().forEach(term -> {
            term.requireOnly("matchExpressions", "matchFields");
            term.at("matchExpressions").items().forEach(it -> it.requireOnly("key", "operator", "values"));
        });
        spec.at("tolerations").items().forEach(it -> {
            it.requireOnly("key", "operator", "value", "effect", "tolerationSeconds");
            it.at("operator").choice("Equal", "Exists");
        });
        return spec;
    }

    static NodeRule rule(ManifestNode fields) {
        return NodeRule.of(
                fields.at("key").text(),
                fields.at("operator")
                        .constant(NodeRule.Operator.class, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"),
                fields.at("values").items().stream().map(it -> it.text("")).toArray(String[]::new));
    }

    static List<String> taints(ManifestNode list) {
        return list.items().stream()
                .map(it -> it.at("key").text() + "=" + it.at("value").text("") + ":"
                        + it.at("effect").choice("NoSchedule", "PreferNoSchedule", "NoExecute"))
                .toList();
    }

    static List<String> tolerations(ManifestNode spec) {
        return spec.at("tolerations").items().stream()
                .map(it -> it.at("key").text("")
                        + (it.at("operator").text("").equalsIgnoreCase("Exists")
                                ? ""
                                : "=" + it.at("value").text("")) + ":"
                        + it.at("effect").text(""))
                .toList();
    }

    /** The pod's effective request, as in Kubernetes: the larger of its running containers' sum and any init step. */
    static Map<String, BigDecimal> requests(ManifestNode podSpec) {
        Map<String, BigDecimal> running = new TreeMap<>();
        Map<String, BigDecimal> starting = new TreeMap<>();
        for (ManifestNode init : podSpec.at("initContainers").items()) {
            Map<String, BigDecimal> step = new TreeMap<>(running);
            add(step, asked(init), BigDecimal::add);
            add(init.at("restartPolicy").text("").equals("Always") ? running : starting, step, BigDecimal::max);
        }
        podSpec.at("containers").items().forEach(it -> add(running, asked(it), BigDecimal::add));
        add(running, starting, BigDecimal::max);
        running.putAll(podSpec.at("resources", "requests").map(ManifestNode::quantity));
        add(running, podSpec.at("overhead").map(ManifestNode::quantity), BigDecimal::add);
        return running;
    }

    /** A request defaults to its limit. */
    private static Map<String, BigDecimal> asked(ManifestNode container) {
        Map<String, BigDecimal> asked = container.at("resources", "limits").map(ManifestNode::quantity);
        asked.putAll(container.at("resources", "requests").map(ManifestNode::quantity));
        return asked;
    }

    private static void add(Map<String, BigDecimal> to, Map<String, BigDecimal> more, BinaryOperator<BigDecimal> how) {
        more.forEach((resource, amount) -> to.merge(resource, amount, how));
    }
}
