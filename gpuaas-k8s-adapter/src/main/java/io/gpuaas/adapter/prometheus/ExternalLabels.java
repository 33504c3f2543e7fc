package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.label.Labels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A Prometheus's {@code external_labels}. Prometheus adds them only to remote reads and never matches on them. This
 * class applies them to matchers and to query results too, so that both read paths see the same series.
 */
record ExternalLabels(Labels labels) {
    SeriesSink addingTo(SeriesSink sink) {
        return labels.size() == 0 ? sink : new RelabelledSink(sink, this::addedTo);
    }

    private Labels addedTo(Labels stored) {
        Map<String, String> all = new HashMap<>(labels.asMap());
        all.putAll(stored.asMap());
        return Labels.of(all);
    }

    /** Rewrites a matcher so that it selects what it would select if the external labels were stored with each series. */
    List<LabelMatcher> onStoredLabels(LabelMatcher matcher) {
        String name = matcher.name();
        String external = labels.get(name);
        if (external == null || matcher.accepts(labels) == matcher.accepts(Labels.of())) {
            return List.of(matcher);
        }
        if (!matcher.accepts(labels)) {
            return List.of(matcher, LabelMatcher.of(name, LabelMatcher.Operator.NOT_EQUAL, ""));
        }
        return switch (matcher.operator()) {
            case EQUAL -> List.of(LabelMatcher.anyOf(name, List.of(external, "")));
            case MATCHES -> List.of(LabelMatcher.of(name, LabelMatcher.Operator.MATCHES, "(" + matcher.value() + ")?"));
            case NOT_EQUAL -> List.of();
            case NOT_MATCHES ->
                throw new BadInputException(matcher + " cannot be asked of the external label " + name
                        + "; name the values to keep, with =~");
        };
    }
}
