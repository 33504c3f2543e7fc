package io.gpuaas.metrics.exporter;

import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.value.Internal;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the dialects of accelerators and of engines have in common. */
public abstract class Dialect {
    Dialect() {}

    /** Small letters, digits and dashes. */
    public abstract String name();

    /** What the metrics' names may begin with, where "" is nothing. If there are none, the names are whole. */
    public abstract List<String> prefixes();

    /** Only series with these label values are the dialect's. A value may have {@code *} and {@code ?}, and {@code !a*|b} matches all others. */
    public abstract Map<String, String> where();

    /** What is read. */
    public abstract List<Metric> metrics();

    /** The labels that name the model. The first that a series has counts. */
    public abstract List<String> modelLabels();

    /** Labels that mean nothing for a bill. Series that differ only in them are copies, and count once. */
    public abstract List<String> ignoredLabels();

    /** Selects a metric's series, under each prefix. */
    @Internal
    public List<Selector> selectorsOf(Metric metric) {
        List<LabelMatcher> matchers = Stream.of(where(), metric.where())
                .flatMap(it -> it.entrySet().stream())
                .map(it -> matcherOf(it.getKey(), it.getValue()))
                .toList();
        return (prefixes().isEmpty() ? List.of("") : prefixes())
                .stream()
                        .map(prefix -> Selector.of(prefix + metric.name()).and(matchers))
                        .toList();
    }

    private static LabelMatcher matcherOf(String label, String value) {
        if (value.startsWith("!")) {
            return LabelMatcher.of(
                            label,
                            LabelMatcher.Operator.MATCHES,
                            Wildcards.regex(List.of(value.substring(1).split("\\|", -1))))
                    .negated();
        }
        return value.matches("(?s).*[*?].*")
                ? LabelMatcher.of(label, LabelMatcher.Operator.MATCHES, Wildcards.regex(List.of(value)))
                : LabelMatcher.of(label, LabelMatcher.Operator.EQUAL, value);
    }

    /** The metrics that give a quantity. */
    @Internal
    public List<Metric> giving(Quantity quantity) {
        return metrics().stream().filter(it -> it.gives() == quantity).toList();
    }

    void checkCommonParts(boolean isOfAccelerator) {
        Names.dialect(name());
        prefixes().forEach(prefix -> Names.metric(prefix + "a"));
        Names.conditions(where());
        Lists.concat(modelLabels(), ignoredLabels()).forEach(Names::label);
        for (Metric metric : metrics()) {
            Names.require(
                    metric.gives().isOfAccelerator() == isOfAccelerator,
                    Choices.nameOf(metric.gives()) + " is not a quantity of "
                            + (isOfAccelerator ? "an accelerator" : "an engine"));
        }
    }
}
