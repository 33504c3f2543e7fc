package io.gpuaas.metrics.dialect;

import io.gpuaas.metrics.series.LabelMatcher;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The metrics of kube-state-metrics, Kueue and cAdvisor. */
public final class KubeMetrics {
    public static final String ALLOCATABLE = "kube_node_status_allocatable";
    public static final String NODE_LABELS = "kube_node_labels";
    public static final String REQUESTS = "kube_pod_container_resource_requests";
    public static final String PHASE = "kube_pod_status_phase";
    public static final String POD_LABELS = "kube_pod_labels";

    public static final String CAPACITY = "kube_node_status_capacity";
    public static final String INIT_REQUESTS = "kube_pod_init_container_resource_requests";
    public static final String INIT_INFO = "kube_pod_init_container_info";
    public static final String POD_INFO = "kube_pod_info";
    public static final String SCHEDULED_AT = "kube_pod_status_scheduled_time";
    public static final String STARTED_AT = "kube_pod_start_time";
    public static final String COMPLETED_AT = "kube_pod_completion_time";
    public static final String DELETED_AT = "kube_pod_deletion_timestamp";
    public static final String REASON = "kube_pod_status_reason";
    public static final String NAMESPACE_LABELS = "kube_namespace_labels";
    public static final String CLAIM_INFO = "kube_pod_resourceclaim_info";

    public static final String POD_ANNOTATIONS = "kube_pod_annotations";
    public static final String NODE_ANNOTATIONS = "kube_node_annotations";

    /** The metrics that the meter reads. */
    public static final List<String> LIFECYCLES = Stream.concat(
                    Stream.of(
                            CAPACITY,
                            ALLOCATABLE,
                            NODE_LABELS,
                            NODE_ANNOTATIONS,
                            REQUESTS,
                            INIT_REQUESTS,
                            INIT_INFO,
                            POD_INFO,
                            PHASE,
                            SCHEDULED_AT,
                            STARTED_AT,
                            COMPLETED_AT,
                            DELETED_AT,
                            REASON,
                            POD_LABELS,
                            POD_ANNOTATIONS,
                            NAMESPACE_LABELS,
                            CLAIM_INFO),
                    Schedulers.VIRTUAL_GPUS.stream()
                            .flatMap(it -> it.grantSeries().stream())
                            .flatMap(it -> Stream.of(it.memory(), it.cores())))
            .toList();

    /** The resources whose unit is a card, unless the node's labels say otherwise. */
    public static final List<String> CARD_RESOURCES = List.of("nvidia_com_gpu", "nvidia_com_gpu_shared");

    /** Selects the resources that count GPUs, which excludes HAMi's memory and cores. */
    public static final LabelMatcher GPUS =
            LabelMatcher.of("resource", LabelMatcher.Operator.MATCHES, "nvidia_com_(gpu|gpu_shared|mig_.+)");

    public static final LabelMatcher RUNNING = LabelMatcher.of("phase", LabelMatcher.Operator.EQUAL, "Running");

    public static final LabelMatcher SUCCEEDED = LabelMatcher.of("phase", LabelMatcher.Operator.EQUAL, "Succeeded");
    public static final LabelMatcher FAILED = LabelMatcher.of("phase", LabelMatcher.Operator.EQUAL, "Failed");
    public static final LabelMatcher FINISHED =
            LabelMatcher.of("phase", LabelMatcher.Operator.MATCHES, "Succeeded|Failed");
    public static final LabelMatcher PREEMPTED = LabelMatcher.anyOf("reason", JobDetails.PREEMPTIONS);

    public static final LabelMatcher CPU_AND_MEMORY = LabelMatcher.anyOf("resource", List.of("cpu", "memory"));

    public static final LabelMatcher NVIDIA =
            LabelMatcher.of("resource", LabelMatcher.Operator.MATCHES, "nvidia_com_.+");
    public static final LabelMatcher EXTENDED = LabelMatcher.of(
                    "resource", LabelMatcher.Operator.MATCHES, "cpu|memory|ephemeral_storage|hugepages_.*")
            .negated();
    public static final LabelMatcher SIDECARS =
            LabelMatcher.of("restart_policy", LabelMatcher.Operator.EQUAL, "Always");

    public static final String PRODUCT_KEY = NvidiaNames.PRODUCT_LABEL;
    public static final String REPLICAS_KEY = NvidiaNames.GPU + ".replicas";

    public static final String KUEUE_BUILD = "kueue_build_info";
    public static final String KUEUE_PENDING = "kueue_pending_workloads";
    public static final String KUEUE_USAGE = "kueue_cluster_queue_resource_usage";
    public static final String KUEUE_LOCAL_USAGE = "kueue_local_queue_resource_usage";
    public static final String KUEUE_QUOTA = "kueue_cluster_queue_nominal_quota";

    public static final String KUEUE_ASKED = "kueue_cluster_queue_resource_pending";
    public static final String KUEUE_WAITS = "kueue_admission_wait_time_seconds_count";

    public static final String READY_AT = "kube_pod_status_ready_time";
    public static final String CORDONED = "kube_node_spec_unschedulable";
    public static final String NODE_CONDITION = "kube_node_status_condition";
    public static final List<LabelMatcher> READY = List.of(
            LabelMatcher.of("condition", LabelMatcher.Operator.EQUAL, "Ready"),
            LabelMatcher.of("status", LabelMatcher.Operator.EQUAL, "true"));

    /** From cAdvisor, like {@link #THROTTLED_PERIODS}. */
    public static final String CPU_PERIODS = "container_cpu_cfs_periods_total";

    public static final String THROTTLED_PERIODS = "container_cpu_cfs_throttled_periods_total";

    /** The metrics that the idle-time diagnosis reads. */
    public static final List<String> SIGNALS = List.of(
            CAPACITY,
            ALLOCATABLE,
            REQUESTS,
            PHASE,
            READY_AT,
            CORDONED,
            NODE_CONDITION,
            NODE_LABELS,
            KUEUE_PENDING,
            KUEUE_QUOTA,
            KUEUE_ASKED,
            KUEUE_WAITS,
            CPU_PERIODS,
            THROTTLED_PERIODS);

    private KubeMetrics() {}

    /** The name that kube-state-metrics gives to a Kubernetes label. */
    public static String labelFor(String key) {
        return "label_"
                + DcgmDialect.labelFor(key)
                        .replaceAll("([a-z0-9])([A-Z])", "$1_$2")
                        .toLowerCase(Locale.ROOT);
    }

    /** The name that kube-state-metrics gives to an annotation. */
    public static String annotationFor(String key) {
        return "annotation_" + DcgmDialect.labelFor(key);
    }

    /** The names that a label may have, best first. It is renamed if the scrape target has the same label. */
    public static List<String> placesOf(String label) {
        return List.of(ExportedLabels.renamed(label), label);
    }
}
