package io.gpuaas.allocation.join;

import io.gpuaas.allocation.lifecycle.Demand;
import io.gpuaas.allocation.lifecycle.Job;
import io.gpuaas.allocation.lifecycle.NodeHistory;
import io.gpuaas.allocation.lifecycle.Tenure;
import io.gpuaas.allocation.lifecycle.Unit;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.metrics.dcgm.DcgmDialect;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.Card;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** Divides each Slurm job's GPUs among its nodes: as the exporter saw them if it saw them all, and else evenly. */
final class JobSpread {
    private JobSpread() {}

    /** Returns the nodes with the jobs added. Slurm's name for its cluster gives way to the exporter's. */
    static List<NodeHistory> onto(List<NodeHistory> nodes, List<Job> jobs, Books sampled) {
        Map<String, Set<Card>> cardsOfJobs = new HashMap<>();
        for (int row = 0; row < sampled.rows() && !jobs.isEmpty(); row++) {
            String job = sampled.owner(row) == Books.NOBODY
                    ? null
                    : sampled.owners().label(sampled.owner(row), DcgmDialect.SLURM_JOB);
            if (job != null) {
                cardsOfJobs
                        .computeIfAbsent("job " + job, key -> new HashSet<>())
                        .add(sampled.seatOf(row).card());
            }
        }
        Map<String, List<Tenure>> byNode = new TreeMap<>();
        for (Job job : jobs) {
            if (job.nodes().isEmpty()) {
                throw new BadInputException(
                        "To join jobs to samples, sacct must list each job's nodes; add NodeList to its --format.");
            }
            List<Unit> units = job.tenure().demand().devices();
            List<Card> seen = job.tenure().names().stream()
                    .flatMap(name -> cardsOfJobs.getOrDefault(name, Set.of()).stream())
                    .toList();
            List<String> places = placesOf(job, seen);
            Map<String, List<Unit>> own = new TreeMap<>();
            job.nodes().forEach(node -> own.put(node, new ArrayList<>()));
            for (int i = 0; i < units.size(); i++) {
                own.computeIfAbsent(places.get(i % places.size()), node -> new ArrayList<>())
                        .add(units.get(i));
            }
            own.forEach((node, devices) -> byNode.computeIfAbsent(node, key -> new ArrayList<>())
                    .add(job.tenure()
                            .with(new Demand(
                                    List.of(), devices, job.tenure().demand().unknown()))));
        }
        List<NodeHistory> all = new ArrayList<>();
        nodes.forEach(node -> all.add(node.with(Objects.requireNonNullElse(byNode.remove(node.name()), List.of()))));
        byNode.forEach((node, tenures) -> all.add(NodeHistory.unlisted("", node, tenures)));
        return all;
    }

    /** A node for each of its GPUs, or each of its nodes once. */
    private static List<String> placesOf(Job job, List<Card> seen) {
        NodeNames<String> names = new NodeNames<>(Map.of());
        job.nodes().forEach(node -> names.add("", node, node));
        List<String> places = seen.stream()
                .flatMap(card -> names.find(card).stream())
                .sorted()
                .toList();
        return !places.isEmpty()
                        && places.size() == job.tenure().demand().devices().size()
                ? places
                : job.nodes();
    }
}
