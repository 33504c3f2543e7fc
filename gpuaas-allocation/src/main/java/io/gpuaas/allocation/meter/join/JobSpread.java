package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.SlurmJob;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Divides each Slurm job's GPUs among its nodes: as the exporter saw them if it saw them all, otherwise evenly, as far as
 * other jobs leave room. GPUs that fit nowhere get no node, since the job's total is certain and its spread is not.
 */
final class JobSpread {
    record Place(String cluster, String node) {}

    /** By the name of a job with several nodes, its rows. */
    private final Map<String, List<SampledRow>> rowsOfJobs = new HashMap<>();

    private final Map<Place, NodeRoom> rooms = new HashMap<>();
    private final Map<Place, List<Lifetime>> lifetimes = new LinkedHashMap<>();
    private final NodeNames<Place> names;
    private final boolean hasOneCluster;

    JobSpread(List<SlurmJob> jobs) {
        this.hasOneCluster = jobs.stream().map(SlurmJob::cluster).distinct().count() == 1;
        this.names = new NodeNames<>(Map.of());
        jobs.stream()
                .filter(job -> job.nodes().size() > 1)
                .flatMap(job -> job.lifetime().names().stream())
                .forEach(name -> rowsOfJobs.put(name, new ArrayList<>()));
        jobs.stream()
                .flatMap(job -> placesOf(job).stream())
                .distinct()
                .forEach(place -> names.add(place.cluster(), place.node(), place));
    }

    /** Slurm's cluster name is dropped in favour of the exporter's, unless it is needed to tell nodes apart. */
    List<Place> placesOf(SlurmJob job) {
        if (job.nodes().isEmpty()) {
            throw new BadInputException(
                    "To join jobs to samples, sacct must list each job's nodes; add NodeList to its --format.");
        }
        return job.nodes().stream()
                .map(node -> new Place(hasOneCluster ? "" : job.cluster(), node))
                .toList();
    }

    Optional<Place> placeOf(Card card) {
        return names.find(card);
    }

    /** Notes which devices the exporter saw on each node, and in each job. */
    void learnFrom(HoldingTable sampled) {
        if (rowsOfJobs.isEmpty()) {
            return;
        }
        boolean isDivided = sampled.cardShares().stream().anyMatch(it -> it.profile() != null);
        sampled.cardShares()
                .forEach(shown -> placeOf(shown.card())
                        .ifPresent(place -> roomOn(place).cards.add(shown.card())));
        for (int row = 0; row < sampled.rows(); row++) {
            CardShare shown = sampled.cardShareOf(row);
            Span span = sampled.span(row);
            if (isDivided) {
                placeOf(shown.card()).ifPresent(place -> roomOn(place).devices.add(shown, span));
            }
            List<SampledRow> own = sampled.owner(row) == HoldingTable.NOBODY
                    ? null
                    : rowsOfJobs.get("job " + sampled.owners().label(sampled.owner(row), DcgmDialect.SLURM_JOB));
            if (own != null) {
                own.add(SampledRow.of(sampled, row));
            }
        }
    }

    private NodeRoom roomOn(Place place) {
        return rooms.computeIfAbsent(place, key -> new NodeRoom());
    }

    /** Returns the nodes with the jobs added. */
    List<NodeHistory> onto(List<NodeHistory> nodes, List<SlurmJob> jobs) {
        List<SlurmJob> unseen = new ArrayList<>();
        for (SlurmJob job : jobs) {
            knownPlacesOf(job).ifPresentOrElse(places -> add(job, places), () -> unseen.add(job));
        }
        rowsOfJobs.clear();
        unseen.sort(Comparator.comparing((SlurmJob job) -> job.lifetime().held(), Span.BY_START));
        unseen.forEach(this::addUnseen);
        List<NodeHistory> all = new ArrayList<>();
        nodes.forEach(node -> all.add(node.with(Objects.requireNonNullElse(
                lifetimes.remove(new Place(hasOneCluster ? "" : node.cluster(), node.name())), List.of()))));
        lifetimes.forEach((place, own) -> all.add(NodeHistory.unlisted(place.cluster(), place.node(), own)));
        return all;
    }

