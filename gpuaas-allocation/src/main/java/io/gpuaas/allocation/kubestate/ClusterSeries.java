package io.gpuaas.allocation.kubestate;

import io.gpuaas.allocation.lifecycle.History;
import io.gpuaas.allocation.lifecycle.Lifecycles;
import io.gpuaas.allocation.lifecycle.NodeHistory;
import io.gpuaas.allocation.lifecycle.Tenure;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.label.Labels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** What kube-state-metrics said of one cluster. */
final class ClusterSeries {
    final Map<String, NodeSeries> nodes = new TreeMap<>();
    final Map<PodSeries.Key, PodSeries> pods = new LinkedHashMap<>();
    final Map<String, Runs<Labels>> namespaces = new HashMap<>();

    private final String name;
    private final KubeStateReader.Limits limits;

    ClusterSeries(String name, KubeStateReader.Limits limits) {
        this.name = name;
        this.limits = limits;
    }

    /** Uses up the pods' series as it goes, since they take more room than their tenures. */
    Lifecycles lifecycles(Span window, long now, boolean hasExporters) {
        List<Runs.Run<?>> all = new ArrayList<>();
        nodes.values().forEach(node -> all.addAll(node.capacity.all()));
        pods.values().forEach(pod -> all.addAll(pod.requests.all()));
        long usual = Runs.usualInterval(all);
        List<Heard> heard = Runs.heard(all, limits.maxGap(), usual);
        all.clear();
        if (heard.isEmpty()) {
            return Lifecycles.NONE;
        }
        PodSeries.Setting setting =
                new PodSeries.Setting(limits.maxGap(), limits.maxSilence(), usual, Heard.spans(heard));
        long last = heard.get(heard.size() - 1).last();
        Optional<Span> open = Optional.of(new Span(last, now))
                .filter(silence -> last < window.end() && silence.length() <= limits.maxSilence());

        Map<String, List<Tenure>> tenures = tenuresByNode(setting);
        boolean listsNodes =
                nodes.values().stream().anyMatch(node -> !node.capacity.all().isEmpty());
        List<NodeHistory> histories = new ArrayList<>();
        tenures.keySet().forEach(node -> nodes.computeIfAbsent(node, key -> new NodeSeries(limits.maxGap())));
        nodes.forEach((node, series) -> {
            NodeHistory history = series.history(name, node, setting, open, tenures.getOrDefault(node, List.of()));
            histories.add(listsNodes ? history : NodeHistory.unlisted(name, node, history.tenures()));
        });
        if (tenures.isEmpty() && histories.stream().noneMatch(NodeHistory::showsGpus)) {
            return Lifecycles.NONE;
        }
        return new Lifecycles(
                histories,
                List.of(),
                setting.watched(),
                Set.of(name),
                Map.of(),
                notes(window, now, open, setting, hasExporters),
                Lifecycles.Kind.SERIES);
    }

    private Map<String, List<Tenure>> tenuresByNode(PodSeries.Setting setting) {
        Map<String, History<Labels>> labels = new HashMap<>();
        namespaces.forEach((namespace, runs) ->
                labels.put(namespace, Runs.history(runs.all(), setting.maxGap(), setting.usualInterval())));
        History<Labels> none = History.of(Labels.of());
        Map<String, List<Tenure>> tenures = new TreeMap<>();
        for (Iterator<Map.Entry<PodSeries.Key, PodSeries>> all = pods.entrySet().iterator();
                all.hasNext();
                all.remove()) {
            Map.Entry<PodSeries.Key, PodSeries> pod = all.next();
            pod.getValue()
                    .tenures(
                            setting,
                            labels.getOrDefault(pod.getKey().namespace(), none),
                            (node, tenure) -> tenures.computeIfAbsent(node, key -> new ArrayList<>())
                                    .add(tenure));
        }
        return tenures;
    }

    private List<Note> notes(
            Span window, long now, Optional<Span> open, PodSeries.Setting setting, boolean hasExporters) {
        String source = "kube-state-metrics" + (name.isEmpty() ? "" : " in " + Texts.excerpt(name));
        List<Note> notes = new ArrayList<>();
        List<Span> known = new ArrayList<>(Span.joined(setting.watched(), limits.maxSilence()));
        open.ifPresent(silence -> {
            known.add(new Span(silence.start(), Long.MAX_VALUE));
            notes.add(Note.of(
                    new Span(silence.start(), window.end()),
                    Finding.Code.PROVISIONAL,
                    source + " had no scrape yet at or after the window's end, so the figures may change.",
                    "Meter again once it is scraped, or " + Texts.duration(Duration.ofMillis(limits.maxSilence()))
                            + " have passed."));
        });
        for (Span missing : new Span(window.start(), Math.min(now, window.end())).without(known)) {
            if (missing.length() > limits.maxGap()) {
                notes.add(Note.of(
                        missing,
                        Finding.Code.LIFECYCLE_GAP,
                        source + " has nothing from " + missing + "."
                                + (hasExporters ? " For that time holders are as dcgm-exporter shows them." : ""),
                        "Shared cards and short pods may be billed wrongly then. Check its scraping and retention."));
            }
        }
        return notes;
    }
}
