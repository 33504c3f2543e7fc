package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.UsableCapacity;
import io.gpuaas.allocation.topology.placement.DomainTree;
import io.gpuaas.allocation.topology.placement.Leaf;
import io.gpuaas.metrics.dialect.NvidiaNames;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Adds up the free GPUs of each flavor's domains. */
final class UsableCapacities {
    private UsableCapacities() {}

    /** For each flavor with a topology, its levels from the narrowest up, and then its NVLink cliques if nodes are labelled with any. */
    static List<UsableCapacity> of(FlavorNodes nodes) {
        List<UsableCapacity> all = new ArrayList<>();
        nodes.trees().forEach((flavor, tree) -> {
            List<String> levels = tree.topology.levels();
            for (int i = levels.size() - 1; i >= 0; i--) {
                int level = i;
                all.add(at(nodes, flavor, tree, levels.get(level), leaf -> tree.domainOf(leaf, level)));
            }
            Function<Leaf, Optional<String>> clique =
                    leaf -> Optional.ofNullable(leaf.nodes.get(0).labels().get(NvidiaNames.CLIQUE_LABEL));
            if (tree.topology.endsAtHosts()
                    && !levels.contains(NvidiaNames.CLIQUE_LABEL)
                    && tree.leaves().stream().anyMatch(it -> clique.apply(it).isPresent())) {
                all.add(at(nodes, flavor, tree, NvidiaNames.CLIQUE_LABEL, clique));
            }
        });
        return all;
    }

    private static UsableCapacity at(
            FlavorNodes nodes,
            String flavor,
            DomainTree tree,
            String level,
            Function<Leaf, Optional<String>> domainOf) {
        Map<String, BigDecimal> free = new TreeMap<>();
        Map<String, BigDecimal> onEmptyNodes = new HashMap<>();
        for (Leaf leaf : tree.leaves()) {
            BigDecimal own = freeGpus(nodes, leaf);
            BigDecimal all = leaf.nodes.stream()
                    .flatMap(it -> it.allocatable().entrySet().stream())
                    .filter(it -> Amounts.isGpu(it.getKey()))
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
                freeGpus(nodes, tree),
                roomiest.map(Map.Entry::getKey),
                roomiest.map(Map.Entry::getValue).orElse(BigDecimal.ZERO),
                onEmptyNodes.values().stream().reduce(BigDecimal.ZERO, BigDecimal::max));
    }

    static BigDecimal freeGpus(FlavorNodes nodes, DomainTree tree) {
        return tree.leaves().stream().map(it -> freeGpus(nodes, it)).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private static BigDecimal freeGpus(FlavorNodes nodes, Leaf leaf) {
        return IntStream.range(0, nodes.resources.size())
                .filter(i -> Amounts.isGpu(nodes.resources.get(i)))
                .mapToObj(i -> Amounts.amount(nodes.resources.get(i), Math.max(0, nodes.now.free(leaf, i))))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
    }
}
