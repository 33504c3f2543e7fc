package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.time.Span;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Looks for GPU activity, in and around the metered days, on machines whose exporters never name a holder. */
final class WorkSearch {
    private static final int DAYS_AROUND = 31;
    private static final double BUSY = 0.05;
    private static final int BUSY_SCRAPES = 10;

    /** If other exporters do name holders, less work than this may be the burn-in of a spare machine. */
    private static final int BUSY_QUARTER_HOURS = 16;

    private final SeriesReader reader;
    private final SourceIndex sourceIndex;
    private final boolean othersNameHolders;
    private final Map<String, Integer> scrapes = new HashMap<>();
    private final Map<String, Set<Long>> quarterHours = new HashMap<>();

    WorkSearch(SeriesReader reader, SourceIndex sourceIndex, boolean othersNameHolders) {
        this.reader = reader;
        this.sourceIndex = sourceIndex;
        this.othersNameHolders = othersNameHolders;
    }

    /** Returns the machines, each given as its cards, on which some card was busy. */
    Set<Set<String>> among(List<Set<String>> machines, Span metered) {
        Span days = Span.ofDay(metered.firstDay()).hull(Span.ofDay(metered.lastDay()));
        Span around = days.widened(DAYS_AROUND * Span.DAY, DAYS_AROUND * Span.DAY);
        Set<Set<String>> worked = new HashSet<>();
        for (Span span : List.of(
                days,
                new Span(around.start(), days.start()),
                new Span(days.end(), Math.min(around.end(), reader.store().now().toEpochMilli())))) {
            sourceIndex.gauges().forEach((gauge, names) -> {
                Set<String> cards = machines.stream()
                        .filter(it -> !worked.contains(it))
                        .flatMap(Set::stream)
                        .collect(Collectors.toSet());
                if (gauge.showsActivity() && !cards.isEmpty() && !span.isEmpty()) {
                    names.forEach(name -> count(gauge, name, cards, span));
                    machines.stream()
                            .filter(it -> it.stream().anyMatch(this::hasWorked))
                            .forEach(worked::add);
                }
            });
        }
        return worked;
    }

    private boolean hasWorked(String card) {
        return scrapes.getOrDefault(card, 0) >= BUSY_SCRAPES
                && (!othersNameHolders
                        || quarterHours.getOrDefault(card, Set.of()).size() >= BUSY_QUARTER_HOURS);
    }

    private void count(DcgmGauge gauge, Selector name, Set<String> cards, Span span) {
        for (LabelMatcher some : sourceIndex.naming(cards)) {
            reader.pieces(name.and(List.of(some)), span, (labels, times, values, count) -> {
                String card = labels.getOrEmpty(some.name());
                Map<Long, Integer> byDay = new HashMap<>();
                for (int i = 0; i < count && !hasWorked(card); i++) {
                    if (values[i] >= BUSY * gauge.fullScale() && values[i] <= 2 * gauge.fullScale()) {
                        scrapes.merge(card, byDay.merge(Math.floorDiv(times[i], Span.DAY), 1, Integer::sum), Math::max);
                        quarterHours
                                .computeIfAbsent(card, key -> new HashSet<>())
                                .add(ActivityCells.cellStart(times[i]));
                    }
                }
            });
        }
    }
}
