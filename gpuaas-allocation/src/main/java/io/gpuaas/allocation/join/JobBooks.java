package io.gpuaas.allocation.join;

import io.gpuaas.allocation.lifecycle.Job;
import io.gpuaas.allocation.lifecycle.NodeHistory;
import io.gpuaas.allocation.lifecycle.Tenure;
import io.gpuaas.allocation.lifecycle.Unit;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Origin;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Books Slurm jobs with no samples. */
public final class JobBooks {
    private JobBooks() {}

    /** A job on several nodes is on none, as its record does not say how it was spread. */
    public static Books of(List<Job> jobs, Span window, MigShares migShares, Doubts doubts) {
        Books books = new Books();
        for (Job job : jobs) {
            Span held = job.tenure().held().within(window);
            NodeHistory node = NodeHistory.unlisted(
                    job.cluster(), job.nodes().size() == 1 ? job.nodes().get(0) : "", List.of());
            Labels owner = Stay.ownerAt(job.tenure(), held.start(), Labels.of(), Set.of());
            Map<Unit, Integer> counts = new LinkedHashMap<>();
            job.tenure().demand().devices().stream()
                    .filter(unit -> !held.isEmpty())
                    .forEach(unit -> counts.merge(unit, 1, Integer::sum));
            counts.forEach((unit, count) -> {
                Card card = node.anyCard(unit.model());
                Stake stake = new Stake(owner, unit, Stake.Rank.RECORDED, migShares.partsOf(unit, card));
                books.add(stake.seat(card, null, Origin.SACCT).times(count), owner, held.start(), held.end());
                if (unit.profile() != null
                        && migShares.of(card, unit.profile().toString()).assumed()) {
                    doubts.note(
                            Finding.Code.MIG_GEOMETRY_ASSUMED,
                            card,
                            held,
                            unit.model().map(String::valueOf).orElse("unnamed"));
                }
            });
            job.tenure()
                    .demand()
                    .unknown()
                    .forEach(what -> doubts.note(
                            Finding.Code.NOT_BOOKED,
                            node.anyCard(Optional.empty()),
                            held,
                            what,
                            Tenure.nameOf(job.tenure().identity())));
        }
        return books;
    }
}
