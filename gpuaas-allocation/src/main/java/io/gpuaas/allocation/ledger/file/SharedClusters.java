package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.time.Span;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds the clusters whose name several sources share, and the time that one of those sources is missing. */
final class SharedClusters {
    private final Span window;
    private final NavigableSet<Long> days;
    private final ReadAhead readAhead;
    private final LongFunction<Supplier<DayParts>> fetch;
    private final SortedSet<String> clusters = new TreeSet<>();

    SharedClusters(Span window, NavigableSet<Long> saved, ReadAhead readAhead, LongFunction<Supplier<DayParts>> fetch) {
        this.window = window;
        this.days = saved.subSet(
                window.firstDay() - AdjacentDays.DAYS_UNTIL_RETIRED,
                true,
                window.lastDay() + AdjacentDays.DAYS_UNTIL_RETIRED,
                true);
        this.readAhead = readAhead;
        this.fetch = fetch;
    }

    /** Call this with the parts of each day in the window. */
    void add(List<LedgerPart> day) {
        List<MeteredPeriod> cards = day.stream()
                .map(LedgerPart::period)
                .filter(it -> it.kind() == MeteredPeriod.Kind.CARDS)
                .toList();
        for (int i = 0; i < cards.size(); i++) {
            MeteredPeriod one = cards.get(i);
            if (cards.subList(0, i).stream()
                    .anyMatch(it ->
                            it.cluster().equals(one.cluster()) && it.span().overlaps(one.span()))) {
                clusters.add(one.cluster());
            }
        }
    }

    void addGapsTo(MissingPeriods missing, List<EmptyPeriods> emptyPeriods) {
        // Checks only a few days outside the window. Most clusters have one source, and two more months would slow
        // every bill.
        Set<Long> probes = new TreeSet<>();
        Stream.of(days.headSet(window.firstDay(), false), days.tailSet(window.lastDay(), false))
                .filter(side -> !side.isEmpty())
                .forEach(side -> Collections.addAll(probes, side.first(), side.last()));
        readAhead.forEach(probes, this::partsUnlessDamaged, this::add);
        if (!clusters.isEmpty()) {
            Map<String, SourceCount> counts = new TreeMap<>();
            clusters.forEach(cluster -> counts.put(cluster, new SourceCount(cluster, emptyPeriods)));
            readAhead.forEach(
                    days, this::partsUnlessDamaged, day -> counts.values().forEach(it -> it.add(day)));
            counts.forEach((cluster, count) -> count.gapsIn(window).forEach(gap -> missing.add(cluster, gap)));
        }
    }

    /** The window's own days were already read, and a damaged file outside it should not fail the read. */
    private Supplier<List<LedgerPart>> partsUnlessDamaged(long day) {
        Optional<Supplier<DayParts>> fetched = unlessDamaged(() -> fetch.apply(day));
        return () -> fetched.flatMap(SharedClusters::unlessDamaged)
                .map(DayParts::parts)
                .orElse(List.of());
    }

    private static <T> Optional<T> unlessDamaged(Supplier<T> reading) {
        try {
            return Optional.of(reading.get());
        } catch (BadInputException damaged) {
            return Optional.empty();
        }
    }
}
