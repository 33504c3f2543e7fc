package io.gpuaas.metrics.scrape;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.exporter.EngineDialect;
import io.gpuaas.metrics.promql.Buckets;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The metrics of one model on one server of vLLM or of another {@linkplain Dialects known engine}, summed over its engines. Counters and latencies run from the server's
 * start, or from an {@linkplain #since earlier reading}. A figure that the server does not expose is empty.
 */
public final class VllmReading implements JsonResult {
    private static final String START_TIME = "process_start_time_seconds";
    private static final Set<VllmMetric> GAUGES =
            Set.of(VllmMetric.RUNNING_REQUESTS, VllmMetric.WAITING_REQUESTS, VllmMetric.KV_CACHE_USAGE);

    /** The labels that Prometheus Operator adds, beyond those of the process and the scraper. */
    private static final List<String> TARGET_LABELS = List.of("service", "container", "node");

    /** One series, without the labels in which its duplicates differ. */
    private record Series(VllmMetric metric, Labels labels) {}

    private final String engine;
    private final String model;
    private final String source;
    /** Empty for an exporter's own page, which has no target labels. */
    private final String process;

    private final Optional<Double> startTime;
    private final Map<Series, Double> values;

    private VllmReading(
            String engine,
            String model,
            String source,
            String process,
            Optional<Double> startTime,
            Map<Series, Double> values) {
        this.engine = engine;
        this.model = model;
        this.source = source;
        this.process = process;
        this.startTime = startTime;
        this.values = values;
    }

    /** One reading for each model and server in the scrape. Empty if it has no metrics of a known engine. */
    public static List<VllmReading> in(Scrape scrape) {
        return in(
                TranslatedScrape.of(scrape, Dialects.standard(), VllmMetric.MODEL_LABEL, GatewayMetrics.TENANT_LABEL)
                        .scrape(),
                VllmMetric.DEFAULT_PREFIX,
                VllmMetric.MODEL_LABEL,
                Dialects.standard());
    }

    /** Takes a scrape that is translated already. A process that speaks two dialects is read in the first. */
    @Internal
    public static List<VllmReading> in(Scrape scrape, String prefix, String modelLabel, Dialects dialects) {
        Map<List<String>, VllmReading> all = new LinkedHashMap<>();
        Stream.concat(
                        in(scrape, prefix, modelLabel).stream(),
                        dialects.engines().stream()
                                .filter(it -> it.layer() != EngineDialect.Layer.GATEWAY)
                                .flatMap(it ->
                                        in(scrape, Translated.prefixOf(it.name()), modelLabel, it.name()).stream()))
                .forEach(it -> all.putIfAbsent(List.of(it.model, it.process), it));
        return List.copyOf(all.values());
    }

    /** Reads only vLLM, for a metrics pipeline that has renamed the prefix or the {@code model_name} label. */
    public static List<VllmReading> in(Scrape scrape, String prefix, String modelLabel) {
        return in(scrape, prefix, modelLabel, "vLLM");
    }

    private static List<VllmReading> in(Scrape scrape, String prefix, String modelLabel, String engine) {
        Map<List<String>, Map<Series, Double>> readings = new LinkedHashMap<>();
        for (VllmMetric metric : VllmMetric.values()) {
            // Some releases export both an old and a new name. These, and any duplicates, count once.
            metric.names(prefix).stream()
                    .flatMap(name -> scrape.samples(name).stream())
                    .filter(sample -> Double.isFinite(sample.value()) && sample.value() >= 0)
                    .forEach(sample -> readings.computeIfAbsent(
                                    List.of(sample.labels().getOrEmpty(modelLabel), processOf(sample)),
                                    key -> new HashMap<>())
                            .merge(seriesOf(metric, sample), sample.value(), Math::max));
        }
        Map<String, Double> startTimes = new HashMap<>();
        scrape.samples(START_TIME).forEach(sample -> startTimes.merge(processOf(sample), sample.value(), Math::max));
        List<VllmReading> all = new ArrayList<>();
        readings.forEach((key, values) -> {
            Optional<Double> startTime = Optional.ofNullable(startTimes.get(key.get(1)));
            all.add(new VllmReading(engine, key.get(0), scrape.source(), key.get(1), startTime, values));
        });
        return List.copyOf(all);
    }

    private static Series seriesOf(VllmMetric metric, Sample sample) {
        Map<String, String> labels = new TreeMap<>(sample.labels().asMap());
        labels.keySet().removeAll(DcgmDialect.SCRAPER_LABELS);
        TARGET_LABELS.forEach(labels::remove);
        // The same bound may be written as 1 or 1.0.
        Buckets.boundOf(sample.labels()).ifPresent(bound -> labels.put(Buckets.BOUND_LABEL, Double.toString(bound)));
        return new Series(metric, Labels.of(labels));
    }

    /** A saved query response may cover many servers. */
    private static String processOf(Sample sample) {
        return VllmMetric.PROCESS_LABELS.stream()
                .map(name -> sample.labels().getOrEmpty(name))
                .filter(value -> !value.isEmpty())
                .collect(Collectors.joining("/"));
    }

    /** {@code vLLM}, or the name of its dialect. */
    public String engine() {
        return engine;
    }

    /** The served model name, or "" if the series lack that label. */
    public String model() {
        return model;
    }

    /** The scrape's source, or the pod and instance that its labels name. */
    public String server() {
        return process.isEmpty() ? source : process;
    }

    /** Prompt tokens, including cached ones. */
    public OptionalLong inputTokens() {
        return count(VllmMetric.PROMPT_TOKENS);
    }

    /** Generated tokens, including those of running and aborted requests. */
    public OptionalLong outputTokens() {
        return count(VllmMetric.GENERATION_TOKENS);
    }

    /** Finished requests by finish reason: {@code stop}, {@code length}, {@code abort} and so on. */
    public SortedMap<String, Long> finishedRequests() {
        SortedMap<String, Long> counts = new TreeMap<>();
        valuesOf(VllmMetric.FINISHED_REQUESTS)
                .forEach(series -> counts.merge(
                        series.getKey().labels().getOrEmpty(VllmMetric.FINISH_REASON_LABEL),
                        Math.round(series.getValue()),
                        Long::sum));
        return Collections.unmodifiableSortedMap(counts);
    }

    /** The requests that the engines were running at the time of the scrape. */
    public OptionalLong runningRequests() {
        return count(VllmMetric.RUNNING_REQUESTS);
    }

    /** The requests that were queued in the engines at the time of the scrape. */
    public OptionalLong waitingRequests() {
        return count(VllmMetric.WAITING_REQUESTS);
    }

    /** The KV cache usage of the fullest engine, from 0 to 1. */
    public OptionalDouble kvCacheUsage() {
        return valuesOf(VllmMetric.KV_CACHE_USAGE)
                .mapToDouble(Map.Entry::getValue)
                .max();
    }

    /** The fraction of prefix cache lookups that hit, counted in tokens. */
    public OptionalDouble prefixHitRatio() {
        OptionalLong hits = count(VllmMetric.PREFIX_HITS);
        long queries = count(VllmMetric.PREFIX_QUERIES).orElse(0);
        return hits.isEmpty() || queries == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of((double) hits.getAsLong() / queries);
    }

    /** A quantile, such as 0.95, in seconds. All latencies here are interpolated within a bucket, as in PromQL. */
    public OptionalDouble timeToFirstToken(double quantile) {
        return quantile(VllmMetric.TIME_TO_FIRST_TOKEN, quantile);
    }

    /** A quantile of the time between output steps, in seconds. */
    public OptionalDouble interTokenLatency(double quantile) {
        return quantile(VllmMetric.INTER_TOKEN_LATENCY, quantile);
    }

    /** A quantile of the end-to-end latency of finished requests, in seconds. */
    public OptionalDouble requestLatency(double quantile) {
        return quantile(VllmMetric.REQUEST_LATENCY, quantile);
    }

    /** The change since an earlier reading of the same server, or since its restart if it restarted in between. */
    public VllmReading since(VllmReading earlier) {
        if (!model.equals(earlier.model) || !process.equals(earlier.process)) {
            throw new BadInputException("The readings are not of one model and server: " + earlier + "; " + this);
        }
        Map<Series, Double> growth = new HashMap<>(values);
        growth.replaceAll((series, value) ->
                GAUGES.contains(series.metric()) ? value : value - earlier.values.getOrDefault(series, 0d));
        boolean hasRestarted =
                !startTime.equals(earlier.startTime) || growth.values().stream().anyMatch(value -> value < 0);
        return hasRestarted ? this : new VllmReading(engine, model, source, process, startTime, growth);
    }

    private OptionalLong count(VllmMetric metric) {
        return valuesOf(metric)
                .mapToLong(series -> Math.round(series.getValue()))
                .reduce(Long::sum);
    }

    private OptionalDouble quantile(VllmMetric histogram, double quantile) {
        if (Double.isNaN(quantile) || quantile < 0 || quantile > 1) {
            throw new BadInputException("A quantile is from 0 to 1, as 0.95 is for p95, not " + quantile);
        }
        Buckets buckets = new Buckets();
        valuesOf(histogram)
                .forEach(series -> Buckets.boundOf(series.getKey().labels())
                        .ifPresent(bound -> buckets.add(bound, series.getValue())));
        return DoubleStream.of(buckets.quantile(quantile, true))
                .filter(Double::isFinite)
                .findAny();
    }

    private Stream<Map.Entry<Series, Double>> valuesOf(VllmMetric metric) {
        return values.entrySet().stream().filter(series -> series.getKey().metric() == metric);
    }

    @Override
    public String toString() {
        long finished = count(VllmMetric.FINISHED_REQUESTS).orElse(0);
        return model + " at " + server() + ": " + Texts.count(finished, "finished request");
    }
}
