package io.gpuaas.metrics.dialect;

import static io.gpuaas.metrics.dialect.DcgmDialect.EXPORTED;
import static io.gpuaas.metrics.dialect.DcgmDialect.EXPORTED_POD_LABEL;
import static io.gpuaas.metrics.dialect.DcgmDialect.NODE_LABELS;
import static io.gpuaas.metrics.dialect.DcgmDialect.POD_LABEL;
import static io.gpuaas.metrics.dialect.DcgmDialect.POD_LABEL_PREFIX;

import io.gpuaas.model.label.Labels;
import io.gpuaas.model.party.Queue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The index of each meaningful label in all series that have the same label names. A whole fleet has only a few such
 * lists of names, so the indexes are computed once per list.
 */
final class SeriesShape {
    /** Labels that may name a workload's pod. Only clashing labels are renamed, so the lists hold fallbacks. */
    record PodLabels(String pod, List<String> namespace, List<String> container) {}

    /** The holder identifies the workload, and is "" if there is none. */
    record Workload(String holder, Labels labels) {}

    private static final List<String> NAMESPACE = List.of("exported_namespace", "namespace");
    static final List<PodLabels> POD_LABELS = List.of(
            new PodLabels(
                    "exported_exported_pod",
                    List.of("exported_exported_namespace", "exported_namespace"),
                    List.of("exported_exported_container")),
            new PodLabels(EXPORTED_POD_LABEL, NAMESPACE, List.of("exported_container")),
            new PodLabels("pod_name", List.of("pod_namespace", "namespace"), List.of("container_name")),
            new PodLabels(POD_LABEL, NAMESPACE, List.of("exported_container", "container")));

