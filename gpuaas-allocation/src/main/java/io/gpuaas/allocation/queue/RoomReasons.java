package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.allocation.topology.placement.Demand;
import io.gpuaas.metrics.exporter.CardResources;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says why pods find no room on the nodes, and what would make some. */
final class RoomReasons {
    private final FlavorNodes nodes;
    private final QueueSet set;
    private final QuotaTrees quotas;
    private final Blockers blockers;
    private @Nullable FlavorNodes inService;

    /** By flavor and level, the admitted workloads in each domain, the smallest first. */
    private final Map<List<Object>, Map<String, Set<QueuedWorkload>>> occupants = new HashMap<>();

    RoomReasons(QueueSimulator simulator) {
        this.nodes = simulator.quotas.nodes;
        this.set = simulator.quotas.set;
        this.quotas = simulator.quotas;
        this.blockers = new Blockers(simulator);
    }

    /** Present if the pods would find no room even if all nodes were in service, and nothing else ran. */
    Optional<WaitCause> never(Demand demand, PodSet pods) {
        if (nodes.empty.mostPods(demand) >= demand.pods()) {
            return Optional.empty();
        }
        if (inService == null) {
            inService = new FlavorNodes(set.inService(), quotas.optionalResources);
        }
        Demand atBest = inService.demandOf(demand.podSet(), pods, quotas.flavor(demand.flavor()));
        long most = inService.empty.mostPods(atBest);
        return Optional.of(new WaitCause(
                        Waiting.Reason.TOO_LARGE,
                        needs(demand) + ", and even with nothing else running " + roomiest(demand) + " room for " + most
                                + "." + details(inService, atBest)))
                .filter(it -> most < demand.pods());
    }

    /** Names what else than GPUs keeps the pods off some nodes. */
    private String details(FlavorNodes some, Demand demand) {
        long all = set.nodes().stream()
                .filter(quotas.flavor(demand.flavor())::covers)
                .count();
        long unusable = all
                - demand.shape()
                        .allowedLeaves()
                        .mapToLong(it -> it.nodes.size())
                        .sum();
        SortedSet<String> scarce = new TreeSet<>();
        demand.shape().allowedLeaves().forEach(leaf -> {
            List<String> lacking = IntStream.range(0, some.resources.size())
                    .filter(i -> demand.shape().amounts[i] > Math.max(0, some.now.free(leaf, i)))
                    .mapToObj(some.resources::get)
                    .toList();
            scarce.addAll(lacking.stream().anyMatch(CardResources::includes) ? List.of() : lacking);
        });
        return (unusable == 0
                        ? ""
                        : " Of the flavor's " + Texts.count(all, "node") + ", " + unusable
                                + " are cordoned, not ready, tainted, not selected or without a level's label.")
                + (scarce.isEmpty()
                        ? ""
                        : " Nodes that have the GPUs lack "
                                + Texts.some(scarce, it -> it.isEmpty() ? "a resource that no node has" : it) + ".");
    }

    /** Present if the pods find no room now, although quota is free. */
    Optional<WaitCause> now(Demand demand) {
        if (nodes.now.hasRoomFor(List.of(demand))) {
            return Optional.empty();
        }
        List<QueuedWorkload> fewest = occupantsOf(demand).values().stream()
                .map(some -> blockers.among(some, () -> nodes.now.hasRoomFor(List.of(demand))))
                .filter(some -> !some.isEmpty())
                .min(Comparator.comparing((List<QueuedWorkload> some) ->
                                some.stream().map(it -> it.workload.gpus()).reduce(BigDecimal.ZERO, BigDecimal::add))
                        .thenComparingInt(List::size))
                .orElse(List.of());
        return Optional.of(new WaitCause(
                Waiting.Reason.NO_ROOM,
                "Quota is free, and its nodes have "
                        + UsableCapacities.freeGpus(nodes, demand.shape().allowedLeaves())
                                .toPlainString() + " free GPUs. " + needs(demand) + ", and " + roomiest(demand)
                        + " room for " + nodes.now.mostPods(demand) + "." + details(nodes, demand)
                        + (fewest.isEmpty() ? outsiders(demand) : ""),
                fewest));
    }

    private String outsiders(Demand demand) {
        List<String> names = demand.shape()
                .allowedLeaves()
                .flatMap(it -> it.nodes.stream())
                .filter(it -> it.used().keySet().stream().anyMatch(CardResources::includes))
                .map(TopologyNode::name)
                .toList();
        return names.isEmpty() ? "" : " Pods that Kueue did not place hold GPUs on " + Texts.some(names) + ".";
    }

    /** For a workload whose quota is free, and that has several pod sets to place. */
    WaitCause together(List<Demand> demands) {
        List<QueuedWorkload> ending = blockers.among(
                blockers.admitted().stream()
                        .filter(it -> !it.assignments.isEmpty())
                        .toList(),
                () -> nodes.now.hasRoomFor(demands));
        boolean mayPass = !ending.isEmpty() || !set.equals(set.inService());
        return new WaitCause(
                mayPass ? Waiting.Reason.NO_ROOM : Waiting.Reason.TOO_LARGE,
                "Quota is free, but the nodes have no room for its " + demands.size() + " pod sets together"
                        + (mayPass ? "." : ", even with nothing else running."),
                ending);
    }

    /** If no level is required, all of the flavor is one domain. */
    private Map<String, Set<QueuedWorkload>> occupantsOf(Demand demand) {
        int required = demand.kind() == TopologyRequest.Kind.REQUIRED ? demand.level() : -1;
        int level = demand.pods() == 1 ? demand.shape().tree.lowestLevel() : required;
        return occupants.computeIfAbsent(List.of(demand.flavor(), level), key -> {
            Map<String, Set<QueuedWorkload>> byDomain = new TreeMap<>();
            for (QueuedWorkload queued : blockers.admitted()) {
                queued.assignments.stream()
                        .flatMap(it -> Stream.of(it.leaves))
                        .flatMap(leaf -> demand.shape().tree.domainOf(leaf, Math.max(0, level)).stream())
                        .forEach(
                                domain -> byDomain.computeIfAbsent(level < 0 ? "" : domain, it -> new LinkedHashSet<>())
                                        .add(queued));
            }
            return byDomain;
        });
    }

    private static String needs(Demand demand) {
        return "It needs room for " + Texts.count(demand.pods(), "pod") + " on " + demand.flavor()
                + (demand.kind() == TopologyRequest.Kind.REQUIRED
                        ? " within one " + demand.shape().tree.topology.levels().get(demand.level())
                        : "");
    }

    private static String roomiest(Demand demand) {
        return demand.kind() == TopologyRequest.Kind.REQUIRED ? "the roomiest has" : "the nodes have";
    }
}
