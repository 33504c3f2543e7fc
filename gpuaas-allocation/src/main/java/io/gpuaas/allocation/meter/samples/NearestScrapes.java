package io.gpuaas.allocation.meter.samples;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.metrics.stream.SeriesSearch;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** Finds a card's nearest scrape outside the metered time, at the other end of a gap. */
final class NearestScrapes {
    /** One scrape of a card, with enough of its timeline to measure the scrape interval. */
    record Found(CardTimeline timeline, long time) {
        CardLayout layout() {
            return timeline.runOf(timeline.times().indexOf(time)).layout;
        }

        Span span() {
            return new Span(time, time + 1);
        }
    }

    /** Scrapes in the same hour are read in one request. */
    private static final long BATCH_MILLIS = Duration.ofHours(1).toMillis();

    private final SeriesReader reader;
    private final SourceIndex sourceIndex;
    private final SliceReader slices;

    NearestScrapes(SeriesReader reader, SourceIndex sourceIndex, SliceReader slices) {
        this.reader = reader;
        this.sourceIndex = sourceIndex;
        this.slices = slices;
    }

    /** For each card, its last scrape in the span among the series that match the conditions. */
    Map<String, Found> last(Collection<String> cards, Span span, List<LabelMatcher> conditions) {
        return find(conditions, search -> search.last(cards, span), Math::max);
    }

    Map<String, Found> first(Collection<String> cards, Span span, List<LabelMatcher> conditions) {
        return find(conditions, search -> search.first(cards, span), Math::min);
    }

    private Map<String, Found> find(
            List<LabelMatcher> conditions,
            Function<SeriesSearch, Map<String, Long>> search,
            BinaryOperator<Long> nearer) {
        List<Selector> selectors = sourceIndex.selectors(conditions);
        Map<String, Long> times = new TreeMap<>();
        sourceIndex
                .cardLabels()
                .forEach(label -> search.apply(new SeriesSearch(reader, label, selectors))
                        .forEach((card, time) -> times.merge(card, time, nearer)));
        Map<Long, Map<String, Long>> byHour = new TreeMap<>();
        times.forEach((card, time) -> byHour.computeIfAbsent(Math.floorDiv(time, BATCH_MILLIS), hour -> new TreeMap<>())
                .put(card, time));
        Map<String, Found> found = new TreeMap<>();
        for (Map<String, Long> batch : byHour.values()) {
            Span span = new Span(Collections.min(batch.values()), Collections.max(batch.values()) + 1);
            slices.read(span, batch.keySet()).forEach((card, timeline) -> {
                // A fallback gauge's sample may not be a scrape of the timeline. Then the scrape next to it is used.
                int scrape = timeline.times().indexOf(batch.getOrDefault(card, span.start()) + 1) - 1;
                found.put(card, new Found(timeline, timeline.times().time(Math.max(0, scrape))));
            });
        }
        return found;
    }
}
