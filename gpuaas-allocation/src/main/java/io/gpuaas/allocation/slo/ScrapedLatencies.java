package io.gpuaas.allocation.slo;

import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.tokens.Frontends;
import io.gpuaas.allocation.ledger.tokens.ModelNames;
import io.gpuaas.allocation.ledger.tokens.PrefillPool;
import io.gpuaas.allocation.meter.counters.Counters;
import io.gpuaas.allocation.meter.counters.Engines;
import io.gpuaas.allocation.meter.counters.ServingNames;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.exporter.Quantity;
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

/** Latencies from histograms: the engines' for models, and the gateway's for tenants. */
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
    private final Engines others;
    private final Slo slo;
    private final Window window;
    private final LoadHistory history;

    /** By the model as its series spell it, and then by process or by tenant. */
    private final Map<String, Map<Labels, ReplicaLatencies>> replicas = new HashMap<>();

    private final Map<String, Map<String, Pair>> tenants = new HashMap<>();

    private final Map<String, Map<String, Pair>> tenantsOfGateways = new HashMap<>();
    private final SortedSet<String> withoutFirstToken = new TreeSet<>();
    private final SortedSet<String> withoutLatencies = new TreeSet<>();
    private final List<SloLine> lines = new ArrayList<>();
    private final Map<String, List<LoadPoint>> points = new HashMap<>();
    private final SortedSet<String> withPrefillPool = new TreeSet<>();
    private final SortedSet<String> perStep = new TreeSet<>();

    private ScrapedLatencies(Engines others, Slo slo, Window window) {
        this.names = others.names();
        this.others = others;
        this.slo = slo;
        this.window = window;
        this.history = new LoadHistory(slo, Span.of(window), SLICE);
    }

    static SloReport read(SampleReader reader, Engines engines, Slo slo, Window window) {
        ScrapedLatencies latencies = new ScrapedLatencies(engines, slo, window);
        List<Counters.Family> families = latencies.families();
        List<Selector> wanted = Stream.concat(
                        families.stream().flatMap(it -> it.names().stream()),
                        Stream.of(Selector.of(Counters.START_TIME)))
                .toList();
        Span span = Span.of(window);
        Counters.SourceCoverage whole = new Counters.SourceCoverage(List.of(span), List.of());
        Counters.Setting setting =
                new Counters.Setting(span, SLICE, whole, engines.names().partLabels());
        Set<String> present = reader.labelValues(Selector.NAME_LABEL, wanted, window);
        List<DatedFinding> counterFindings =
                new Counters(SeriesReader.of(reader, present::contains), setting).read(families);
        latencies.history.finish();
        ModelNames models = latencies.addLines();
        if (latencies.lines.isEmpty()) {
            throw new SourceException(
                    "Found no request in the latency histograms of any engine or gateway for " + window + " in "
                            + reader + "."
                            + latencies
                                    .lackOfLatencies()
                                    .map(it -> " " + it.message())
                                    .orElse("")
                            + " Check the dates, that it scrapes them, and vLLM's prefix (MeasureSettings.Builder.vllmPrefix).");
        }
        return new SloReport(
                slo, window, models, latencies.lines, latencies.points, latencies.findings(counterFindings));
    }

    private List<Counters.Family> families() {
        List<Selector> tpot = others.after(
                others.after(
                        Lists.concat(
                                names.ofVllm(VllmMetric.TIME_PER_OUTPUT_TOKEN),
                                names.of(VllmMetric.INTER_TOKEN_LATENCY)),
                        Quantity.TIME_PER_OUTPUT_TOKEN),
                Quantity.INTER_TOKEN_LATENCY);
        return List.of(
                new Counters.Family(
                        others.after(names.of(VllmMetric.TIME_TO_FIRST_TOKEN), Quantity.TIME_TO_FIRST_TOKEN),
                        series -> ofEngine(series, true)),
                new Counters.Family(tpot, series -> ofEngine(series, false)),
                new Counters.Family(
                        others.after(names.of(VllmMetric.GENERATION_TOKENS), Quantity.OUTPUT_TOKENS), series -> {
                            ReplicaLatencies own = replicaOf(series);
                            return (time, from, to) -> own.outputTokens = plus(own.outputTokens, to - from);
                        }),
                new Counters.Family(names.transferredTokens(), series -> {
                    ReplicaLatencies own = replicaOf(series);
                    return (time, from, to) -> own.transferredTokens = plus(own.transferredTokens, to - from);
                }),
                new Counters.Family(
                        List.of(Selector.of(GatewayMetrics.TIME_TO_FIRST_TOKEN, GatewayMetrics.STREAMING)),
                        series -> ofTenant(tenants, names.modelOfPicker(series), series, true)),
                new Counters.Family(
                        List.of(Selector.of(GatewayMetrics.TIME_PER_OUTPUT_TOKEN)),
                        series -> ofTenant(tenants, names.modelOfPicker(series), series, false)),
                new Counters.Family(
                        others.ofGateways(Quantity.TIME_TO_FIRST_TOKEN),
                        series -> ofTenant(tenantsOfGateways, series.getOrEmpty(names.modelLabel()), series, true)),
                new Counters.Family(
                        others.ofGateways(Quantity.TIME_PER_OUTPUT_TOKEN),
                        series -> ofTenant(tenantsOfGateways, series.getOrEmpty(names.modelLabel()), series, false)));
    }

    private static OptionalLong plus(OptionalLong sum, double growth) {
        return OptionalLong.of(sum.orElse(0) + Math.round(growth));
    }

    private ReplicaLatencies replicaOf(Labels series) {
        Labels process = Stream.of(Selector.NAME_LABEL, Buckets.BOUND_LABEL, VllmMetric.ENGINE_LABEL)
                .reduce(series, (labels, name) -> labels.with(name, ""), (a, b) -> a);
        return replicas.computeIfAbsent(series.getOrEmpty(names.modelLabel()), key -> new HashMap<>())
                .computeIfAbsent(
                        process,
                        key -> new ReplicaLatencies(
                                others.roleOf(series),
                                List.of(series.getOrEmpty("cluster"), ExportedLabels.ownValue(series, "namespace"))));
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

    private Counters.Growth ofTenant(Map<String, Map<String, Pair>> all, String model, Labels series, boolean isTtft) {
        List<Histograms> own = List.of(all.computeIfAbsent(model, key -> new HashMap<>())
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
                        Stream.concat(tenants.keySet().stream(), tenantsOfGateways.keySet().stream())
                                .distinct()
                                .collect(Collectors.toMap(name -> name, name -> Set.of())),
                        UnaryOperator.identity());
        Map<String, List<ReplicaLatencies>> byModel = new HashMap<>();
        replicas.forEach((name, own) -> byModel.computeIfAbsent(models.of(name), key -> new ArrayList<>())
                .addAll(own.values()));
        Map<String, Map<String, Pair>> byTenant = byTenant(tenantsOfGateways, models);
        byTenant(tenants, models)
                .forEach((model, own) -> byTenant.merge(
                        model, own, (other, picked) -> picked.keySet().equals(Set.of("")) ? other : picked));
        byModel.forEach(this::addModel);
        byTenant.forEach((model, own) -> {
            // A gateway stands in for engines that do not time the first token.
            Pair all = Pair.sum(own.values().stream());
            if (all.ttft().count() > 0
                    && lines.stream()
                            .noneMatch(it -> it.model().equals(model)
                                    && it.timeToFirstToken().isPresent())) {
                lines.removeIf(it -> it.model().equals(model));
                withoutFirstToken.remove(model);
                withoutLatencies.remove(model);
                addLine(List.of(model), all.ttft(), all.tpot());
            }
            own.remove("");
            own.forEach((tenant, pair) -> addLine(List.of(model, tenant), pair.ttft(), pair.tpot()));
        });
        return models;
    }

    private static Map<String, Map<String, Pair>> byTenant(Map<String, Map<String, Pair>> spelled, ModelNames models) {
        Map<String, Map<String, Pair>> all = new HashMap<>();
        spelled.forEach((name, own) ->
                own.forEach((tenant, pair) -> all.computeIfAbsent(models.of(name), it -> new HashMap<>())
                        .merge(tenant, pair, (a, b) -> Pair.sum(Stream.of(a, b)))));
        return all;
    }

    private static List<ReplicaLatencies> decoding(List<ReplicaLatencies> replicas) {
        List<ReplicaLatencies> prefill = PrefillPool.among(replicas);
        return replicas.stream().filter(it -> !prefill.contains(it)).toList();
    }

    private void addModel(String model, List<ReplicaLatencies> servers) {
        List<ReplicaLatencies> own = Frontends.counting(
                servers,
                it -> it.place,
                some -> decoding(some).stream()
                        .mapToLong(ReplicaLatencies::load)
                        .sum());
        List<ReplicaLatencies> decode = decoding(own);
        List<ReplicaLatencies> prefill =
                own.stream().filter(it -> !decode.contains(it)).toList();
        Histograms before = Pair.sum(prefill.stream().map(it -> it.latencies)).ttft();
        Pair served = Pair.sum(decode.stream().map(it -> it.latencies));
        addLine(
                List.of(model),
                before.count() == 0 ? served.ttft() : new PrefillThenDecode(before, served.ttft()),
                served.tpot());
        points.put(
                model,
                decoding(servers.stream().filter(it -> !Frontends.includes(it)).toList()).stream()
                        .flatMap(it -> it.points.stream())
                        .toList());
        if (decode.stream()
                .anyMatch(it ->
                        it.outputTokens.orElse(0) > 0 && !it.latencies.ttft().hasBuckets())) {
            (served.tpot().count() > 0 ? withoutFirstToken : withoutLatencies).add(model);
        }
        if (before.count() > 0) {
            withPrefillPool.add(model);
        }
        if (decode.stream().anyMatch(it -> it.isPerStep)) {
            perStep.add(model);
        }
    }

    private void addLine(List<String> group, Latencies ttft, Latencies tpot) {
        if (ttft.count() > 0 || (tpot.count() > 0 && group.size() == 1)) {
            lines.add(Latencies.line(group, ttft, tpot, Optional.empty(), slo, window));
        }
    }

    private Optional<Finding> lackOfLatencies() {
        return Optional.of(withoutLatencies)
                .filter(it -> !it.isEmpty())
                .map(models -> Finding.of(
                        Finding.Code.LATENCY_FALLBACK,
                        "The engines of " + Texts.some(models)
                                + " made tokens and have no histogram of their latencies, so no SLO is judged.",
                        "Scrape a gateway that times them, or use access logs."));
    }

    private List<Finding> findings(List<DatedFinding> counterFindings) {
        List<Finding> findings = new ArrayList<>(
                counterFindings.stream().map(DatedFinding::finding).toList());
        lackOfLatencies().ifPresent(findings::add);
        if (!withoutFirstToken.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.LATENCY_FALLBACK,
                    "Some engines of " + Texts.some(withoutFirstToken)
                            + " do not time the first token, so that time, the attainment and the load points leave their requests out.",
                    "Scrape a gateway that times it, or use access logs."));
        }
        if (!perStep.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.LATENCY_FALLBACK,
                    "Some engines of " + Texts.some(perStep)
                            + " have no time per output token by request, so the time between single tokens stands in, and long requests weigh more.",
                    "Use access logs. For vLLM, an upgrade helps too."));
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
