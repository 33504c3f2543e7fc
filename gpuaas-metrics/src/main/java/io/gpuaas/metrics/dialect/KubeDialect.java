package io.gpuaas.metrics.dialect;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads the labels of kube-state-metrics, for any scrape configuration. */
public final class KubeDialect {
    private static final String EXPORTED = ExportedLabels.PREFIX;
    private static final String LABEL = "label_";
    private static final String EXPORTER_PODS = ".*dcgm-exporter.*";

    private final boolean renamesNodes;
    private final Set<String> jobsThatRenameNodes;
    private final boolean renamesPods;

    private KubeDialect(boolean renamesNodes, Set<String> jobsThatRenameNodes, boolean renamesPods) {
        this.renamesNodes = renamesNodes;
        this.jobsThatRenameNodes = jobsThatRenameNodes;
        this.renamesPods = renamesPods;
    }

    /** Asks the store's index which labels were renamed because they clash with the scrape target's. */
    public static KubeDialect of(SampleReader reader, Window window) {
        List<Selector> nodes =
                having(EXPORTED + "node", KubeMetrics.CAPACITY, KubeMetrics.ALLOCATABLE, KubeMetrics.REQUESTS);
        boolean renamesNodes =
                !reader.labelValues(Selector.NAME_LABEL, nodes, window).isEmpty();
        return new KubeDialect(
                renamesNodes,
                renamesNodes ? reader.labelValues("job", nodes, window) : Set.of(),
                !reader.labelValues(Selector.NAME_LABEL, having(EXPORTED + "pod", KubeMetrics.POD_INFO), window)
                        .isEmpty());
    }

    private static List<Selector> having(String label, String... metrics) {
        return Stream.of(metrics)
                .map(metric -> Selector.of(metric, LabelMatcher.of(label, LabelMatcher.Operator.NOT_EQUAL, "")))
                .toList();
    }

    public boolean renamesPods() {
        return renamesPods;
    }

    public String get(Labels series, String label) {
        return ExportedLabels.ownValue(series, label);
    }

    /** The series' node, or "". An unscheduled pod may carry the scrape target's node label, which is ignored. */
    public String node(Labels series) {
        boolean isRenamed = renamesNodes
                && (jobsThatRenameNodes.isEmpty() || jobsThatRenameNodes.contains(series.getOrEmpty("job")));
        return isRenamed ? series.getOrEmpty(EXPORTED + "node") : get(series, "node");
    }

    /** The label that names the node in a pod's resource requests. */
    public String nodeLabel() {
        return (renamesNodes ? EXPORTED : "") + "node";
    }

    /** Selects at least the series for which {@link #node} is "". */
    public List<LabelMatcher> onNoNode() {
        return List.of(LabelMatcher.of(nodeLabel(), LabelMatcher.Operator.EQUAL, ""));
    }

    /** Picks dcgm-exporter's own pods. */
    public List<LabelMatcher> ofExporters() {
        return List.of(
                LabelMatcher.of((renamesPods ? EXPORTED : "") + "pod", LabelMatcher.Operator.MATCHES, EXPORTER_PODS));
    }

    /** Each picks those series of dcgm-exporter whose host has the name of such a pod. */
    public static List<LabelMatcher> ofHostsNamedAfterExporters() {
        return Stream.concat(DcgmDialect.HOST_LABELS.stream(), DcgmDialect.NODE_LABELS.stream())
                .map(label -> LabelMatcher.of(label, LabelMatcher.Operator.MATCHES, EXPORTER_PODS))
                .toList();
    }

    /** The Kubernetes labels on a series such as {@code kube_pod_labels}, with no prefix. */
    public static Labels ownLabels(Labels series) {
        Map<String, String> own = new TreeMap<>();
        for (int i = 0; i < series.size(); i++) {
            if (series.name(i).startsWith(LABEL)) {
                own.put(series.name(i).substring(LABEL.length()), series.value(i));
            }
        }
        return Labels.of(own);
    }

    /** The given annotations of a series such as {@code kube_pod_annotations}, by their Kubernetes keys. */
    public static Labels annotations(Labels series, List<String> keys) {
        Map<String, String> own = new TreeMap<>();
        keys.forEach(key -> own.put(key, series.getOrEmpty(KubeMetrics.annotationFor(key))));
        return Labels.of(own);
    }

    /** The nodes that a matcher such as {@code Hostname!=a} hides from dcgm-exporter but not kube-state-metrics. */
    public Set<String> nodesHiddenFromExportersOnly(SampleReader reader, Window window) {
        List<Selector> gauges = DcgmGauge.allNames().stream().map(Selector::of).toList();
        Set<String> hidden = new HashSet<>();
        DcgmDialect.HOST_LABELS.forEach(label -> hidden.addAll(reader.hiddenLabelValues(label, gauges, window)));
        if (!hidden.isEmpty()) {
            DcgmDialect.HOST_LABELS.forEach(label -> hidden.removeAll(reader.labelValues(label, gauges, window)));
            List<Selector> nodes = List.of(Selector.of(KubeMetrics.CAPACITY), Selector.of(KubeMetrics.ALLOCATABLE));
            hidden.removeAll(reader.hiddenLabelValues(nodeLabel(), nodes, window));
        }
        return hidden;
    }

    /** The labels of a node that may pick a pool. It drops its name, and the hundreds that feature discovery adds. */
    public static Labels poolLabels(Labels node) {
        Map<String, String> kept = new TreeMap<>(node.asMap());
        kept.keySet()
                .removeIf(name -> name.startsWith("feature_node_kubernetes_io_")
                        || name.startsWith("nvidia_com_")
                        || name.startsWith("beta_")
                        || name.equals("kubernetes_io_hostname"));
        return Labels.of(kept);
    }
}
