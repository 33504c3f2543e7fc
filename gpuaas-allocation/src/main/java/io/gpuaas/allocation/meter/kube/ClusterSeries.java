package io.gpuaas.allocation.meter.kube;

import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.LifetimeList;
import io.gpuaas.allocation.meter.lifecycle.NodeFacts;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.ValueHistory;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.SampleRun;
import io.gpuaas.metrics.stream.SampleRuns;
import io.gpuaas.metrics.stream.ScrapedPeriod;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** The kube-state-metrics series of one cluster. */
final class ClusterSeries {
    final Map<String, NodeSeries> nodes = new TreeMap<>();
    ListedPods pods;
    final Map<String, SampleRuns<Labels>> namespaces = new HashMap<>();

    /** By namespace and pod. */
    final Map<List<String>, SampleRuns<PodSeries.Granted>> grants = new HashMap<>();

    /**
     * What applies to all clusters of one run.
     *
     * @param showsSharers whether all sharing pods are visible, given whether reservations' groups are
     */
    record Context(
            Span window,
            long now,
            boolean hasExporters,
            boolean readsJobDetails,
            BiPredicate<String, NodeFacts> runsHami,
            Predicate<Boolean> showsSharers) {}

    private final String name;
    private final Gaps gaps;

    ClusterSeries(String name, Gaps gaps) {
        this.name = name;
        this.gaps = gaps;
        this.pods = new ListedPods(gaps);
    }

    boolean hasScrapeIn(Span span) {
        return capacityRuns().stream().anyMatch(run -> run.isIn(span));
    }

    boolean hasOutageIn(Span window) {
        return !window.without(ScrapedPeriod.spans(ScrapedPeriod.of(capacityRuns(), gaps, gaps.maxGap())))
                .isEmpty();
    }

    private List<SampleRun<?>> capacityRuns() {
        List<SampleRun<?>> all = new ArrayList<>();
        nodes.values().forEach(node -> all.addAll(node.capacity.all()));
        return all;
    }

    /** Reads the rest of the pods' series. It then forgets the pods, to free their memory. */
    Lifecycles lifecycles(KubeSeries store, Context context) {
        Span window = context.window();
        long now = context.now();
        List<SampleRun<?>> runs = capacityRuns();
        List<ScrapedPeriod> ofNodes = ScrapedPeriod.of(runs, gaps, 0);
        LongStream.Builder intervals = LongStream.builder();
        runs.forEach(run -> intervals.add(run.interval()));
        // A run that lies well inside the nodes' scrapes adds nothing to them.
        pods.all()
                .forEach(pod -> pods.requests(pod).forEach(run -> {
                    intervals.add(run.interval());
                    long until = run.until(Math.max(gaps.maxGap(), Gaps.DEFAULT_INTERVAL));
                    if (ofNodes.stream().noneMatch(it -> it.first() <= run.first() && until <= it.last())) {
                        runs.add(run);
                    }
                }));
        long usual = SampleRuns.defaultInterval(intervals.build());
        List<ScrapedPeriod> scraped = ScrapedPeriod.of(runs, gaps, usual);
        if (scraped.isEmpty()) {
            return Lifecycles.NONE;
        }
        PodSeries.Setting setting = new PodSeries.Setting(
                gaps,
                usual,
                ScrapedPeriod.spans(scraped),
                store.reader.has(KubeMetrics.PHASE),
                pods.hasReservations,
                context);
        long last = scraped.get(scraped.size() - 1).last();
        Optional<Span> open = Optional.of(new Span(last, now))
                .filter(silence -> last < window.end() && silence.length() <= gaps.maxSilence());

        Map<String, List<Lifetime>> lifetimes = lifetimesByNode(store, setting);
        boolean listsNodes = !ofNodes.isEmpty();
        List<NodeHistory> histories = new ArrayList<>();
        lifetimes.keySet().forEach(node -> nodes.computeIfAbsent(node, key -> new NodeSeries(gaps)));
        nodes.forEach((node, series) -> {
            NodeHistory history = series.history(name, node, setting, open, lifetimes.getOrDefault(node, List.of()))
                    .withOnlyGpus(store.site);
            histories.add(listsNodes ? history : NodeHistory.unlisted(name, node, history.lifetimes()));
        });
        if (histories.stream().allMatch(it -> it.lifetimes().isEmpty() && !it.showsGpus())) {
            return Lifecycles.NONE;
        }
        return new Lifecycles(
                histories,
                List.of(),
                setting.watched(),
                Set.of(name),
                Map.of(),
                notes(window, now, open, setting, context.hasExporters()),
                Lifecycles.Kind.SERIES);
    }

    private Map<String, List<Lifetime>> lifetimesByNode(KubeSeries store, PodSeries.Setting setting) {
        Map<String, ValueHistory<Labels>> labels = new HashMap<>();
        namespaces.forEach((namespace, runs) -> labels.put(namespace, LabelRuns.history(runs.all(), setting)));
        ValueHistory<Labels> none = ValueHistory.of(Labels.of());
        Map<String, List<Lifetime>> lifetimes = new TreeMap<>();

        PodDemands demands = new PodDemands(setting);
        new PodStatusReader(store, name, setting).read(pods, pod -> {
            ListedPod.Key key = pod.listing.key();
            SampleRuns<PodSeries.Granted> granted = grants.get(List.of(key.namespace(), key.name()));
            pod.lifetimes(
                    demands,
                    labels.getOrDefault(key.namespace(), none),
                    granted == null ? List.of() : granted.all(),
                    (node, lifetime) -> lifetimes
                            .computeIfAbsent(node, it -> new LifetimeList())
                            .add(lifetime));
        });
        pods = new ListedPods(gaps);
        return lifetimes;
    }

    private List<DatedFinding> notes(
            Span window, long now, Optional<Span> open, PodSeries.Setting setting, boolean hasExporters) {
        String source = "kube-state-metrics" + (name.isEmpty() ? "" : " in " + Texts.excerpt(name));
        List<DatedFinding> notes = new ArrayList<>();
        List<Span> known = new ArrayList<>(Span.joined(setting.watched(), gaps.maxOutage()));
        open.ifPresent(silence -> {
            known.add(new Span(silence.start(), Long.MAX_VALUE));
            notes.add(DatedFinding.of(
                    new Span(silence.start(), window.end()),
                    Finding.Code.PROVISIONAL,
                    source + " had no scrape yet at or after the window's end, so the figures may change.",
                    "Meter again once it is scraped, or " + Texts.duration(Duration.ofMillis(gaps.maxSilence()))
                            + " have passed."));
        });
        for (Span missing : new Span(window.start(), Math.min(now, window.end())).without(known)) {
            if (missing.length() > gaps.maxGap()) {
                notes.add(
                        DatedFinding.of(
                                missing,
                                Finding.Code.LIFECYCLE_GAP,
                                source + " has nothing from " + missing + "."
                                        + (hasExporters
                                                ? " For that time holders are as dcgm-exporter shows them."
                                                : ""),
                                "Short pods may be missing then, and most of a shared card is unobserved. Check its scraping and retention."));
            }
        }
        return notes;
    }
}
