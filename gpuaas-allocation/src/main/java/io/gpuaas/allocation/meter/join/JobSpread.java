package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.SlurmJob;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Divides each Slurm job's GPUs among its nodes: as the exporter saw them if it saw them all, otherwise evenly, as far as
 * other jobs leave room. GPUs that fit nowhere get no node, since the job's total is certain and its spread is not.
 */
final class JobSpread {
    record Place(String cluster, String node) {}

    private final Map<String, Set<Card>> cardsOfJobs = new HashMap<>();
    private final Map<Place, Set<Card>> cardsOfNodes = new HashMap<>();
    private final Map<Place, NavigableMap<Long, Long>> taken = new HashMap<>();
    private final Map<Place, List<Lifetime>> lifetimes = new LinkedHashMap<>();
    private final JobDevices devices = new JobDevices();
    private final NodeNames<Place> names;
    private final boolean hasOneCluster;

    JobSpread(List<SlurmJob> jobs) {
        this.hasOneCluster = jobs.stream().map(SlurmJob::cluster).distinct().count() == 1;
        this.names = new NodeNames<>(Map.of());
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

    /** Notes which cards the exporter saw on each node, and in each job. */
    void learnFrom(HoldingTable sampled) {
        sampled.cardShares()
                .forEach(cardShare -> placeOf(cardShare.card())
                        .ifPresent(place -> cardsOfNodes
                                .computeIfAbsent(place, key -> new HashSet<>())
                                .add(cardShare.card())));
        if (names.isEmpty()) {
            return;
        }
        devices.learnFrom(sampled, this::placeOf);
        for (int row = 0; row < sampled.rows(); row++) {
            String job = sampled.owner(row) == HoldingTable.NOBODY
                    ? null
                    : sampled.owners().label(sampled.owner(row), DcgmDialect.SLURM_JOB);
            if (job != null) {
                cardsOfJobs
                        .computeIfAbsent("job " + job, key -> new HashSet<>())
                        .add(sampled.cardShareOf(row).card());
            }
        }
    }

    /** Returns the nodes with the jobs added. */
    List<NodeHistory> onto(List<NodeHistory> nodes, List<SlurmJob> jobs) {
        List<SlurmJob> unseen = new ArrayList<>();
        for (SlurmJob recorded : jobs) {
            SlurmJob job = devices.typed(
                    recorded,
                    placesOf(recorded),
                    recorded.lifetime().names().stream().anyMatch(cardsOfJobs::containsKey));
            knownPlacesOf(job).ifPresentOrElse(places -> add(job, places), () -> unseen.add(job));
        }
        unseen.sort(Comparator.comparing((SlurmJob job) -> job.lifetime().held(), Span.BY_START));
        unseen.forEach(job -> add(job, likelyPlacesOf(job)));
        List<NodeHistory> all = new ArrayList<>();
        nodes.forEach(node -> all.add(node.with(Objects.requireNonNullElse(
                lifetimes.remove(new Place(hasOneCluster ? "" : node.cluster(), node.name())), List.of()))));
        lifetimes.forEach((place, own) -> all.add(NodeHistory.unlisted(place.cluster(), place.node(), own)));
        return all;
    }

    /** The node of each of the job's GPUs, if all are known. */
    private Optional<List<Place>> knownPlacesOf(SlurmJob job) {
        List<Place> own = placesOf(job);
        int count = job.lifetime().demand().devices().size();
        List<Place> seen = own.size() == 1
                ? Collections.nCopies(count, own.get(0))
                : job.lifetime().names().stream()
                        .flatMap(name -> cardsOfJobs.getOrDefault(name, Set.of()).stream())
                        .flatMap(card -> placeOf(card).stream())
                        .filter(own::contains)
                        .sorted(Comparator.comparing(Place::node))
                        .toList();
        return Optional.of(seen).filter(places -> places.size() == count);
    }

    private List<Place> likelyPlacesOf(SlurmJob job) {
        List<Place> own = placesOf(job);
        List<DeviceUnit> units = job.lifetime().demand().devices();
        long[] room = own.stream()
                .mapToLong(place -> roomOn(place, job.lifetime().held()))
                .toArray();
        List<Place> places = new ArrayList<>();
        for (int next = 0, full = 0;
                places.size() < units.size() && full < room.length;
                next = (next + 1) % room.length) {
            DeviceUnit unit = units.get(places.size());
            boolean fits = unit.profile() != null || !unit.isExclusive() || room[next]-- > 0;
            full = fits ? 0 : full + 1;
            if (fits) {
                places.add(own.get(next));
            }
        }
        places.addAll(Collections.nCopies(
                units.size() - places.size(), new Place(own.get(0).cluster(), "")));
        return places;
    }

    /** How many whole cards are free throughout the span. A node that no exporter reports, or whose cards are divided, has no limit. */
    private long roomOn(Place place, Span span) {
        Set<Card> cards = cardsOfNodes.get(place);
        if (cards == null || devices.isDivided(place, span)) {
            return Long.MAX_VALUE;
        }
        return cards.size() - stepsOf(place, span).values().stream().reduce(0L, Math::max);
    }

    private SortedMap<Long, Long> stepsOf(Place place, Span span) {
        NavigableMap<Long, Long> steps = taken.computeIfAbsent(place, key -> new TreeMap<>(Map.of(Long.MIN_VALUE, 0L)));
        for (long edge : List.of(span.start(), span.end())) {
            steps.put(edge, Objects.requireNonNull(steps.floorEntry(edge)).getValue());
        }
        return steps.subMap(span.start(), span.end());
    }

    private void add(SlurmJob job, List<Place> places) {
        Lifetime lifetime = job.lifetime();
        Optional<CardModel> model = placesOf(job).stream()
                .flatMap(place -> cardsOfNodes.getOrDefault(place, Set.of()).stream())
                .flatMap(card -> card.model().stream())
                .findFirst();
        Map<Place, List<DeviceUnit>> own = new LinkedHashMap<>();
        placesOf(job).forEach(place -> own.put(place, new ArrayList<>()));
        for (int i = 0; i < places.size(); i++) {
            DeviceUnit unit = lifetime.demand().devices().get(i);
            if (places.get(i).node().isEmpty()) {
                unit = new DeviceUnit(null, model.or(unit::model), unit.profile(), unit.deviceShare(), "");
            }
            own.computeIfAbsent(places.get(i), place -> new ArrayList<>()).add(unit);
        }
        own.forEach((place, units) -> {
            long whole = units.stream()
                    .filter(unit -> unit.profile() == null && unit.isExclusive())
                    .count();
            stepsOf(place, lifetime.held()).replaceAll((time, count) -> count + whole);
            lifetimes
                    .computeIfAbsent(place, key -> new ArrayList<>())
                    .add(lifetime.with(
                            GpuDemand.ofDevices(units, lifetime.demand().unsized())));
        });
    }
}
