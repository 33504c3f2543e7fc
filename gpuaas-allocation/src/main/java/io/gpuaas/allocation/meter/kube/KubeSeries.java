package io.gpuaas.allocation.meter.kube;

import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.KubeDialect;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Access to a store's kube-state-metrics series, and the series read so far, by cluster. */
final class KubeSeries {
    private static final String RENAMED_POD = ExportedLabels.renamed("pod");
    private static final String RENAMED_NAMESPACE = ExportedLabels.renamed("namespace");

    final SeriesReader reader;
    final Gaps gaps;
    final KubeDialect dialect;
    final SiteResources site;
    final Map<String, ClusterSeries> clusters = new TreeMap<>();

    /** The window, widened by the longest outage. */
    final Window far;

    private final Map<Selector, Boolean> listed = new HashMap<>();

    /** Whether any scrape job is known to rename the label of pods or of namespaces. It is final before any named read. */
    private boolean isRenamed;

    KubeSeries(SeriesReader reader, SiteResources site, Window far) {
        this.reader = reader;
        this.gaps = reader.gaps();
        this.site = site;
        this.far = far;
        this.dialect = KubeDialect.of(reader.store(), far);
        this.isRenamed = dialect.renamesPods();
    }

    /** Whether the index has any such series. */
    boolean has(Selector selector) {
        return listed.computeIfAbsent(
                selector, it -> !valuesOf(Selector.NAME_LABEL, it).isEmpty());
    }

    Set<String> valuesOf(String label, Selector selector) {
        return reader.has(selector.metric()) ? reader.store().labelValues(label, List.of(selector), far) : Set.of();
    }

    static Selector having(String metric, String label) {
        return Selector.of(metric, LabelMatcher.of(label, LabelMatcher.Operator.NOT_EQUAL, ""));
    }

    void noteRenaming(Labels series) {
        isRenamed = isRenamed || series.get(RENAMED_POD) != null || series.get(RENAMED_NAMESPACE) != null;
    }

    /** Matchers that between them select the pods or namespaces with these names, whatever the label is called. */
    List<LabelMatcher> naming(String label, Collection<String> names) {
        return KubeMetrics.placesOf(label).stream()
                .flatMap(place -> SeriesReader.anyOf(place, names).stream())
                .toList();
    }

    /**
     * Reads the runs of the pods or namespaces that have these names, on this thread. A scrape job may rename the label of
     * only one metric, so the other name is also tried if the plain one finds nothing.
     */
    void readNamed(
            Selector selector, String label, Collection<String> names, List<Span> spans, SeriesReader.RunSink sink) {
        long samples = 0;
        for (String place : List.of(label, ExportedLabels.renamed(label))) {
            if (samples == 0 || isRenamed) {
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
        return new ListedPod.Key(
                dialect.get(labels, "namespace"), dialect.get(labels, "pod"), dialect.get(labels, "uid"));
    }
}
