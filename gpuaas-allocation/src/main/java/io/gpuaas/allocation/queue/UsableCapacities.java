package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.Topology;
import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.allocation.topology.UsableCapacity;
import io.gpuaas.allocation.topology.placement.DomainTree;
import io.gpuaas.allocation.topology.placement.Leaf;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.metrics.exporter.CardResources;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Adds up the free GPUs of each flavor's domains. */
final class UsableCapacities {
    private UsableCapacities() {}

    /** For each flavor with a topology, its levels from the narrowest up, and then its NVLink cliques if nodes are labelled with any. */
    static List<UsableCapacity> of(FlavorNodes nodes, QueueSet set) {
        List<UsableCapacity> all = new ArrayList<>();
        nodes.trees().forEach((flavor, tree) -> {
            List<Leaf> open = openLeaves(
                    tree,
                    set.flavors().stream()
                            .filter(it -> it.name().equals(flavor))
                            .findFirst()
                            .orElseThrow());
            List<String> levels = tree.topology.levels();
            for (int i = levels.size() - 1; i >= 0; i--) {
                int level = i;
                all.add(at(nodes, flavor, open, levels.get(level), leaf -> tree.domainOf(leaf, level)));
            }
            Function<Leaf, Optional<String>> clique =
                    leaf -> Optional.ofNullable(leaf.nodes.get(0).labels().get(NvidiaNames.CLIQUE_LABEL));
            if (tree.topology.endsAtHosts()
                    && !levels.contains(NvidiaNames.CLIQUE_LABEL)
                    && tree.leaves().stream().anyMatch(it -> clique.apply(it).isPresent())) {
                all.add(at(nodes, flavor, open, NvidiaNames.CLIQUE_LABEL, clique));
            }
        });
        return all;
    }

    /** Kueue places no pod of these flavors, so all that is on their nodes is known by the pods. */
    static List<UsableCapacity> withNoTopology(QueueSet set) {
        Set<String> ofGpus =
                set.allQuotas().filter(Quota::isOfGpus).map(Quota::flavor).collect(Collectors.toSet());
        List<Flavor> placing =
                set.flavors().stream().filter(it -> it.topology().isPresent()).toList();
        List<TopologyNode> nodes = set.nodes().stream()
                .filter(it -> it.allocatable().keySet().stream().anyMatch(CardResources::includes)
                        && placing.stream().noneMatch(flavor -> flavor.covers(it)))
                .toList();
        QueueSet byHost = QueueSet.builder()
                .nodes(nodes)
                .addTopologies(Topology.of("hosts", Topology.HOST))
                .flavors(set.flavors().stream()
                        .filter(it -> it.topology().isEmpty()
                                && ofGpus.contains(it.name())
                                && nodes.stream().anyMatch(it::covers))
                        .<Flavor>map(it -> Flavor.builder(it.name())
                                .from(it)
                                .topology("hosts")
                                .build())
                        .toList())
                .build();
        return set.nodes().stream().allMatch(it -> it.used().isEmpty())
                ? List.of()
                : of(new FlavorNodes(byHost, Set.of()), byHost);
    }

    /** Jobs are taken to tolerate the flavor's own taints, and any that all its nodes have. */
    private static List<Leaf> openLeaves(DomainTree tree, Flavor flavor) {
        Map<String, Long> counts = tree.leaves().stream()
                .flatMap(it -> it.nodes.get(0).taints().stream())
                .collect(Collectors.groupingBy(it -> it, Collectors.counting()));
        PodSet usual = PodSet.builder(1)
                .tolerations(flavor.taints())
                .addAllTolerations(counts.keySet().stream()
                        .filter(it ->
                                counts.getOrDefault(it, 0L) == tree.leaves().size()
                                        || CardResources.includes(it.split("[=:]", -1)[0]))
                        .toList())
                .build();
        return tree.leaves().stream()
                .filter(it -> !tree.topology.endsAtHosts() || usual.canRunOn(it.nodes.get(0), flavor))
                .toList();
    }

    private static UsableCapacity at(
            FlavorNodes nodes,
            String flavor,
            List<Leaf> leaves,
            String level,
            Function<Leaf, Optional<String>> domainOf) {
        Map<String, BigDecimal> free = new TreeMap<>();
        Map<String, BigDecimal> onEmptyNodes = new HashMap<>();
        for (Leaf leaf : leaves) {
            BigDecimal own = freeGpus(nodes, leaf);
            BigDecimal all = leaf.nodes.stream()
                    .flatMap(it -> it.allocatable().entrySet().stream())
                    .filter(it -> CardResources.includes(it.getKey()))
                    .map(Map.Entry::getValue)
                    .reduce(BigDecimal.ZERO, BigDecimal::add);
            domainOf.apply(leaf).filter(it -> own.signum() > 0).ifPresent(domain -> {
                free.merge(domain, own, BigDecimal::add);
                onEmptyNodes.merge(domain, own.compareTo(all) == 0 ? own : BigDecimal.ZERO, BigDecimal::add);
            });
        }
        Optional<Map.Entry<String, BigDecimal>> roomiest =
                free.entrySet().stream().max(Map.Entry.comparingByValue());
        return UsableCapacity.of(
                flavor,
                level,
                freeGpus(nodes, leaves.stream()),
                roomiest.map(Map.Entry::getKey),
                roomiest.map(Map.Entry::getValue).orElse(BigDecimal.ZERO),
                onEmptyNodes.values().stream().reduce(BigDecimal.ZERO, BigDecimal::max));
    }

    static BigDecimal freeGpus(FlavorNodes nodes, Stream<Leaf> leaves) {
        return leaves.map(it -> freeGpus(nodes, it)).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private static BigDecimal freeGpus(FlavorNodes nodes, Leaf leaf) {
        return IntStream.range(0, nodes.resources.size())
                .filter(i -> CardResources.includes(nodes.resources.get(i)))
                .mapToObj(i -> Amounts.amount(nodes.resources.get(i), Math.max(0, nodes.now.free(leaf, i))))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
    }
}
