package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.CardTime;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Distinguishes a later ledger that fills gaps from one that conflicts. A day becomes final a day after its source goes
 * silent, but once the source is back, its pods can be estimated across the gap.
 */
final class FilledGaps {
    private record Totals(Map<Labels, GpuTime> byHolder, GpuTime free, GpuTime known, GpuTime capacity) {}

    private FilledGaps() {}

    /** Whether, for the time that both cover, the first part has everything in the second and more. */
    static boolean fillsGapsOf(LedgerPart better, LedgerPart worse) {
        Span both = better.span().within(worse.span());
        Totals more = totalsOf(better.table(), both);
        Totals less = totalsOf(worse.table(), both);
        boolean hasGaps = better.findingCases().stream()
                .anyMatch(it -> it.code() == Finding.Code.SCRAPE_GAP || it.code() == Finding.Code.LIFECYCLE_GAP);
        int capacity = more.capacity().compareTo(less.capacity());
        return better.period().kind() == MeteredPeriod.Kind.CARDS
                && (capacity == 0 ? more.known().compareTo(less.known()) > 0 : hasGaps && capacity > 0)
                && more.free().compareTo(less.free()) >= 0
                && keepsHolders(more.byHolder(), less.byHolder());
    }

    /** A holder may gain time and labels. Losing either, or changing a label, would change a bill. */
    private static boolean keepsHolders(Map<Labels, GpuTime> more, Map<Labels, GpuTime> less) {
        Map<String, List<Labels>> byName =
                more.keySet().stream().collect(Collectors.groupingBy(DcgmDialect::workloadName));
        return less.entrySet().stream()
                .allMatch(old -> byName.getOrDefault(DcgmDialect.workloadName(old.getKey()), List.of()).stream()
                                .filter(labels -> labels.asMap()
                                        .entrySet()
                                        .containsAll(old.getKey().asMap().entrySet()))
                                .map(more::get)
                                .reduce(GpuTime.ZERO, GpuTime::plus)
                                .compareTo(old.getValue())
                        >= 0);
    }

    private static Totals totalsOf(HoldingTable table, Span span) {
        Map<Labels, GpuTime> byHolder = new HashMap<>();
        GpuTime free = GpuTime.ZERO;
        GpuTime capacity = GpuTime.ZERO;
        for (int row = 0; row < table.rows(); row++) {
            GpuTime time = CardTime.sum(Stream.of(CardTime.of(table, row).during(span)));
            Labels owner = table.labels(row);
            owner = owner == null ? null : JobDetails.without(owner);
            if (owner != null) {
                byHolder.merge(owner, time, GpuTime::plus);
            }
            free = table.cardShareOf(row).state() == CardShare.State.FREE ? free.plus(time) : free;
            capacity = capacity.plus(time);
        }
        return new Totals(byHolder, free, byHolder.values().stream().reduce(free, GpuTime::plus), capacity);
    }
}
