package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A row metered from the exporters. Unless it is held, its holder is "" and its labels are empty. */
record SampledRow(
        HoldingTable table,
        int row,
        CardShare cardShare,
        Span span,
        String holder,
        Labels labels,
        boolean isReservation) {
    static List<SampledRow> of(List<Hosts.Rows> hosts) {
        List<SampledRow> all = new ArrayList<>();
        for (Hosts.Rows host : hosts) {
            HoldingTable table = host.table();
            Map<Integer, SampledRow> byOwner = new HashMap<>();
            for (int row : host.numbers()) {
                SampledRow first = byOwner.computeIfAbsent(table.owner(row), owner -> of(table, row));
                all.add(first.at(row, table.cardShareOf(row), table.span(row)));
            }
        }
        all.sort(Comparator.comparing(SampledRow::span, Span.BY_START));
        return all;
    }

    static SampledRow of(HoldingTable table, int row) {
        Labels labels = Objects.requireNonNullElseGet(table.labels(row), Labels::of);
        CardShare cardShare = table.cardShareOf(row);
        return new SampledRow(
                table,
                row,
                cardShare,
                table.span(row),
                cardShare.isHeld() ? DcgmDialect.workloadName(labels) : "",
                labels,
                DcgmDialect.standsForOthers(labels.getOrEmpty("namespace"), labels.getOrEmpty("pod")));
    }

    /** The most devices that some rows show at one time. */
    static int mostAtOnce(List<SampledRow> rows) {
        Map<Long, Integer> changes = new TreeMap<>();
        for (SampledRow row : rows) {
            changes.merge(row.span.start(), row.cardShare.count(), Integer::sum);
            changes.merge(row.span.end(), -row.cardShare.count(), Integer::sum);
        }
        int most = 0;
        int now = 0;
        for (int change : changes.values()) {
            now += change;
            most = Math.max(most, now);
        }
        return most;
    }

    /** A row of the same holder. */
    SampledRow at(int otherRow, CardShare otherShare, Span otherSpan) {
        return new SampledRow(table, otherRow, otherShare, otherSpan, holder, labels, isReservation);
    }

    /** Whether both rows show one holder, with the same labels, on the same device. */
    boolean showsSameAs(SampledRow other) {
        return labels.equals(other.labels)
                && cardId().equals(other.cardId())
                && Objects.equals(profile(), other.profile());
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

    /** Whether it is a scrape of an undivided card, with one workload on it or none. */
    boolean isWholeCard() {
        return isObserved() && profile() == null && cardShare.parts() == Share.PARTS_PER_CARD && !isReservation;
    }

    boolean isMeasured() {
        return cardShare.activityMetric() != null;
    }

    boolean isObserved() {
        return cardShare.state() == CardShare.State.HELD || cardShare.state() == CardShare.State.FREE;
    }
}
