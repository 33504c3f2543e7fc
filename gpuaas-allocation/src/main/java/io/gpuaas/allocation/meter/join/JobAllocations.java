package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardTime;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.RowOrigin;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.SlurmJob;
import io.gpuaas.allocation.meter.lifecycle.UnsizedResource;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes the ledger rows of Slurm jobs when there are no samples to join. */
public final class JobAllocations {
    private JobAllocations() {}

    /**
     * A job on several nodes gets no node, since its record does not say how its GPUs were spread.
     *
     * @throws BadInputException if a job's share is not known, since there is no capacity to mark as unobserved
     */
    public static HoldingTable of(List<SlurmJob> jobs, Span window, MigShares migShares, FindingCollector collector) {
        HoldingTable table = new HoldingTable();
        for (SlurmJob job : jobs) {
            Lifetime lifetime = job.lifetime();
            Span held = lifetime.held().within(window);
            if (held.isEmpty()) {
                continue;
            }
            String name = DcgmDialect.workloadName(lifetime.identity());
            if (!lifetime.demand().unsized().isEmpty()) {
                throw lifetime.demand().unsized().get(0).refusal("Slurm's " + name);
            }
            NodeHistory node = NodeHistory.unlisted(
                    job.cluster(), job.nodes().size() == 1 ? job.nodes().get(0) : "", List.of());
            Labels owner = ObservedWorkload.ownerAt(lifetime, held.start(), Labels.of());
            Map<DeviceUnit, Integer> counts = new LinkedHashMap<>();
            lifetime.demand().devices().forEach(unit -> counts.merge(unit, 1, Integer::sum));
            counts.forEach((given, count) -> {
                Card card = node.anyCard(given.model());
                DeviceUnit unit = migShares
                        .sized(given, card)
                        .orElseThrow(() -> UnsizedResource.of(
                                        "the MIG profile " + given.profile() + " of a card whose slices are not known",
                                        UnsizedResource.Kind.PART)
                                .refusal("Slurm's " + name));
                HolderShare share =
                        new HolderShare(owner, unit, HolderShare.Rank.RECORDED, migShares.partsOf(unit, card));
                share.isEstimated = !lifetime.unseen().isEmpty();
                table.add(share.cardShare(card, null, RowOrigin.SACCT).times(count), owner, held.start(), held.end());
                CardTime time = new CardTime(card, held, (long) share.parts * count);
                lifetime.findings().forEach((code, span) -> collector.note(code, time.during(span), "", name));
                if (migShares.isAssumed(unit, card)) {
                    String model = unit.model().map(String::valueOf).orElse("unnamed");
                    collector.note(Finding.Code.MIG_GEOMETRY_ASSUMED, time, model, "");
                }
            });
        }
        return table;
    }
}
