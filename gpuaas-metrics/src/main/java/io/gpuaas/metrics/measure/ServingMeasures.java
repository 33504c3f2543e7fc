package io.gpuaas.metrics.measure;

import static io.gpuaas.metrics.measure.Selections.ALL;
import static io.gpuaas.metrics.measure.Selections.plus;

import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.exporter.EngineDialect;
import io.gpuaas.metrics.exporter.Quantity;
import io.gpuaas.metrics.promql.Buckets;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Operator;
import io.gpuaas.metrics.promql.RangeFunction;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Function;

/** Latency, load and tokens, from the engines and from the gateway in front of them. */
final class ServingMeasures {
    private static final String MODEL = VllmMetric.MODEL_LABEL;
    private static final String TENANT = "tenant";
    private static final String BOUND = Buckets.BOUND_LABEL;
    private static final List<String> BY_MODEL = List.of(MODEL);

    private static final List<String> PROCESS = VllmMetric.PROCESS_LABELS;

    private static final List<String> ENGINE = plus(PROCESS, MODEL, VllmMetric.ENGINE_LABEL);

    final Measure<SortedMap<String, Double>> timeToFirstToken;
    final Measure<SortedMap<String, Double>> tokenRate;
    final Alert slowFirstToken;
    final Alert bypassed;

    private final MeasureSettings settings;
    private final RuleList rules;
    private final Selections select;

    ServingMeasures(MeasureSettings settings, RuleList rules) {
        this.settings = settings;
        this.rules = rules;
        this.select = new Selections(settings.matchers());
        timeToFirstToken = p95("vllm_ttft_seconds", VllmMetric.TIME_TO_FIRST_TOKEN);
        p95("vllm_tpot_seconds", VllmMetric.INTER_TOKEN_LATENCY);
        tokenRate =
                rules.by("platform:vllm_generation_tokens:rate5m", MODEL, rateByModel(VllmMetric.GENERATION_TOKENS));
        Expr lookups = rateByModel(VllmMetric.PREFIX_QUERIES).apply(Operator.ABOVE, 0);
        Expr hitRatio = rateByModel(VllmMetric.PREFIX_HITS).apply(Operator.OVER, lookups);
        rules.add("platform:vllm_prefix_cache_hit_ratio:rate5m", hitRatio);
        rules.add(
                "platform:vllm_requests_waiting:by_replica",
                ofEachEngine(VllmMetric.WAITING_REQUESTS, Expr::select, ENGINE));
        rules.add(
                "platform:vllm_kv_cache_usage_ratio:by_replica",
                ofEachEngine(VllmMetric.KV_CACHE_USAGE, Expr::select, ENGINE));
        Function<Selector, Expr> increase =
                counter -> Expr.overTime(RangeFunction.INCREASE, counter, Duration.ofHours(1), Duration.ZERO);
        Expr lastHour = new OtherEngines(settings)
                        .of(
                                EngineDialect.Layer.GATEWAY,
                                List.of(Quantity.OUTPUT_TOKENS),
                                increase,
                                plus(PROCESS, settings.tenantLabel()))
                        .stream()
                        .reduce(
                                ofEachGateway(increase),
                                (first, other) -> first.orOn(List.of(Selections.CLUSTER), other));
        rules.add(
                "platform:gateway_output_tokens:increase1h",
                lastHour.firstOf(TENANT, List.of(settings.tenantLabel())).sum(List.of(TENANT)));
        slowFirstToken = new Alert(
                "InferenceTTFTP95High",
                timeToFirstToken
                        .expr()
                        .apply(Operator.ABOVE, settings.ttftAbove().toMillis() / 1000.0),
                settings.ttftFor(),
                settings.interval(),
                settings.pageSeverity(),
                "The model {{ $labels.model_name }} is slow to give its first token.");
        bypassed = new Alert(
                "GatewayBypassed",
                tokenGapTooWide(),
                settings.tokenGapFor(),
                settings.interval(),
                settings.recordSeverity(),
                "The gateway and the engines count different tokens: records are lost, or traffic goes around it.");
    }

