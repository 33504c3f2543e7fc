package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The cards that reservation pods hold on a node at one time. A reservation pays nothing: it only shows which card the pods
 * of its group are on.
 */
final class Reservations {
    /** One reserved card. {@code card} is null if its id is unknown, and {@code row} if the exporter does not name the pod. */
    static final class Reserved {
        final String pod;
        final GpuDemand.Reservation record;
        final @Nullable String card;
        final @Nullable SampledRow row;
        boolean hasSharer;

        Reserved(String pod, GpuDemand.Reservation record, @Nullable String card, @Nullable SampledRow row) {
            this.pod = pod;
            this.record = record;
            this.card = card;
            this.row = row;
        }
    }

    final List<Reserved> all = new ArrayList<>(0);

    /** How many sharing pods have no known card, and so could be on any reservation. */
    private int unplacedSharers;

    void add(ObservedWorkload workload, GpuDemand.Reservation record, @Nullable SampledRow row) {
        String card = row != null
                ? row.cardId()
                : record.card() != null || workload.nearby().isEmpty()
                        ? record.card()
                        : workload.nearby().get(0).card();
        all.add(new Reserved(workload.name, record, card, row));
    }

    /** Adds a reservation that only the exporter shows. */
    void add(SampledRow row) {
        all.add(new Reserved(row.holder(), new GpuDemand.Reservation("", null, false), row.cardId(), row));
    }

    /** The reservation for one of a pod's cards: its group's, or else the only possible one. */
    Optional<Reserved> take(ObservedWorkload workload, int index) {
        GpuDemand.Fraction fraction = workload.demand.fraction().orElse(null);
        if (fraction == null || index >= fraction.cards()) {
            return Optional.empty();
        }
        String group = index < fraction.groups().size() ? fraction.groups().get(index) : "";
        List<Reserved> possible = all.stream()
                .filter(it -> group.isEmpty()
                        || it.record.group().isEmpty()
                        || it.record.group().equals(group))
                .toList();
        Optional<Reserved> found = possible.stream()
                .filter(it -> !group.isEmpty() && it.record.group().equals(group))
                .findFirst()
                .or(() -> possible.size() == fraction.cards() ? Optional.of(possible.get(index)) : Optional.empty());
        found.ifPresentOrElse(it -> it.hasSharer = true, () -> unplacedSharers++);
        return found;
    }

    /** The reservations that may be for pods which the source does not show. */
    List<Reserved> unexplained() {
        List<Reserved> bare = all.isEmpty()
                ? all
                : all.stream()
                        .filter(it -> !it.hasSharer && !it.record.showsSharers())
                        .toList();
        return bare.size() <= unplacedSharers ? List.of() : bare;
    }
}
