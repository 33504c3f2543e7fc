package io.gpuaas.allocation.meter.kube;

import io.gpuaas.allocation.meter.lifecycle.Container;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.KubeDialect;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SampleRun;
import io.gpuaas.metrics.stream.SampleRuns;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Finds the pods that may hold GPUs: those that request them, and those that get them by annotation or by a claim. */
final class PodFinder {

    /** The exporter's claims cover months. With more than this, reading all pods of their namespaces is less work. */
    private static final int MAX_CLAIMANTS_NAMED = 2000;

    private final KubeSeries series;
    private final KubeDialect dialect;
    private final LabelMatcher candidates;

    /** Pods of one kind share a request, and the answer to whether it may be for GPUs. */
    private final Map<ListedPod.Request, Optional<ListedPod.Request>> gpuRequests = new HashMap<>();

    private final Set<String> namespaces = new HashSet<>();

    /** The pods that the exporter names with a DRA claim, and their namespaces. */
    private final Set<String> claimants;

    private final Set<String> namespacesOfClaimants;

    PodFinder(KubeSeries series, List<Selector> gauges) {
        this.series = series;
        this.dialect = series.dialect;
        this.candidates = LabelMatcher.of("resource", LabelMatcher.Operator.MATCHES, series.site.candidates());
        List<Selector> claimed = gauges.stream()
                .map(gauge -> KubeSeries.having(gauge.metric(), DcgmDialect.CLAIM_LABEL))
                .toList();
        boolean hasClaims = !claimed.isEmpty()
                && !series.reader
                        .store()
                        .labelValues(Selector.NAME_LABEL, claimed, series.far)
                        .isEmpty();
        // With exported_pod present, pod names the exporter. So a label counts only where no earlier one is set.
        Function<List<String>, Set<String>> valuesOf = labels -> {
            Set<String> values = new HashSet<>();
            List<LabelMatcher> lackingBetter = new ArrayList<>();
            for (String label : hasClaims ? labels : List.<String>of()) {
                values.addAll(series.reader
                        .store()
                        .labelValues(
                                label,
                                claimed.stream()
                                        .map(it -> it.and(lackingBetter))
                                        .toList(),
                                series.far));
                lackingBetter.add(LabelMatcher.of(label, LabelMatcher.Operator.EQUAL, ""));
            }
            return values;
        };
        this.claimants = valuesOf.apply(DcgmDialect.placesOfPod());
        this.namespacesOfClaimants = valuesOf.apply(DcgmDialect.placesOfNamespace());
    }

    /** Whether the store would show every pod that shares a reserved card, given whether it shows reservations' groups. */
    boolean showsSharers(boolean showsGroups) {
        return Schedulers.FRACTIONS.stream()
                .allMatch(it -> showsGroups
                        ? it.sizeKeys().stream().anyMatch(this::hasAnnotation)
                        : hasAnnotation(it.shareKey()) && hasAnnotation(it.memoryKey()));
    }

    private boolean hasAnnotation(String key) {
        return series.has(withAnnotation(key));
    }

    private static Selector withAnnotation(String key) {
        return KubeSeries.having(KubeMetrics.POD_ANNOTATIONS, KubeMetrics.annotationFor(key));
    }

    void read(Span span) {
        readRequests(KubeMetrics.REQUESTS, false, span);
        readRequests(KubeMetrics.INIT_REQUESTS, true, span);
        for (String key : Schedulers.POD_ANNOTATIONS) {
            if (hasAnnotation(key)) {
                find(
                        withAnnotation(key),
                        span,
                        (labels, run) -> podsOf(labels)
                                .addAnnotations(
                                        keyOf(labels),
                                        run.as(KubeDialect.annotations(labels, Schedulers.POD_ANNOTATIONS))));
            }
        }
        for (Schedulers.Fractions scheduler : Schedulers.FRACTIONS) {
            Selector grouped = KubeSeries.having(KubeMetrics.POD_LABELS, KubeMetrics.labelFor(scheduler.groupLabel()));
            if (series.has(grouped)) {
                find(grouped, span, (labels, run) -> podsOf(labels).addWithoutRequest(keyOf(labels)));
            }
        }
        find(
                Selector.of(KubeMetrics.CLAIM_INFO),
                span,
                (labels, run) -> podsOf(labels).addClaim(keyOf(labels)));
    }

    private void find(Selector selector, Span span, SeriesReader.RunSink sink) {
        series.reader.runsInSlices(selector, span, (labels, run) -> {
            series.noteRenaming(labels);
            sink.accept(labels, run);
        });
    }

