package io.gpuaas.allocation.queue;

import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A {@link QueueSet} as trees of quota counters. It numbers each {@link FlavorResource}; that number is a "slot". */
final class QuotaTrees {
    /** Resources that are unlimited in a queue that has no quota for them. */
    final Set<String> optionalResources;

    final FlavorNodes nodes;
    final Shares shares;

    private final List<CohortTree> trees = new ArrayList<>();

    final QueueSet set;
    private final Map<String, Flavor> flavors = new HashMap<>();
    private final Map<FlavorResource, Integer> indexes = new HashMap<>();
    private final List<FlavorResource> slots = new ArrayList<>();
    private final Map<String, QueueWorkloads> queues = new HashMap<>();
    private final Map<String, Set<String>> targetsByLocalName = new HashMap<>();

    /** {@code held} is what admitted workloads use, which may include resources whose quota has since been removed. */
    QuotaTrees(QueueSet set, Stream<FlavorResource> held, Set<String> optionalResources) {
        this.set = set;
        this.optionalResources = optionalResources;
        this.nodes = new FlavorNodes(set, optionalResources);
        set.flavors().forEach(it -> flavors.put(it.name(), it));
        set.localQueues()
                .forEach((local, target) -> targetsByLocalName
                        .computeIfAbsent(local.name(), it -> new HashSet<>())
                        .add(target));
        Stream<FlavorResource> listed = set.allQuotas().map(it -> new FlavorResource(it.flavor(), it.resource()));
        Stream.concat(listed, held).distinct().forEach(slot -> {
            indexes.put(slot, slots.size());
            slots.add(slot);
        });

        this.shares = new Shares(slots);
        Map<String, QuotaNode> cohorts = new TreeMap<>();
        set.cohorts()
                .forEach(it -> cohorts.put(it.name(), new QuotaNode(it.name(), it.weight(), it.quotas(), indexes)));
        BiConsumer<QuotaNode, String> attach = (child, name) -> {
            QuotaNode parent = cohorts.computeIfAbsent(name, it -> new QuotaNode(it, 1, List.of(), indexes));
            parent.children.add(child);
            child.parent = parent;
        };
        set.cohorts()
                .forEach(it -> it.parent()
                        .ifPresent(name -> attach.accept(Objects.requireNonNull(cohorts.get(it.name())), name)));
        List<QuotaNode> leaves = new ArrayList<>();
        for (ClusterQueue spec : set.queues()) {
            QuotaNode node = new QuotaNode(spec.name(), spec.weight(), spec.quotas(), indexes);
            node.queue = new QueueWorkloads(spec, node, this);
            queues.put(spec.name(), node.queue);
            spec.cohort().ifPresent(name -> attach.accept(node, name));
            leaves.add(node);
        }
        Stream.concat(cohorts.values().stream(), leaves.stream())
                .filter(it -> it.parent == null)
                .forEach(root -> trees.add(new CohortTree(root.complete())));
        trees.forEach(tree -> tree.queues.forEach(queue -> queue.tree = tree));
    }

    boolean isFair() {
        return set.fairSharing() != FairSharing.OFF;
    }

    /** Groups the trees that compete for nodes. Those that place no pods stay apart. */
    List<List<CohortTree>> competing() {
        Map<Boolean, List<CohortTree>> byUse = trees.stream()
                .collect(Collectors.partitioningBy(tree -> tree.queues.stream().anyMatch(this::placesPods)));
        return Lists.concat(
                byUse.getOrDefault(false, List.of()).stream().map(List::of).toList(),
                List.of(byUse.getOrDefault(true, List.of())));
    }

    private boolean placesPods(QueueWorkloads queue) {
        return queue.spec.quotas().stream()
                .anyMatch(it -> flavor(it.flavor()).topology().isPresent());
    }

    Flavor flavor(String name) {
        return Objects.requireNonNull(flavors.get(name));
    }

    boolean hasFlavorOf(CardModel model) {
        return set.flavors().stream().anyMatch(it -> it.isOf(model));
    }

    FlavorResource slot(int index) {
        return slots.get(index);
    }

    ResourceUsage usageOf(Map<FlavorResource, Long> amounts) {
        return new ResourceUsage(
                amounts.keySet().stream().mapToInt(indexes::get).toArray(),
                amounts.values().stream().mapToLong(it -> it).toArray());
    }

    Map<FlavorResource, Long> amountsOf(ResourceUsage usage) {
        Map<FlavorResource, Long> amounts = new LinkedHashMap<>(4);
        for (int slot : usage.slots) {
            amounts.put(slot(slot), usage.of(slot));
        }
        return amounts;
    }

    Optional<QueueWorkloads> queue(String clusterQueue) {
        return Optional.ofNullable(queues.get(clusterQueue));
    }

    Optional<QueueWorkloads> queueOf(Queue queue) {
        if (queue.namespace().isPresent()) {
            return Optional.ofNullable(set.localQueues().get(queue)).flatMap(this::queue);
        }
        return Optional.ofNullable(targetsByLocalName.get(queue.name()))
                .filter(targets -> targets.size() == 1)
                .flatMap(targets -> queue(targets.iterator().next()))
                .or(() -> queue(queue.name()));
    }

    boolean isHeld(Queue queue) {
        return isAmong(set.heldLocalQueues(), queue) || isUnselected(queue);
    }

    /** A name with no namespace is kept out only if every LocalQueue of that name is. */
    boolean isUnselected(Queue queue) {
        Set<Queue> unselected = set.unselectedLocalQueues();
        return queue.namespace().isPresent()
                ? unselected.contains(queue)
                : isAmong(unselected, queue)
                        && set.localQueues().keySet().stream()
                                .filter(it -> it.name().equals(queue.name()))
                                .allMatch(unselected::contains);
    }

    private static boolean isAmong(Set<Queue> all, Queue queue) {
        return !all.isEmpty()
                && all.stream()
                        .anyMatch(it -> it.equals(queue)
                                || (queue.namespace().isEmpty() && it.name().equals(queue.name())));
    }
}
