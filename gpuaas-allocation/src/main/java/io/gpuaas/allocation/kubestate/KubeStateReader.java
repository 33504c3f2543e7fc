package io.gpuaas.allocation.kubestate;

import io.gpuaas.allocation.lifecycle.GpuLabels;
import io.gpuaas.allocation.lifecycle.Lifecycles;
import io.gpuaas.allocation.lifecycle.Resources;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.metrics.dialect.KubeDialect;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads the nodes and GPU pods that kube-state-metrics lists, a day at a time. */
public final class KubeStateReader {
    /** The meter's settings, in milliseconds. */
    public record Limits(long maxGap, long maxSilence, long slice) {}

    private interface Meaning<T> {
        Optional<T> of(double value);
    }

    private static final int MOST_NAMESPACES_LISTED = 100;

    private final SampleReader reader;
    private final Set<String> metrics;
    private final Limits limits;
    private final Span reach;
    private final KubeDialect dialect;
    private final Map<String, ClusterSeries> clusters = new TreeMap<>();
    private final Map<String, String> nodesOfExporters = new HashMap<>();

    /** Those with a GPU pod in the present slice, under the label that names them. */
    private final Map<String, SortedSet<String>> namespaces = new HashMap<>();

    private KubeStateReader(SampleReader reader, Set<String> metrics, Span window, Limits limits) {
        this.reader = reader;
        this.metrics = metrics;
        this.limits = limits;
        // Far enough to close each gap at the window's edges, so that no figure depends on where they are.
        long margin = limits.maxSilence() + limits.maxGap();
        this.reach = window.widened(margin, margin);
        this.dialect = KubeDialect.of(reader, reach.toWindow());
    }

    /** The metrics are those of {@link KubeMetrics#LIFECYCLES} that the reader has. */
    public static Lifecycles read(
            SampleReader reader, Set<String> metrics, Span window, Limits limits, boolean hasExporters) {
        boolean tellsEnds = metrics.contains(KubeMetrics.PHASE) || metrics.contains(KubeMetrics.COMPLETED_AT);
        if (!metrics.contains(KubeMetrics.REQUESTS) || !tellsEnds) {
            return Lifecycles.noted(whyUnused(reader, metrics, window));
        }
        KubeStateReader state = new KubeStateReader(reader, metrics, window, limits);
        long end = Math.min(state.reach.end(), Math.max(reader.now().toEpochMilli(), window.end()) + limits.maxGap());
        for (long start = state.reach.start(); start < end; start += limits.slice()) {
            state.read(new Span(start, Math.min(end, start + limits.slice())).toWindow());
        }
        return state.lifecycles(window, hasExporters);
    }

    private static List<Note> whyUnused(SampleReader reader, Set<String> metrics, Span window) {
        List<Selector> gpuRequests = List.of(Selector.of(KubeMetrics.REQUESTS, KubeMetrics.NVIDIA));
        boolean hasRequests = metrics.contains(KubeMetrics.REQUESTS);
        Set<String> found = hasRequests
                ? reader.labelValues(Selector.NAME_LABEL, gpuRequests, window.toWindow())
                : reader.hiddenLabelValues(Selector.NAME_LABEL, gpuRequests, window.toWindow());
        return found.isEmpty()
                ? List.of()
                : List.of(Note.of(
                        window,
                        Finding.Code.LIFECYCLES_UNUSED,
                        (hasRequests
                                        ? KubeMetrics.PHASE
                                                + " is missing, so kube-state-metrics cannot say when a pod ended."
                                        : "The label matchers hide all pods of kube-state-metrics.")
                                + " Holders are as dcgm-exporter shows them.",
                        "Keep that metric, and match only on labels that both have, such as cluster."));
    }

