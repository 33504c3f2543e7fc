package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.exporter.Dialect;
import io.gpuaas.metrics.exporter.Metric;
import io.gpuaas.metrics.exporter.Quantity;
import io.gpuaas.metrics.series.Selector;
import java.util.ArrayList;
import java.util.List;

/** One of a dialect's metrics under one of its prefixes, and the name that its series get. */
public record SourceMetric(Metric metric, Selector selector, String target) {
    /** A gauge of whole cards' activity also shows which partitions there are, so it has two targets. */
    public static List<SourceMetric> of(Dialect dialect) {
        List<SourceMetric> all = new ArrayList<>();
        for (Metric metric : dialect.metrics()) {
            for (Selector selector : dialect.selectorsOf(metric)) {
                all.add(new SourceMetric(metric, selector, targetOf(dialect, metric.gives())));
                if (metric.scope() == Metric.Scope.CARDS) {
                    all.add(new SourceMetric(metric, selector, Translated.PRESENCE));
                }
            }
        }
        return all;
    }

    /** The translated name of a dialect's quantity. */
    public static String targetOf(Dialect dialect, Quantity quantity) {
        String prefix = Translated.prefixOf(dialect.name());
        return switch (quantity) {
            case ACTIVITY -> Translated.ACTIVITY;
            case MEMORY_USED -> Translated.MEBIBYTES_USED;
            case MEMORY_TOTAL -> Translated.MEBIBYTES;
            case POWER -> Translated.WATTS;
            case ENERGY -> Translated.MILLIJOULES;
            case HEALTH -> Translated.FAULT;
            case PRESENCE -> Translated.PRESENCE;
            case INPUT_TOKENS -> VllmMetric.PROMPT_TOKENS.name(prefix);
            case OUTPUT_TOKENS -> VllmMetric.GENERATION_TOKENS.name(prefix);
            case CACHED_TOKENS -> VllmMetric.cachedTokens(prefix).get(0);
            case REQUESTS -> VllmMetric.FINISHED_REQUESTS.name(prefix);
            case TIME_TO_FIRST_TOKEN -> VllmMetric.TIME_TO_FIRST_TOKEN.name(prefix);
            case TIME_PER_OUTPUT_TOKEN -> prefix + VllmMetric.TIME_PER_OUTPUT_TOKEN;
            case INTER_TOKEN_LATENCY -> VllmMetric.INTER_TOKEN_LATENCY.name(prefix);
            case REQUEST_LATENCY -> VllmMetric.REQUEST_LATENCY.name(prefix);
            case RUNNING_REQUESTS -> VllmMetric.RUNNING_REQUESTS.name(prefix);
            case WAITING_REQUESTS -> VllmMetric.WAITING_REQUESTS.name(prefix);
            case KV_CACHE_USAGE -> VllmMetric.KV_CACHE_USAGE.name(prefix);
        };
    }

    /** Whether an exporter of the dialect is sure to have one of the metrics that are like this one. */
    boolean revealsDialect() {
        return switch (metric.gives()) {
            case ACTIVITY, MEMORY_USED, PRESENCE, OUTPUT_TOKENS, TIME_TO_FIRST_TOKEN -> true;
            default -> false;
        };
    }

    /** Partitions, and cards that lack a sensor, give 0 for power and energy. */
    public boolean isReading(double value) {
        return value != 0 || (metric.gives() != Quantity.POWER && metric.gives() != Quantity.ENERGY);
    }

    public double convert(double value) {
        if (metric.gives() != Quantity.HEALTH) {
            return value / metric.divisor();
        }
        return value == metric.faultAt().orElse(Double.NaN)
                        || value > metric.faultAbove().orElse(Double.NaN)
                ? 1
                : 0;
    }
}
