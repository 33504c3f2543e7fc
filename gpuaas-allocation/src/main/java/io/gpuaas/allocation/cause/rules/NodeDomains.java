package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.allocation.topology.Topology;
import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.allocation.topology.TopologyRequest;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The rack, block or other domain of each node. Labels come from the Nodes among the queues' objects, or else from kube-state-metrics. */
public final class NodeDomains {
    private final List<Topology> topologies;
    private final Map<String, TopologyNode> nodes = new HashMap<>();

    /** Those of the topologies, and those that workloads asked for. */
    private final Set<String> levels = new LinkedHashSet<>();

    private final SortedSet<String> moved = new TreeSet<>();

    /** By cluster and node. */
    private Map<List<String>, Map<String, String>> scraped = Map.of();

    NodeDomains(Optional<QueueSet> queues, Optional<WorkloadHistory> history) {
        this.topologies = queues.map(QueueSet::topologies).orElse(List.of());
        queues.ifPresent(set -> set.nodes().forEach(it -> nodes.put(it.name(), it.inService())));
        topologies.forEach(it -> levels.addAll(it.levels()));
        history.ifPresent(all -> all.waits()
                .forEach(it -> it.workload()
                        .podSets()
                        .forEach(pods ->
                                pods.topology().flatMap(TopologyRequest::level).ifPresent(levels::add))));
        levels.remove(Topology.HOST);
    }

    void read(Signals reader, ClusterSignals signals) {
        scraped = levels.isEmpty() ? Map.of() : signals.nodeLabels(reader, List.copyOf(levels), moved);
    }

    /** The nodes whose scraped domain changed in the window. */
    public SortedSet<String> moved() {
        return moved;
    }

    Optional<TopologyNode> node(String name) {
        return Optional.ofNullable(nodes.get(name));
    }

    /** The lowest level above the host. */
    public Optional<String> rackLevel() {
        List<String> known =
                topologies.isEmpty() ? List.copyOf(levels) : topologies.get(0).levels();
        return known.stream().filter(it -> !it.equals(Topology.HOST)).reduce((wider, narrower) -> narrower);
    }

    /** Its name has those of the wider domains too, since a rack's own may recur in another block. Empty if the node lacks a label. */
    public Optional<String> domainOf(String cluster, String node, String level) {
        if (level.equals(Topology.HOST)) {
            return Optional.of(node);
        }
        Map<String, String> labels = node(node)
                .map(TopologyNode::labels)
                .orElseGet(() -> scraped.getOrDefault(List.of(cluster, node), Map.of()));
        List<String> path = topologies.stream()
                .map(Topology::levels)
                .filter(it -> it.contains(level))
                .findFirst()
                .map(it -> it.subList(0, it.indexOf(level) + 1))
                .orElse(List.of(level));
        return Optional.of(labels)
                .filter(it -> it.keySet().containsAll(path))
                .map(it -> path.stream().map(it::get).collect(Collectors.joining("/")));
    }
}
