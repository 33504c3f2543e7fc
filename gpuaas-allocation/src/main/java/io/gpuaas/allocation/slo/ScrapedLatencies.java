package io.gpuaas.allocation.slo;

import io.gpuaas.allocation.counter.Counters;
import io.gpuaas.allocation.counter.ServingNames;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.Stretch;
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

    private record Pair(Histograms first, Histograms perToken) {
        Pair() {
            this(new Histograms(), new Histograms());
        }

        Histograms of(boolean isFirst) {
            return isFirst ? first : perToken;
        }
    }

    private record Cell(String model, List<String> process, long start) {}

    private final ServingNames names;
    private final Map<List<String>, Pair> groups = new HashMap<>();
    private final Map<Cell, Pair> cells = new HashMap<>();
    private final SortedSet<String> perStep = new TreeSet<>();

    private ScrapedLatencies(ServingNames names) {
        this.names = names;
    }

    static SloReport read(SampleReader reader, ServingNames names, Slo slo, Window window) {
        ScrapedLatencies latencies = new ScrapedLatencies(names);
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
        new Counters(
                        reader,
                        reader.labelValues(Selector.NAME_LABEL, wanted, window),
                        new Counters.Setting(span, Span.DAY, SLICE, span.start(), names.partLabels()))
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
        return new SloReport(slo, window, lines, latencies.history(slo, span), latencies.findings());
    }

    private Counters.Growth ofEngine(Labels series, boolean isFirst) {
        String model = series.getOrEmpty(names.modelLabel());
        List<String> process =
                VllmMetric.PROCESS_LABELS.stream().map(series::getOrEmpty).toList();
        if (!isFirst && !series.getOrEmpty(Selector.NAME_LABEL).endsWith(VllmMetric.TIME_PER_OUTPUT_TOKEN)) {
            perStep.add(model);
        }
        return growthOf(
                series,
                time -> Stream.of(
                                groups.computeIfAbsent(List.of(model), key -> new Pair()),
                                cells.computeIfAbsent(
                                        new Cell(model, process, Stretch.cellStart(time)), key -> new Pair()))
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

    private Map<String, List<LoadPoint>> history(Slo slo, Span window) {
        Map<String, List<LoadPoint>> points = new HashMap<>();
        cells.forEach((cell, pair) -> {
            double first = pair.first().estimate(slo.quantile());
            double perToken = pair.perToken().estimate(slo.quantile());
            if (!Double.isNaN(first + perToken)
                    && cell.start() >= window.start()
                    && cell.start() + Stretch.CELL_MILLIS <= window.end()) {
                points.computeIfAbsent(cell.model(), model -> new ArrayList<>())
                        .add(new LoadPoint(
                                1000 * (double) pair.first().count() / Stretch.CELL_MILLIS, first, perToken));
            }
        });
        return points;
    }

    private List<Finding> findings() {
        return perStep.isEmpty()
                ? List.of()
                : List.of(Finding.of(
                        Finding.Code.LATENCY_FALLBACK,
                        "Some engines of " + Texts.some(perStep)
                                + " have no time per output token by request, so the time between single tokens stands in, and long requests weigh more.",
                        "Upgrade vLLM, or use access logs."));
    }
}
