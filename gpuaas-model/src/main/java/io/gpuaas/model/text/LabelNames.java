package io.gpuaas.model.text;

import io.gpuaas.model.label.Labels;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * One label has several names: {@code acme.io/costCenter} is {@code acme_io_costCenter} to dcgm-exporter, and
 * {@code acme_io_cost_center} to kube-state-metrics.
 */
public final class LabelNames {
    private LabelNames() {}

    /** What all spellings of a name have in common: its letters and digits, in lower case. */
    public static String folded(String name) {
        StringBuilder letters = new StringBuilder(name.length());
        for (int at = 0; at < name.length(); at = name.offsetByCodePoints(at, 1)) {
            if (Character.isLetterOrDigit(name.codePointAt(at))) {
                letters.appendCodePoint(Character.toLowerCase(name.codePointAt(at)));
            }
        }
        return letters.isEmpty() ? name : letters.toString();
    }

    public static boolean areAlike(String one, String other) {
        return one.equals(other) || folded(one).equals(folded(other));
    }

    /** Returns the first labels, and those of the second that the first have in no spelling. */
    public static Labels orElse(Labels first, Labels second) {
        if (second.size() == 0 || first.size() == 0) {
            return second.size() == 0 ? first : second;
        }
        Map<String, String> all = new TreeMap<>(first.asMap());
        Set<String> taken = all.keySet().stream().map(LabelNames::folded).collect(Collectors.toSet());
        for (int i = 0; i < second.size(); i++) {
            if (!taken.contains(folded(second.name(i)))) {
                all.put(second.name(i), second.value(i));
            }
        }
        return Labels.of(all);
    }

    /** Keeps the labels that have exactly these names. */
    public static Labels only(Labels labels, List<String> names) {
        Map<String, String> kept = new TreeMap<>();
        names.forEach(name -> kept.put(name, labels.getOrEmpty(name)));
        return Labels.of(kept);
    }
}
