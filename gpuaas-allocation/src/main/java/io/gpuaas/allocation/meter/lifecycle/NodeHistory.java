package io.gpuaas.allocation.meter.lifecycle;

import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.Lists;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A node, and the pods or jobs that ran on it. An unknown name is "".
 *
 * @param facts empty if the source lists no nodes
 * @param seen the times in which the source showed the node and all its pods
 * @param unseen the times in which the node was in the fleet but the source could not see it
 * @param watched the times in which the source could see the cluster
 */
public record NodeHistory(
        String cluster,
        String name,
        Optional<ValueHistory<NodeFacts>> facts,
        List<Span> seen,
        List<Span> unseen,
        List<Span> watched,
        List<Lifetime> lifetimes,
        ValueHistory<Labels> poolLabels) {

    public static NodeHistory unlisted(String cluster, String name, List<Lifetime> lifetimes) {
        return new NodeHistory(
                cluster,
                name,
                Optional.empty(),
                List.of(),
                List.of(),
                List.of(),
                lifetimes,
                ValueHistory.of(Labels.of()));
    }

    /** Keeps only the node's facts, for a source whose pods are not read. */
    public NodeHistory factsOnly() {
        return new NodeHistory(cluster, name, facts, List.of(), List.of(), List.of(), List.of(), poolLabels);
    }

    public NodeHistory with(List<Lifetime> more) {
        return more.isEmpty()
                ? this
                : new NodeHistory(
                        cluster, name, facts, seen, unseen, watched, Lists.concat(lifetimes, more), poolLabels);
    }

    /** Drops the resources that are not GPUs, and the pods that request nothing else. */
    public NodeHistory withOnlyGpus(SiteResources site) {
        Map<String, Boolean> known = new HashMap<>();
        Predicate<String> mayBeGpus = resource -> known.computeIfAbsent(resource, it -> site.mayBeGpus(it, name));
        Predicate<String> isBilled = mayBeGpus.and(resource -> !site.isOfOtherMaker(resource, name));
        Optional<ValueHistory<NodeFacts>> gpuFacts = facts.map(all -> all.map(it -> it.keeping(isBilled)));
        IdentityHashMap<GpuDemand, GpuDemand> kept = new IdentityHashMap<>();
        lifetimes.forEach(lifetime -> kept.computeIfAbsent(lifetime.demand(), demand -> demand.keeping(mayBeGpus)));
        if (kept.entrySet().stream()
                .allMatch(
                        it -> it.getKey().equals(it.getValue()) && !it.getKey().isEmpty())) {
            return new NodeHistory(cluster, name, gpuFacts, seen, unseen, watched, lifetimes, poolLabels);
        }
        List<Lifetime> withGpus = new LifetimeList();
        for (Lifetime lifetime : lifetimes) {
            Optional.ofNullable(kept.get(lifetime.demand()))
                    .filter(it -> !it.isEmpty())
                    .ifPresent(demand -> withGpus.add(lifetime.with(demand)));
        }
        return new NodeHistory(cluster, name, gpuFacts, seen, unseen, watched, withGpus, poolLabels);
    }

    /** Every version of the node's facts, in time order. */
    public Stream<NodeFacts> allFacts() {
        return facts.stream().flatMap(it -> it.periods().values().stream());
    }

    /** Whether any of its workloads is a Slurm job. */
    public boolean hasJobs() {
        return lifetimes.stream().anyMatch(Lifetime::isJob);
    }

    public boolean showsGpus() {
        return allFacts().anyMatch(NodeFacts::showsGpus);
    }

    public Card anyCard(Optional<CardModel> model) {
        return Card.builder()
                .model(model)
                .node(Optional.of(name).filter(it -> !it.isEmpty()))
                .cluster(Optional.of(cluster).filter(it -> !it.isEmpty()))
                .build();
    }
}
