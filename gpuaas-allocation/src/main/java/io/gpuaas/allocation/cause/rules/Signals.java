package io.gpuaas.allocation.cause.rules;

import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.KubeDialect;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Follows the metrics that explain idle time through a window. */
record Signals(SeriesReader reader, Span window, Dialects dialects) {
    /** A pod's series are read for this long before and after it held a card. */
    private static final long AROUND_POD = Duration.ofHours(1).toMillis();

    boolean has(List<String> names) {
        return names.stream().anyMatch(reader::has);
    }

    /** A regular expression for the resources of other makes' cards. */
    String otherCards() {
        return Wildcards.regex(
                dialects.cardResources().stream().map(Wildcards::sanitized).toList());
    }

    /** Selects the cards of any make in Kueue's metrics, which spell a resource as Kubernetes does. */
    LabelMatcher queuedCards() {
        return LabelMatcher.of(
                "resource",
                LabelMatcher.Operator.MATCHES,
                Wildcards.regex(Lists.concat(List.of("*/gpu"), dialects.cardResources())));
    }

    KubeDialect kubeDialect() {
        return KubeDialect.of(reader.store(), window.toWindow());
    }

    /** A counter's increase per second, or NaN if there is no next value. */
    static double rate(long from, long to, double value, double next) {
        return (next >= value ? next - value : next) * 1000 / (double) (to - from);
    }

    /** Series with one key are copies. Series with no key are dropped. */
    <K> void follow(
            List<String> names,
            List<LabelMatcher> matchers,
            Function<Labels, Optional<K>> keyOf,
            Function<K, SeriesReader.Listener> listenerOf) {
        List<Selector> selectors = names.stream()
                .filter(reader::has)
                .map(name -> Selector.of(name).and(matchers))
                .toList();
        if (!selectors.isEmpty()) {
            reader.follow(slice -> selectors, window, keyOf, listenerOf);
        }
    }

    /** Follows a metric that all pods have. It asks only for these, by name and near their times, since most have no GPU. */
    <K> void followPods(
            Selector selector,
            Map<String, Span> pods,
            Function<Labels, Optional<K>> keyOf,
            Function<K, SeriesReader.Listener> listenerOf) {
        if (pods.isEmpty() || !reader.has(selector.metric())) {
            return;
        }
        LabelMatcher renamed = LabelMatcher.of(ExportedLabels.renamed("pod"), LabelMatcher.Operator.NOT_EQUAL, "");
        boolean isRenamed = !reader.store()
                .labelValues(Selector.NAME_LABEL, List.of(selector.and(List.of(renamed))), window.toWindow())
                .isEmpty();
        reader.follow(
                slice -> {
                    Span near = slice.widened(AROUND_POD, AROUND_POD);
                    List<String> names = pods.entrySet().stream()
                            .filter(pod -> pod.getValue().overlaps(near))
                            .map(Map.Entry::getKey)
                            .toList();
                    return (isRenamed ? KubeMetrics.placesOf("pod") : List.of("pod"))
                            .stream()
                                    .flatMap(label -> SeriesReader.anyOf(label, names).stream())
                                    .map(named -> selector.and(List.of(named)))
                                    .toList();
                },
                window,
                keyOf,
                listenerOf);
    }
}
