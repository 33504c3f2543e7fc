package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A translated label as a function of the exporter's labels, so that a store's index can be asked about it.
 *
 * @param cases between them they cover every series once
 * @param copyOf the exporter's label that it merely renames, if it does
 */
public record DerivedLabel(List<Case> cases, Function<Labels, String> value, Optional<String> copyOf) {
    /** On the series that meet the conditions, the value depends only on these labels. */
    record Case(List<LabelMatcher> conditions, List<String> labels) {}

    static final DerivedLabel ABSENT = of(List.of(), series -> "");

    static DerivedLabel of(List<String> labels, Function<Labels, String> value) {
        return new DerivedLabel(List.of(new Case(List.of(), labels)), value, Optional.empty());
    }

    static DerivedLabel renaming(String label) {
        return new DerivedLabel(
                List.of(new Case(List.of(), List.of(label))), series -> series.getOrEmpty(label), Optional.of(label));
    }

    /** The value depends on the first of the labels that a series has, or if it has none on the others. */
    static DerivedLabel ofFirst(List<String> labels, List<String> others, Function<Labels, String> value) {
        List<Case> cases = new ArrayList<>();
        List<LabelMatcher> lacking = new ArrayList<>();
        for (String label : labels) {
            LabelMatcher lacks = LabelMatcher.of(label, LabelMatcher.Operator.EQUAL, "");
            cases.add(new Case(Lists.concat(lacking, List.of(lacks.negated())), List.of(label)));
            lacking.add(lacks);
        }
        cases.add(new Case(List.copyOf(lacking), others));
        return new DerivedLabel(cases, value, Optional.empty());
    }
}
