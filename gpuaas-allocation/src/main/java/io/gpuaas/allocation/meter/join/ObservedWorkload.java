package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A recorded pod or job, with the devices and labels that the exporter observed for it. */
final class ObservedWorkload {
    /**
     * A pod keeps its devices for life, so an observation also places it this long before and after. The same margin is
     * read around a window, so that no figure depends on where the window ends.
     */
    static final long REACH_MILLIS = Duration.ofHours(3).toMillis();

    private static final List<String> QUEUE_LABELS =
            DcgmDialect.KUEUE_KEYS.stream().map(DcgmDialect::labelFor).toList();

    record Observation(String card, @Nullable MigProfile profile, Labels labels, Span span) {
        /** Zero during the observation. Any past observation ranks nearer than a future one. */
        private long distance(long time) {
            return time < span.start() ? REACH_MILLIS + span.start() - time : Math.max(0, time - span.end() + 1);
        }
    }

    final Lifetime lifetime;
    final GpuDemand demand;
    final String name;

    private final List<String> names;

    private final List<Observation> observations = new ArrayList<>();
    private final NavigableSet<Long> edges = new TreeSet<>();
    private final Map<NodeInventory, Sizing> sizings = new HashMap<>(2);
    private List<Observation> nearby = List.of();
    private Labels owner = Labels.of();
    private long steadyUntil = Long.MIN_VALUE;

    /** Takes the exporter's rows that have the workload's name. */
    ObservedWorkload(Lifetime lifetime, List<SampledRow> rows) {
        this.names = lifetime.names();
        this.lifetime = lifetime;
        this.demand = lifetime.demand();
        this.name = DcgmDialect.workloadName(lifetime.identity());
        Map<Observation, List<Span>> spans = new LinkedHashMap<>();
        for (SampledRow row : rows) {
            if (row.span().overlaps(lifetime.held()) && lifetime.mayBe(row.labels())) {
                spans.computeIfAbsent(
                                new Observation(row.cardId(), row.profile(), row.labels(), lifetime.held()),
                                key -> new ArrayList<>())
                        .add(row.span().within(lifetime.held()));
            }
        }
        spans.forEach((seen, times) -> Span.joined(times, REACH_MILLIS).forEach(span -> {
            observations.add(new Observation(seen.card(), seen.profile(), seen.labels(), span));
            Collections.addAll(edges, span.start() - REACH_MILLIS, span.start(), span.end(), span.end() + REACH_MILLIS);
        }));
        edges.addAll(edgesOf(lifetime));
        edges.removeIf(
                edge -> edge < lifetime.held().start() || edge > lifetime.held().end());
    }

    /** The times at which a workload's record changes. */
    static NavigableSet<Long> edgesOf(Lifetime lifetime) {
        Span held = lifetime.held();
        if (held.isEmpty()) {
            return new TreeSet<>();
        }
        NavigableSet<Long> edges = new TreeSet<>(List.of(held.start(), held.end(), lifetime.certainUntil()));
        edges.addAll(lifetime.labels().own().changesIn(held));
        edges.addAll(lifetime.labels().ofNamespace().changesIn(held));
        Stream.concat(lifetime.unseen().stream(), lifetime.findings().values().stream())
                .forEach(span -> Collections.addAll(edges, span.start(), span.end()));
        return edges.subSet(held.start(), true, held.end(), true);
    }

    Set<Long> edges() {
        return edges;
    }

    /** Moves on to a later time within the workload's lifetime. */
    void advanceTo(long time) {
        if (time >= steadyUntil) {
            steadyUntil = Objects.requireNonNullElse(edges.higher(time), Long.MAX_VALUE);
            nearby = observations.stream()
                    .filter(it -> it.span().widened(REACH_MILLIS, REACH_MILLIS).contains(time))
                    .sorted(Comparator.comparingLong((Observation it) -> it.distance(time))
                            .thenComparingLong(it -> -it.span().start())
                            .thenComparing(Observation::card))
                    .toList();
            Labels sampled = nearby.isEmpty() || lifetime.labels().complete()
                    ? Labels.of()
                    : nearby.get(0).labels();
            owner = ownerAt(lifetime, time, sampled);
        }
    }

    /** The workload's recorded labels win, then those that only the exporter has, then its namespace's. */
    static Labels ownerAt(Lifetime lifetime, long time, Labels sampled) {
        Labels own = LabelNames.orElse(lifetime.labels().own().at(time), sampled);
        Map<String, String> all = new TreeMap<>(
                LabelNames.orElse(own, lifetime.labels().ofNamespace().at(time)).asMap());
        all.putAll(lifetime.identity().asMap());
        if (!lifetime.demand().onlyContainer().isEmpty()) {
            all.put("container", lifetime.demand().onlyContainer());
        }
        QUEUE_LABELS.stream()
                .map(all::get)
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(queue -> all.put(
                        "queue",
                        Queue.of(all.getOrDefault("namespace", ""), queue).toString()));
        return Labels.of(all);
    }

    Labels owner() {
        return owner;
    }

    /** The observations that apply at the current time, nearest first. */
    List<Observation> nearby() {
        return nearby;
    }

    boolean isNamedBy(SampledRow row) {
        return names.contains(row.holder()) && lifetime.mayBe(row.labels());
    }

    Sizing sizing(NodeInventory inventory, MigShares migShares) {
        return sizings.computeIfAbsent(inventory, key -> new Sizing(demand, key, migShares));
    }
}