    /** The node of each of the job's GPUs, if all are known. */
    private Optional<List<Place>> knownPlacesOf(SlurmJob job) {
        List<Place> own = placesOf(job);
        Lifetime lifetime = job.lifetime();
        int count = lifetime.demand().devices().size();
        if (own.size() == 1) {
            return Optional.of(Collections.nCopies(count, own.get(0)));
        }
        Map<Optional<Place>, List<SampledRow>> rows = lifetime.names().stream()
                .flatMap(name -> rowsOfJobs.getOrDefault(name, List.of()).stream())
                .filter(row -> row.span().overlaps(lifetime.held()))
                .collect(Collectors.groupingBy(row -> placeOf(row.card())));
        List<Place> seen = own.stream()
                .sorted(Comparator.comparing(Place::node))
                .flatMap(place ->
                        Collections.nCopies(
                                SampledRow.mostAtOnce(rows.getOrDefault(Optional.of(place), List.of())), place)
                                .stream())
                .toList();
        return Optional.of(seen).filter(places -> places.size() == count);
    }

    /** Where the spread decides the size of the job's GPUs, it must be the only one possible. */
    private void addUnseen(SlurmJob job) {
        Lifetime lifetime = job.lifetime();
        List<Place> own = placesOf(job);
        List<DeviceUnit> units = lifetime.demand().devices();
        boolean sizesDiffer = units.stream()
                .distinct()
                .filter(it -> it.profile() == null && it.isExclusive())
                .anyMatch(unit -> own.stream()
                                .flatMap(place -> roomOn(place).kindsFor(unit, lifetime.held()).stream())
                                .distinct()
                                .count()
                        > 1);
        if (sizesDiffer && units.size() != own.size()) {
            GpuDemand unknown = GpuDemand.ofDevices(
                    List.of(), Lists.concat(lifetime.demand().unsized(), List.of(UnsizedHolders.UNTYPED)));
            own.forEach(place ->
                    lifetimes.computeIfAbsent(place, key -> new ArrayList<>()).add(lifetime.with(unknown)));
        } else {
            add(job, likelyPlacesOf(own, units, lifetime.held()));
        }
    }

    private List<Place> likelyPlacesOf(List<Place> own, List<DeviceUnit> units, Span held) {
        Map<DeviceUnit, long[]> rooms = new HashMap<>();
        List<Place> places = new ArrayList<>();
        int next = 0;
        for (DeviceUnit unit : units) {
            long[] room = rooms.computeIfAbsent(
                    unit,
                    it -> own.stream()
                            .mapToLong(place -> roomOn(place).freeFor(it, held))
                            .toArray());
            int tried = 0;
            for (; tried < room.length && room[next] <= 0; tried++) {
                next = (next + 1) % room.length;
            }
            places.add(
                    tried < room.length ? own.get(next) : new Place(own.get(0).cluster(), ""));
            room[next]--;
            next = (next + 1) % room.length;
        }
        return places;
    }

    private void add(SlurmJob job, List<Place> places) {
        Lifetime lifetime = job.lifetime();
        Map<Place, List<DeviceUnit>> own = new LinkedHashMap<>();
        placesOf(job).forEach(place -> own.put(place, new ArrayList<>()));
        NodeRoom first = own.keySet().stream()
                .map(this::roomOn)
                .filter(it -> !it.cards.isEmpty())
                .findFirst()
                .orElseGet(NodeRoom::new);
        for (int i = 0; i < places.size(); i++) {
            DeviceUnit unit = lifetime.demand().devices().get(i);
            own.computeIfAbsent(places.get(i), place -> new ArrayList<>())
                    .add(places.get(i).node().isEmpty() ? first.describe(unit, lifetime.held()) : unit);
        }
        own.forEach((place, units) -> {
            roomOn(place).take(units, lifetime.held());
            lifetimes
                    .computeIfAbsent(place, key -> new ArrayList<>())
                    .add(lifetime.with(
                            GpuDemand.ofDevices(units, lifetime.demand().unsized())));
        });
    }
}
