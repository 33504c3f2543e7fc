package io.gpuaas.allocation.live;

import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Whether kube-state-metrics exposes the labels and annotations that a bill needs. By default it exposes none. */
record AllowlistChecks(List<DoctorInput> inputs, MeasureSettings settings, List<Finding> findings) {
    private static final String GROUP = KubeMetrics.labelFor(Schedulers.KAI.groupLabel());
    private static final String VALUES =
            " The Helm values for kube-state-metrics or kube-prometheus-stack have the settings (ExporterValues).";

    void run() {
        SchedulerDetection.ALL.forEach(it -> it.in(now()).ifPresent(sign -> checkScheduler(it, sign)));
        checkPodLabels();
    }

    private DoctorInput now() {
        return inputs.get(0);
    }

    private void checkScheduler(SchedulerDetection scheduler, String sign) {
        boolean hasReservations = scheduler.product().reservations().isPresent();
        List<String> missing = hasReservations ? missingForFractions(scheduler) : missingForVgpus(scheduler);
        String message = scheduler.product().name() + " runs here, as " + sign + " shows, but nothing was seen of "
                + String.join("; ", missing) + ". "
                + (hasReservations
                        ? "Pods that share a card cannot be billed."
                        : "Shares come from requests alone, which lack the scheduler's defaults and memory factor.");
        Finding.Code code =
                hasReservations ? Finding.Code.FRACTION_METADATA_MISSING : Finding.Code.VGPU_METADATA_MISSING;
        if (!missing.isEmpty()) {
            findings.add(Finding.of(code, message, advice(scheduler.product())));
        }
    }

    /** With an allowlist every pod has a series, so a key is reported as missing only if some pod must have it. */
    private List<String> missingForFractions(SchedulerDetection scheduler) {
        List<String> series = Stream.of(KubeMetrics.POD_INFO, KubeMetrics.POD_LABELS, KubeMetrics.POD_ANNOTATIONS)
                .filter(metric -> !now().has(List.of(metric)))
                .toList();
        if (!series.isEmpty()) {
            return List.of(String.join(", ", series));
        }
        List<String> missing = new ArrayList<>();
        Map<String, String> groups = groupsByPod(now());
        List<String> reservations = now().series(KubeMetrics.POD_INFO)
                .map(KubeSnapshot::podOf)
                .filter(scheduler::isReservation)
                .toList();
        if (!reservations.isEmpty() && reservations.stream().noneMatch(groups::containsKey)) {
            missing.add("the pod label " + Schedulers.KAI.groupLabel());
        }
        Set<String> sized = podsWith(Schedulers.KAI.sizeKeys());
        SortedSet<String> unsized = new TreeSet<>(groups.keySet());
        unsized.removeIf(pod -> SchedulerDetection.isAnyReservation(pod) || sized.contains(pod));
        if (!unsized.isEmpty()) {
            missing.add("the annotation that gives the share of " + Texts.some(unsized));
        } else if (!reservations.isEmpty() && sized.isEmpty()) {
            missing.add("the annotations that give a pod's share");
        }
        // A pod on several cards lacks the plain group label, and would be mistaken for a pod on one card.
        SortedSet<String> alone = reservationsWithoutSharers(scheduler, now());
        inputs.stream()
                .filter(input -> input.kube.isPresent)
                .forEach(input -> alone.retainAll(reservationsWithoutSharers(scheduler, input)));
        if (missing.isEmpty()
                && !alone.isEmpty()
                && podsWith(List.of(Schedulers.KAI.cardsKey())).isEmpty()) {
            missing.add("the pods for which " + Texts.some(alone) + " holds a card");
        }
        return missing;
    }

    private static Map<String, String> groupsByPod(DoctorInput input) {
        Map<String, String> groups = new HashMap<>();
        input.series(KubeMetrics.POD_LABELS)
                .filter(pod -> pod.get(GROUP) != null)
                .forEach(pod -> groups.put(KubeSnapshot.podOf(pod), pod.getOrEmpty(GROUP)));
        return groups;
    }

