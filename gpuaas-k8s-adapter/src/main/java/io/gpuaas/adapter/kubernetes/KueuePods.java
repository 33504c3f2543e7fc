package io.gpuaas.adapter.kubernetes;

import io.gpuaas.allocation.queue.NodeRule;
import io.gpuaas.allocation.queue.PodSet;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/** Reads what a pod template asks of a queue and of a node. */
final class KueuePods {
    private KueuePods() {}

    static PodSet of(int pods, Map<String, BigDecimal> requests, Manifest podSpec) {
        Manifest terms = podSpec.at(
                "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms");
        return podSpec.attempt(() -> PodSet.builder(pods)
                .requests(requests)
                .nodeSelector(podSpec.at("nodeSelector").map(it -> it.text("")))
                .nodeAffinity(terms.items().stream()
                        .map(term -> term.at("matchExpressions").items().stream()
                                .map(KueuePods::rule)
                                .toList())
                        .toList())
                .tolerations(tolerations(podSpec))
                .build());
    }

    /** For what no API server has checked: a misspelt field would allow every node. */
    static Manifest requireKnownFields(Manifest spec) {
        String required = "requiredDuringSchedulingIgnoredDuringExecution";
        spec.at("affinity").requireOnly("nodeAffinity", "podAffinity", "podAntiAffinity");
        spec.at("affinity", "nodeAffinity").requireOnly(required, "preferredDuringSchedulingIgnoredDuringExecution");
        Manifest selector = spec.at("affinity", "nodeAffinity", required);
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

    private static NodeRule rule(Manifest fields) {
        return NodeRule.of(
                fields.at("key").text(),
                fields.at("operator")
                        .constant(NodeRule.Operator.class, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"),
                fields.at("values").items().stream().map(it -> it.text("")).toArray(String[]::new));
    }

    static List<String> tolerations(Manifest spec) {
        return spec.at("tolerations").items().stream()
                .map(it -> it.at("key").text("")
                        + (it.at("operator").text("").equalsIgnoreCase("Exists")
                                ? ""
                                : "=" + it.at("value").text("")) + ":"
                        + it.at("effect").text(""))
                .toList();
    }

    /** The larger of all containers together and the heaviest step of starting, as Kubernetes counts it. */
    static Map<String, BigDecimal> requests(Manifest podSpec) {
        Map<String, BigDecimal> running = new TreeMap<>();
        Map<String, BigDecimal> starting = new TreeMap<>();
        for (Manifest init : podSpec.at("initContainers").items()) {
            Map<String, BigDecimal> step = new TreeMap<>(running);
            add(step, asked(init), BigDecimal::add);
            add(init.at("restartPolicy").text("").equals("Always") ? running : starting, step, BigDecimal::max);
        }
        podSpec.at("containers").items().forEach(it -> add(running, asked(it), BigDecimal::add));
        add(running, starting, BigDecimal::max);
        running.putAll(podSpec.at("resources", "requests").map(Manifest::quantity));
        add(running, podSpec.at("overhead").map(Manifest::quantity), BigDecimal::add);
        return running;
    }

    /** A limit with no request is the request. */
    private static Map<String, BigDecimal> asked(Manifest container) {
        Map<String, BigDecimal> asked = container.at("resources", "limits").map(Manifest::quantity);
        asked.putAll(container.at("resources", "requests").map(Manifest::quantity));
        return asked;
    }

    private static void add(Map<String, BigDecimal> to, Map<String, BigDecimal> more, BinaryOperator<BigDecimal> how) {
        more.forEach((resource, amount) -> to.merge(resource, amount, how));
    }
}
