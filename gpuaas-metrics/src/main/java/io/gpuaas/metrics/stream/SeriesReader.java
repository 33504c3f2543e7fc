package io.gpuaas.metrics.stream;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Reads gauges, counters, histograms and kube-state-metrics alike. A store sends a series in pieces that may repeat or
 * come in any order; this gives each sample once and in order, or only the runs of equal values. Long spans are read in
 * slices, several at once.
 */
public final class SeriesReader {
    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final long MAX_SLICE = 7 * Span.DAY;
    private static final long SAMPLES_PER_SLICE = 1_000_000;

    /** Runs take no memory for their samples, so their slices are fuller. */
    private static final long SAMPLES_PER_SLICE_OF_RUNS = 4 * SAMPLES_PER_SLICE;

    /** VictoriaMetrics refuses a query of over 16 KiB. */
    private static final int MAX_NAMES_BYTES = 12_000;

    /** With more, Prometheus 3 tests every value of the label, and does not look the names up. */
    private static final int MAX_NAMES = 255;

    /** Takes runs of finite values. They may repeat or continue one another, until {@link SampleRuns} merges them. */
    public interface RunSink {
        void accept(Labels series, SampleRun<Double> run);
    }

    /** Takes each value with the time for which it was current. */
    public interface Listener {
        /** The next value is NaN where a gap or the end follows. */
        void hold(long from, long to, double value, double next);
    }

    private record Slice<R>(Span span, R result, long samples) {}

    private final SampleReader store;
    private final Gaps gaps;
    private final Predicate<String> metrics;
    private final long maxSlice;

    /** By metric, the length of slice that last fitted, with which its next span begins. */
    private final Map<String, Long> lengths = new HashMap<>();

    /**
     * @param metrics whether the store may have a metric; no other is asked for
     * @param slice the user's limit on a request's length of time
     */
    public SeriesReader(SampleReader store, Gaps gaps, Predicate<String> metrics, Optional<Duration> slice) {
        this.store = store;
        this.gaps = gaps;
        this.metrics = metrics;
        this.maxSlice = slice.map(Duration::toMillis).orElse(MAX_SLICE);
    }

    /** With the default gap settings. */
    public static SeriesReader of(SampleReader store, Predicate<String> metrics) {
        return new SeriesReader(store, Gaps.DEFAULT, metrics, Optional.empty());
    }

    /** Asks the store's index which of the wanted metrics exist, which is faster than reading one that does not. */
    public static SeriesReader of(SampleReader store, Gaps gaps, List<String> wanted, Window window) {
        Set<String> names = store.labelValues(
                Selector.NAME_LABEL, wanted.stream().map(Selector::of).toList(), window);
        Set<String> asked = Set.copyOf(wanted);
        return new SeriesReader(
                store,
                gaps,
                metric -> {
                    // It would otherwise pass for a metric that the store lacks.
                    if (!asked.contains(metric)) {
                        throw new IllegalStateException(metric + " is not among the metrics that were looked up");
                    }
                    return names.contains(metric);
                },
                Optional.empty());
    }

    public SampleReader store() {
        return store;
    }

    public Gaps gaps() {
        return gaps;
    }

    public boolean has(String metric) {
        return metrics.test(metric);
    }

    /** Matchers that select the series with one of these values between them, each short enough for any store. */
    public static List<LabelMatcher> anyOf(String label, Collection<String> values) {
        List<String> sorted = new ArrayList<>(new LinkedHashSet<>(values));
        Collections.sort(sorted);
        List<LabelMatcher> matchers = new ArrayList<>();
        inBatches(sorted.iterator(), value -> value, value -> 0)
                .forEachRemaining(batch -> matchers.add(LabelMatcher.anyOf(label, batch)));
        return matchers;
    }

    /** Cuts items into batches that one request can name, and whose samples fit a slice of runs. */
    public static <T> Iterator<List<T>> inBatches(
            Iterator<T> items, Function<T, String> name, ToLongFunction<T> samples) {
        Supplier<List<T>> next = () -> {
            List<T> batch = new ArrayList<>();
            for (long bytes = 0, count = 0;
                    items.hasNext()
                            && batch.size() < MAX_NAMES
                            && bytes < MAX_NAMES_BYTES
                            && count < SAMPLES_PER_SLICE_OF_RUNS; ) {
                T item = items.next();
                batch.add(item);
                // In PromQL a dot is escaped twice.
                bytes += 1 + name.apply(item).replace(".", "\\\\.").length();
                count += samples.applyAsLong(item);
            }
            return batch;
        };
        return Stream.generate(next).takeWhile(batch -> !batch.isEmpty()).iterator();
    }

