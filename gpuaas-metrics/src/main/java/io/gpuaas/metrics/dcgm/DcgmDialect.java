package io.gpuaas.metrics.dcgm;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.party.Queue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads the labels of dcgm-exporter, in every version and however it is scraped. Thread-safe. */
public final class DcgmDialect {
    /** The labels that may name the card; the second is the old namespace's. */
    public static final List<String> CARD_LABELS = List.of("UUID", "uuid");

    public static final String INSTANCE_LABEL = "GPU_I_ID";
    public static final String POD_LABEL = "pod";

    /** Where a series has this label, its {@value #POD_LABEL} is the exporter's own. */
    public static final String EXPORTED_POD_LABEL = "exported_pod";

    /** Set to tell apart two pods of one name, where the exporter was asked to. */
    public static final String POD_UID_LABEL = "pod_uid";

    public static final String PROFILE_LABEL = "GPU_I_PROFILE";
    public static final String MODEL_LABEL = "modelName";
    public static final String SLURM_JOB = "hpc_job";
    public static final List<String> HOST_LABELS = List.of("Hostname", "hostname");

    public static final List<String> NODE_LABELS = List.of("node", "kubernetes_node");

    /** The Kubernetes labels that name a pod's queue, best first. Only the first is sure to reach a pod. */
    public static final List<String> KUEUE_KEYS =
            List.of("kueue.x-k8s.io/local-queue-name", "kueue.x-k8s.io/queue-name");

    /** The labels that tell one scraper's copy of a series from another's. */
    public static final Set<String> SCRAPER_LABELS = Set.of(
            "job",
            "instance",
            "endpoint",
            "prometheus",
            "replica",
            "prometheus_replica",
            "receive_replica",
            "__replica__");

    private static final String EXPORTED = "exported_";
    private static final String POD_LABEL_PREFIX = "pod_label_";

    /** Where a workload's pod may be named. Only labels that clash are renamed, so the other two have fallbacks. */
    private record PodLabels(String pod, List<String> namespace, List<String> container) {}

    private static final List<String> NAMESPACE = List.of("exported_namespace", "namespace");
    private static final List<PodLabels> POD_LABELS = List.of(
            new PodLabels(
                    "exported_exported_pod",
                    List.of("exported_exported_namespace", "exported_namespace"),
                    List.of("exported_exported_container")),
            new PodLabels(EXPORTED_POD_LABEL, NAMESPACE, List.of("exported_container")),
            new PodLabels("pod_name", List.of("pod_namespace", "namespace"), List.of("container_name")),
            new PodLabels(POD_LABEL, NAMESPACE, List.of("exported_container", "container")));

    private static final String LOCAL_QUEUE_LABEL = labelFor(KUEUE_KEYS.get(0));
    private static final String QUEUE_LABEL = labelFor(KUEUE_KEYS.get(1));

    /** Labels that are read by name here, or that say nothing of who pays. */
    private static final Set<String> FIXED_LABELS = Set.of(
            "__name__",
            "UUID",
            "uuid",
            "gpu",
            "device",
            "pci_bus_id",
            "modelName",
            "Hostname",
            "hostname",
            "GPU_I_ID",
            "GPU_I_PROFILE",
            "vgpu",
            "pod",
            "namespace",
            "container",
            "pod_name",
            "pod_namespace",
            "container_name");

    private final ExporterPods exporterPods;
    private final Map<String, Card> latestCards = new ConcurrentHashMap<>();

    private final Set<String> targetLabels = ConcurrentHashMap.newKeySet();

    public DcgmDialect(ExporterPods exporterPods) {
        this.exporterPods = exporterPods;
    }

    /** Refuses a matcher that would show some of a card's series and hide others. */
    public static void requireWholeCards(LabelMatcher matcher) {
        if (matcher.name()
                .matches(
                        "__name__|(exported_)*(pod|namespace|container)|pod_.*|container_name|hpc_job|vgpu|GPU_I_.*")) {
            throw new BadInputException("A matcher must pick whole cards, as cluster, job or Hostname do. With "
                    + matcher.name() + " it would hide a card's other holders and free time, and the figures would be"
                    + " wrong. Narrow the result instead, as --where (Ledger.where) does a bill.");
        }
    }

    /** Whether a series is dcgm-exporter's and about a card. Those of NVSwitches, links and CPUs are not. */
    public static boolean isOfACard(String metric, Labels series) {
        return DcgmGauge.named(metric).isPresent()
                || ((metric.startsWith("DCGM_FI_") || metric.startsWith("dcgm_"))
                        && first(series, CARD_LABELS) != null);
    }

    /** The name that the exporter gives to a pod's Kubernetes label. */
    public static String labelFor(String key) {
        return key.replaceAll("[^a-zA-Z0-9_]", "_");
    }

    /** The labels in which one of a pod's own may be, best first: it is renamed where it clashes with another. */
    public static List<String> placesOf(String key) {
        String label = labelFor(key);
        return List.of(POD_LABEL_PREFIX + label, EXPORTED + label, label);
    }

    /** The labels that may name the workload's pod, best first. */
    public static List<String> placesOfPod() {
        return POD_LABELS.stream().map(PodLabels::pod).toList();
    }

    public static List<String> placesOfNamespace() {
        return List.of("exported_exported_namespace", "exported_namespace", "pod_namespace", "namespace");
    }

