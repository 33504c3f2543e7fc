package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A row metered from the exporters. Unless it is held, its holder is "" and its labels are empty. */
record SampledRow(int row, CardShare cardShare, Span span, String holder, Labels labels) {

    static List<SampledRow> of(HoldingTable table, int[] rows) {
        Map<Integer, Labels> owners = new HashMap<>();
        return Arrays.stream(rows)
                .mapToObj(row -> {
                    Labels labels = owners.computeIfAbsent(
                            table.owner(row), owner -> Objects.requireNonNullElseGet(table.labels(row), Labels::of));
                    CardShare cardShare = table.cardShareOf(row);
                    return new SampledRow(
                            row,
                            cardShare,
                            table.span(row),
                            cardShare.isHeld() ? DcgmDialect.workloadName(labels) : "",
                            labels);
                })
                .sorted(Comparator.comparing(SampledRow::span, Span.BY_START))
                .toList();
    }

    Card card() {
        return cardShare.card();
    }

    @Nullable
    MigProfile profile() {
        return cardShare.profile();
    }

    boolean isHeld() {
        return cardShare.isHeld();
    }

    String cardId() {
        return cardShare.card().id().orElse("");
    }

    /** A MIG instance of unknown size gets a row with a zero share, so that its holder and readings are not lost. */
    boolean isUnsized() {
        return cardShare.parts() == 0;
    }

    boolean isReservation() {
        return Schedulers.isReservation(labels.getOrEmpty("namespace"), labels.getOrEmpty("pod"));
    }

    boolean isMeasured() {
        return cardShare.activityMetric() != null;
    }

    boolean isObserved() {
        return cardShare.state() == CardShare.State.HELD || cardShare.state() == CardShare.State.FREE;
    }
}
