package io.gpuaas.allocation.ledger.table;

import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** The contents of a ledger. They are not modified once a ledger has them. */
public record LedgerData(
        HoldingTable table,
        Window window,
        List<MeteredPeriod> periods,
        FindingCollector collector,
        List<DatedFinding> notes) {

    /** The contents of a ledger that covers its whole window for each cluster in the table. */
    public static LedgerData of(
            HoldingTable table,
            Window window,
            MeteredPeriod.Kind kind,
            FindingCollector collector,
            List<DatedFinding> notes) {
        return new LedgerData(
                table, window, periodsOf(table, Set.of(), kind, List.of(Span.of(window))), collector, notes);
    }

    /** A metered period for each cluster and covered span. {@code known} adds clusters that have no rows. */
    public static List<MeteredPeriod> periodsOf(
            HoldingTable table, Set<String> known, MeteredPeriod.Kind kind, List<Span> covered) {
        SortedSet<String> clusters = new TreeSet<>(known);
        table.cardShares().forEach(cardShare -> clusters.add(cardShare.cluster()));
        List<MeteredPeriod> periods = new ArrayList<>();
        for (String cluster : clusters.isEmpty() ? Set.of("") : clusters) {
            covered.forEach(span -> periods.add(new MeteredPeriod(cluster, kind, span)));
        }
        return periods;
    }

    /** Changes only the window, which is enough for writing that part to files. */
    public LedgerData during(Span part) {
        return new LedgerData(table, part.toWindow().withZone(window.zone()), periods, collector, notes);
    }

    /** Replaces the table, and copies the counts into the new one. */
    public LedgerData with(HoldingTable other) {
        other.addCounts(table.counts());
        return new LedgerData(other, window, periods, collector, notes);
    }

    /** Sets the cluster of everything that has none. */
    public LedgerData inCluster(String name) {
        UnaryOperator<Card> named = card -> card.cluster().isPresent() ? card : card.withCluster(name);
        HoldingTable renamed = new HoldingTable();
        RowCopier copier = new RowCopier(table, renamed, cardShare -> cardShare.on(named.apply(cardShare.card())));
        for (int row = 0; row < table.rows(); row++) {
            copier.copy(row);
        }
        renamed.addCounts(TokenRows.copy(
                table.counts(),
                Span.of(window),
                key -> key.cluster().isEmpty()
                        ? new TokenKey(key.source(), name, key.model(), key.party(), key.role())
                        : key));
        FindingCollector renamedFindings = new FindingCollector(Span.of(window));
        collector.all().forEach(cases -> renamedFindings.add(cases.on(named)));
        List<MeteredPeriod> renamedPeriods = periods.stream()
                .map(it -> it.cluster().isEmpty() ? new MeteredPeriod(name, it.kind(), it.span(), it.hasTokens()) : it)
                .distinct()
                .toList();
        return new LedgerData(renamed, window, renamedPeriods, renamedFindings, notes);
    }
}
