package io.gpuaas.metrics.series;

import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** Samples held in memory, for tests and small experiments. Add to it from one thread, and not while it is read. */
public final class RecordedSamples implements SampleSource {
    private final Clock clock;
    private final Map<String, Map<Labels, NavigableMap<Long, Double>>> metrics = new HashMap<>();

    public RecordedSamples(Clock clock) {
        this.clock = clock;
    }

    /** Adds a sample, in any order. It replaces one of the same series and time. */
    public RecordedSamples add(String metric, Labels labels, Instant time, double value) {
        metrics.computeIfAbsent(metric, key -> new LinkedHashMap<>())
                .computeIfAbsent(labels, key -> new TreeMap<>())
                .put(time.toEpochMilli(), value);
        return this;
    }

    @Override
    public SampleReader open() {
        Instant now = clock.instant();
        return new SampleReader() {
            @Override
            public void read(Selector selector, Window window, SeriesSink sink) {
                select(
                        selector,
                        window,
                        (labels, samples) -> sink.accept(
                                labels,
                                samples.keySet().stream()
                                        .mapToLong(Long::longValue)
                                        .toArray(),
                                samples.values().stream()
                                        .mapToDouble(Double::doubleValue)
                                        .toArray(),
                                samples.size()));
            }

            @Override
            public Set<String> labelValues(String label, List<Selector> selectors, Window window) {
                Set<String> values = new TreeSet<>();
                for (Selector selector : selectors) {
                    select(selector, window, (labels, samples) -> {
                        String value = labels.get(label);
                        if (value != null) {
                            values.add(value);
                        }
                    });
                }
                return values;
            }

            @Override
            public Instant now() {
                return now;
            }

            @Override
            public String toString() {
                return "the recorded samples";
            }
        };
    }

    private void select(Selector selector, Window window, BiConsumer<Labels, Map<Long, Double>> action) {

        metrics.getOrDefault(selector.metric(), Map.of()).forEach((labels, samples) -> {
            Map<Long, Double> inWindow =
                    samples.subMap(window.start().toEpochMilli(), window.end().toEpochMilli());
            if (!inWindow.isEmpty() && selector.matchers().stream().allMatch(matcher -> matcher.accepts(labels))) {
                action.accept(labels.with(Selector.NAME_LABEL, selector.metric()), inWindow);
            }
        });
    }
}
