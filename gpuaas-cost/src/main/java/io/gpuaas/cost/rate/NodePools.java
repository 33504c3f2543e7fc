package io.gpuaas.cost.rate;

import io.gpuaas.allocation.ledger.table.NodeLabels;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Which of a rate card's pools each node of a ledger is in, at each time. */
@Internal
public final class NodePools {
    private final List<NodePool> pools;
    private final Map<List<String>, NavigableMap<Long, Optional<NodePool>>> byNode = new HashMap<>();
    private final SortedSet<Long> changes = new TreeSet<>();

    public NodePools(RateCard card, Supplier<NodeLabels> labels) {
        this.pools = card.pools();
        if (pools.stream().anyMatch(it -> !it.labels().isEmpty())) {
            labels.get().all().forEach(this::add);
        }
    }

    private void add(List<String> node, NavigableMap<Long, Labels> history) {
        NavigableMap<Long, Optional<NodePool>> own = new TreeMap<>();
        history.forEach((time, labels) -> {
            Optional<NodePool> pool = pools.stream()
                    .filter(it -> NodePatterns.has(it, node.get(0), node.get(1), labels))
                    .findFirst();
            if (own.isEmpty()) {
                own.put(Long.MIN_VALUE, pool);
            } else if (!own.lastEntry().getValue().equals(pool)) {
                own.put(time, pool);
                changes.add(time);
            }
        });
        byNode.put(node, own);
    }

    /** When any node changes its pool. */
    public SortedSet<Long> changes() {
        return changes;
    }

    /** It refuses a node whose pool depends on labels that are not known. */
    public Optional<NodePool> poolOf(String cluster, String node, long time) {
        return byNode.computeIfAbsent(
                        List.of(cluster, node), it -> new TreeMap<>(Map.of(Long.MIN_VALUE, byNames(cluster, node))))
                .floorEntry(time)
                .getValue();
    }

    private Optional<NodePool> byNames(String cluster, String node) {
        Optional<NodePool> first = pools.stream()
                .filter(it ->
                        NodePatterns.hasNames(it, cluster, node) && (it.labels().isEmpty() || !node.isEmpty()))
                .findFirst();
        if (first.filter(it -> !it.labels().isEmpty()).isPresent()) {
            throw new BadInputException(
                    "The pool " + Texts.excerpt(first.get().name())
                            + " goes by node labels, and the ledger has none for " + Texts.excerpt(node)
                            + ". Have kube-state-metrics expose them and meter again, or limit the pool to some clusters or nodes.");
        }
        return first;
    }
}
