package io.gpuaas.cost.review.explanation;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.Job;
import io.gpuaas.allocation.cause.rules.NodeDomains;
import io.gpuaas.allocation.cause.rules.StepFunction;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * A review's time by rack and node, and the jobs that ran on several nodes.
 *
 * @param level the node label that names a rack
 * @param nodes by rack, where "" has those with no such label
 */
public record Racks(String level, SortedMap<String, List<NodeTime>> nodes, List<JobSpan> jobs) {
    /** In GPU-hours. */
    public record NodeTime(String name, double all, double held, double stranded) {
        NodeTime plus(NodeTime other) {
            return new NodeTime(name, all + other.all, held + other.held, stranded + other.stranded);
        }
    }

    /** A job, with the most nodes and racks that it was on at one time. */
    public record JobSpan(Job job, int nodes, int racks) {}

    /** Empty if no node's rack is known. */
    static Optional<Racks> of(ReasonTable reasons, RowIndex.Groups kept) {
        NodeDomains domains = reasons.diagnosis.domains();
        return domains.rackLevel()
                .map(level -> {
                    Map<List<String>, Optional<String>> known = new HashMap<>();
                    Function<CardShare, Optional<String>> rackOf = it -> known.computeIfAbsent(
                            List.of(it.cluster(), it.card().node().orElse("")),
                            key -> domains.domainOf(key.get(0), key.get(1), level)
                                    .map(rack -> key.get(0).isEmpty() ? rack : key.get(0) + "/" + rack));
                    Map<String, Map<String, NodeTime>> byRack = new HashMap<>();
                    Set<Integer> jobs = new TreeSet<>();
                    for (int entry = 0; entry < reasons.size(); entry++) {
                        CardShare cardShare = reasons.table.cardShareOf(reasons.row(entry));
                        if (kept.ofRows()[reasons.row(entry)] != RowIndex.LEFT_OUT
                                && cardShare.card().node().isPresent()) {
                            String name = cardShare.card().node().get();
                            double hours = reasons.gpuHours(entry);
                            byRack.computeIfAbsent(rackOf.apply(cardShare).orElse(""), it -> new TreeMap<>())
                                    .merge(
                                            name,
                                            new NodeTime(
                                                    name,
                                                    hours,
                                                    cardShare.isHeld() ? hours : 0,
                                                    reasons.reason(entry).cause() == Cause.FRAGMENTATION ? hours : 0),
                                            NodeTime::plus);
                            jobs.add(reasons.jobOf(reasons.row(entry)));
                        }
                    }
                    jobs.remove(ReasonTable.NO_JOB);
                    SortedMap<String, List<NodeTime>> nodes = new TreeMap<>();
                    byRack.forEach((rack, own) -> nodes.put(rack, List.copyOf(own.values())));
                    return new Racks(
                            level,
                            nodes,
                            jobs.stream()
                                    .map(reasons.diagnosis.jobs()::get)
                                    .filter(Job::isTraining)
                                    .map(job -> new JobSpan(
                                            job, mostAtOnce(job, it -> it.card().node()), mostAtOnce(job, rackOf)))
                                    .filter(it -> it.nodes() > 1 && it.racks() > 0)
                                    .toList());
                })
                .filter(it -> it.nodes().keySet().stream().anyMatch(rack -> !rack.isEmpty()));
    }

    /** A job that was restarted elsewhere was not spread over both places. */
    private static int mostAtOnce(Job job, Function<CardShare, Optional<String>> placeOf) {
        Map<String, List<Span>> times = new HashMap<>();
        job.occupancies()
                .forEach(it -> placeOf.apply(it.cardShare())
                        .ifPresent(place -> times.computeIfAbsent(place, key -> new ArrayList<>())
                                .add(it.span())));
        return (int) StepFunction.during(times.values().stream()
                        .flatMap(spans -> Span.union(spans.stream()).stream())
                        .toList())
                .most();
    }
}