    /** Each series' samples in a span, by one request for each selector. */
    public Map<Labels, Samples> samples(List<Selector> selectors, Span span) {
        Map<Labels, List<Samples>> pieces = new LinkedHashMap<>();
        selectors.forEach(selector -> pieces(
                selector,
                span,
                (labels, times, values, count) -> pieces.computeIfAbsent(labels, it -> new ArrayList<>(1))
                        .add(new Samples(times, values, count))));
        Map<Labels, Samples> all = new LinkedHashMap<>();
        pieces.forEach((labels, own) -> all.put(labels, Samples.merge(own)));
        return all;
    }

    /** The pieces as the store sends them, for a caller that merges them in arrays of its own. See {@link SeriesSink}. */
    public void pieces(Selector selector, Span span, SeriesSink sink) {
        if (has(selector.metric()) && !span.isEmpty()) {
            store.read(selector, span.toWindow(), sink);
        }
    }

    /** Reads runs on this thread, for a selector that is known to be narrow. Returns how many samples they had. */
    public long runs(Selector selector, Span span, RunSink sink) {
        return runs(selector, span, true, sink);
    }

    private long runs(Selector selector, Span span, boolean byValue, RunSink sink) {
        long maxGap = gaps.maxGap();
        long[] samples = {0};
        for (Span slice = span.firstSlice(maxSlice);
                !slice.isEmpty();
                slice = new Span(slice.end(), span.end()).firstSlice(maxSlice)) {
            pieces(selector, slice, (labels, times, values, count) -> {
                samples[0] += count;
                for (int from = 0, to = 1; from < count; from = to++) {
                    double value = byValue ? values[from] : 1;
                    while (to < count && (values[to] == value || !byValue) && times[to] - times[to - 1] <= maxGap) {
                        to++;
                    }
                    if (Double.isFinite(value)) {
                        sink.accept(labels, SampleRun.of(labels, value, times, from, to));
                    }
                }
            });
        }
        return samples[0];
    }

    /** By key, the times in which any of its series was scraped, whatever the values. Series with no key are dropped. */
    public <K> Map<K, List<Span>> scraped(List<Selector> selectors, Span span, Function<Labels, Optional<K>> keyOf) {
        Map<K, SampleRuns<Double>> runs = new HashMap<>();
        selectors.forEach(selector -> runs(
                selector,
                span,
                false,
                (labels, run) -> keyOf.apply(labels)
                        .ifPresent(key -> runs.computeIfAbsent(key, it -> new SampleRuns<>(gaps))
                                .add(run))));
        Map<K, List<Span>> scraped = new HashMap<>();
        runs.forEach((key, own) -> scraped.put(
                key, ScrapedPeriod.spans(ScrapedPeriod.of(own.all(), gaps, SampleRuns.defaultInterval(own.all())))));
        return scraped;
    }

    /** Reads runs in slices. The sink is called on this thread. */
    public void runsInSlices(Selector selector, Span span, RunSink sink) {
        if (has(selector.metric())) {
            inSlices(
                    span,
                    Span.DAY,
                    MAX_SLICE,
                    SAMPLES_PER_SLICE_OF_RUNS,
                    slice -> {
                        List<Map.Entry<Labels, SampleRun<Double>>> runs = new ArrayList<>();
                        return new Slice<>(
                                slice, runs, runs(selector, slice, (labels, run) -> runs.add(Map.entry(labels, run))));
                    },
                    runs -> runs.forEach(run -> sink.accept(run.getKey(), run.getValue())));
        }
    }

