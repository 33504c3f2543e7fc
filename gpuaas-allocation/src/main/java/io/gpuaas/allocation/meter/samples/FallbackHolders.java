package io.gpuaas.allocation.meter.samples;

import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Futures;
import io.gpuaas.model.time.Span;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Finds the cards whose holders may be named only on a fallback gauge, as when one exporter reports {@code SM_ACTIVE} and
 * another maps the pods. Reading every gauge of every free card would double the work, so the store's index is used to rule
 * out most cards. Thread-safe.
 */
final class FallbackHolders {
    private final FutureTask<Set<String>> ofOtherScrapers;
    private final FutureTask<Set<String>> namedOnlyByFallback;

    FallbackHolders(SampleReader reader, SourceIndex sourceIndex, Span span) {
        List<Selector> best = sourceIndex.bestGauge();
        List<Selector> fallback = sourceIndex.selectors().stream()
                .filter(gauge -> !best.contains(gauge))
                .toList();
        // The translated gauges of a card all name the same holders.
        List<Selector> ofDcgm = sourceIndex.selectors().stream()
                .filter(it -> !Translated.includes(it.metric()))
                .toList();
        UnaryOperator<Set<String>> seenByDcgm = cards -> {
            if (!cards.isEmpty() && ofDcgm.size() < sourceIndex.selectors().size()) {
                cards.retainAll(sourceIndex.cardsIn(reader, ofDcgm, span));
            }
            return cards;
        };
        this.ofOtherScrapers = new FutureTask<>(() -> {
            Set<String> cards = new HashSet<>();
            for (String label : fallback.isEmpty() ? List.<String>of() : List.of("job", "instance")) {
                Set<String> others = new TreeSet<>(reader.labelValues(label, fallback, span.toWindow()));
                if (!others.isEmpty()) {
                    others.removeAll(reader.labelValues(label, best, span.toWindow()));
                }
                if (!others.isEmpty()) {
                    List<LabelMatcher> scrapers = List.of(LabelMatcher.anyOf(label, others));
                    cards.addAll(sourceIndex.cardsIn(
                            reader,
                            fallback.stream().map(gauge -> gauge.and(scrapers)).toList(),
                            span));
                }
            }
            return seenByDcgm.apply(cards);
        });
        this.namedOnlyByFallback = new FutureTask<>(() -> {
            Set<String> cards = sourceIndex.cardsWithHolders(reader, fallback, span);
            if (!cards.isEmpty()) {
                cards.removeAll(sourceIndex.cardsWithHolders(reader, best, span));
            }
            return seenByDcgm.apply(cards);
        });
    }

    /** The times when a card shows a free device that another gauge may show as held. */
    List<Span> timesToRead(String card, CardTimeline timeline, long maxGap) {
        List<CardTimeline.Run> runs = timeline.runs();
        Predicate<CardTimeline.Run> showsFree = run -> run.layout.devices().stream()
                .anyMatch(device -> device.holders().isEmpty());
        boolean mayBeHeld = runs.stream().anyMatch(showsFree)
                && (answer(ofOtherScrapers).contains(card)
                        || (runs.stream().allMatch(showsFree)
                                && answer(namedOnlyByFallback).contains(card)));
        return !mayBeHeld
                ? List.of()
                : Span.union(runs.stream()
                        .filter(showsFree)
                        .map(run -> new Span(run.time(run.from), run.time(run.to - 1) + maxGap)));
    }

    private static Set<String> answer(FutureTask<Set<String>> task) {
        task.run();
        return Futures.await(task);
    }
}