    private void read(Window slice) {
        namespaces.clear();
        readNodes(slice);
        readRequests(KubeMetrics.REQUESTS, false, slice);
        readRequests(KubeMetrics.INIT_REQUESTS, true, slice);
        if (!namespaces.isEmpty()) {
            readPods(slice, ofNamespaces());
        }
        read(
                Selector.of(KubeMetrics.POD_INFO),
                dialect.ofExporters(),
                slice,
                (labels, times, values, count) ->
                        nodesOfExporters.put(dialect.get(labels, "pod"), dialect.node(labels)));
    }

    /** Cards that fail leave allocatable and stay in capacity. CPUs show that a cluster with no GPU node is watched. */
    private void readNodes(Window slice) {
        String metric = metrics.contains(KubeMetrics.CAPACITY) ? KubeMetrics.CAPACITY : KubeMetrics.ALLOCATABLE;
        read(Selector.of(metric), List.of(KubeMetrics.NVIDIA_OR_CPU), slice, (labels, times, values, count) -> {
            String resource = labels.getOrEmpty("resource");
            node(labels)
                    .capacity
                    .add(
                            labels,
                            times,
                            values,
                            count,
                            amount -> Optional.of(
                                    Resources.isNvidias(resource) && amount >= 1
                                            ? Labels.of(resource, Long.toString((long) amount))
                                            : Labels.of()));
        });
        read(
                Selector.of(KubeMetrics.NODE_LABELS),
                List.of(),
                slice,
                (labels, times, values, count) -> node(labels)
                        .labels
                        .add(
                                labels,
                                times,
                                values,
                                count,
                                one -> Optional.of(GpuLabels.usedOf(KubeDialect.ownLabels(labels)))));
    }

    /** A pod that is bound to no node holds nothing. */
    private void readRequests(String metric, boolean isInit, Window slice) {
        read(Selector.of(metric), List.of(KubeMetrics.NVIDIA), slice, (labels, times, values, count) -> {
            String node = dialect.node(labels);
            String resource = labels.getOrEmpty("resource");
            if (!node.isEmpty()
                    && Resources.isNvidias(resource)
                    && Arrays.stream(values, 0, count).anyMatch(amount -> amount >= 1)) {
                PodSeries.Key key = keyOf(labels);
                namespaces
                        .computeIfAbsent(dialect.placeOf(labels, "namespace"), label -> new TreeSet<>())
                        .add(key.namespace());
                cluster(labels)
                        .pods
                        .computeIfAbsent(
                                key, it -> new PodSeries(it, limits.maxGap(), metrics.contains(KubeMetrics.PHASE)))
                        .requests
                        .add(
                                labels,
                                times,
                                values,
                                count,
                                amount -> Optional.of(new PodSeries.Request(
                                        node, dialect.get(labels, "container"), isInit, resource, (long) amount)));
            }
        });
    }

    /** These metrics are of all pods, most of which have no GPU. */
    private List<LabelMatcher> ofNamespaces() {
        return namespaces.entrySet().stream()
                .filter(it -> namespaces.size() == 1 && it.getValue().size() <= MOST_NAMESPACES_LISTED)
                .filter(it -> it.getValue().stream().allMatch(name -> name.matches("[a-z0-9-]+")))
                .map(it -> LabelMatcher.of(it.getKey(), LabelMatcher.Operator.MATCHES, String.join("|", it.getValue())))
                .toList();
    }

