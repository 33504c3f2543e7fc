package io.gpuaas.allocation.slo;

import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.tokens.ModelNames;
import io.gpuaas.allocation.ledger.tokens.PrefillPool;
import io.gpuaas.allocation.meter.counters.Counters;
import io.gpuaas.allocation.meter.counters.ServingNames;
import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.promql.Buckets;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.party.Slo;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Latencies from histograms: vLLM's for models, and the Endpoint Picker's for tenants. */
final class ScrapedLatencies {
    private static final long SLICE = Duration.ofHours(6).toMillis();

    record Pair(Histograms ttft, Histograms tpot) {
        Pair() {
            this(new Histograms(), new Histograms());
        }

        Histograms of(boolean isTtft) {
            return isTtft ? ttft : tpot;
        }

        static Pair sum(Stream<Pair> pairs) {
            Pair sum = new Pair();
            pairs.forEach(pair -> {
                sum.ttft.addAll(pair.ttft);
                sum.tpot.addAll(pair.tpot);
            });
            return sum;
        }
    }

    private final ServingNames names;
    private final Slo slo;
    private final Window window;
    private final LoadHistory history;

    /** By the model as its series spell it, and then by process or by tenant. */
    private final Map<String, Map<Labels, ReplicaLatencies>> replicas = new HashMap<>();

    private final Map<String, Map<String, Pair>> tenants = new HashMap<>();

    private final List<SloLine> lines = new ArrayList<>();
    private final Map<String, List<LoadPoint>> points = new HashMap<>();
    private final SortedSet<String> withPrefillPool = new TreeSet<>();
    private final SortedSet<String> perStep = new TreeSet<>();

    private ScrapedLatencies(ServingNames names, Slo slo, Window window) {
        this.names = names;
        this.slo = slo;
        this.window = window;
        this.history = new LoadHistory(slo, Span.of(window), SLICE);
    }

    static SloReport read(SampleReader reader, ServingNames names, Slo slo, Window window) {
        ScrapedLatencies latencies = new ScrapedLatencies(names, slo, window);
        List<Counters.Family> families = latencies.families();
        List<Selector> wanted = Stream.concat(
                        families.stream().flatMap(it -> it.names().stream()),
                        Stream.of(Selector.of(Counters.START_TIME)))
                .toList();
        Span span = Span.of(window);
        Counters.SourceCoverage whole = new Counters.SourceCoverage(List.of(span), List.of());
        Counters.Setting setting = new Counters.Setting(span, SLICE, whole, names.partLabels());
        Set<String> present = reader.labelValues(Selector.NAME_LABEL, wanted, window);
        List<DatedFinding> counterFindings =
                new Counters(SeriesReader.of(reader, present::contains), setting).read(families);
        latencies.history.finish();
        ModelNames models = latencies.addLines();
        if (latencies.lines.isEmpty()) {
            throw new SourceException(
                    "Found no request in the latency histograms of vLLM or the Endpoint Picker for " + window + " in "
                            + reader
                            + ". Check the dates, that it scrapes them, and vLLM's prefix (MeasureSettings.Builder.vllmPrefix).");
        }
        return new SloReport(
                slo, window, models, latencies.lines, latencies.points, latencies.findings(counterFindings));
    }

    private List<Counters.Family> families() {
        List<Selector> tpot =
                Lists.concat(names.ofVllm(VllmMetric.TIME_PER_OUTPUT_TOKEN), names.of(VllmMetric.INTER_TOKEN_LATENCY));
        return List.of(
                new Counters.Family(names.of(VllmMetric.TIME_TO_FIRST_TOKEN), series -> ofEngine(series, true)),
                new Counters.Family(tpot, series -> ofEngine(series, false)),
                new Counters.Family(names.of(VllmMetric.GENERATION_TOKENS), series -> {
                    ReplicaLatencies own = replicaOf(series);
                    return (time, from, to) -> own.outputTokens = plus(own.outputTokens, to - from);
                }),
                new Counters.Family(names.transferredTokens(), series -> {
                    ReplicaLatencies own = replicaOf(series);
                    return (time, from, to) -> own.transferredTokens = plus(own.transferredTokens, to - from);
                }),
                new Counters.Family(
                        List.of(Selector.of(GatewayMetrics.TIME_TO_FIRST_TOKEN, GatewayMetrics.STREAMING)),
                        series -> ofPicker(series, true)),
                new Counters.Family(
                        List.of(Selector.of(GatewayMetrics.TIME_PER_OUTPUT_TOKEN)), series -> ofPicker(series, false)));
    }

