package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.Topology;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.allocation.topology.placement.Assignment;
import io.gpuaas.allocation.topology.placement.Demand;
import io.gpuaas.allocation.topology.placement.DomainTree;
import io.gpuaas.allocation.topology.placement.NodeUsage;
import io.gpuaas.metrics.exporter.CardResources;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A queue's pending workloads with the same requests and priority. As in Kueue, if one does not fit, all are parked. */
final class EquivalentWorkloads {
    record Key(int priority, List<PodSet> podSets, Optional<CardModel> model) {}

    /**
     * One candidate flavor for a need. The mismatch says why the pods cannot run on it, if they cannot. The demand is null unless Kueue
     * would place them on its nodes.
     */
    record Choice(
            String flavor,
            ResourceUsage usage,
            Optional<String> mismatch,
            @Nullable Demand demand) {}

    /** What one pod set requests from one resource group. It gets exactly one flavor. */
    record Need(int podSet, List<Choice> choices) {}

    final NavigableSet<QueuedWorkload> pending = new TreeSet<>(QueuedWorkload.QUEUE_ORDER);
    final List<Need> needs = new ArrayList<>();

    /** The requested resources for which the queue has no quota. */
    final SortedSet<String> uncovered = new TreeSet<>();

    final int priority;

    /** For each need, the flavors that would have room if nothing else ran. */
    final List<List<ResourceUsage>> possible;

    final boolean canEverFit;
    AdmissionBound.@Nullable Group group;
    AdmissionBound.@Nullable Bound bound;

    private final Map<List<Demand>, Optional<List<Assignment>>> onEmptyNodes = new HashMap<>(0);

    EquivalentWorkloads(Key key, ClusterQueue queue, QuotaNode node, QuotaTrees quotas) {
        Map<Set<String>, List<String>> groups = queue.groups();
        Optional<CardModel> model = key.model().filter(quotas::hasFlavorOf);

        boolean placesAll = queue.quotas().stream()
                .allMatch(it -> quotas.flavor(it.flavor()).topology().isPresent());
        for (int i = 0; i < key.podSets().size(); i++) {
            int index = i;
            PodSet pods = key.podSets().get(i);
            boolean isPlaced = placesAll || pods.topology().isPresent();
            SortedMap<String, Long> asked = pods.units();
            asked.keySet()
                    .removeIf(
                            resource -> quotas.set.excludedResources().stream().anyMatch(resource::startsWith));

            for (Map.Entry<Set<String>, List<String>> group : groups.entrySet()) {
                Map<String, Long> part = new TreeMap<>(asked);
                if (pods.pods() > 0) {
                    part.put("pods", (long) pods.pods());
                }
                part.keySet().retainAll(group.getKey());
                asked.keySet().removeAll(group.getKey());
                if (!part.isEmpty()) {
                    needs.add(new Need(
                            i,
                            group.getValue().stream()
                                    .map(name ->
                                            choice(quotas, quotas.flavor(name), part, index, pods, isPlaced, model))
                                    .toList()));
                }
            }
            // A request of zero also gets a flavor, but is no obstacle if the queue lacks that resource.
            asked.values().removeIf(it -> it == 0);
            uncovered.addAll(asked.keySet());
        }
        uncovered.removeIf(it -> quotas.set.ignoresUndeclaredResources() || quotas.optionalResources.contains(it));
        this.priority = key.priority();
        this.possible = needs.stream()
                .map(need -> need.choices().stream()
                        .filter(it -> it.mismatch().isEmpty())
                        .map(Choice::usage)
                        .filter(usage ->
                                Arrays.stream(usage.slots).allMatch(slot -> usage.of(slot) <= node.potential(slot)))
                        .toList())
                .toList();
        this.canEverFit = uncovered.isEmpty() && possible.stream().noneMatch(List::isEmpty);
    }

    /** Where the pods would go if Kueue had admitted nothing else, or null if they would find no room even then. */
    @Nullable
    List<Assignment> onEmptyNodes(List<Demand> demands, NodeUsage empty) {
        return onEmptyNodes
                .computeIfAbsent(demands, it -> Optional.ofNullable(empty.place(it)))
                .orElse(null);
    }

    private static Choice choice(
            QuotaTrees quotas,
            Flavor flavor,
            Map<String, Long> part,
            int index,
            PodSet pods,
            boolean isPlaced,
            Optional<CardModel> model) {
        Map<FlavorResource, Long> amounts = new LinkedHashMap<>();
        part.forEach((resource, amount) -> amounts.put(new FlavorResource(flavor.name(), resource), amount));
        DomainTree tree = quotas.nodes.trees().get(flavor.name());
        boolean asksOfIt = !Collections.disjoint(part.keySet(), pods.requests().keySet());
        Optional<String> mismatch = (tree == null
                        ? Optional.of("has no topology, and it asks for one").filter(it -> isPlaced && asksOfIt)
                        : topologyMismatch(tree.topology, pods, isPlaced))
                .or(() -> pods.mismatchWith(flavor))
                .or(() -> model.filter(
                                it -> part.keySet().stream().anyMatch(CardResources::includes) && !flavor.isOf(it))
                        .map(it -> "is no " + Texts.excerpt(it.name())));
        return new Choice(
                flavor.name(),
                quotas.usageOf(amounts),
                mismatch,
                tree != null && mismatch.isEmpty() && pods.pods() > 0
                        ? quotas.nodes.demandOf(index, pods, flavor)
                        : null);
    }

    private static Optional<String> topologyMismatch(Topology topology, PodSet pods, boolean isPlaced) {
        return isPlaced
                ? pods.topology()
                        .flatMap(TopologyRequest::level)
                        .filter(it -> !topology.levels().contains(it))
                        .map(it -> "has no level " + it + ", only " + Texts.some(topology.levels()))
                : Optional.of(
                        "takes only workloads with a topology request, as its queue has flavors with no topology too");
    }
}
