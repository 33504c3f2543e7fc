package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.SlurmJob;
import io.gpuaas.allocation.meter.lifecycle.UnsizedResource;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says what a Slurm job's GPUs are, where its record does not. Slurm counts a MIG instance or a partition as one GPU, and records its type
 * only if the site asks for that.
 */
final class JobDevices {
    private static final UnsizedResource UNTYPED = UnsizedResource.of(
            "a GPU of no recorded type, on nodes with devices of several sizes", UnsizedResource.Kind.DEVICE);

    private static final Optional<MigProfile> WHOLE_CARD = Optional.empty();

    /** When the exporter showed each kind of device on each node. */
    private final Map<JobSpread.Place, Map<Optional<MigProfile>, List<Span>>> shown = new HashMap<>();

    void learnFrom(HoldingTable sampled, Function<Card, Optional<JobSpread.Place>> placeOf) {
        Map<CardShare, List<Span>> times = new HashMap<>();
        for (int row = 0; row < sampled.rows(); row++) {
            times.computeIfAbsent(sampled.cardShareOf(row), key -> new ArrayList<>())
                    .add(sampled.span(row));
        }
        times.forEach((device, spans) -> {
            // The rest of a divided card is no device.
            if (device.state() != CardShare.State.UNOBSERVED
                    && (device.profile() != null || device.parts() == Share.PARTS_PER_CARD)) {
                placeOf.apply(device.card())
                        .ifPresent(place -> shown.computeIfAbsent(place, key -> new HashMap<>())
                                .merge(
                                        Optional.ofNullable(device.profile()),
                                        Span.union(spans.stream()),
                                        (one, other) -> Span.union(Stream.concat(one.stream(), other.stream()))));
            }
        });
    }

    /** Whether a node has MIG instances or partitions in a span. */
    boolean isDivided(JobSpread.Place place, Span span) {
        return kindsOn(place, span).stream().anyMatch(Optional::isPresent);
    }

    /** A node that no exporter shows is taken to have whole cards. */
    private Set<Optional<MigProfile>> kindsOn(JobSpread.Place place, Span span) {
        Set<Optional<MigProfile>> kinds = new HashSet<>();
        shown.getOrDefault(place, Map.of(WHOLE_CARD, List.of(span))).forEach((kind, spans) -> {
            if (spans.stream().anyMatch(span::overlaps)) {
                kinds.add(kind);
            }
        });
        return kinds;
    }

    /** @param isNamed whether the exporter names the job, and so shows its devices */
    SlurmJob typed(SlurmJob job, List<JobSpread.Place> places, boolean isNamed) {
        Lifetime lifetime = job.lifetime();
        Set<Optional<MigProfile>> kinds = places.stream()
                .flatMap(place -> kindsOn(place, lifetime.held()).stream())
                .collect(Collectors.toSet());
        if (kinds.stream().noneMatch(Optional::isPresent) || (isNamed && kinds.size() > 1)) {
            return job;
        }
        List<DeviceUnit> units = new ArrayList<>();
        Set<UnsizedResource> unsized = new LinkedHashSet<>(lifetime.demand().unsized());
        for (DeviceUnit unit : lifetime.demand().devices()) {
            if (unit.profile() != null
                    || !unit.isExclusive()
                    || (unit.model().isPresent() && kinds.contains(WHOLE_CARD))) {
                units.add(unit);
            } else if (kinds.size() == 1) {
                units.add(unit.as(kinds.iterator().next().orElseThrow(), Share.WHOLE));
            } else {
                unsized.add(UNTYPED);
            }
        }
        return new SlurmJob(
                job.cluster(), job.nodes(), lifetime.with(GpuDemand.ofDevices(units, List.copyOf(unsized))));
    }
}