    private void readPods(Window slice, List<LabelMatcher> narrowing) {
        Function<Labels, Meaning<Long>> time =
                labels -> seconds -> Optional.of(Math.round(seconds * 1000)).filter(millis -> millis > 0);
        readOfPods(
                Selector.of(KubeMetrics.PHASE, KubeMetrics.FINISHED),
                narrowing,
                slice,
                pod -> pod.isFinished,
                labels -> value -> Optional.of(value > 0));
        readOfPods(Selector.of(KubeMetrics.SCHEDULED_AT), narrowing, slice, pod -> pod.scheduledAt, time);
        readOfPods(Selector.of(KubeMetrics.STARTED_AT), narrowing, slice, pod -> pod.startedAt, time);
        readOfPods(Selector.of(KubeMetrics.COMPLETED_AT), narrowing, slice, pod -> pod.completedAt, time);
        readOfPods(
                Selector.of(KubeMetrics.POD_LABELS),
                narrowing,
                slice,
                pod -> pod.labels,
                labels -> one -> Optional.of(KubeDialect.ownLabels(labels)));
        read(
                Selector.of(KubeMetrics.INIT_INFO, KubeMetrics.SIDECARS),
                narrowing,
                slice,
                (labels, times, values, count) ->
                        pod(labels).ifPresent(pod -> pod.addSidecar(dialect.get(labels, "container"))));
        read(
                Selector.of(KubeMetrics.NAMESPACE_LABELS),
                narrowing,
                slice,
                (labels, times, values, count) -> cluster(labels)
                        .namespaces
                        .computeIfAbsent(dialect.get(labels, "namespace"), name -> new Runs<>(limits.maxGap()))
                        .add(labels, times, values, count, one -> Optional.of(KubeDialect.ownLabels(labels))));
    }

    private <T> void readOfPods(
            Selector selector,
            List<LabelMatcher> narrowing,
            Window slice,
            Function<PodSeries, Runs<T>> runs,
            Function<Labels, Meaning<T>> meaning) {
        read(
                selector,
                narrowing,
                slice,
                (labels, times, values, count) -> pod(labels)
                        .ifPresent(
                                pod -> runs.apply(pod).add(labels, times, values, count, meaning.apply(labels)::of)));
    }

    private void read(Selector selector, List<LabelMatcher> narrowing, Window slice, SeriesSink sink) {
        if (metrics.contains(selector.metric())) {
            reader.read(selector.and(narrowing), slice, sink);
        }
    }

    private ClusterSeries cluster(Labels labels) {
        return clusters.computeIfAbsent(labels.getOrEmpty("cluster"), name -> new ClusterSeries(name, limits));
    }

    private NodeSeries node(Labels labels) {
        return cluster(labels).nodes.computeIfAbsent(dialect.node(labels), name -> new NodeSeries(limits.maxGap()));
    }

    private Optional<PodSeries> pod(Labels labels) {
        return Optional.ofNullable(cluster(labels).pods.get(keyOf(labels)));
    }

    private PodSeries.Key keyOf(Labels labels) {
        return new PodSeries.Key(
                dialect.get(labels, "namespace"), dialect.get(labels, "pod"), dialect.get(labels, "uid"));
    }

    private Lifecycles lifecycles(Span window, boolean hasExporters) {
        long now = reader.now().toEpochMilli();
        List<Lifecycles> all = clusters.values().stream()
                .map(it -> it.lifecycles(window, now, hasExporters))
                .toList();
        Set<String> hidden = dialect.nodesHiddenFromExportersOnly(reader, reach.toWindow());
        List<Note> notes =
                new ArrayList<>(all.stream().flatMap(it -> it.notes().stream()).toList());
        if (!hasExporters && metrics.contains(KubeMetrics.CLAIM_INFO)) {
            notes.add(Note.of(
                    window,
                    Finding.Code.NOT_BOOKED,
                    "Some pods have DRA claims, whose devices kube-state-metrics does not show. If they are GPUs, nobody is billed for them.",
                    "Scrape dcgm-exporter with its DRA mapping on, or run gpuaas record."));
        }
        return new Lifecycles(
                all.stream()
                        .flatMap(it -> it.nodes().stream())
                        .filter(node -> !hidden.contains(node.name()))
                        .toList(),
                List.of(),
                all.stream().flatMap(it -> it.heard().stream()).toList(),
                all.stream().flatMap(it -> it.clusters().stream()).collect(Collectors.toSet()),
                nodesOfExporters,
                notes,
                Lifecycles.Kind.SERIES);
    }
}
