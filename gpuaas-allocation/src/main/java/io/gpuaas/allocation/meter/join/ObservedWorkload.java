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
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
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

    /** @param devices how many of that profile it had on the card */
    record Observation(String card, @Nullable MigProfile profile, int devices, Labels labels, Span span) {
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
    private final long[] edges;
    private List<Observation> nearby = List.of();
    private Labels owner = Labels.of();

    /** The three sets of labels that {@link #owner} was made from. */
    private List<Labels> ownerSources = List.of();

    private @Nullable Sizing sizing;
    private @Nullable NodeInventory sizedAt;
    private long steadyUntil = Long.MIN_VALUE;

    /** Takes the exporter's rows that have the workload's name. */
    ObservedWorkload(Lifetime lifetime, List<SampledRow> rows) {
        this.names = lifetime.names();
        this.lifetime = lifetime;
        this.demand = lifetime.demand();
        this.name = DcgmDialect.workloadName(lifetime.identity());
        List<SampledRow> own = new ArrayList<>(rows);
        own.removeIf(row -> !row.span().overlaps(lifetime.held()) || !lifetime.mayBe(row.labels()));
        LongStream.Builder times = LongStream.builder();
        while (!own.isEmpty()) {
            SampledRow first = own.get(0);
            List<Span> alike = new ArrayList<>();
            int devices = first.profile() == null
                    ? 1
                    : SampledRow.mostAtOnce(
                            own.stream().filter(first::showsSameAs).toList());
            own.removeIf(row -> row.showsSameAs(first) && alike.add(row.span().within(lifetime.held())));
            for (Span span : Span.joined(alike, REACH_MILLIS)) {
                observations.add(new Observation(first.cardId(), first.profile(), devices, first.labels(), span));
                times.add(span.start() - REACH_MILLIS)
                        .add(span.start())
                        .add(span.end())
                        .add(span.end() + REACH_MILLIS);
            }
        }
        lifetime.forEachChange(times);
        this.edges = Times.within(lifetime.held(), times);
    }

    /** The times at which its record or its observations change. */
    void forEachEdge(LongConsumer out) {
        for (long edge : edges) {
            out.accept(edge);
        }
    }

    /** Moves on to a later time within the workload's lifetime. */
    void advanceTo(long time) {
        if (time >= steadyUntil) {
            steadyUntil = Times.after(edges, time);
            nearby = new ArrayList<>(observations);
            nearby.removeIf(it -> !it.span().widened(REACH_MILLIS, REACH_MILLIS).contains(time));
            if (nearby.size() > 1) {
                nearby.sort(Comparator.comparingLong((Observation it) -> it.distance(time))
                        .thenComparingLong(it -> -it.span().start())
                        .thenComparing(Observation::card));
            }
            Labels sampled = nearby.isEmpty() || lifetime.labels().complete()
                    ? Labels.of()
                    : nearby.get(0).labels();
            List<Labels> sources = List.of(
                    lifetime.labels().own().at(time),
                    sampled,
                    lifetime.labels().ofNamespace().at(time));
            owner = sources.equals(ownerSources) ? owner : ownerAt(lifetime, time, sampled);
            ownerSources = sources;
        }
    }

    /** The workload's recorded labels win, then those that only the exporter has, then its namespace's. */
    static Labels ownerAt(Lifetime lifetime, long time, Labels sampled) {
        Labels own = LabelNames.orElse(lifetime.labels().own().at(time), sampled);
        Labels all = LabelNames.orElse(own, lifetime.labels().ofNamespace().at(time));
        Labels identity = lifetime.identity();
        for (int i = 0; i < identity.size(); i++) {
            all = all.with(identity.name(i), identity.value(i));
        }
        String container = lifetime.demand().onlyContainer();
        all = container.isEmpty() ? all : all.with("container", container);
        for (String label : QUEUE_LABELS) {
            String queue = all.get(label);
            if (queue != null) {
                return all.with(
                        "queue", Queue.of(all.getOrEmpty("namespace"), queue).toString());
            }
        }
        return all;
    }

    Labels owner() {
        return owner;
    }

    /** The observations that apply at the current time, nearest first. */
    List<Observation> nearby() {
        return nearby;
    }

    /** The profile of one of its devices, by the observations. If they show fewer devices, the rest are like the nearest. */
    @Nullable
    MigProfile nearbyProfile(int device) {
        int left = device;
        for (Observation seen : nearby) {
            left -= seen.devices();
            if (left < 0) {
                return seen.profile();
            }
        }
        return nearby.get(0).profile();
    }

    boolean isNamedBy(SampledRow row) {
        return names.contains(row.holder()) && lifetime.mayBe(row.labels());
    }

    /** Its size on the node at a time. That changes only with the node's inventory. */
    Sizing sizing(NodeView view, long time) {
        NodeInventory now = view.inventoryAt(time);
        if (sizing == null || !now.equals(sizedAt)) {
            sizing = view.inventoryFor(demand, time).sizingOf(demand);
            sizedAt = now;
        }
        return sizing;
    }
}
