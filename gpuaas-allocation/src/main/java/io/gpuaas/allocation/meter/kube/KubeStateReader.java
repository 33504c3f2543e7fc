package io.gpuaas.allocation.meter.kube;

import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.lifecycle.NodeFacts;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.GpuLabels;
import io.gpuaas.metrics.dialect.KubeDialect;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.metrics.stream.SeriesSearch;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the nodes and GPU pods that kube-state-metrics lists, a day at a time. */
public final class KubeStateReader {

    /** How much is read at the other end of an outage. */
    private static final long BEYOND_OUTAGE = Duration.ofHours(1).toMillis();

    private final KubeSeries series;
    private final SampleReader store;
    private final Gaps gaps;
    private final Optional<PodFinder> pods;
    private final Selector capacity;
    private final boolean hostsMayBeExporters;
    private final List<Span> spansRead = new ArrayList<>();
    private final Map<String, String> nodesOfExporters = new HashMap<>();
    private @Nullable Set<String> hamiNodes;

    private KubeStateReader(KubeSeries series, List<Selector> gauges, boolean readsPods) {
        this.series = series;
        this.store = series.reader.store();
        this.gaps = series.gaps;
        this.pods = readsPods ? Optional.of(new PodFinder(series, gauges)) : Optional.empty();
        List<Selector> namedAfterPods = gauges.stream()
                .flatMap(gauge ->
                        KubeDialect.ofHostsNamedAfterExporters().stream().map(it -> gauge.and(List.of(it))))
                .toList();
        this.hostsMayBeExporters = series.reader.has(KubeMetrics.POD_INFO)
                && !gauges.isEmpty()
                && !store.labelValues(Selector.NAME_LABEL, namedAfterPods, series.far)
                        .isEmpty();
        // Failed cards leave allocatable but stay in capacity. CPUs show that a cluster without GPU nodes is scraped.
        this.capacity = Selector.of(
                series.reader.has(KubeMetrics.CAPACITY) ? KubeMetrics.CAPACITY : KubeMetrics.ALLOCATABLE,
                LabelMatcher.of("resource", LabelMatcher.Operator.MATCHES, "cpu|" + series.site.candidates()));
    }

    /** {@code gauges} select the exporter's series. Without {@code readsPods}, only nodes are read. */
    public static Lifecycles read(
            SeriesReader reader,
            List<Selector> gauges,
            Span window,
            SiteResources site,
            boolean readsPods,
            boolean readsJobDetails) {
        boolean tellsEnds = reader.has(KubeMetrics.PHASE) || reader.has(KubeMetrics.COMPLETED_AT);
        if (readsPods && (!reader.has(KubeMetrics.REQUESTS) || !tellsEnds)) {
            return read(reader, gauges, window, site, false, false).withNotes(whyUnused(reader, window));
        }
        if (!readsPods && !reader.has(KubeMetrics.CAPACITY) && !reader.has(KubeMetrics.ALLOCATABLE)) {
            return Lifecycles.NONE;
        }
        Gaps gaps = reader.gaps();
        Span far = window.widened(gaps.maxOutage() + gaps.maxGap(), gaps.maxOutage() + gaps.maxGap());
        KubeStateReader state = new KubeStateReader(new KubeSeries(reader, site, far.toWindow()), gauges, readsPods);
        // Far enough to close any gap at the window's edges, so that no figure depends on where the edges are.
        long margin = gaps.maxSilence() + gaps.maxGap();
        Span past =
                new Span(Long.MIN_VALUE, Math.max(reader.store().now().toEpochMilli(), window.end()) + gaps.maxGap());
        Span reach = window.widened(margin, margin).within(past);
        state.read(reach);
        state.readBeyondOutages(window, reach, far.within(past));
        state.readUnseenNodes(gauges, window, reach, far.within(past));
        state.pods.ifPresent(it -> it.finish(Span.joined(state.spansRead, 0)));
        return state.lifecycles(window, reach, !gauges.isEmpty(), readsJobDetails);
    }