    private static OptionalLong plus(OptionalLong sum, double growth) {
        return OptionalLong.of(sum.orElse(0) + Math.round(growth));
    }

    private ReplicaLatencies replicaOf(Labels series) {
        Labels process = Stream.of(Selector.NAME_LABEL, Buckets.BOUND_LABEL, VllmMetric.ENGINE_LABEL)
                .reduce(series, (labels, name) -> labels.with(name, ""), (a, b) -> a);
        return replicas.computeIfAbsent(series.getOrEmpty(names.modelLabel()), key -> new HashMap<>())
                .computeIfAbsent(process, key -> new ReplicaLatencies(series.getOrEmpty(VllmMetric.ROLE_LABEL)));
    }

    private Counters.Growth ofEngine(Labels series, boolean isTtft) {
        ReplicaLatencies own = replicaOf(series);
        boolean isPerStep =
                !isTtft && !series.getOrEmpty(Selector.NAME_LABEL).endsWith(VllmMetric.TIME_PER_OUTPUT_TOKEN);
        return growthOf(series, time -> {
            own.isPerStep |= isPerStep;
            return List.of(own.latencies.of(isTtft), history.at(own, time).of(isTtft));
        });
    }

    private Counters.Growth ofPicker(Labels series, boolean isTtft) {
        List<Histograms> own = names.tenant(series).isEmpty()
                ? List.of()
                : List.of(tenants.computeIfAbsent(names.modelOfPicker(series), key -> new HashMap<>())
                        .computeIfAbsent(names.tenant(series), key -> new Pair())
                        .of(isTtft));
        return growthOf(series, time -> own);
    }

    /** An empty bucket is added too, since its bound narrows the quantile's interval. */
    private static Counters.Growth growthOf(Labels series, LongFunction<List<Histograms>> targets) {
        OptionalDouble bound = Buckets.boundOf(series);
        Labels server = series.with(Buckets.BOUND_LABEL, "");
        return (time, from, to) ->
                bound.ifPresent(le -> targets.apply(time).forEach(it -> it.add(server, le, Math.round(to - from))));
    }

    private ModelNames addLines() {
        ModelNames models = ModelNames.of(Set.of(), replicas.keySet(), Set.of(), UnaryOperator.identity())
                .withRequested(
                        tenants.keySet().stream().collect(Collectors.toMap(name -> name, name -> Set.of())),
                        UnaryOperator.identity());
        Map<String, List<ReplicaLatencies>> byModel = new HashMap<>();
        replicas.forEach((name, own) -> byModel.computeIfAbsent(models.of(name), key -> new ArrayList<>())
                .addAll(own.values()));
        byModel.forEach(this::addModel);
        Map<List<String>, Pair> byTenant = new HashMap<>();
        tenants.forEach((name, own) -> own.forEach((tenant, pair) ->
                byTenant.merge(List.of(models.of(name), tenant), pair, (a, b) -> Pair.sum(Stream.of(a, b)))));
        byTenant.forEach((group, pair) -> addLine(group, pair.ttft(), pair.tpot()));
        return models;
    }

    private void addModel(String model, List<ReplicaLatencies> own) {
        List<ReplicaLatencies> prefill = PrefillPool.among(own);
        List<ReplicaLatencies> decode =
                own.stream().filter(it -> !prefill.contains(it)).toList();
        Histograms before = Pair.sum(prefill.stream().map(it -> it.latencies)).ttft();
        Pair served = Pair.sum(decode.stream().map(it -> it.latencies));
        addLine(
                List.of(model),
                before.count() == 0 ? served.ttft() : new PrefillThenDecode(before, served.ttft()),
                served.tpot());
        points.put(model, decode.stream().flatMap(it -> it.points.stream()).toList());
        if (before.count() > 0) {
            withPrefillPool.add(model);
        }
        if (decode.stream().anyMatch(it -> it.isPerStep)) {
            perStep.add(model);
        }
    }

    private void addLine(List<String> group, Latencies ttft, Latencies tpot) {
        if (ttft.count() > 0) {
            lines.add(Latencies.line(group, ttft, tpot, Optional.empty(), slo, window));
        }
    }

    private List<Finding> findings(List<DatedFinding> counterFindings) {
        List<Finding> findings = new ArrayList<>(
                counterFindings.stream().map(DatedFinding::finding).toList());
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
                    "The requests of " + Texts.some(withPrefillPool)
                            + " wait for a prefill pool and then a decode pool, so the time to the first token is bounded from both, and is less sharp.",
                    "Judge it by its tenants' lines, or use access logs."));
        }
        return findings;
    }
}
