package io.gpuaas.allocation.live;

import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Compares the exporter with kube-state-metrics. Only that reveals an idle card whose holder the exporter misses. */
record KubeChecks(List<DoctorInput> inputs, List<Finding> findings) {
    /** Shares of MIG cards are sums of sevenths, with their rounding errors. */
    private static final double TOLERANCE = 1e-6;

    void run() {
        checkCounts();
        checkUnmappedPods();
        checkQuotas();
    }

    /** Nodes are counted, not matched: the exporter may give its pod's name as the host. */
    private void checkCounts() {
        DoctorInput now = inputs.get(0);
        Set<String> hosts = now.cardSamples.stream()
                .flatMap(sample -> sample.series().card().node().stream())
                .collect(Collectors.toSet());
        SortedSet<String> unseen = new TreeSet<>(now.kube.allocatable.keySet());
        boolean namesMatch = unseen.removeAll(hosts);
        int cards = now.snapshot.cards();
        int nodes = now.kube.allocatable.size();
        if (!hosts.isEmpty() && hosts.size() < nodes) {
            findings.add(
                    Finding.of(
                            Finding.Code.NODES_NOT_SCRAPED,
                            "Kubernetes has " + Texts.count(nodes, "GPU node") + ", but cards are reported on "
                                    + hosts.size() + ". The others have no utilization"
                                    + (namesMatch ? ": " + Texts.some(unseen) : "") + ".",
                            "Check that dcgm-exporter, or the maker's own, runs on each, whatever its taints, and that each is scraped."));
        } else if (cards > 0 && KubeSnapshot.total(now.kube.allocatable) > cards + TOLERANCE) {
            findings.add(Finding.of(
                    Finding.Code.CARD_COUNTS_DIFFER,
                    "Kubernetes offers " + KubeSnapshot.describe(now.kube.allocatable) + ", but the exporters report "
                            + Texts.count(cards, "card")
                            + ". Replicas or MIG instances pass for cards in its figures, or some cards do not report.",
                    "If cards are shared, start kube-state-metrics with --metric-labels-allowlist=nodes=["
                            + KubeMetrics.PRODUCT_KEY + "," + KubeMetrics.REPLICAS_KEY
                            + "]. If not, compare nvidia-smi with each node's allocatable GPUs."));
        }
    }

    /** Skipped if there is no holder at all, since POD_MAPPING_OFF reports that. */
    private void checkUnmappedPods() {
        SortedSet<String> pods = new TreeSet<>(inputs.get(0).kube.requested.keySet());
        for (DoctorInput input : inputs) {
            if (input.kube.isPresent) {
                pods.retainAll(input.kube.requested.keySet());
            }
            pods.removeAll(input.holders);
        }
        if (pods.isEmpty() || inputs.stream().allMatch(input -> input.holders.isEmpty())) {
            return;
        }
        findings.add(Finding.of(
                Finding.Code.UNMAPPED_PODS,
                "The exporter does not name " + Texts.count(pods.size(), "Running pod")
                        + " with GPU requests, so only kube-state-metrics bills them, and they may have no utilization: "
                        + Texts.some(pods) + ".",
                "On their nodes, check that the exporter is scraped and reaches the kubelet's pod-resources socket. On a"
                        + " time-sliced card it names only one pod unless it runs with --kubernetes-virtual-gpus."));
    }

    private void checkQuotas() {
        DoctorInput now = inputs.get(0);
        if (now.has(List.of(KubeMetrics.KUEUE_BUILD, KubeMetrics.KUEUE_PENDING))
                && !now.has(List.of(KubeMetrics.KUEUE_QUOTA))) {
            findings.add(Finding.of(
                    Finding.Code.KUEUE_QUOTA_METRICS_OFF,
                    "Kueue runs, but " + KubeMetrics.KUEUE_QUOTA + " is missing, so quota use cannot be shown.",
                    "Set metrics.enableClusterQueueResources: true in Kueue's configuration."));
        }
    }
}