    private static List<DatedFinding> whyUnused(SeriesReader reader, Span window) {
        List<Selector> gpuRequests = List.of(Selector.of(KubeMetrics.REQUESTS, KubeMetrics.NVIDIA));
        boolean hasRequests = reader.has(KubeMetrics.REQUESTS);
        Set<String> found = hasRequests
                ? reader.store().labelValues(Selector.NAME_LABEL, gpuRequests, window.toWindow())
                : reader.store().hiddenLabelValues(Selector.NAME_LABEL, gpuRequests, window.toWindow());
        return found.isEmpty()
                ? List.of()
                : List.of(DatedFinding.of(
                        window,
                        Finding.Code.LIFECYCLES_UNUSED,
                        (hasRequests
                                        ? KubeMetrics.PHASE
                                                + " is missing, so kube-state-metrics cannot say when a pod ended."
                                        : "The label matchers hide all pods of kube-state-metrics.")
                                + " Holders are as dcgm-exporter shows them.",
                        "Keep that metric, and match only on labels that both have, such as cluster."));
    }

    /** If an edge of the window lies in an outage, reads the scrapes at the other end of that outage. */
    private void readBeyondOutages(Span window, Span reach, Span far) {
        SeriesSearch search = new SeriesSearch(series.reader, "cluster", List.of(capacity));
        Span before = new Span(far.start(), reach.start());
        Span after = new Span(reach.end(), far.end());
        List<Span> more = new ArrayList<>();
        search.last(silentIn(new Span(reach.start(), window.start() + 1), search.listedIn(before, true)), before)
                .forEach((cluster, time) -> more.add(new Span(time - BEYOND_OUTAGE, time + 1)));
        search.first(silentIn(new Span(window.end(), reach.end()), search.listedIn(after, true)), after)
                .forEach((cluster, time) -> more.add(new Span(time, time + BEYOND_OUTAGE)));
        Span.joined(more, 0).forEach(this::read);
    }

    /** A node that ran only while kube-state-metrics was down may be listed on other days, which show how it shares its cards. */
    private void readUnseenNodes(List<Selector> gauges, Span window, Span reach, Span far) {
        List<Span> more = new ArrayList<>();
        series.clusters.forEach((name, cluster) -> {
            if (gauges.isEmpty() || !cluster.hasOutageIn(window)) {
                return;
            }
            List<LabelMatcher> own = series.clusters.size() == 1
                    ? List.of()
                    : List.of(LabelMatcher.of("cluster", LabelMatcher.Operator.EQUAL, name));
            List<Selector> ownGauges = gauges.stream().map(it -> it.and(own)).toList();
            Set<String> unseen = new TreeSet<>();
            Stream.concat(DcgmDialect.HOST_LABELS.stream(), DcgmDialect.NODE_LABELS.stream())
                    .forEach(label -> unseen.addAll(store.labelValues(label, ownGauges, window.toWindow())));
            unseen.removeAll(cluster.nodes.keySet());
            SeriesSearch search =
                    new SeriesSearch(series.reader, series.dialect.nodeLabel(), List.of(capacity.and(own)));
            Map<String, Long> times = new TreeMap<>(search.last(unseen, new Span(far.start(), reach.start())));
            unseen.removeAll(times.keySet());
            times.putAll(search.first(unseen, new Span(reach.end(), far.end())));
            times.values().forEach(time -> more.add(new Span(time, time + 1).widened(gaps.maxGap(), gaps.maxGap())));
        });
        Span.joined(more, 0).forEach(this::readNodes);
    }

    private List<String> silentIn(Span span, Set<String> clusters) {
        return clusters.stream()
                .filter(name -> series.clusters.entrySet().stream()
                        .filter(it -> it.getKey().equals(name) || (name.isEmpty() && clusters.size() == 1))
                        .noneMatch(it -> it.getValue().hasScrapeIn(span)))
                .toList();
    }

    private void read(Span span) {
        spansRead.add(span);
        readNodes(span);
        pods.ifPresent(it -> it.read(span));
        if (hostsMayBeExporters) {
            series.reader.runsInSlices(
                    Selector.of(KubeMetrics.POD_INFO).and(series.dialect.ofExporters()),
                    span,
                    (labels, run) ->
                            nodesOfExporters.put(series.dialect.get(labels, "pod"), series.dialect.node(labels)));
        }
    }