    /** Labels that this class reads by name, or that are irrelevant to who pays. */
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
            Translated.GAUGE_LABEL,
            Translated.NO_HOLDERS_LABEL,
            "pod",
            "namespace",
            "container",
            "pod_name",
            "pod_namespace",
            "container_name");

    private static final List<String> QUEUE_LABELS =
            DcgmDialect.KUEUE_KEYS.stream().map(DcgmDialect::labelFor).toList();

    private static final Set<String> EXPORTERS_OWN = Set.of(DcgmDialect.POD_UID_LABEL, DcgmDialect.SLURM_JOB);

    private static final int ABSENT = -1;

    /** A placeholder index for the {@code queue} label, which is built from the namespace and the queue's name. */
    private static final int QUEUE = -2;

    /** The indexes of one set of {@link PodLabels}, and the workload's labels if that set names it. */
    private record PodIndexes(int name, int namespace, int container, LabelIndexes labels) {}

    /** Sorted label names, each with the index in the series that its value comes from. */
    private static final class LabelIndexes {
        /** Only its names count. */
        final Labels template;

        final int[] indexes;

        /** The positions of the labels that may come from the scrape target. */
        final int[] mayBeTargets;

        LabelIndexes(NavigableMap<String, Integer> indexByName, List<String> ofSeries) {
            indexByName.values().removeIf(index -> index == ABSENT);
            this.template = Labels.of(indexByName.keySet().stream()
                    .flatMap(name -> Stream.of(name, "-"))
                    .toArray(String[]::new));
            this.indexes =
                    indexByName.values().stream().mapToInt(Integer::intValue).toArray();
            this.mayBeTargets = IntStream.range(0, indexes.length)
                    .filter(i -> {
                        String name = template.name(i);
                        return indexes[i] != QUEUE
                                && ofSeries.get(indexes[i]).equals(name)
                                && !isFixed(name)
                                && !EXPORTERS_OWN.contains(name)
                                && !indexByName.containsKey(TargetLabels.PREFIX + name);
                    })
                    .toArray();
        }

        Labels from(Labels series, String queue, TargetLabels targetLabels) {
            String[] values = new String[indexes.length];
            for (int i = 0; i < values.length; i++) {
                values[i] = indexes[i] == QUEUE ? queue : series.value(indexes[i]);
            }
            Labels labels = template.withValues(values);
            for (int i : mayBeTargets) {
                String name = template.name(i);
                if (targetLabels.includes(series, name)) {
                    labels = labels.with(name, "").with(TargetLabels.PREFIX + name, values[i]);
                }
            }
            return labels;
        }
    }

    private record Scraper(Labels seenOn, String name) {}

    private final List<String> names;
    private final int uuid;
    private final int model;
    private final int host;
    private final int node;
    private final int cluster;
    private final int targetPod;
    private final int instance;
    private final int profile;
    private final int claimedProfile;
    private final int gauge;
    private final int job;
    private final int queue;
    private final int[] scraperLabels;
    private final LabelIndexes withNoPod;
    private final List<PodIndexes> pods = new ArrayList<>();

    /** Series arrive card by card, so most share the previous one's scraper. A data race is harmless. */
    private @Nullable Scraper latestScraper;

    SeriesShape(List<String> names) {
        this.names = names;
        this.uuid = firstOf(DcgmDialect.CARD_LABELS);
        this.model = names.indexOf(DcgmDialect.MODEL_LABEL);
        this.host = firstOf(DcgmDialect.HOST_LABELS);
        this.node = firstOf(DcgmDialect.NODE_LABELS);
        this.cluster = names.indexOf("cluster");
        this.targetPod = names.indexOf(POD_LABEL);
        this.instance = names.indexOf(DcgmDialect.INSTANCE_LABEL);
        this.profile = names.indexOf(DcgmDialect.PROFILE_LABEL);
        this.gauge = names.indexOf(Translated.GAUGE_LABEL);
        this.claimedProfile = names.indexOf("dra_mig_profile");
        this.scraperLabels = IntStream.range(0, names.size())
                .filter(i -> isScrapers(names.get(i)))
                .toArray();
        NavigableMap<String, Integer> own = workloadLabels();
        this.job = own.getOrDefault(DcgmDialect.SLURM_JOB, ABSENT);
        this.queue = QUEUE_LABELS.stream()
                .filter(own::containsKey)
                .findFirst()
                .map(own::get)
                .orElse(ABSENT);
        this.withNoPod = new LabelIndexes(own, names);
        for (PodLabels place : POD_LABELS) {
            // Without pod_namespace beside it, pod_name is one of the pod's Kubernetes labels.
            boolean isOwnLabel =
                    place.pod().equals("pod_name") && !names.contains("pod_namespace") && targetPod != ABSENT;
            if (names.contains(place.pod()) && !isOwnLabel) {
                pods.add(podIndexes(place, new TreeMap<>(own)));
            }
        }
    }

    private int firstOf(List<String> labels) {
        return labels.stream()
                .mapToInt(names::indexOf)
                .filter(index -> index != ABSENT)
                .findFirst()
                .orElse(ABSENT);
    }

    /** The index of each workload label, with any prefix removed from its name. */
    private NavigableMap<String, Integer> workloadLabels() {
        NavigableMap<String, Integer> own = new TreeMap<>();
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            if (isFixed(name) || isScrapers(name) || name.equals("cluster") || NODE_LABELS.contains(name)) {
                continue;
            }
            if (!name.startsWith(EXPORTED) && !name.startsWith(POD_LABEL_PREFIX)) {
                own.putIfAbsent(name, i);
                continue;
            }
            String original = name.replace(EXPORTED, "").replace(POD_LABEL_PREFIX, "");
            if (!isFixed(original)) {
                own.put(original, i);
            }
        }
        return own;
    }

    private static boolean isFixed(String name) {
        return FIXED_LABELS.contains(name) || name.startsWith("DCGM_FI_") || name.startsWith("dra_");
    }

    private boolean isScrapers(String name) {
        return DcgmDialect.SCRAPER_LABELS.contains(name)
                // Prometheus Operator adds service and endpoint together. Alone, service is a pod's label.
                || (name.equals("service") && names.contains("endpoint"));
    }

    private PodIndexes podIndexes(PodLabels place, NavigableMap<String, Integer> labels) {
        int name = names.indexOf(place.pod());
        int namespace = firstOf(place.namespace());
        int container = firstOf(place.container());
        labels.putAll(Map.of("pod", name, "namespace", namespace, "container", container));
        if (queue != ABSENT) {
            labels.put("queue", QUEUE);
        }
        return new PodIndexes(name, namespace, container, new LabelIndexes(labels, names));
    }

    @Nullable
    String uuid(Labels series) {
        return value(series, uuid);
    }

    @Nullable
    String model(Labels series) {
        return value(series, model);
    }

    @Nullable
    String cluster(Labels series) {
        return value(series, cluster);
    }

    /** Without NODE_NAME, the exporter reports its own pod as the host, so the node label is used instead. */
    @Nullable
    String node(Labels series) {
        String name = value(series, host);
        boolean isNodes = name != null
                && (node == ABSENT || !(name.contains("dcgm-exporter") || name.equals(value(series, targetPod))));
        return isNodes ? name : value(series, node);
    }

    /** A MIG instance with no id is identified by its profile and holder, so that it is not taken for a whole card. */
    String instance(Labels series, String holder) {
        String id = valueOrEmpty(series, instance);
        return !isBlank(id) ? id : profile(series).isEmpty() ? "" : profile(series) + " " + holder;
    }

    String profile(Labels series) {
        String name = valueOrEmpty(series, profile);
        return isBlank(name) ? valueOrEmpty(series, claimedProfile) : name;
    }

    String gauge(Labels series) {
        return valueOrEmpty(series, gauge);
    }

    /** DCGM writes markers such as {@code <<<NULL>>>} for a missing value. */
    private static boolean isBlank(String value) {
        return value.isEmpty() || value.startsWith("<<<");
    }

    String scraper(Labels series) {
        Scraper latest = latestScraper;
        if (latest == null || !haveOneScraper(series, latest.seenOn())) {
            StringBuilder name = new StringBuilder();
            for (int i : scraperLabels) {
                name.append(series.name(i)).append('=').append(series.value(i)).append('\n');
            }
            latest = new Scraper(series, name.toString());
            latestScraper = latest;
        }
        return latest.name();
    }

    private boolean haveOneScraper(Labels one, Labels other) {
        for (int i : scraperLabels) {
            if (!one.value(i).equals(other.value(i))) {
                return false;
            }
        }
        return true;
    }

    Workload workload(Labels series, ExporterPods exporterPods, TargetLabels targetLabels) {
        String ofJob = job == ABSENT ? "" : "#" + series.value(job);
        for (PodIndexes place : pods) {
            String pod = series.value(place.name());
            if (!exporterPods.includes(pod, value(series, place.container()), series)) {
                String namespace = valueOrEmpty(series, place.namespace());
                String inQueue = queue == ABSENT
                        ? ""
                        : Queue.of(namespace, series.value(queue)).toString();
                return new Workload(
                        namespace + "/" + pod + ofJob, place.labels().from(series, inQueue, targetLabels));
            }
        }
        return new Workload(ofJob, withNoPod.from(series, "", job == ABSENT ? TargetLabels.NONE : targetLabels));
    }

    private static @Nullable String value(Labels series, int index) {
        return index == ABSENT ? null : series.value(index);
    }

    private static String valueOrEmpty(Labels series, int index) {
        return index == ABSENT ? "" : series.value(index);
    }
}
