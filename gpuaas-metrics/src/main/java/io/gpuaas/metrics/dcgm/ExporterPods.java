package io.gpuaas.metrics.dcgm;

import io.gpuaas.model.label.Labels;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells the exporter's own pod, which Prometheus Operator attaches to free cards, from a workload. A name alone is not
 * enough, nor a container called {@code exporter}: a workload may have either, and must still be billed.
 *
 * @param seenAsTargets pods that stood beside an {@code exported_pod} on some series, and never were one
 * @param declared pods that the user names as exporters
 */
public record ExporterPods(Predicate<String> seenAsTargets, Predicate<String> declared) {

    boolean includes(String pod, @Nullable String container, Labels series) {
        return declared.test(pod)
                || looksLikeAnExporter(pod, container, series)
                || (!pod.equals(series.get(DcgmDialect.EXPORTED_POD_LABEL)) && seenAsTargets.test(pod));
    }

    private static boolean looksLikeAnExporter(String pod, @Nullable String container, Labels series) {
        if (container == null) {
            return pod.contains("dcgm-exporter");
        }
        if (!container.endsWith("exporter")) {
            return pod.contains("dcgm-exporter") && namesTheTarget(pod, series);
        }
        return pod.contains("dcgm")
                || (container.contains("dcgm") && pod.contains("exporter"))
                || namesTheTarget(pod, series);
    }

    /** A chart gives its pods, service and scrape job one name, and with no NODE_NAME the host is the pod. */
    private static boolean namesTheTarget(String pod, Labels series) {
        String daemonSet = pod.substring(0, Math.max(0, pod.lastIndexOf('-')));
        return pod.equals(series.get("Hostname"))
                || pod.equals(series.get("hostname"))
                || (series.get("endpoint") != null && daemonSet.equals(series.get("service")));
    }
}
