package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.metrics.stream.Samples;
import io.gpuaas.model.label.Labels;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Averages the cores of each device, scrape by scrape. Of a core's copies, the highest counts. */
final class CoreMeans {
    private final Map<Labels, Map<String, List<Samples>>> devices = new LinkedHashMap<>();

    void add(Translator.Series series, Samples samples) {
        devices.computeIfAbsent(series.labels(), it -> new TreeMap<>())
                .computeIfAbsent(series.core(), it -> new ArrayList<>())
                .add(samples);
    }

    void sendTo(SeriesSink sink, SourceMetric source) {
        devices.forEach((labels, copies) -> {
            List<Samples> cores = copies.values().stream().map(Samples::merge).toList();
            Samples scrapes = Samples.merge(cores);
            long[] times = new long[scrapes.size()];
            double[] means = new double[times.length];
            int[] next = new int[cores.size()];
            for (int i = 0; i < times.length; i++) {
                times[i] = scrapes.time(i);
                int count = 0;
                for (int core = 0; core < next.length; core++) {
                    if (next[core] < cores.get(core).size() && cores.get(core).time(next[core]) == times[i]) {
                        means[i] += cores.get(core).value(next[core]++);
                        count++;
                    }
                }
                means[i] = source.convert(means[i] / count);
            }
            sink.accept(labels, times, means, times.length);
        });
    }
}