    public static List<String> placesOfContainer() {
        return List.of("exported_exported_container", "exported_container", "container_name", "container");
    }

    public DcgmSeries interpret(Labels series) {
        String uuid = first(series, CARD_LABELS);
        if (uuid == null) {
            throw new SourceException("The series " + Texts.excerpt(series.toString()) + " has no UUID label, so its"
                    + " card is unknown. Keep that label when scraping, or leave the series out with a label matcher.");
        }
        Map<String, String> labels = new TreeMap<>();
        StringBuilder scraper = new StringBuilder();
        sortLabels(series, labels, scraper);
        String holder = addWorkload(series, labels);
        if (holder.isEmpty()) {
            labels.forEach((name, value) -> targetLabels.add(name + "=" + value));
        }
        return new DcgmSeries(
                uuid,
                card(uuid, series),
                orEmpty(series.get(INSTANCE_LABEL)),
                orEmpty(series.get(PROFILE_LABEL)),
                holder,
                Labels.of(labels),
                scraper.toString());
    }

    /** The labels, as {@code name=value}, that free cards have had so far. They are a scrape target's, and no pod's. */
    public Set<String> targetLabels() {
        return Set.copyOf(targetLabels);
    }

    /** Parts the scraper's labels from the workload's, and gives those that clashed their own names back. */
    private static void sortLabels(Labels series, Map<String, String> workload, StringBuilder scraper) {
        List<Integer> renamed = new ArrayList<>(0);
        for (int i = 0; i < series.size(); i++) {
            String name = series.name(i);
            if (FIXED_LABELS.contains(name)) {
                continue;
            }
            if (name.startsWith(EXPORTED) || name.startsWith(POD_LABEL_PREFIX)) {
                renamed.add(i);
            } else if (isScrapers(name, series)) {
                scraper.append(name).append('=').append(series.value(i)).append('\n');
            } else if (!isFixed(name) && !name.equals("cluster") && !NODE_LABELS.contains(name)) {
                workload.put(name, series.value(i));
            }
        }
        for (int i : renamed) {
            String name = series.name(i).replace(EXPORTED, "").replace(POD_LABEL_PREFIX, "");
            if (!isFixed(name)) {
                workload.put(name, series.value(i));
            }
        }
    }

    private static boolean isFixed(String name) {
        return FIXED_LABELS.contains(name) || name.startsWith("DCGM_FI_") || name.startsWith("dra_");
    }

    private static boolean isScrapers(String name, Labels series) {
        return SCRAPER_LABELS.contains(name)

                // Prometheus Operator adds the two together; alone, this one is a pod's label.
                || (name.equals("service") && series.get("endpoint") != null);
    }

    /** Adds the workload's own labels, and returns what tells it from others, or "" if there is no workload. */
    private String addWorkload(Labels series, Map<String, String> labels) {
        String job = labels.containsKey(SLURM_JOB) ? "#" + labels.get(SLURM_JOB) : "";
        for (PodLabels names : POD_LABELS) {
            String pod = series.get(names.pod());
            // Without the old namespace beside it, pod_name is one of the pod's own labels.
            boolean isOwnLabel = names.pod().equals("pod_name")
                    && series.get("pod_namespace") == null
                    && series.get(POD_LABEL) != null;
            if (pod == null || isOwnLabel) {
                continue;
            }
            String container = first(series, names.container());
            if (exporterPods.includes(pod, container, series)) {
                continue;
            }
            String namespace = orEmpty(first(series, names.namespace()));
            labels.put("pod", pod);
            labels.put("namespace", namespace);
            labels.put("container", orEmpty(container));
            String queue = labels.getOrDefault(LOCAL_QUEUE_LABEL, labels.get(QUEUE_LABEL));
            if (queue != null) {
                labels.put("queue", Queue.of(namespace, queue).toString());
            }
            return namespace + "/" + pod + job;
        }
        return job;
    }

    private Card card(String uuid, Labels series) {
        String model = series.get(MODEL_LABEL);
        String node = node(series);
        String cluster = series.get("cluster");
        Card latest = latestCards.get(uuid);
        if (latest != null
                && Objects.equals(
                        model, latest.model().isPresent() ? latest.model().get().name() : null)
                && Objects.equals(node, latest.node().orElse(null))
                && Objects.equals(cluster, latest.cluster().orElse(null))) {
            return latest;
        }
        Card card = Card.builder()
                .id(uuid)
                .model(Optional.ofNullable(model).map(CardModel::of))
                .node(Optional.ofNullable(node))
                .cluster(Optional.ofNullable(cluster))
                .build();
        latestCards.put(uuid, card);
        return card;
    }

    /** With no NODE_NAME set, the exporter gives its own pod's name as the host. */
    private static @Nullable String node(Labels series) {
        String host = first(series, HOST_LABELS);
        if (host != null && !host.contains("dcgm-exporter") && !host.equals(series.get(POD_LABEL))) {
            return host;
        }
        String node = first(series, NODE_LABELS);
        return node == null ? host : node;
    }

    private static @Nullable String first(Labels series, List<String> names) {
        for (int i = 0; i < names.size(); i++) {
            String value = series.get(names.get(i));
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    private static String orEmpty(@Nullable String value) {
        return Objects.requireNonNullElse(value, "");
    }
}
