package io.gpuaas.metrics.measure;

import static io.gpuaas.metrics.measure.Selections.plus;

import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.exporter.EngineDialect;
import io.gpuaas.metrics.exporter.Quantity;
import io.gpuaas.metrics.exporter.translate.EngineTranslator;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Operator;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** {@link EngineTranslator} in PromQL: a quantity of the dialects' engines, by process and model. */
record OtherEngines(MeasureSettings settings) {
    private static final String MODEL = VllmMetric.MODEL_LABEL;
    private static final String JOINED = "gpuaas_joined";
    private static final List<String> PLACE = List.of(Selections.CLUSTER, "namespace", MODEL);

    /** Adds the other engines to vLLM's series. A frontend counts only for a model that has no engine in its namespace. */
    Expr after(Expr vllm, List<Quantity> alternatives, Function<Selector, Expr> read, List<String> labels) {
        Expr all = vllm;
        for (EngineDialect.Layer layer : List.of(EngineDialect.Layer.ENGINE, EngineDialect.Layer.FRONTEND)) {
            for (Expr other : of(layer, alternatives, read, labels)) {
                all = all.orOn(
                        layer == EngineDialect.Layer.ENGINE ? plus(VllmMetric.PROCESS_LABELS, MODEL) : PLACE, other);
            }
        }
        return all;
    }

    /** An expression for each dialect of a layer that has one of the quantities. */
    List<Expr> of(
            EngineDialect.Layer layer,
            List<Quantity> alternatives,
            Function<Selector, Expr> read,
            List<String> labels) {
        List<Expr> all = new ArrayList<>();
        for (EngineDialect dialect : settings.dialects().engines()) {
            alternatives.stream()
                    .filter(it ->
                            dialect.layer() == layer && !dialect.giving(it).isEmpty())
                    .findFirst()
                    .ifPresent(quantity -> all.add(of(dialect, quantity, read, labels)));
        }
        return all;
    }

    private Expr of(EngineDialect dialect, Quantity quantity, Function<Selector, Expr> read, List<String> labels) {
        Selections select = new Selections(settings.matchers());
        // A prefill server repeats the requests of a decode server, but has a queue and a cache of its own.
        boolean isGauge = quantity.compareTo(Quantity.RUNNING_REQUESTS) >= 0;
        List<LabelMatcher> decodes = dialect
                .roleLabel()
                .filter(it -> !isGauge)
                .map(it -> LabelMatcher.of(it, LabelMatcher.Operator.NOT_EQUAL, VllmMetric.PREFILL_ROLE))
                .stream()
                .toList();
        Expr series = Expr.union(dialect.giving(quantity).stream()
                .map(metric -> {
                    Expr own = select.of(dialect, metric, it -> read.apply(it.and(decodes)));
                    return metric.divisor() == 1 ? own : own.apply(Operator.OVER, metric.divisor());
                })
                .toList());
        Expr named = withNames(dialect, series.maxWithout(dialect.ignoredLabels()));
        List<String> process = labels.stream()
                .filter(it -> !it.equals(VllmMetric.ENGINE_LABEL))
                .toList();
        // One scraper's series are parts of the process's count, and several scrapers' sums are copies.
        return (quantity == Quantity.KV_CACHE_USAGE
                        ? named
                        : named.sum(plus(process, EngineTranslator.SCRAPE_LABELS.toArray(String[]::new))))
                .max(process);
    }

    private Expr withNames(EngineDialect dialect, Expr series) {
        List<String> models =
                plus(List.of(settings.modelLabel()), dialect.modelLabels().toArray(String[]::new));
        Expr named = models.equals(List.of(MODEL)) ? series : series.firstOf(MODEL, models);
        if (!dialect.genericModels().isEmpty() || dialect.modelLabels().size() != 1) {
            String generic = Wildcards.regex(dialect.genericModels()) + "?\t([^\t]*)\t";
            named = named.labelJoin(JOINED, "\t", List.of(MODEL, "namespace", "pod"))
                    .labelReplace(MODEL, dialect.name(), MODEL, "")
                    .labelReplace(MODEL, "$1/$2", JOINED, generic + "(.+)")
                    .labelReplace(MODEL, "$1/$2", JOINED, generic + EngineTranslator.WORKLOAD_OF_POD);
        }
        return dialect.tenantLabels().isEmpty()
                ? named
                : named.firstOf(
                        settings.tenantLabel(),
                        plus(
                                List.of(settings.tenantLabel()),
                                dialect.tenantLabels().toArray(String[]::new)));
    }
}
