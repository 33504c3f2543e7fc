package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.allocation.topology.placement.Demand;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Says why pods find no room on the nodes, and what would make some. */
final class RoomReasons {
    private final FlavorNodes nodes;
    private final QueueSet set;
    private final Blockers blockers;

    /** By flavor and level, the admitted workloads in each domain, the smallest first. */
    private final Map<List<Object>, Map<String, Set<QueuedWorkload>>> occupants = new HashMap<>();

    RoomReasons(QueueSimulator simulator) {
        this.nodes = simulator.quotas.nodes;
        this.set = simulator.quotas.set;
        this.blockers = new Blockers(simulator);
    }

    /** Present if the pods would find no room even if Kueue had admitted nothing. */
    Optional<WaitCause> never(Demand demand) {
        long most = nodes.empty.mostPods(demand);
        if (most >= demand.pods()) {
            return Optional.empty();
        }
        Flavor flavor = set.flavors().stream()
                .filter(it -> it.name().equals(demand.flavor()))
                .findFirst()
                .orElseThrow();
        long all = set.nodes().stream().filter(flavor::covers).count();
        long unusable = all - demand.shape().allowedNodes();
        return Optional.of(
                new WaitCause(
                        Waiting.Reason.TOO_LARGE,
                        needs(demand) + ", and even with nothing admitted " + roomiest(demand) + " room for " + most
                                + "."
                                + (unusable == 0
                                        ? ""
                                        : " Of the flavor's " + Texts.count(all, "node") + ", " + unusable
                                                + " are cordoned, not ready, tainted, not selected or without a level's label.")));
    }

    /** Present if the pods find no room now, although quota is free. */
    Optional<WaitCause> now(Demand demand) {
        if (nodes.now.hasRoomFor(List.of(demand))) {
            return Optional.empty();
        }
        String free = UsableCapacities.freeGpus(nodes, demand.shape().tree).toPlainString();
        WaitCause cause = new WaitCause(
                Waiting.Reason.NO_ROOM,
                "Quota is free, and the nodes have " + free + " free GPUs. " + needs(demand) + ", and "
                        + roomiest(demand) + " room for " + nodes.now.mostPods(demand) + ".");
        return Optional.of(cause.after(occupantsOf(demand).values().stream()
                .map(some -> blockers.among(some, () -> nodes.now.hasRoomFor(List.of(demand))))
                .filter(some -> !some.isEmpty())
                .min(Comparator.comparing((List<QueuedWorkload> some) ->
                                some.stream().map(it -> it.workload.gpus()).reduce(BigDecimal.ZERO, BigDecimal::add))
                        .thenComparingInt(List::size))
                .orElse(List.of())));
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
