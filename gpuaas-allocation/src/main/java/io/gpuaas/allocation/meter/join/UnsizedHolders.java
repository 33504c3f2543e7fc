package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.UnsizedResource;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.quantity.Share;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The holders in a {@link CardAssignment} whose records give no share. The exporter can size some of them. The others make
 * the unassigned part of their cards unobserved.
 */
final class UnsizedHolders {
    /** The card is null if the holder could be on any. */
    record Holder(
            String who, UnsizedResource what, @Nullable Card card) {}

    static final UnsizedResource RESERVED =
            UnsizedResource.of("a card that is reserved for pods which are not shown", UnsizedResource.Kind.DEVICE);
    static final UnsizedResource INSTANCE =
            UnsizedResource.of("a MIG instance of no known size", UnsizedResource.Kind.PART);

    static final UnsizedResource UNTYPED = UnsizedResource.of(
            "a Slurm GPU of no type, among devices of several sizes (put the types in AccountingStorageTRES, or have the exporter name jobs)",
            UnsizedResource.Kind.PART);

    /** A job that the exporter names on a device, and whose record gives a count of parts, such as shards. */
    private record Counted(ObservedWorkload workload, UnsizedResource what, SampledRow row) {}

    final List<Holder> all = new ArrayList<>(0);

    private final List<Counted> counted = new ArrayList<>(0);
    private final CardAssignment assignment;

    UnsizedHolders(CardAssignment assignment) {
        this.assignment = assignment;
    }

    /** Whether some unsized holder could be on any of the node's cards. */
    boolean mayBeAnywhere() {
        return !all.isEmpty() && all.stream().anyMatch(it -> it.card() == null);
    }

    void add(String who, UnsizedResource what, @Nullable String card) {
        AssignedCard assigned = card == null ? null : assignment.cardFor(card, Optional.empty());
        if (assigned != null) {
            assigned.hasUnknownHolder = true;
        }
        all.add(new Holder(who, what, assigned == null ? null : assigned.card));
    }

    /** If the exporter {@code namesHolders} on this node, it would also name a pod whose DRA claim is for a GPU. */
    void assign(ObservedWorkload workload, UnsizedResource what, boolean namesHolders) {
        if (what.kind() == UnsizedResource.Kind.OTHER_MAKER) {
            return;
        }
        List<SampledRow> rows = assignment.takeRowsOf(workload);
        for (SampledRow row : rows) {
            if (what.isSizedByExporter()) {
                assignment.assignSampled(row, workload.owner(), Share.WHOLE);
            } else if (what.amount() > 0 && !row.isUnsized()) {
                counted.add(new Counted(workload, what, row));
            } else {
                add(workload.name, what, row.cardId());
            }
        }
        if (!rows.isEmpty()) {
            return;
        }
        boolean mayBeNoGpu = what.kind() == UnsizedResource.Kind.CLAIM
                && (namesHolders
                        || assignment.capacity() == 0
                        || assignment.view.inventoryAt(assignment.time).offersGpus());
        if (what.isSizedByExporter() && !workload.nearby().isEmpty()) {
            assignAsObserved(workload);
        } else if (!mayBeNoGpu) {
            int cards =
                    workload.demand.fraction().map(GpuDemand.Fraction::cards).orElse(1);
            for (int i = 0; i < cards; i++) {
                Optional<Reservations.Reserved> reserved = assignment.reservations.take(workload, i);
                add(workload.name, what, reserved.map(it -> it.card).orElse(null));
            }
        }
    }

    /** A pod already has its devices before the exporter first names it. */
    private void assignAsObserved(ObservedWorkload workload) {
        workload.nearby().stream()
                .map(seen -> new DeviceUnit(seen.card(), Optional.empty(), seen.profile(), Share.WHOLE, ""))
                .distinct()
                .forEach(unit -> {
                    AssignedCard assigned = assignment.cards.get(unit.card());
                    if (assigned != null && assigned.rows.stream().noneMatch(SampledRow::isUnsized)) {
                        int parts = assignment.migShares.partsOf(unit, assigned.card);
                        assigned.shares.add(
                                new HolderShare(workload.owner(), unit, HolderShare.Rank.MAYBE_ENDED, parts));
                    }
                });
    }

    /** Call this after all recorded pods and jobs are assigned. */
    void finish() {
        if (!counted.isEmpty()) {
            counted.stream()
                    .collect(Collectors.groupingBy(it -> it.row().cardId(), TreeMap::new, Collectors.toList()))
                    .values()
                    .forEach(this::split);
        }
        assignment.reservations.unexplained().forEach(it -> add(it.pod, RESERVED, it.card));
        for (Reservations.Reserved reserved : assignment.reservations.all) {
            if (reserved.card != null && assignment.view.presenceAt(assignment.time) != NodeView.Presence.SEEN) {
                assignment.cardFor(reserved.card, Optional.empty()).hasUnknownHolder = true;
            }
        }
    }

    /** Jobs on one card split it by their counts, which is an upper bound. A single job's share stays unknown. */
    private void split(List<Counted> jobs) {
        long total = jobs.stream().mapToLong(it -> it.what().amount()).sum();
        for (Counted job : jobs) {
            CardShare cardShare = job.row().cardShare();
            add(job.workload().name, job.what(), job.row().cardId());
            if (jobs.size() > 1) {
                DeviceUnit unit = DeviceUnit.ofAnyCard(
                        cardShare.profile(), DeviceUnit.fraction(job.what().amount(), total));
                int parts = assignment.migShares.partsOf(unit, cardShare.card());
                HolderShare share = new HolderShare(job.workload().owner(), unit, HolderShare.Rank.SAMPLED, parts);
                share.named = job.row();
                share.isEstimated = true;
                assignment.cardFor(job.row().cardId(), Optional.empty()).shares.add(share);
            }
        }
    }
}
