package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.FindingCases;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.RowCopier;
import io.gpuaas.allocation.ledger.table.TokenRows;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Splits a ledger into parts, one UTC day at a time, so that only one day's parts are in memory. */
public final class DaySplitter {
    private final LedgerData data;
    private final NavigableMap<Long, List<MeteredPeriod>> periods = new TreeMap<>();
    private final Map<Long, IntStream.Builder> rows = new HashMap<>();
    private final Map<Long, List<FindingCases>> findingCases;
    private final Map<Long, List<TokenRows>> tokens;

    DaySplitter(LedgerData data) {
        this.data = data;
        Span window = Span.of(data.window());
        Map<List<Object>, List<MeteredPeriod>> streams = new LinkedHashMap<>();
        data.periods()
                .forEach(it -> streams.computeIfAbsent(List.of(it.cluster(), it.kind()), key -> new ArrayList<>())
                        .add(it));
        for (List<MeteredPeriod> stream : streams.values()) {
            List<Span> tokenless =
                    Span.union(stream.stream().filter(it -> !it.hasTokens()).map(MeteredPeriod::span));
            for (Span span : window.within(Span.union(stream.stream().map(MeteredPeriod::span)))) {
                span.within(tokenless)
                        .forEach(it -> addByDay(stream.get(0).during(it).withTokens(false)));
                span.without(tokenless)
                        .forEach(it -> addByDay(stream.get(0).during(it).withTokens(true)));
            }
        }
        for (int row = 0; row < data.table().rows(); row++) {
            Span span = data.table().span(row).within(window);
            for (long day = span.firstDay(); !span.isEmpty() && day <= span.lastDay(); day++) {
                rows.computeIfAbsent(day, key -> IntStream.builder()).add(row);
            }
        }
        this.tokens = data.table().counts().stream().collect(Collectors.groupingBy(TokenRows::day));
        this.findingCases = data.collector().all().stream()
                .collect(Collectors.groupingBy(it -> it.span().firstDay()));
    }

    private void addByDay(MeteredPeriod period) {
        for (long day = period.span().firstDay(); day <= period.span().lastDay(); day++) {
            periods.computeIfAbsent(day, key -> new ArrayList<>())
                    .add(period.during(period.span().within(Span.ofDay(day))));
        }
    }

    /** Reconciles ledgers day by day. The window reaches from the first one's start to the last one's end. */
    public static LedgerData merge(List<LedgerData> ledgers) {
        List<DaySplitter> all = ledgers.stream().map(DaySplitter::new).toList();
        Span span = ledgers.stream()
                .map(it -> Span.of(it.window()))
                .reduce(Span::hull)
                .orElseThrow();
        Window window = span.toWindow().withZone(ledgers.get(0).window().zone());
        PartMerger merged = new PartMerger(span);
        for (long epochDay :
                all.stream().flatMap(it -> it.days().stream()).collect(Collectors.toCollection(TreeSet::new))) {
            DayParts day = new DayParts();
            all.forEach(splitter -> splitter.take(epochDay)
                    .forEach(part -> day.add(part, "The ledgers", "Keep one of them for that time.")));
            merged.add(day.parts());
        }
        List<DatedFinding> holes =
                new ArrayList<>(new MissingPeriods(merged.periods(), List.of(), List.of(), span).notes());
        ledgers.forEach(ledger -> holes.addAll(unfilledHoles(ledger, ledgers)));
        return merged.finish(window, holes);
    }

    /** A ledger's findings of missing time still apply, unless another ledger of its source may have filled it. */
    @SuppressWarnings("ReferenceEquality") // two equal ledgers are still two
    private static List<DatedFinding> unfilledHoles(LedgerData ledger, List<LedgerData> all) {
        Function<LedgerData, Set<List<Object>>> sources = it -> it.periods().stream()
                .map(period -> List.<Object>of(period.cluster(), period.kind()))
                .collect(Collectors.toSet());
        return all.stream()
                        .allMatch(other ->
                                other == ledger || Collections.disjoint(sources.apply(ledger), sources.apply(other)))
                ? ledger.notes().stream()
                        .filter(note -> note.finding().code() == Finding.Code.PARTIAL_SOURCE)
                        .toList()
                : List.of();
    }

    NavigableSet<Long> days() {
        return periods.navigableKeySet();
    }

    /** Returns a day's parts. Call it only once for each day. */
    List<LedgerPart> take(long day) {
        List<MeteredPeriod> ofDay = periods.getOrDefault(day, List.of());
        int[] rowsOfDay = Objects.requireNonNullElseGet(rows.remove(day), IntStream::builder)
                .build()
                .toArray();
        Set<String> clusters = ofDay.stream().map(MeteredPeriod::cluster).collect(Collectors.toSet());
        // Findings do not record their kind of source and must be saved once, so they go with the first kind.
        MeteredPeriod.Kind kindWithFindings = ofDay.stream()
                .map(MeteredPeriod::kind)
                .min(Comparator.naturalOrder())
                .orElse(MeteredPeriod.Kind.CARDS);
        List<LedgerPart> parts = new ArrayList<>();
        for (MeteredPeriod period : ofDay) {
            HoldingTable table = new HoldingTable();
            RowCopier copier = new RowCopier(data.table(), table);
            for (int row : rowsOfDay) {
                CardShare cardShare = data.table().cardShareOf(row);
                if (cardShare.origin().kind() == period.kind()
                        && cardShare.cluster().equals(period.cluster())) {
                    copier.copy(row, period.span());
                }
            }
            table.addCounts(TokenRows.of(period, tokens.getOrDefault(day, List.of())));
            // If only Kubernetes names the cluster, the exporter's findings have no cluster.
            List<FindingCases> own = findingCases.getOrDefault(day, List.of()).stream()
                    .filter(cases -> period.kind() == kindWithFindings)
                    .filter(cases -> cases.cluster().equals(period.cluster()) || !clusters.contains(cases.cluster()))
                    .toList();
            parts.addAll(LedgerPart.of(period, table, own, data.notes()).splitAtRecords());
        }
        return parts;
    }
}
