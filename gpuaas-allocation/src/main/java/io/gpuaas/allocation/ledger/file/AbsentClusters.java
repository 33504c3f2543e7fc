package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.file.FinishedDays.FinishedDay;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Records that a cluster had no cards on the days when its source reported only other clusters. Metering the whole
 * window at once would record that, but each step of a top-up knows only the clusters that it saw.
 */
final class AbsentClusters {
    private AbsentClusters() {}

    /** Returns empty metered periods for those days, in this run and earlier ones. {@code seen} is from this run. */
    static Optional<LedgerData> blanks(
            Span run, List<MeteredPeriod> seen, List<FinishedDay> finishedDays, Set<String> files) {
        Map<String, MeteredPeriod> clusters = new TreeMap<>();
        List<Span> metered = new ArrayList<>();
        for (MeteredPeriod period : seen) {
            if (period.kind() == MeteredPeriod.Kind.CARDS) {
                clusters.put(period.cluster(), period);
                metered.add(period.span());
            }
        }
        // A day with none of these clusters may be from another store behind the same forwarded port.
        finishedDays.stream()
                .filter(it -> clusters.keySet().stream().anyMatch(cluster -> has(it, cluster)))
                .forEach(it -> metered.add(it.span()));
        List<MeteredPeriod> blanks = new ArrayList<>();
        clusters.forEach((cluster, period) -> {
            List<Span> own = finishedDays.stream()
                    .filter(it -> has(it, cluster))
                    .map(FinishedDay::span)
                    .collect(Collectors.toCollection(ArrayList::new));
            Span lifetime = own.stream().reduce(run, Span::hull);
            seen.stream()
                    .filter(it -> it.kind() == MeteredPeriod.Kind.CARDS
                            && it.cluster().equals(cluster))
                    .forEach(it -> own.add(it.span()));
            for (Span span : lifetime.within(Span.joined(metered, 0))) {
                for (long day = span.firstDay(); day <= span.lastDay(); day++) {
                    // If this source has nothing for the day, an existing file is another source's.
                    if (Span.ofDay(day).within(own).isEmpty()
                            || !files.contains(new DayFileName(day, cluster).toString())) {
                        blanks.add(period.during(span.within(Span.ofDay(day))));
                    }
                }
            }
        });
        return blanks.stream()
                .map(MeteredPeriod::span)
                .reduce(Span::hull)
                .map(all -> new LedgerData(
                        new HoldingTable(), all.toWindow(), blanks, new FindingCollector(all), List.of()));
    }

    private static boolean has(FinishedDay finishedDay, String cluster) {
        return finishedDay.names().contains(new DayFileName(finishedDay.span().firstDay(), cluster).toString());
    }
}
