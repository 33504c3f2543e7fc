package io.gpuaas.allocation.meter.kube;
import io.gpuaas.metrics.stream.SeriesReader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import io.gpuaas.metrics.stream.Gaps;
import java.util.HashMap;
import java.util.HashSet;
import io.gpuaas.metrics.dialect.KubeDialect;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.label.Labels;
import java.util.List;
import java.util.Map;
import io.gpuaas.metrics.series.Selector;
import java.util.Set;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.model.time.Span;
import java.util.TreeMap;
import io.gpuaas.model.time.Window;

/** Access to a store's kube-state-metrics series, and the series read so far, by cluster. */
final class KubeSeries {
    final SeriesReader reader;
    final Gaps gaps;
    final KubeDialect dialect;
    final SiteResources site;
    final Map<String, ClusterSeries> clusters = new TreeMap<>();

    /** The window, widened by the longest outage. */
    final Window far;

    private final Map<Selector, Boolean> listed = new HashMap<>();

    /** The names under which GPU pods' series were seen to carry their pod and namespace. */
    private final Set<String> places = ConcurrentHashMap.newKeySet();

    KubeSeries(SeriesReader reader, SiteResources site, Window far) {
        this.reader = reader;
        this.gaps = reader.gaps();
        this.site = site;
        this.far = far;
        this.dialect = KubeDialect.of(reader.store(), far);
    }

    /** Whether the index has any such series. */
    boolean has(Selector selector) {
        return listed.computeIfAbsent(selector, it -> !valuesOf(Selector.NAME_LABEL, it).isEmpty());
    }

    Set<String> valuesOf(String label, Selector selector) {
        return reader.has(selector.metric()) ? reader.store().labelValues(label, List.of(selector), far) : Set.of();
    }

    static Selector having(String metric, String label) {
        return Selector.of(metric, LabelMatcher.of(label, LabelMatcher.Operator.NOT_EQUAL, ""));
    }

    void notePlaces(Labels series) {
        places.add(dialect.placeOf(series, "pod"));
        places.add(dialect.placeOf(series, "namespace"));
    }

    /**
     * Reads the runs of the pods or namespaces that have these names, on this thread. Another scrape job may rename the
     * label of one metric, so its other name is tried if the usual one finds nothing.
     */
    void readNamed(Selector selector, String label, Collection<String> names, List<Span> spans, SeriesReader.RunSink sink) {
        List<String> usualFirst = new ArrayList<>(KubeMetrics.placesOf(label));
        usualFirst.sort(Comparator.comparing(place -> !places.contains(place)));
        long samples = 0;
        for (String place : usualFirst) {
            if (samples == 0 || places.contains(place)) {
                for (LabelMatcher named : SeriesReader.anyOf(place, names)) {
                    for (Span span : spans) {
                        samples += reader.runs(selector.and(List.of(named)), span, sink);
                    }
                }
            }
        }
    }

    ClusterSeries cluster(Labels labels) {
        return clusters.computeIfAbsent(labels.getOrEmpty("cluster"), name -> new ClusterSeries(name, gaps));
    }

    NodeSeries node(Labels labels) {
        return cluster(labels).nodes.computeIfAbsent(dialect.node(labels), name -> new NodeSeries(gaps));
    }

    ListedPod.Key keyOf(Labels labels) {
        return new ListedPod.Key(dialect.get(labels, "namespace"), dialect.get(labels, "pod"), dialect.get(labels, "uid"));
    }
}
