package io.gpuaas.allocation.meter.counters;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Samples;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** One metric's samples in a slice of time, thinned to the changes plus one sample per quarter hour. */
final class CounterSamples {

    record Point(long time, Labels copy, double value) {}

    private final Map<Labels, List<Point>> points = new HashMap<>();
    private final Map<Labels, List<Span>> scraped = new HashMap<>();

    /** Reads a little past both ends, to know which series continue. */
    CounterSamples(SeriesReader reader, Selector selector, Span slice) {
        long maxGap = reader.gaps().maxGap();
        reader.samplesInSlices(
                selector, slice.widened(maxGap, maxGap), (labels, samples) -> add(labels, samples, slice, maxGap));
        scraped.replaceAll((labels, spans) -> Span.joined(spans, maxGap));
    }

    private void add(Labels labels, Samples samples, Span slice, long maxGap) {
        List<Point> own = points.computeIfAbsent(labels, key -> new ArrayList<>());
        List<Span> spans = scraped.computeIfAbsent(labels, key -> new ArrayList<>());
        for (int i = 0, first = 0; i < samples.size(); i++) {
            long time = samples.time(i);
            double value = samples.value(i);
            boolean isLast = i == samples.size() - 1 || samples.time(i + 1) - time > maxGap;
            boolean isKept = i == first
                    || isLast
                    || value != samples.value(i - 1)
                    || ActivityCells.cellStart(time - 1) != ActivityCells.cellStart(samples.time(i - 1) - 1);
            if (isKept && slice.contains(time) && value >= 0 && value < 0x1p53) {
                own.add(new Point(time, labels, value));
            }
            if (isLast) {
                spans.add(new Span(samples.time(first), time + 1));
                first = i + 1;
            }
        }
    }

    Set<Labels> series() {
        return scraped.keySet();
    }

    /** From the first sample of each unbroken run to just after its last. */
    List<Span> scraped(Labels series) {
        return scraped.getOrDefault(series, List.of());
    }

    boolean isStillScraped(Labels series, long time) {
        return scraped(series).stream().anyMatch(span -> span.start() <= time && time + 1 < span.end());
    }

    /** The points of all copies of each counter, in time order. */
    Map<Labels, List<Point>> byCounter(UnaryOperator<Labels> counterOf) {
        Map<Labels, List<Point>> counters = new TreeMap<>(Comparator.comparing(Labels::toString));
        points.forEach((series, own) -> counters.computeIfAbsent(counterOf.apply(series), key -> new ArrayList<>())
                .addAll(own));
        counters.values().removeIf(List::isEmpty);
        counters.values()
                .forEach(own -> own.sort(Comparator.comparingLong(Point::time).thenComparingDouble(Point::value)));
        return counters;
    }
}
