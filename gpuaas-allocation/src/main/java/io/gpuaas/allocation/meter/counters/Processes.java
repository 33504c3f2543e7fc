package io.gpuaas.allocation.meter.counters;

import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.time.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Identifies the process behind a series, and tracks its start time if it reports one. */
final class Processes {
    static final String START_TIME = "process_start_time_seconds";

    private static final Pattern HOST = Pattern.compile("^.*?(?=(:\\d+)?$)");

    private final SeriesReader reader;
    private final Map<Labels, NavigableMap<Long, Double>> starts = new HashMap<>();
    private final Map<Labels, Long> firstScraped = new HashMap<>();
    private final Map<String, Long> readUntil = new HashMap<>();
    private final Map<List<Object>, Labels> byPodAndStart = new HashMap<>();
    private final Map<Labels, Labels> byAddress = new HashMap<>();

    Processes(SeriesReader reader) {
        this.reader = reader;
    }

    Labels of(Labels series) {
        return byAddress.computeIfAbsent(addressOf(series), address -> address);
    }

    /** A pod's process is identified by its port, whichever host name or collector it is scraped through. */
    private static Labels addressOf(Labels series) {
        UnaryOperator<String> own =
                series.get(ExportedLabels.renamed("pod")) == null ? name -> name : ExportedLabels::renamed;
        if (series.get(own.apply("pod")) == null) {
            return LabelNames.only(series, VllmMetric.PROCESS_LABELS);
        }
        String port = HOST.matcher(series.getOrEmpty(own.apply("instance"))).replaceFirst("port");
        return LabelNames.only(series, List.of("cluster", own.apply("namespace"), own.apply("pod")))
                .with("port", port);
    }

    /** Nearly every process in a cluster has this metric, so it is read only for the instances of these series. */
    void readStarts(Set<Labels> series, Span slice) {
        List<String> instances = series.stream()
                .map(it -> it.getOrEmpty("instance"))
                .filter(instance -> !Objects.equals(readUntil.put(instance, slice.end()), slice.end()))
                .toList();
        for (LabelMatcher some : SeriesReader.anyOf("instance", instances)) {
            CounterSamples samples = new CounterSamples(reader, Selector.of(START_TIME, some), slice);
            samples.byCounter(Processes::addressOf).forEach(this::addStarts);
            samples.series().forEach(it -> byAddress.putIfAbsent(addressOf(it), addressOf(it)));
        }
    }

    /** Two ports of a pod with the same start time are one process, as behind a proxy. */
    private void addStarts(Labels address, List<CounterSamples.Point> points) {
        for (CounterSamples.Point point : points) {
            Labels first = address.get("port") == null
                    ? address
                    : byPodAndStart.computeIfAbsent(
                            List.of(address.with("port", ""), point.value()),
                            key -> byAddress.getOrDefault(address, address));
            Labels process = byAddress.computeIfAbsent(address, key -> first);
            scraped(process, point.time());
            if (startAt(process, point.time()) != point.value()) {
                starts.computeIfAbsent(process, key -> new TreeMap<>()).put(point.time(), point.value());
            }
        }
    }

    void scraped(Labels process, long time) {
        firstScraped.merge(process, time, Math::min);
    }

    boolean wasScrapedBefore(Labels process, long time) {
        return firstScraped.getOrDefault(process, time) < time;
    }

    /** In seconds since 1970, or NaN. */
    double startAt(Labels process, long time) {
        NavigableMap<Long, Double> own = starts.get(process);
        Map.Entry<Long, Double> latest = own == null ? null : own.floorEntry(time);
        return latest == null ? Double.NaN : latest.getValue();
    }
}
