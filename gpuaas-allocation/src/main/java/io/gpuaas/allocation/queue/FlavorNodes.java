package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.PlacedPods;
import io.gpuaas.allocation.topology.Topology;
import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.allocation.topology.placement.Assignment;
import io.gpuaas.allocation.topology.placement.Demand;
import io.gpuaas.allocation.topology.placement.DomainTree;
import io.gpuaas.allocation.topology.placement.Leaf;
import io.gpuaas.allocation.topology.placement.NodeUsage;
import io.gpuaas.allocation.topology.placement.PodShape;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The nodes of the flavors that have a topology, and what is placed on them. */
final class FlavorNodes {
    /** The leaves with what admitted workloads take of them. */
    final NodeUsage now;

    /** The leaves as if Kueue had admitted nothing. */
    final NodeUsage empty;

    /** The resources that any node has, and then one that stands for all others and of which no node has any. */
    final List<String> resources;

    /** It grows whenever an admitted workload takes or frees room. */
    long changes;

    private final Set<String> optionalResources;
    private final Map<String, DomainTree> trees = new TreeMap<>();

    /** A host's key is its name, and any other leaf's starts with its flavor. */
    private final Map<List<String>, Leaf> leaves = new LinkedHashMap<>();

    private final Map<List<Object>, BitSet> allowed = new HashMap<>();
    private final Map<List<Object>, PodShape> shapes = new HashMap<>();

    FlavorNodes(QueueSet set, Set<String> optionalResources) {
        this.optionalResources = optionalResources;
        this.resources = Stream.concat(
                        set.nodes().stream()
                                .flatMap(it -> it.allocatable().keySet().stream())
                                .distinct()
                                .sorted(),
                        Stream.of(""))
                .toList();
        Map<String, Topology> topologies = new HashMap<>();
        set.topologies().forEach(it -> topologies.put(it.name(), it));
        Map<Flavor, Set<Leaf>> own = new LinkedHashMap<>();
        Function<Flavor, Topology> topologyOf = flavor ->
                Objects.requireNonNull(topologies.get(flavor.topology().orElseThrow()));
        set.flavors().stream()
                .filter(it -> it.topology().isPresent())
                .forEach(flavor -> own.put(flavor, addLeaves(set.nodes(), flavor, topologyOf.apply(flavor))));
        own.forEach((flavor, some) ->
                trees.put(flavor.name(), new DomainTree(topologyOf.apply(flavor), some, leaves.size())));
        this.now = new NodeUsage(List.copyOf(leaves.values()), resources.size());
        this.empty = new NodeUsage(List.copyOf(leaves.values()), resources.size());
    }

    private Set<Leaf> addLeaves(List<TopologyNode> nodes, Flavor flavor, Topology topology) {
        Set<Leaf> own = new LinkedHashSet<>();
        for (TopologyNode node : nodes) {
            if (node.isSchedulable()
                    && flavor.covers(node)
                    && node.labels().keySet().containsAll(topology.levels())) {
                List<String> name = (topology.endsAtHosts() ? List.of(Topology.HOST) : topology.levels())
                        .stream().map(node.labels()::get).toList();
                Leaf leaf = leaves.computeIfAbsent(
                        keyOf(flavor.name(), topology, name), it -> new Leaf(leaves.size(), name, resources.size()));
                if (leaf.nodes.stream().noneMatch(it -> it.name().equals(node.name()))) {
                    leaf.nodes.add(node);
                    Arrays.setAll(
                            leaf.capacity,
                            i -> Amounts.sum(leaf.capacity[i], units(node.allocatable(), i) - units(node.used(), i)));
                }
                own.add(leaf);
            }
        }
        return own;
    }

    private static List<String> keyOf(String flavor, Topology topology, List<String> name) {
        return topology.endsAtHosts()
                ? name.subList(name.size() - 1, name.size())
                : Lists.concat(List.of(flavor), name);
    }

    private long units(Map<String, BigDecimal> amounts, int resource) {
        String name = resources.get(resource);
        return Amounts.units(name, amounts.getOrDefault(name, BigDecimal.ZERO));
    }

    /** Each flavor that has a topology, by name. */
    Map<String, DomainTree> trees() {
        return trees;
    }

    /** What one pod takes of a node. */
    private long[] amountsOf(PodSet pods) {
        long[] amounts = new long[resources.size()];
        Map<String, BigDecimal> asked = new HashMap<>(pods.ofNode());
        asked.put("pods", BigDecimal.ONE);
        asked.forEach((resource, amount) -> {
            int index = resources.indexOf(resource);
            if (index >= 0 || !optionalResources.contains(resource)) {
                int known = index >= 0 ? index : amounts.length - 1;
                amounts[known] = Math.max(amounts[known], Amounts.units(resource, amount));
            }
        });
        return amounts;
    }

    /** Call it only for a flavor that has a topology, with any level that the pods name. */
    Demand demandOf(int index, PodSet pods, Flavor flavor) {
        DomainTree tree = Objects.requireNonNull(trees.get(flavor.name()));
        List<Object> constraints = List.of(flavor.name(), pods.nodeSelector(), pods.nodeAffinity(), pods.tolerations());
        PodShape shape = shapes.computeIfAbsent(
                List.of(constraints, pods.ofNode()),
                key -> new PodShape(
                        tree,
                        amountsOf(pods),
                        allowed.computeIfAbsent(constraints, it -> allowedLeaves(tree, pods, flavor))));
        TopologyRequest request = pods.topology().orElseGet(TopologyRequest::unconstrained);
        return new Demand(
                index,
                flavor.name(),
                shape,
                pods.pods(),
                request.kind(),
                request.level().map(tree.topology.levels()::indexOf).orElse(tree.lowestLevel()));
    }

    private static BitSet allowedLeaves(DomainTree tree, PodSet pods, Flavor flavor) {
        BitSet bits = new BitSet();
        for (int i = 0; i < tree.leaves().size(); i++) {
            bits.set(
                    i,
                    !tree.topology.endsAtHosts()
                            || pods.canRunOn(tree.leaves().get(i).nodes.get(0), flavor));
        }
        return bits;
    }

    /** Pods on a node that is gone, cordoned or not ready take nobody's room. */
    List<Assignment> assignmentsOf(Workload workload, List<PlacedPods> placed) {
        List<Assignment> assignments = new ArrayList<>();
        for (PlacedPods it : placed) {
            if (it.podSet() >= workload.podSets().size()) {
                throw new BadInputException(
                        Texts.excerpt(workload.name()) + " has pods placed of a pod set that it lacks");
            }
            DomainTree tree = trees.get(it.flavor());
            Leaf leaf = tree == null ? null : leaves.get(keyOf(it.flavor(), tree.topology, it.domain()));
            if (leaf != null) {
                assignments.add(new Assignment(
                        it.podSet(),
                        it.flavor(),
                        amountsOf(workload.podSets().get(it.podSet())),
                        new Leaf[] {leaf},
                        new int[] {it.pods()}));
            }
        }
        return assignments;
    }
}
