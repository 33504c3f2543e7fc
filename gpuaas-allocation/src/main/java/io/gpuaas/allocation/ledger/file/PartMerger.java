package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.RowCopier;
import io.gpuaas.allocation.ledger.table.RowMerger;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins parts into one ledger. A holding that spans several parts becomes one row again. */
final class PartMerger {
    private final Span window;
    private HoldingTable table = new HoldingTable();

    /** Null once the rows are left out. */
    private @Nullable RowMerger rowMerger = new RowMerger(table);

    private final List<MeteredPeriod> periods = new ArrayList<>();
    private final FindingCollector findings;
    private final List<DatedFinding> notes = new ArrayList<>();

    PartMerger(Span window) {
        this.window = window;
        this.findings = new FindingCollector(window);
    }

    /**
     * One day's rows in the window, in tables that sum as the merged ledger does. Joining two rows within a quarter
     * hour changes how its work is prorated, so rows that may join are merged here too.
     */
    static List<HoldingTable> tablesOf(List<LedgerPart> day, Span window) {
        List<HoldingTable> tables = new ArrayList<>();
        Map<List<Object>, List<LedgerPart>> bySource = day.stream()
                .filter(part -> part.span().overlaps(window))
                .map(part -> part.during(part.span().within(window)))
                .collect(Collectors.groupingBy(
                        part -> List.of(part.period().cluster(), part.period().kind())));
        for (List<LedgerPart> parts : bySource.values()) {
            if (parts.size() == 1 && !hasRowsToJoin(parts.get(0))) {
                tables.add(parts.get(0).table());
            } else {
                PartMerger merger = new PartMerger(window);
                merger.add(parts);
                tables.add(merger.finishRows());
            }
        }
        return tables;
    }

    private static boolean hasRowsToJoin(LedgerPart part) {
        record Edge(int cardShare, int owner, long time) {}
        HoldingTable table = part.table();
        Set<Edge> ends = new HashSet<>();
        List<Edge> starts = new ArrayList<>();
        for (int row = 0; row < table.rows(); row++) {
            if (isAtAnEdge(part, row)) {
                ends.add(new Edge(table.cardShare(row), table.owner(row), table.end(row)));
                starts.add(new Edge(table.cardShare(row), table.owner(row), table.start(row)));
            }
        }
        return !Collections.disjoint(ends, starts);
    }

    private static boolean isAtAnEdge(LedgerPart part, int row) {
        return part.table().start(row) == part.span().start()
                || part.table().end(row) == part.span().end();
    }

    /** Adds one day's parts. Days must come in order. */
    void add(List<LedgerPart> day) {
        for (LedgerPart part : day.stream()
                .sorted(Comparator.comparing(LedgerPart::span, Span.BY_START))
                .toList()) {
            if (part.span().overlaps(window)) {
                add(part.during(part.span().within(window)));
            }
        }
    }

    private void add(LedgerPart part) {
        HoldingTable source = part.table();
        if (rowMerger == null) {
            table.addOutlineOf(source);
        } else {
            rowMerger.settle(part.span().start());
            RowCopier copier = new RowCopier(source, table);
            for (int row = 0; row < source.rows(); row++) {
                if (isAtAnEdge(part, row)) {
                    rowMerger.add(source.cardShareOf(row), source.labels(row), source.span(row), source, row);
                } else {
                    copier.copy(row);
                }
            }
        }
        table.addCounts(source.counts());
        periods.add(part.period());
        part.findingCases().forEach(findings::add);
        notes.addAll(part.notes());
    }

    /** Keeps only the {@linkplain HoldingTable#addOutlineOf outline} of the rows so far, and of those to come. */
    void leaveOutRows() {
        HoldingTable outline = new HoldingTable();
        outline.addOutlineOf(finishRows());
        outline.addCounts(table.counts());
        table = outline;
        rowMerger = null;
    }

    HoldingTable finishRows() {
        if (rowMerger != null) {
            rowMerger.finish();
        }
        return table;
    }

    List<MeteredPeriod> periods() {
        return periods;
    }

    /** The parts' own findings of missing time are replaced by {@code holes}, which cover the merged ledger. */
    LedgerData finish(Window whole, List<DatedFinding> holes) {
        Map<Finding, Span> kept = new LinkedHashMap<>();
        Stream.concat(
                        holes.stream(),
                        notes.stream().filter(note -> note.finding().code() != Finding.Code.PARTIAL_SOURCE))
                .forEach(note -> kept.merge(note.finding(), note.span(), Span::hull));
        List<DatedFinding> merged = new ArrayList<>();
        kept.forEach((finding, span) -> merged.add(new DatedFinding(span, finding)));
        return new LedgerData(finishRows(), whole, List.copyOf(periods), findings, List.copyOf(merged));
    }
}
