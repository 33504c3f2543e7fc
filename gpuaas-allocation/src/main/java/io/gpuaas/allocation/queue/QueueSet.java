package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.Topology;
import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.metrics.exporter.CardResources;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.immutables.value.Value;

/** A cluster's flavors, cohorts and queues. It cannot be built if Kueue would refuse it, or leave a part of it inactive. */
@Value.Immutable
public abstract class QueueSet {
    QueueSet() {}

    /** A set of these queues, with an unlabelled flavor for each flavor that they name. */
    public static QueueSet of(ClusterQueue... queues) {
        return builder()
                .addQueues(queues)
                .flavors(Stream.of(queues)
                        .flatMap(it -> it.quotas().stream())
                        .map(Quota::flavor)
                        .distinct()
                        .map(Flavor::of)
                        .toList())
                .build();
    }

    /** Begins an empty set. Every flavor that a quota names must be added. */
    public static Builder builder() {
        return new Builder();
    }

    /** Builds a set of queues. */
    public static final class Builder extends ImmutableQueueSet.Builder {
        Builder() {}
    }

    /** The ResourceFlavors, which include every flavor that a quota names. */
    public abstract List<Flavor> flavors();

    /** The declared cohorts. A cohort that is only named by its members need not be here. */
    public abstract List<Cohort> cohorts();

    /** The ClusterQueues. */
    public abstract List<ClusterQueue> queues();

    /** Each LocalQueue's ClusterQueue. */
    public abstract Map<Queue, String> localQueues();

    /** The LocalQueues that admit nothing. */
    public abstract Set<Queue> heldLocalQueues();

    /** The LocalQueues whose namespaces their ClusterQueue's {@code namespaceSelector} leaves out. They admit nothing either. */
    public abstract Set<Queue> unselectedLocalQueues();

    /** The values of the WorkloadPriorityClasses that are known. */
    public abstract Map<String, Integer> priorityClasses();

    /** Whether fair sharing is on, and with which strategies. It is off by default, as in Kueue. */
    @Value.Default
    public FairSharing fairSharing() {
        return FairSharing.OFF;
    }

    /** The Topologies, which include every one that a flavor names. */
    public abstract List<Topology> topologies();

    /** The nodes on which flavors with a topology place pods. */
    public abstract List<TopologyNode> nodes();

    /** Resources whose names start with one of these need no quota: Kueue's {@code excludeResourcePrefixes}. */
    public abstract Set<String> excludedResources();

    /** Whether a resource for which a queue has no quota is unlimited there: Kueue's {@code IgnoreUndeclared}. */
    @Value.Default
    public boolean ignoresUndeclaredResources() {
        return false;
    }

    /** The settings that change Kueue's decisions and that the model lacks, each with its place. With any, no step or replay is run. */
    public abstract List<String> notModelled();

    /** For those of the settings that bear on only some queues: the LocalQueues, and the ClusterQueues by their bare names. */
    @Internal
    public abstract Map<String, Set<Queue>> queuesOfNotModelled();

    /** Findings about the source of these queues, such as objects that a dump lacks. */
    public abstract List<Finding> findings();

    /** Returns a copy with the queue added. It replaces any queue of the same name. */
    public QueueSet with(ClusterQueue queue) {
        return builder()
                .from(this)
                .queues(Stream.concat(queues().stream().filter(it -> !it.name().equals(queue.name())), Stream.of(queue))
                        .toList())
                .build();
    }

    /** Returns a copy with fair sharing on, off or under other strategies. */
    public QueueSet with(FairSharing fairSharing) {
        return builder().from(this).fairSharing(fairSharing).build();
    }

    /** Returns a copy in which one ClusterQueue has another weight. Fair sharing is turned on, with both strategies, if it was off. */
    public QueueSet withWeight(String clusterQueue, double weight) {
        ClusterQueue queue = queues().stream()
                .filter(it -> it.name().equals(clusterQueue))
                .findFirst()
                .orElseThrow(() -> new BadInputException("There is no ClusterQueue " + Texts.excerpt(clusterQueue)));
        return with(queue.withWeight(weight))
                .with(fairSharing() == FairSharing.OFF ? FairSharing.FINAL_THEN_INITIAL_SHARE : fairSharing());
    }

    /** Refuses to go on if Kueue's decisions cannot be predicted. */
    static void requireModelled(List<String> notModelled) {
        if (!notModelled.isEmpty()) {
            throw new BadInputException("Kueue's decisions cannot be predicted, since these are not modelled: "
                    + String.join("; ", notModelled)
                    + ". To see what Kueue would do without them, take them out of the objects.");
        }
    }

    /** Returns these queues with each node {@linkplain TopologyNode#inService in service}. */
    final QueueSet inService() {
        return nodes().isEmpty()
                ? this
                : builder()
                        .from(this)
                        .nodes(nodes().stream().map(TopologyNode::inService).toList())
                        .build();
    }

    /** Tests whether some flavor of a queue lets these pods onto a node. If the queue is not known, any flavor may. */
    @Internal
    public Predicate<TopologyNode> nodesFor(Queue queue, PodSet pods) {
        Set<String> targets = localQueues().entrySet().stream()
                .filter(it -> it.getKey().equals(queue)
                        || (queue.namespace().isEmpty() && it.getKey().name().equals(queue.name())))
                .map(Map.Entry::getValue)
                .collect(Collectors.toSet());
        Set<String> own = queues().stream()
                .filter(it -> targets.isEmpty() ? it.name().equals(queue.name()) : targets.contains(it.name()))
                .flatMap(it -> it.quotas().stream())
                .filter(Quota::isOfGpus)
                .map(Quota::flavor)
                .collect(Collectors.toSet());
        return node -> flavors().stream()
                .anyMatch(
                        it -> (own.isEmpty() || own.contains(it.name())) && it.covers(node) && pods.canRunOn(node, it));
    }

    /** All nominal quota of GPUs, the cohorts' own included. */
    public BigDecimal gpus() {
        return allQuotas()
                .filter(it -> CardResources.includes(it.resource()))
                .map(Quota::nominal)
                .reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    final Stream<Quota> allQuotas() {
        return Stream.concat(
                queues().stream().flatMap(it -> it.quotas().stream()),
                cohorts().stream().flatMap(it -> it.quotas().stream()));
    }

    @Value.Check
    void check() {
        QueueSetValidator.require(this);
    }

    @Override
    public String toString() {
        return "QueueSet of " + Texts.grouped(gpus()) + " GPUs: "
                + Texts.some(
                        queues().stream().map(it -> Texts.excerpt(it.name())).toList());
    }
}
