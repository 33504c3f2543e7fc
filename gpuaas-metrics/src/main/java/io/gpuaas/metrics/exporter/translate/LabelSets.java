package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** Lists the combinations of some labels' values, with an index that lists only one label at a time. */
record LabelSets(Index index, Window window) {
    /** As {@link SampleReader#labelValues}. */
    interface Index {
        Set<String> values(String label, List<Selector> selectors, Window window);
    }

    /** It asks once for each value of the labels that have few, such as a device's number, and so a few times for a fleet of any size. */
    Set<Labels> of(List<String> labels, List<Selector> selectors) {
        Set<Labels> sets = new LinkedHashSet<>();
        if (index.values(Selector.NAME_LABEL, selectors, window).isEmpty()) {
            return sets;
        }
        Map<String, Set<String>> values = new LinkedHashMap<>();
        labels.forEach(label -> values.put(label, index.values(label, selectors, window)));
        values.values().removeIf(Set::isEmpty);
        if (values.isEmpty()) {
            sets.add(Labels.of());
            return sets;
        }
        String fewest = Collections.min(
                        values.entrySet(),
                        Comparator.comparingInt(it -> it.getValue().size()))
                .getKey();
        Set<String> own = Objects.requireNonNull(values.remove(fewest));
        for (String value : Lists.concat(List.copyOf(own), List.of(""))) {
            LabelMatcher only = LabelMatcher.of(fewest, LabelMatcher.Operator.EQUAL, value);
            (values.isEmpty() && !value.isEmpty()
                            ? Set.of(Labels.of())
                            : of(List.copyOf(values.keySet()), narrowed(selectors, List.of(only))))
                    .forEach(rest -> sets.add(rest.with(fewest, value)));
        }
        return sets;
    }

    static List<Selector> narrowed(List<Selector> selectors, List<LabelMatcher> matchers) {
        return selectors.stream().map(it -> it.and(matchers)).toList();
    }

    /** Alternative conditions that between them select exactly these combinations, in few requests. */
    static List<List<LabelMatcher>> selecting(List<String> labels, List<Labels> sets) {
        if (labels.isEmpty() || sets.isEmpty()) {
            return sets.isEmpty() ? List.of() : List.of(List.of());
        }
        String most = Collections.max(
                labels,
                Comparator.comparingLong(label ->
                        sets.stream().map(it -> it.getOrEmpty(label)).distinct().count()));
        Map<Labels, Set<String>> valuesByRest = new LinkedHashMap<>();
        sets.forEach(set -> valuesByRest
                .computeIfAbsent(set.with(most, ""), it -> new TreeSet<>())
                .add(set.getOrEmpty(most)));
        Map<Set<String>, List<Labels>> restsByValues = new LinkedHashMap<>();
        valuesByRest.forEach((rest, values) ->
                restsByValues.computeIfAbsent(values, it -> new ArrayList<>()).add(rest));
        List<String> others = labels.stream().filter(it -> !it.equals(most)).toList();
        List<List<LabelMatcher>> alternatives = new ArrayList<>();
        restsByValues.forEach((values, rests) -> SeriesReader.anyOf(most, values)
                .forEach(some -> selecting(others, rests)
                        .forEach(conditions -> alternatives.add(Lists.concat(conditions, List.of(some))))));
        return alternatives;
    }
}
