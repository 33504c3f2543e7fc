package io.gpuaas.adapter.kubernetes.kueue;

import io.gpuaas.allocation.topology.TopologyNode;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The nodes, pods and namespaces beside Kueue's objects, reduced to what its decisions depend on. A later one replaces an earlier. */
public final class KueueNodes {
    private record OtherPod(String node, Map<String, BigDecimal> requests) {}

    private final Map<String, TopologyNode> nodes = new TreeMap<>();
    private final Map<String, Map<String, String>> namespaces = new HashMap<>();

    /** The pods that take room and that Kueue did not place. */
    private final Map<String, OtherPod> otherPods = new HashMap<>();

    private boolean hasPods;
    private boolean hasStoredNodes;

    /** Returns false for an object of another kind. */
    public boolean add(ManifestNode object) {
        if (!object.at("apiVersion").text("v1").equals("v1")) {
            return false;
        }
        switch (object.kind().toLowerCase(Locale.ROOT)) {
            case "node" -> addNode(object);
            case "pod" -> addPod(object);
            case "namespace" -> namespaces.put(object.name(), labelsOf(object));
            default -> {
                return false;
            }
        }
        return true;
    }

    public void addAll(KueueNodes other) {
        nodes.putAll(other.nodes);
        namespaces.putAll(other.namespaces);
        otherPods.putAll(other.otherPods);
        hasPods |= other.hasPods;
        hasStoredNodes |= other.hasStoredNodes;
    }

    private static Map<String, String> labelsOf(ManifestNode object) {
        return object.at("metadata", "labels").map(it -> it.text(""));
    }

    private void addNode(ManifestNode object) {
        boolean isReady = object.at("status", "conditions").items().stream()
                .anyMatch(it -> it.at("type").text("").equalsIgnoreCase("Ready")
                        && it.at("status").text("").equalsIgnoreCase("True"));
        hasStoredNodes |= object.isStored();
        nodes.put(
                object.name(),
                TopologyNode.builder(object.name())
                        .labels(labelsOf(object))
                        .allocatable(object.at("status")
                                .either("allocatable", "capacity")
                                .map(ManifestNode::quantity))
                        .taints(KueuePods.taints(object.at("spec", "taints")))
                        .isSchedulable(
                                isReady && !object.at("spec", "unschedulable").isTrue())
                        .build());
    }

    /** Kueue marks the pods that it placed with an annotation, and counts those by their workloads' assignments. */
    private void addPod(ManifestNode object) {
        hasPods = true;
        boolean isPlaced = object.at("metadata", "annotations").map(it -> it).keySet().stream()
                .anyMatch(it -> it.startsWith("kueue.x-k8s.io/podset-") && it.contains("-topology"));
        String node = object.at("spec", "nodeName").text("");
        if (!isPlaced
                && !node.isEmpty()
                && !Set.of("Succeeded", "Failed")
                        .contains(object.at("status", "phase").text(""))) {
            Map<String, BigDecimal> requests = KueuePods.requests(object.at("spec"));
            requests.put("pods", BigDecimal.ONE);
            otherPods.put(object.namespace() + "/" + object.name(), new OtherPod(node, requests));
        }
    }

    public boolean hasNodes() {
        return !nodes.isEmpty();
    }

    /** Whether the nodes are of a cluster whose pods were not given. */
    boolean lacksPods() {
        return hasStoredNodes && !hasPods;
    }

    Optional<Map<String, String>> labelsOfNamespace(String name) {
        return Optional.ofNullable(namespaces.get(name));
    }

    List<TopologyNode> nodes() {
        Map<String, Map<String, BigDecimal>> used = new HashMap<>();
        otherPods
                .values()
                .forEach(pod -> pod.requests()
                        .forEach((resource, amount) -> used.computeIfAbsent(pod.node(), it -> new TreeMap<>())
                                .merge(resource, amount, BigDecimal::add)));
        return nodes.values().stream()
                .<TopologyNode>map(it -> TopologyNode.builder(it.name())
                        .from(it)
                        .used(used.getOrDefault(it.name(), Map.of()))
                        .build())
                .toList();
    }
}