    private static SortedSet<String> reservationsWithoutSharers(SchedulerDetection scheduler, DoctorInput input) {
        Map<String, String> groups = groupsByPod(input);
        Set<String> shared = groups.entrySet().stream()
                .filter(pod -> !SchedulerDetection.isAnyReservation(pod.getKey()))
                .map(Map.Entry::getValue)
                .collect(Collectors.toSet());
        return groups.keySet().stream()
                .filter(pod -> scheduler.isReservation(pod) && !shared.contains(groups.get(pod)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private List<String> missingForVgpus(SchedulerDetection scheduler) {
        Schedulers.Product product = scheduler.product();
        List<String> missing = new ArrayList<>();
        if (!now().has(List.of(KubeMetrics.POD_ANNOTATIONS))
                || (!KubeSnapshot.runningWith(scheduler, now()).isEmpty()
                        && podsWith(product.podAnnotations()).isEmpty())) {
            missing.add("the pod annotation " + String.join(", ", product.podAnnotations()));
        }
        if (annotated(KubeMetrics.NODE_ANNOTATIONS, product.nodeAnnotations()).isEmpty()) {
            missing.add("the node annotation " + String.join(", ", product.nodeAnnotations()));
        }
        return missing;
    }

    /** The objects that have any of these annotations, as {@code namespace/name}. */
    private Set<String> annotated(String metric, List<String> keys) {
        List<String> names = keys.stream().map(KubeMetrics::annotationFor).toList();
        return now().series(metric)
                .filter(it -> names.stream().anyMatch(name -> it.get(name) != null))
                .map(KubeSnapshot::podOf)
                .collect(Collectors.toSet());
    }

    private Set<String> podsWith(List<String> annotations) {
        return annotated(KubeMetrics.POD_ANNOTATIONS, annotations);
    }

    private static String advice(Schedulers.Product product) {
        return "Have kube-state-metrics expose them, beside what it does now: --metric-labels-allowlist=nodes=[*]"
                + listed(",pods", product.podLabels()) + " --metric-annotations-allowlist="
                + listed("pods", product.podAnnotations()) + listed(",nodes", product.nodeAnnotations()) + "." + VALUES
                + " If that is done, check that its series are examined too, and that no relabelling drops them.";
    }

    private static String listed(String objects, List<String> keys) {
        return keys.isEmpty() ? "" : objects + "=[" + String.join(",", keys) + "]";
    }

    private void checkPodLabels() {
        if (now().has(List.of(KubeMetrics.POD_LABELS))
                || !now().has(List.of(KubeMetrics.POD_INFO, KubeMetrics.PHASE, KubeMetrics.REQUESTS))) {
            return;
        }
        findings.add(
                Finding.of(
                        Finding.Code.POD_LABELS_MISSING,
                        "kube-state-metrics lists pods, but there is no " + KubeMetrics.POD_LABELS
                                + ", so a pod's team and queue are known only while the exporter names them.",
                        "Start it with --metric-labels-allowlist=pods=[" + settings.teamLabel() + "]." + VALUES
                                + " Grafana's k8s-monitoring chart drops the series even then: set its"
                                + " clusterMetrics.kube-state-metrics.metricsTuning.includeMetrics to ["
                                + String.join(
                                        ", ",
                                        KubeMetrics.POD_LABELS,
                                        KubeMetrics.POD_ANNOTATIONS,
                                        KubeMetrics.NAMESPACE_LABELS,
                                        KubeMetrics.SCHEDULED_AT,
                                        KubeMetrics.READY_AT,
                                        KubeMetrics.CLAIM_INFO)
                                + "], and if it deploys kube-state-metrics, put the allowlists under telemetryServices.kube-state-metrics."));
    }
}