    /** A pod that is bound to no node holds nothing. */
    private void readRequests(String metric, boolean isInit, Span span) {
        find(
                Selector.of(metric, candidates),
                span,
                (labels, run) -> gpuRequests
                        .computeIfAbsent(
                                new ListedPod.Request(
                                        dialect.node(labels),
                                        dialect.get(labels, "container"),
                                        isInit,
                                        labels.getOrEmpty("resource"),
                                        run.value().longValue()),
                                request -> Optional.of(request)
                                        .filter(it -> !it.node().isEmpty()
                                                && it.amount() >= 1
                                                && series.site.mayBeGpus(it.resource(), it.node())))
                        .ifPresent(request -> {
                            ListedPods pods = podsOf(labels);
                            pods.addRequests(pods.add(keyOf(labels)), run.as(request));
                        }));
    }

    /** Reads the rest, once the spans of time are all known. */
    void finish(List<Span> spans) {
        readNodesOfOtherPods(spans);
        if (namespaces.isEmpty()) {
            return;
        }
        series.readNamed(
                Selector.of(KubeMetrics.NAMESPACE_LABELS),
                "namespace",
                namespaces,
                spans,
                (labels, run) -> series.cluster(labels)
                        .namespaces
                        .computeIfAbsent(dialect.get(labels, "namespace"), name -> new SampleRuns<>(series.gaps))
                        .add(run.as(KubeDialect.ownLabels(labels))));
        Schedulers.VIRTUAL_GPUS.forEach(it ->
                it.grantSeries().forEach(grants -> spans.forEach(span -> readGrants(grants, span))));
    }

    /** For pods that request no GPU, the node and the times must come from a metric that covers all pods. */
    private void readNodesOfOtherPods(List<Span> spans) {
        Selector everyPod =
                Selector.of(series.reader.has(KubeMetrics.POD_INFO) ? KubeMetrics.POD_INFO : KubeMetrics.REQUESTS);

        Set<String> names = new TreeSet<>();
        series.clusters
                .values()
                .forEach(cluster -> cluster.pods
                        .all()
                        .filter(cluster.pods::needsPodInfo)
                        .forEach(pod -> names.add(cluster.pods.key(pod).name())));
        if (claimants.size() <= MAX_CLAIMANTS_NAMED) {
            names.addAll(claimants);
        } else {
            for (LabelMatcher some : series.naming("namespace", namespacesOfClaimants)) {
                spans.forEach(span -> series.reader.runsInSlices(everyPod.and(List.of(some)), span, this::addNode));
            }
        }
        series.reader.inOrder(
                SeriesReader.inBatches(names.iterator(), name -> name, name -> 0),
                batch -> {
                    List<Map.Entry<Labels, SampleRun<Double>>> runs = new ArrayList<>();
                    series.readNamed(everyPod, "pod", batch, spans, (labels, run) -> runs.add(Map.entry(labels, run)));
                    return runs;
                },
                runs -> runs.forEach(run -> addNode(run.getKey(), run.getValue())));
    }

    private void addNode(Labels labels, SampleRun<Double> run) {
        ListedPod.Key key = series.keyOf(labels);
        if (claimants.contains(key.name()) && namespacesOfClaimants.contains(key.namespace())) {
            podsOf(labels).addClaim(keyOf(labels));
        }
        ListedPods pods = podsOf(labels);
        String node = dialect.node(labels);
        pods.find(key).stream()
                .filter(pod -> !node.isEmpty() && pods.needsPodInfo(pod))
                .forEach(pod -> pods.addRequests(pod, run.as(ListedPod.Request.ofNothing(node))));
    }

    /** A scheduler's own series have the pod's name, but not its UID. */
    private void readGrants(Schedulers.GrantSeries names, Span span) {
        for (String metric : List.of(names.memory(), names.cores())) {
            boolean isMemory = metric.equals(names.memory());
            series.reader.runsInSlices(Selector.of(metric), span, (labels, run) -> {
                long amount = run.value().longValue();
                Container.Grant grant = new Container.Grant(
                        labels.getOrEmpty(names.card()), isMemory ? amount >> 20 : 0, isMemory ? 0 : amount);
                List<String> pod = List.of(dialect.get(labels, names.namespace()), dialect.get(labels, names.pod()));
                series.cluster(labels)
                        .grants
                        .computeIfAbsent(pod, key -> new SampleRuns<>(series.gaps))
                        .add(run.as(new PodSeries.Granted(labels.getOrEmpty(names.container()), grant)));
            });
        }
    }

    private ListedPods podsOf(Labels labels) {
        return series.cluster(labels).pods;
    }

    /** Also notes the namespace, whose labels are read later. */
    private ListedPod.Key keyOf(Labels labels) {
        ListedPod.Key key = series.keyOf(labels);
        namespaces.add(key.namespace());
        return key;
    }
}