    /**
     * Gives each key's listener its values from zero up, in order, on this thread. Series with one key are copies, and the
     * higher sample at a time wins. Series with no key are dropped.
     *
     * @param selectorsOf what to read in a slice; it may be called on any thread
     */
    public <K> void follow(
            Function<Span, List<Selector>> selectorsOf,
            Span span,
            Function<Labels, Optional<K>> keyOf,
            Function<K, Listener> listenerOf) {
        Map<K, HeldValue> held = new LinkedHashMap<>();
        samplesInSlices(selectorsOf, span.widened(gaps.maxGap(), gaps.maxGap()), 3 * HOUR, all -> {
            Map<K, List<Samples>> copies = new LinkedHashMap<>();
            all.forEach((labels, samples) -> keyOf.apply(labels)
                    .ifPresent(key -> copies.computeIfAbsent(key, it -> new ArrayList<>(1))
                            .add(samples.upTo(Double.MAX_VALUE))));
            copies.forEach((key, own) -> held.computeIfAbsent(
                            key, it -> new HeldValue(span, gaps, listenerOf.apply(it)))
                    .add(Samples.merge(own)));
        });
        held.values().forEach(HeldValue::end);
    }

    /** Reads samples in slices, and hands each over in order, on this thread. A series may be in several. */
    public void samplesInSlices(Selector selector, Span span, BiConsumer<Labels, Samples> use) {
        if (has(selector.metric())) {
            long first = lengths.getOrDefault(selector.metric(), 3 * HOUR);
            lengths.put(
                    selector.metric(),
                    Math.min(
                            Span.DAY,
                            samplesInSlices(slice -> List.of(selector), span, first, all -> all.forEach(use))));
        }
    }

    private long samplesInSlices(
            Function<Span, List<Selector>> selectorsOf,
            Span span,
            long firstLength,
            Consumer<Map<Labels, Samples>> use) {
        return inSlices(
                span,
                firstLength,
                3 * Span.DAY,
                SAMPLES_PER_SLICE,
                slice -> {
                    Map<Labels, Samples> all = samples(selectorsOf.apply(slice), slice);
                    return new Slice<>(
                            slice,
                            all,
                            all.values().stream().mapToLong(Samples::size).sum());
                },
                use);
    }

    /**
     * The number of series varies over time, so a slice is at most four times as long as one that was read, and short
     * after an empty one. Returns the length that the next would have.
     */
    private <R> long inSlices(
            Span span,
            long firstLength,
            long maxLength,
            long maxSamples,
            Function<Span, Slice<R>> read,
            Consumer<R> use) {
        long[] length = {firstLength};
        long[] start = {span.start()};
        inOrder(
                () -> {
                    // Slices may be a little longer than planned, which is cheaper than one more.
                    Span next =
                            new Span(start[0], span.end()).firstSlice(Math.min(maxSlice, length[0] + length[0] / 16));
                    start[0] = next.end();
                    return Optional.of(next).filter(it -> !it.isEmpty());
                },
                read,
                slice -> {
                    long last = slice.span().length();
                    long fitting = slice.samples() == 0 ? maxLength / 3 : last * maxSamples / slice.samples();
                    length[0] = Math.max(HOUR, Math.min(Math.min(4 * last, maxLength), fitting));
                    use.accept(slice.result());
                });
        return length[0];
    }

    /** Runs several reads at once, and hands over their results in order, on this thread. */
    public <T, R> void inOrder(Iterator<T> tasks, Function<T, R> read, Consumer<R> use) {
        inOrder(() -> tasks.hasNext() ? Optional.of(tasks.next()) : Optional.empty(), read, use);
    }

    /** The same for tasks that are planned as the results come in. After a failure, the pending ones are dropped. */
    public <T, R> void inOrder(Supplier<Optional<T>> tasks, Function<T, R> read, Consumer<R> use) {
        Deque<FutureTask<R>> pending = new ArrayDeque<>();
        try {
            for (Optional<T> task = tasks.get(); task.isPresent(); task = tasks.get()) {
                T next = task.get();
                pending.add(new FutureTask<>(() -> read.apply(next)));
                store.executor().execute(pending.getLast());
                // One more is pending than can run at once, so that no thread is idle while this one works.
                if (pending.size() > store.parallelism()) {
                    use.accept(Futures.await(pending.remove()));
                }
            }
            while (!pending.isEmpty()) {
                use.accept(Futures.await(pending.remove()));
            }
        } finally {
            pending.forEach(task -> task.cancel(false));
        }
    }
}