    private Measure<SortedMap<String, Double>> p95(String name, VllmMetric histogram) {
        List<String> bucket = List.of(MODEL, BOUND);
        Expr rates = ofEachEngine(histogram, Selections::rate, plus(ENGINE, BOUND))
                .recordedAs("gpuaas:" + name + "_bucket:rate5m");
        // Releases differ in their bounds, and a bucket that only some engines have would undercount.
        Expr shared = rates.count(bucket)
                .applyOn(BY_MODEL, Operator.EQUAL, rates.count(bucket).max(BY_MODEL));
        Expr quantile = rates.sum(bucket).andOn(bucket, shared).histogramQuantile(0.95);
        // With no requests the quantile is NaN, which the comparison drops.
        return rules.by("platform:" + name + ":p95", MODEL, quantile.apply(Operator.AT_LEAST, 0));
    }

    private Expr rateByModel(VllmMetric counter) {
        return ofEachEngine(counter, Selections::rate, ENGINE).sum(BY_MODEL);
    }

    private Expr ofEachEngine(VllmMetric metric, Function<Selector, Expr> read, List<String> labels) {
        Expr series = select.anyName(metric.names(settings.vllmPrefix()), read);
        Expr vllm = (settings.modelLabel().equals(MODEL)
                        ? series
                        : series.firstOf(MODEL, List.of(settings.modelLabel())))
                .max(plus(labels, settings.engineLabels().toArray(String[]::new)));
        List<Quantity> alike = switch (metric) {
            case GENERATION_TOKENS -> List.of(Quantity.OUTPUT_TOKENS);
            case TIME_TO_FIRST_TOKEN -> List.of(Quantity.TIME_TO_FIRST_TOKEN);
            case INTER_TOKEN_LATENCY -> List.of(Quantity.INTER_TOKEN_LATENCY, Quantity.TIME_PER_OUTPUT_TOKEN);
            case WAITING_REQUESTS -> List.of(Quantity.WAITING_REQUESTS);
            case KV_CACHE_USAGE -> List.of(Quantity.KV_CACHE_USAGE);
            default -> List.of();
        };
        return new OtherEngines(settings).after(vllm, alike, read, labels);
    }

    /** The metric's names have different labels, so each process is counted under its newest name only. */
    private Expr ofEachGateway(Function<Selector, Expr> read) {
        List<String> labels = plus(Lists.concat(PROCESS, GatewayMetrics.REQUEST_LABELS), settings.tenantLabel());
        return GatewayMetrics.OUTPUT_TOKENS.stream()
                .map(name -> read.apply(select.selector(name)))
                .reduce((newer, older) -> newer.orOn(PROCESS, older))
                .orElseThrow()
                .max(labels);
    }

    /** Compares totals over all models, because gateway and engine count a LoRA adapter under different names. */
    private Expr tokenGapTooWide() {
        Function<Selector, Expr> rate =
                counter -> Expr.overTime(RangeFunction.RATE, counter, settings.tokenGapOver(), Duration.ZERO);
        Expr engines = ofEachEngine(VllmMetric.GENERATION_TOKENS, rate, ENGINE)
                .sum(ALL)
                .recordedAs("gpuaas:engine_output_tokens:rate");
        Expr unusedGateway = select.anyName(GatewayMetrics.READY_ENDPOINTS, Expr::select)
                .group(ALL)
                .apply(Operator.TIMES, 0);
        Expr gateway = ofEachGateway(rate).sum(ALL).or(unusedGateway).recordedAs("gpuaas:gateway_output_tokens:rate");
        // Each direction is its own series, so that bursts which alternate between them do not add up to an alert.
        return excess("engines", engines.apply(Operator.MINUS, gateway).apply(Operator.OVER, engines))
                .or(excess("gateway", gateway.apply(Operator.MINUS, engines).apply(Operator.OVER, engines)));
    }

    private Expr excess(String side, Expr part) {
        return part.apply(Operator.ABOVE, settings.tokenGapAbove()).withLabel("higher", side);
    }
}
