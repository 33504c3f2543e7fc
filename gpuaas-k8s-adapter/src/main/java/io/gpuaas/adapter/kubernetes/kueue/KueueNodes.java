package io.gpuaas.adapter.kubernetes.kueue;

import io.gpuaas.allocation.topology.TopologyNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The nodes, pods and namespaces beside Kueue's objects, reduced to what its decisions depend on. A later one replaces an earlier. */
public final class KueueNodes {
    /** A pod lasts if it belongs to its node, as that of a DaemonSet does. */
    private record OtherPod(String node, Map<String, BigDecimal> requests, boolean lasts) {}

    private final Map<String, TopologyNode> nodes = new TreeMap<>();
    private final Map<String, Map<String, String>> namespaces = new HashMap<>();

    /** The pods that take room and that Kueue did not place. */
    private final Map<String, OtherPod> otherPods = new HashMap<>();

    private Instant heartbeat = Instant.EPOCH;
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
        heartbeat = Collections.max(List.of(heartbeat, other.heartbeat));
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
        object.at("status", "conditions")
                .items()
                .forEach(it -> it.at("lastHeartbeatTime")
                        .optional(ManifestNode::time)
                        .filter(heartbeat::isBefore)
                        .ifPresent(time -> heartbeat = time));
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
            otherPods.put(
                    object.namespace() + "/" + object.name(),
                    new OtherPod(
                            node,
                            requests,
                            object.at("metadata", "ownerReferences").items().stream()
                                    .anyMatch(it -> Set.of("DaemonSet", "Node")
                                            .contains(it.at("kind").text("")))));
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

    boolean hasPods() {
        return hasPods;
    }

    /** The last time that a node reported. Empty if none has. */
    public Optional<Instant> lastHeartbeat() {
        return Optional.of(heartbeat).filter(it -> !it.equals(Instant.EPOCH));
    }

    List<TopologyNode> nodes() {
        Map<String, List<OtherPod>> byNode = otherPods.values().stream().collect(Collectors.groupingBy(OtherPod::node));
        return nodes.values().stream()
                .<TopologyNode>map(node -> {
                    Map<String, BigDecimal> allocatable = new TreeMap<>(node.allocatable());
                    Map<String, BigDecimal> used = new TreeMap<>();
                    byNode.getOrDefault(node.name(), List.of())
                            .forEach(pod -> pod.requests().forEach((resource, amount) -> {
                                if (pod.lasts()) {
                                    allocatable.computeIfPresent(
                                            resource,
                                            (any, left) -> left.subtract(amount).max(BigDecimal.ZERO));
                                } else {
                                    used.merge(resource, amount, BigDecimal::add);
                                }
                            }));
                    return TopologyNode.builder(node.name())
                            .from(node)
                            .allocatable(allocatable)
                            .used(used)
                            .build();
                })
                .toList();
    }
}
