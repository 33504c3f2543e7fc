package io.gpuaas.testbed;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/** Turns what happened on a node into the series that Prometheus would store, stale markers included. */
final class Exporter {
    private record Source(Gauge gauge, @Nullable Stay stay) {}

    private final Host host;
    private final int scraper;
    private final Gpu gpu;
    private final @Nullable Slot slot;
    private final Map<Source, Series> series = new LinkedHashMap<>();

    private Exporter(Host host, int scraper, Gpu gpu, @Nullable Slot slot) {
        this.host = host;
        this.scraper = scraper;
        this.gpu = gpu;
        this.slot = slot;
    }

    static List<Series> scrape(Host host, long from, long to) {
        List<Series> all = new ArrayList<>();
        for (int scraper = 0; scraper < host.scrapes().size(); scraper++) {
            for (Gpu gpu : host.gpus()) {
                for (Slot slot : gpu.slots()) {
                    all.addAll(new Exporter(host, scraper, gpu, slot).scrape(from, to));
                }
                if (gpu.showsParent()) {
                    all.addAll(new Exporter(host, scraper, gpu, null).scrape(from, to));
                }
            }
        }
        return all;
    }

    private Collection<Series> scrape(long from, long to) {
        NavigableSet<Long> times = host.scrapes().get(scraper);
        Long earlier = times.lower(from);
        Map<Source, Double> before = earlier == null ? Map.of() : samplesAt(earlier);
        for (long time : times.subSet(from, to)) {
            Map<Source, Double> now = samplesAt(time);
            now.forEach((source, value) -> seriesOf(source).add(time, Double.doubleToLongBits(value)));
            for (Source source : before.keySet()) {
                if (!now.containsKey(source)) {
                    seriesOf(source).add(time, Series.STALE_MARKER);
                }
            }
            before = now;
            // A scrape that fails marks every series stale, just as a pod that leaves does.
            Long next = times.higher(time);
            if (next != null && next - time > 2 * Cluster.INTERVAL - 1000) {
                now.keySet().forEach(source -> seriesOf(source).add(time + Cluster.INTERVAL, Series.STALE_MARKER));
            }
        }
        return series.values();
    }

    private Map<Source, Double> samplesAt(long time) {
        Map<Source, Double> samples = new LinkedHashMap<>();
        if (slot == null) {
            // A parent's activity is no sum of its instances', so it must not be used.
            samples.put(new Source(Gauge.GR_ENGINE_ACTIVE, null), 0.995);
            samples.put(new Source(Gauge.POWER_USAGE, null), 116.0);
        } else if (slot.existsAt(time)) {
            List<Stay> holders = slot.holdersAt(time);
            for (Gauge gauge : Gauge.values()) {
                gpu.read(gauge, slot, holders, time).ifPresent(value -> {
                    holders.forEach(stay -> samples.put(new Source(gauge, stay), value));
                    if (holders.isEmpty()) {
                        samples.put(new Source(gauge, null), value);
                    }
                });
            }
        }
        return samples;
    }

    private Series seriesOf(Source source) {
        return series.computeIfAbsent(source, key -> {
            Map<String, String> labels = host.dialect().labels(key.gauge(), host, gpu, slot, key.stay());
            if (host.scrapes().size() > 1) {
                labels.put("prometheus_replica", "prometheus-k8s-" + scraper);
            }
            return new Series(labels);
        });
    }
}
