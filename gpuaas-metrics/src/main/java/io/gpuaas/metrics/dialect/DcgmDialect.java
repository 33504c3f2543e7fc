package io.gpuaas.metrics.dialect;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the labels of dcgm-exporter, for any exporter version and scrape configuration. Thread-safe. */
public final class DcgmDialect {
    /** The labels that identify the card. The second is from the exporter's old {@code dcgm_} metric names. */
    public static final List<String> CARD_LABELS = List.of("UUID", "uuid");

    public static final String INSTANCE_LABEL = "GPU_I_ID";
    public static final String POD_LABEL = "pod";

    /** On a series with this label, {@value #POD_LABEL} names the exporter's own pod. */
    public static final String EXPORTED_POD_LABEL = "exported_pod";

    /** Distinguishes two pods with the same name. The exporter sets it only if configured to. */
    public static final String POD_UID_LABEL = "pod_uid";

    public static final String PROFILE_LABEL = "GPU_I_PROFILE";
    public static final String CLAIM_LABEL = "dra_claim_name";
    public static final String MODEL_LABEL = "modelName";
    public static final String SLURM_JOB = "hpc_job";
    public static final List<String> HOST_LABELS = List.of("Hostname", "hostname");

    public static final List<String> NODE_LABELS = List.of("node", "kubernetes_node");

    /** The Kubernetes labels that name a pod's Kueue queue, best first. Only the first is always set on pods. */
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
    /** The labels that always name a holder. A plain {@code pod} may name the exporter's own pod instead. */
    public static final List<String> WORKLOAD_LABELS = List.of(EXPORTED_POD_LABEL, "pod_name", SLURM_JOB);

    static final String EXPORTED = ExportedLabels.PREFIX;
    static final String POD_LABEL_PREFIX = "pod_label_";

    /** Bounds the cache of label layouts, because pods may have arbitrary labels. */
    private static final int MAX_SHAPES = 1024;

    private record Shaped(Labels series, SeriesShape shape) {}

    private final ExporterPods exporterPods;
    private final Map<String, Card> latestCards = new ConcurrentHashMap<>();

    private final Map<List<String>, SeriesShape> shapes = new ConcurrentHashMap<>();

    /** The next series nearly always has the same shape. A race is harmless, as the shape is checked before use. */
    private Shaped latestShape = new Shaped(Labels.of(), new SeriesShape(List.of()));

    private final TargetLabels targetLabels;

    public DcgmDialect(ExporterPods exporterPods) {
        this(exporterPods, TargetLabels.NONE);
    }

    public DcgmDialect(ExporterPods exporterPods, TargetLabels targetLabels) {
        this.exporterPods = exporterPods;
        this.targetLabels = targetLabels;
    }

    /**
     * Alternative matcher lists, one of which selects each series that names a workload. They also select an exporter
     * pod with an unusual name.
     */
    public static List<List<LabelMatcher>> namingAHolder() {
        List<List<LabelMatcher>> sets = new ArrayList<>();
        WORKLOAD_LABELS.stream()
                .forEach(label -> sets.add(List.of(LabelMatcher.of(label, LabelMatcher.Operator.NOT_EQUAL, ""))));
        sets.add(List.of(
                LabelMatcher.of(POD_LABEL, LabelMatcher.Operator.NOT_EQUAL, ""),
                namesAnExporter().negated()));
        return sets;
    }

    /** Like {@link #namingAHolder}, but selects the series that certainly name no workload. */
    public static List<List<LabelMatcher>> namingNoHolder() {
        List<LabelMatcher> others = WORKLOAD_LABELS.stream()
                .map(label -> LabelMatcher.of(label, LabelMatcher.Operator.EQUAL, ""))
                .toList();
        return Stream.of(LabelMatcher.of(POD_LABEL, LabelMatcher.Operator.EQUAL, ""), namesAnExporter())
                .map(pod -> Stream.concat(others.stream(), Stream.of(pod)).toList())
                .toList();
    }

    private static LabelMatcher namesAnExporter() {
        return LabelMatcher.of(POD_LABEL, LabelMatcher.Operator.MATCHES, ".*dcgm-exporter.*");
    }

