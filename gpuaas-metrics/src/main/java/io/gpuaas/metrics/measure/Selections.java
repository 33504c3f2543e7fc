package io.gpuaas.metrics.measure;

import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.exporter.Dialect;
import io.gpuaas.metrics.exporter.Metric;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Operator;
import io.gpuaas.metrics.promql.RangeFunction;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Selects raw series with the user's matchers, so that no measure forgets them. */
record Selections(List<LabelMatcher> matchers) {
    static final List<String> ALL = List.of();
    static final String CLUSTER = "cluster";
    static final Duration RATE_RANGE = Duration.ofMinutes(5);

    Selector selector(String metric, LabelMatcher... own) {
        return Selector.of(metric, own).and(matchers);
    }

    Expr current(String metric, LabelMatcher... own) {
        return Expr.select(selector(metric, own));
    }

    /** Selects a metric under each of its names, because not every store can match names by pattern. */
    Expr anyName(List<String> names, Function<Selector, Expr> read) {
        return Expr.union(names.stream().map(name -> read.apply(selector(name))).toList());
    }

    /** Reads a dialect's metric under each of its prefixes. */
    Expr of(Dialect dialect, Metric metric, Function<Selector, Expr> read) {
        return Expr.union(dialect.selectorsOf(metric).stream()
                .map(it -> read.apply(it.and(matchers)))
                .toList());
    }

    /** Joins the expressions with {@code or}. With none, there is no series. */
    static Expr anyOf(List<Expr> all) {
        return all.isEmpty() ? Expr.vector(0).apply(Operator.ABOVE, 0) : Expr.union(all);
    }

    /** Keeps the series whose label has this value. Unlike a matcher, this works on any expression. */
    static Expr where(Expr series, String label, String value) {
        return series.andOn(List.of(label), Expr.vector(1).withLabel(label, value));
    }

    static Expr rate(Selector counter) {
        return Expr.overTime(RangeFunction.RATE, counter, RATE_RANGE, Duration.ZERO);
    }

    static List<String> plus(List<String> labels, String... more) {
        return Stream.concat(labels.stream(), Stream.of(more)).distinct().toList();
    }

    /** Restores the names of kube-state-metrics' labels that were renamed in a clash with the scrape target's. */
    static Expr restored(Expr series, String... labels) {
        Expr restored = series;
        for (String label : labels) {
            restored = restored.firstOf(label, KubeMetrics.placesOf(label));
        }
        return restored;
    }
}
