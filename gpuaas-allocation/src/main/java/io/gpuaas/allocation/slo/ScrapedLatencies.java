package io.gpuaas.allocation.slo;

import io.gpuaas.allocation.counter.Counters;
import io.gpuaas.allocation.counter.ServingNames;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.promql.Buckets;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.party.Slo;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** Latencies from histograms: vLLM's for models, and the Endpoint Picker's for tenants. */
final class ScrapedLatencies {
    private static final long SLICE = Duration.ofHours(6).toMillis();

    record Pair(Histograms first, Histograms perToken) {
        Pair() {
            this(new Histograms(), new Histograms());
        }

        Histograms of(boolean isFirst) {
            return isFirst ? first : perToken;
        }
    }

    private final ServingNames names;
    private final Map<List<String>, Pair> groups = new HashMap<>();
    private final LoadHistory history;
    private final SortedSet<String> withPrefillPool = new TreeSet<>();
    private final SortedSet<String> perStep = new TreeSet<>();

    private ScrapedLatencies(ServingNames names, LoadHistory history) {
        this.history = history;
        this.names = names;
    }

    static SloReport read(SampleReader reader, ServingNames names, Slo slo, Window window) {
        ScrapedLatencies latencies = new ScrapedLatencies(names, new LoadHistory(slo, Span.of(window), SLICE));
        List<Selector> perToken =
                new ArrayList<>(List.of(Selector.of(names.vllmPrefix() + VllmMetric.TIME_PER_OUTPUT_TOKEN)));
        perToken.addAll(names.of(VllmMetric.INTER_TOKEN_LATENCY));
        List<Counters.Family> families = List.of(
                new Counters.Family(
                        names.of(VllmMetric.TIME_TO_FIRST_TOKEN), series -> latencies.ofEngine(series, true)),
                new Counters.Family(perToken, series -> latencies.ofEngine(series, false)),
                new Counters.Family(
                        List.of(Selector.of(GatewayMetrics.TIME_TO_FIRST_TOKEN, GatewayMetrics.STREAMING)),
                        series -> latencies.ofPicker(series, true)),
                new Counters.Family(
                        List.of(Selector.of(GatewayMetrics.TIME_PER_OUTPUT_TOKEN)),
                        series -> latencies.ofPicker(series, false)));
        List<Selector> wanted = Stream.concat(
                        families.stream().flatMap(it -> it.names().stream()),
                        Stream.of(Selector.of(Counters.START_TIME)))
                .toList();
        Span span = Span.of(window);
        List<Note> notes = new Counters(
                        reader,
                        reader.labelValues(Selector.NAME_LABEL, wanted, window),
                        new Counters.Setting(
                                span,
                                Span.DAY,
                                SLICE,
                                new Counters.Heard(List.of(span), List.of()),
                                names.partLabels()))
                .read(families);
        List<SloLine> lines = latencies.groups.entrySet().stream()
                .filter(it -> it.getValue().first().count() > 0)
                .map(it -> Latencies.line(
                        it.getKey(), it.getValue().first(), it.getValue().perToken(), Optional.empty(), slo, window))
                .toList();
        if (lines.isEmpty()) {
            throw new SourceException("Found no request in the latency histograms of vLLM or the Endpoint Picker for "
                    + window + " in " + reader + ". Check the dates, that it scrapes them, and --vllm-prefix.");
        }
        return new SloReport(slo, window, lines, latencies.history.finish(), latencies.findings(notes));
    }

    private Counters.Growth ofEngine(Labels series, boolean isFirst) {
        String model = series.getOrEmpty(names.modelLabel());
        if (series.getOrEmpty(VllmMetric.ROLE_LABEL).equals("prefill")) {
            withPrefillPool.add(model);
            return (time, from, to) -> {};
        }
        Labels process = Stream.of(Selector.NAME_LABEL, Buckets.BOUND_LABEL, VllmMetric.ENGINE_LABEL)
                .reduce(series, (labels, name) -> labels.with(name, ""), (a, b) -> a);
        if (!isFirst && !series.getOrEmpty(Selector.NAME_LABEL).endsWith(VllmMetric.TIME_PER_OUTPUT_TOKEN)) {
            perStep.add(model);
        }
        return growthOf(
                series,
                time -> Stream.of(
                                groups.computeIfAbsent(List.of(model), key -> new Pair()),
                                history.at(model, process, time))
                        .map(pair -> pair.of(isFirst))
                        .toList());
    }

    private Counters.Growth ofPicker(Labels series, boolean isFirst) {
        List<Histograms> own = names.tenant(series).isEmpty()
                ? List.of()
                : List.of(groups.computeIfAbsent(
                                List.of(names.modelOfPicker(series), names.tenant(series)), key -> new Pair())
                        .of(isFirst));
        return growthOf(series, time -> own);
    }

    /** An empty bucket is added too, as its bound narrows the others. */
    private static Counters.Growth growthOf(Labels series, LongFunction<List<Histograms>> targets) {
        OptionalDouble bound = Buckets.boundOf(series);
        Labels server = series.with(Buckets.BOUND_LABEL, "");
        return (time, from, to) ->
                bound.ifPresent(le -> targets.apply(time).forEach(it -> it.add(server, le, Math.round(to - from))));
    }

    private List<Finding> findings(List<Note> notes) {
        List<Finding> findings =
                new ArrayList<>(notes.stream().map(Note::finding).toList());
        if (!perStep.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.LATENCY_FALLBACK,
                    "Some engines of " + Texts.some(perStep)
                            + " have no time per output token by request, so the time between single tokens stands in, and long requests weigh more.",
                    "Upgrade vLLM, or use access logs."));
        }
        if (!withPrefillPool.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.LATENCY_FALLBACK,
                    "The figures of " + Texts.some(withPrefillPool)
                            + " are the decode pool's, whose time to the first token lacks the prefill.",
                    "Judge it by its tenants' lines, or use access logs."));
        }
        return findings;
    }
}