    /** A workload's display name: {@code namespace/pod}, or else its Slurm job. */
    public static String workloadName(Labels labels) {
        String pod = labels.get("pod");
        return pod == null ? "job " + labels.getOrEmpty(SLURM_JOB) : labels.getOrEmpty("namespace") + "/" + pod;
    }

    /** The {@code instance} labels in some {@link DcgmSeries#scraper} values. */
    public static Set<String> instancesOf(Collection<String> scrapers) {
        return scrapers.stream()
                .flatMap(String::lines)
                .filter(line -> line.startsWith("instance="))
                .map(line -> line.substring("instance=".length()))
                .collect(Collectors.toSet());
    }

    /** Rejects a matcher that would select some of a card's series and hide others. */
    public static void requireWholeCards(LabelMatcher matcher) {
        if (matcher.name()
                .matches(
                        "__name__|(exported_)*(pod|namespace|container)|pod_.*|container_name|namespace_name|hpc_job|job_(id|user)|vgpu|GPU_I_.*|gpu_partition_id|neuroncore")) {
            throw new BadInputException("A matcher must pick whole cards, as cluster, job or Hostname do. With "
                    + matcher.name() + " it would hide a card's other holders and free time, and the figures would be"
                    + " wrong. Narrow the result instead (Ledger.where).");
        }
    }

    /** Whether a series is from dcgm-exporter and describes a GPU, rather than an NVSwitch, a link or a CPU. */
    public static boolean isOfACard(String metric, Labels series) {
        return DcgmGauge.named(metric).isPresent()
                || metric.equals(Translated.FAULT)
                || metric.equals(Translated.MEBIBYTES)
                || ((metric.startsWith("DCGM_FI_") || metric.startsWith("dcgm_"))
                        && CARD_LABELS.stream().anyMatch(label -> series.get(label) != null));
    }

    /** The name that the exporter gives to a pod's Kubernetes label. */
    public static String labelFor(String key) {
        return key.replaceAll("[^a-zA-Z0-9_]", "_");
    }

    /** The series labels that may carry a pod's Kubernetes label, best first. A name clash causes a prefix. */
    public static List<String> placesOf(String key) {
        String label = labelFor(key);
        return List.of(POD_LABEL_PREFIX + label, EXPORTED + label, label);
    }

    /** The labels that may name the workload's pod, in order of preference. */
    public static List<String> placesOfPod() {
        return SeriesShape.POD_LABELS.stream().map(SeriesShape.PodLabels::pod).toList();
    }

    public static List<String> placesOfNamespace() {
        return List.of("exported_exported_namespace", "exported_namespace", "pod_namespace", "namespace");
    }

    public static List<String> placesOfContainer() {
        return List.of("exported_exported_container", "exported_container", "container_name", "container");
    }

    public DcgmSeries interpret(Labels series) {
        SeriesShape shape = shapeOf(series);
        String uuid = shape.uuid(series);
        if (uuid == null) {
            throw new SourceException("The series " + Texts.excerpt(series.toString()) + " has no UUID label, so its"
                    + " card is unknown. Keep that label when scraping, or leave the series out with a label matcher.");
        }
        SeriesShape.Workload workload = shape.workload(series, exporterPods, targetLabels);
        return new DcgmSeries(
                uuid,
                card(uuid, shape.model(series), shape.node(series), shape.cluster(series)),
                shape.instance(series, workload.holder()),
                shape.profile(series),
                workload.holder(),
                workload.labels(),
                shape.scraper(series),
                shape.gauge(series));
    }

    private SeriesShape shapeOf(Labels series) {
        Shaped latest = latestShape;
        if (!series.hasNamesOf(latest.series())) {
            if (shapes.size() >= MAX_SHAPES) {
                shapes.clear();
            }
            String[] names = new String[series.size()];
            Arrays.setAll(names, series::name);
            latest = new Shaped(series, shapes.computeIfAbsent(List.of(names), SeriesShape::new));
            latestShape = latest;
        }
        return latest.shape();
    }

    private Card card(String uuid, @Nullable String model, @Nullable String node, @Nullable String cluster) {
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

    /** Whether the pod that an exporter names only stands for others, which it does not name. */
    public static boolean standsForOthers(String namespace, String pod) {
        return pod.equals(Translated.SEVERAL_PODS) || Schedulers.isReservation(namespace, pod);
    }
}
