package io.gpuaas.cost.pipeline.metrics;

import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Samples;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Sums one metric over a slice of time, in five-minute cells. If several scrapers report a container or card, each cell
 * uses only the one that covers most of it.
 */
final class FiveMinuteSums {
    static final long CELL_MILLIS = 300_000;

    /** A counter's increase, or a gauge's value times seconds, and which seconds of the cell the samples cover. */
    static final class Cell {
        double amount;
        final BitSet seen = new BitSet();

        int seconds() {
            return seen.cardinality();
        }
    }

    private final long start;
    private final long end;
    private final long maxGap;
    private final Map<Labels, Samples> series = new TreeMap<>(Comparator.comparing(Labels::toString));
    private int impossible;

    /** Reads beyond the slice's ends, to include the scrapes around them. */
    FiveMinuteSums(SeriesReader reader, List<Selector> selectors, Window slice, double maxValue) {
        this.start = slice.start().toEpochMilli();
        this.end = slice.end().toEpochMilli();
        this.maxGap = reader.gaps().maxGap();
        reader.samples(selectors, Span.of(slice).widened(maxGap, maxGap)).forEach((labels, all) -> {
            Samples possible = all.upTo(maxValue);
            series.put(labels, possible);
            impossible += all.between(start, end - 1).size()
                    - possible.between(start, end - 1).size();
        });
    }

    int impossible() {
        return impossible;
    }

    /** A counter that falls is treated as reset to zero. */
    <K> Map<Integer, Map<K, Cell>> increases(Function<Labels, Optional<K>> subject) {
        return sum(subject, (before, after, seconds) -> after >= before ? after - before : after);
    }

    /** A gauge holds until its next scrape. */
    <K> Map<Integer, Map<K, Cell>> integrals(Function<Labels, Optional<K>> subject) {
        return sum(subject, (before, after, seconds) -> before * seconds);
    }

    private interface Step {
        double amount(double before, double after, double seconds);
    }

    private <K> Map<Integer, Map<K, Cell>> sum(Function<Labels, Optional<K>> subject, Step step) {
        Map<Labels, Map<Integer, Cell>> copies = new LinkedHashMap<>();
        // Drop the labels that split one scraper's series of a container by restart and by CPU.
        series.forEach((labels, samples) -> spread(
                samples,
                step,
                copies.computeIfAbsent(
                        labels.with("id", "").with("name", "").with("image", "").with("cpu", ""),
                        it -> new HashMap<>())));
        Map<Integer, Map<K, Cell>> best = new TreeMap<>();
        copies.forEach((labels, cells) -> subject.apply(labels)
                .ifPresent(key ->
                        cells.forEach((index, cell) -> best.computeIfAbsent(index, it -> new LinkedHashMap<>())
                                .merge(key, cell, (one, other) -> other.seconds() > one.seconds() ? other : one))));
        return best;
    }

    private void spread(Samples samples, Step step, Map<Integer, Cell> cells) {
        for (int i = 1; i < samples.size(); i++) {
            long length = samples.time(i) - samples.time(i - 1);
            if (length <= maxGap) {
                double amount = step.amount(samples.value(i - 1), samples.value(i), length / 1000.0);
                long from = Math.max(samples.time(i - 1), start) - start;
                long last = Math.min(samples.time(i), end) - start;
                while (from < last) {
                    long index = from / CELL_MILLIS;
                    long cellStart = index * CELL_MILLIS;
                    long to = Math.min(last, cellStart + CELL_MILLIS);
                    Cell cell = cells.computeIfAbsent((int) index, it -> new Cell());
                    cell.amount += amount * (to - from) / length;
                    cell.seen.set((int) ((from - cellStart) / 1000), (int) ((to - cellStart) / 1000));
                    from = to;
                }
            }
        }
    }
}