    private void readNodes(Span span) {
        series.reader.runsInSlices(capacity, span, (labels, run) -> {
            String resource = labels.getOrEmpty("resource");
            long amount = resource.equals("cpu") ? 0 : run.value().longValue();
            series.node(labels)
                    .capacity
                    .add(run.as(amount >= 1 ? Labels.of(resource, Long.toString(amount)) : Labels.of()));
        });
        series.reader.runsInSlices(Selector.of(KubeMetrics.NODE_LABELS), span, (labels, run) -> {
            Labels own = KubeDialect.ownLabels(labels);
            series.node(labels).labels.add(run.as(GpuLabels.usedOf(own)));
            series.node(labels).poolLabels.add(run.as(KubeDialect.poolLabels(own)));
        });
        for (String key : Schedulers.NODE_ANNOTATIONS) {
            series.reader.runsInSlices(
                    KubeSeries.having(KubeMetrics.NODE_ANNOTATIONS, KubeMetrics.annotationFor(key)),
                    span,
                    (labels, run) -> series.node(labels)
                            .annotations
                            .add(run.as(KubeDialect.annotations(labels, Schedulers.NODE_ANNOTATIONS))));
        }
    }

    /** Looks at months of pods, since on a single day none may request HAMi's memory or cores. */
    private boolean runsHami(String node, NodeFacts facts) {
        GpuLabels labels = new GpuLabels(facts.labels());
        long units = facts.capacity().getOrDefault(Schedulers.HAMI.cards(), 0L);
        long cards = Math.max(labels.count(), labels.machineCards());
        if (units <= Math.max(1, cards)) {
            return false;
        }
        if (hamiNodes == null) {
            hamiNodes = series.valuesOf(
                    series.dialect.nodeLabel(),
                    Selector.of(KubeMetrics.REQUESTS, LabelMatcher.anyOf("resource", Schedulers.HAMI.sizes())));
        }
        boolean isInCluster = !hamiNodes.isEmpty()
                || Schedulers.HAMI.grantSeries().stream().anyMatch(it -> series.reader.has(it.memory()));
        int split = Schedulers.HAMI.defaultSplit();
        return hamiNodes.contains(node) || (isInCluster && (cards == 0 ? units % split == 0 : units == split * cards));
    }

    private Lifecycles lifecycles(Span window, Span reach, boolean hasExporters, boolean readsJobDetails) {
        long now = store.now().toEpochMilli();
        ClusterSeries.Context context = new ClusterSeries.Context(
                window,
                now,
                hasExporters,
                readsJobDetails,
                this::runsHami,
                showsGroups -> pods.filter(it -> it.showsSharers(showsGroups)).isPresent());
        List<Lifecycles> all = series.clusters.values().stream()
                .map(it -> it.lifecycles(series, context))
                .toList();
        Set<String> hidden = series.dialect.nodesHiddenFromExportersOnly(store, reach.toWindow());
        List<NodeHistory> nodes = all.stream()
                .flatMap(it -> it.nodes().stream())
                .filter(node -> !hidden.contains(node.name()))
                .toList();
        if (pods.isEmpty()) {
            return new Lifecycles(
                    nodes.stream().map(NodeHistory::factsOnly).toList(),
                    List.of(),
                    List.of(),
                    Set.of(),
                    nodesOfExporters,
                    List.of(),
                    Lifecycles.Kind.NODES);
        }
        return new Lifecycles(
                nodes,
                List.of(),
                all.stream().flatMap(it -> it.scraped().stream()).toList(),
                all.stream().flatMap(it -> it.clusters().stream()).collect(Collectors.toSet()),
                nodesOfExporters,
                Stream.concat(
                                all.stream().flatMap(it -> it.notes().stream()),
                                unseenClaims(nodes, window, hasExporters).stream())
                        .toList(),
                Lifecycles.Kind.SERIES);
    }

    /** Only for nodes with no known cards. On other nodes, such a pod makes the cards' time unobserved. */
    private static Optional<DatedFinding> unseenClaims(List<NodeHistory> nodes, Span window, boolean hasExporters) {
        return nodes.stream()
                .filter(node -> !hasExporters && !node.showsGpus())
                .flatMap(node -> node.lifetimes().stream())
                .filter(lifetime -> lifetime.demand().unsized().contains(PodDemands.CLAIM)
                        && lifetime.held().overlaps(window))
                .findAny()
                .map(any -> DatedFinding.of(
                        window,
                        Finding.Code.NOT_BOOKED,
                        "Some pods have DRA claims, whose devices kube-state-metrics does not show. If they are GPUs, nobody is billed for them.",
                        "Scrape dcgm-exporter with its DRA mapping on, or run the recorder (Recorder)."));
    }
}
