package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.SlurmJob;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Gives each node its part of the Slurm jobs. Those whose GPUs the exporter saw go first, since the others take the room that is left.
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
        List<JobPlacement> unseen = new ArrayList<>();
        for (SlurmJob job : jobs) {
            Map<Place, NodeRoom> own = new LinkedHashMap<>();
            placesOf(job).forEach(place -> own.put(place, roomOn(place)));
            JobPlacement placement = new JobPlacement(job.lifetime(), own);
            if (placement.placeSeen(rowsOf(job.lifetime()))) {
                add(placement);
            } else {
                unseen.add(placement);
            }
        }
        rowsOfJobs.clear();
        unseen.sort(Comparator.comparing(it -> it.job.held(), Span.BY_START));
        for (JobPlacement placement : unseen) {
            placement.placeRest();
            add(placement);
        }
        List<NodeHistory> all = new ArrayList<>();
        nodes.forEach(node -> all.add(node.with(Objects.requireNonNullElse(
                lifetimes.remove(new Place(hasOneCluster ? "" : node.cluster(), node.name())), List.of()))));
        lifetimes.forEach((place, own) -> all.add(NodeHistory.unlisted(place.cluster(), place.node(), own)));
        return all;
    }

    private Map<Optional<Place>, List<SampledRow>> rowsOf(Lifetime job) {
        return job.names().stream()
                .flatMap(name -> rowsOfJobs.getOrDefault(name, List.of()).stream())
                .filter(row -> row.span().overlaps(job.held()))
                .collect(Collectors.groupingBy(row -> placeOf(row.card())));
    }

    private void add(JobPlacement placement) {
        placement
                .lifetimes()
                .forEach((place, own) -> lifetimes
                        .computeIfAbsent(place, key -> new ArrayList<>())
                        .add(own));
    }
}
