package io.gpuaas.allocation.counter;

import io.gpuaas.allocation.store.Span;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.label.Labels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** Tells scraped processes apart, and knows when each started, where it says. */
final class Processes {
    static final String START_TIME = "process_start_time_seconds";

    private static final int INSTANCES_A_READ = 100;

    private final SampleReader reader;
    private final boolean hasStartTimes;
    private final Map<Labels, NavigableMap<Long, Double>> starts = new HashMap<>();
    private final Map<Labels, Long> firstHeard = new HashMap<>();
    private final Map<String, Long> readUntil = new HashMap<>();

    Processes(SampleReader reader, boolean hasStartTimes) {
        this.reader = reader;
        this.hasStartTimes = hasStartTimes;
    }

    static Labels of(Labels series) {
        return only(series, VllmMetric.PROCESS_LABELS);
    }

    static Labels only(Labels series, List<String> names) {
        Map<String, String> kept = new TreeMap<>();
        names.forEach(name -> kept.put(name, series.getOrEmpty(name)));
        return Labels.of(kept);
    }

    /** Nearly every process of a cluster has this metric, so it is read only for these. */
    void readStarts(Set<Labels> processes, Span slice) {
        List<String> instances = processes.stream()
                .map(process -> process.getOrEmpty("instance"))
                .filter(instance -> hasStartTimes && !Objects.equals(readUntil.put(instance, slice.end()), slice.end()))
                .map(instance -> instance.replaceAll("[\\\\.+*?()|\\[\\]{}^$]", "\\\\$0"))
                .toList();
        for (int from = 0; from < instances.size(); from += INSTANCES_A_READ) {
            String some =
                    String.join("|", instances.subList(from, Math.min(instances.size(), from + INSTANCES_A_READ)));
            reader.read(
                    Selector.of(START_TIME, LabelMatcher.of("instance", LabelMatcher.Operator.MATCHES, some)),
                    slice.toWindow(),
                    (labels, times, values, count) -> {
                        Labels process = of(labels);
                        heard(process, times[0]);
                        for (int i = 0; i < count; i++) {
                            if (i == 0 || values[i] != values[i - 1]) {
                                starts.computeIfAbsent(process, key -> new TreeMap<>())
                                        .put(times[i], values[i]);
                            }
                        }
                    });
        }
    }

    void heard(Labels process, long time) {
        firstHeard.merge(process, time, Math::min);
    }

    boolean wasHeardBefore(Labels process, long time) {
        return firstHeard.getOrDefault(process, time) < time;
    }

    /** In seconds since 1970, or NaN. */
    double startAt(Labels process, long time) {
        NavigableMap<Long, Double> own = starts.get(process);
        Map.Entry<Long, Double> latest = own == null ? null : own.floorEntry(time);
        return latest == null ? Double.NaN : latest.getValue();
    }
}
