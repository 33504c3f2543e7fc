package io.gpuaas.cost.rate;

import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.value.Internal;
import java.util.List;
import java.util.Locale;

/** Matches names against the patterns of a pool. */
@Internal
public final class NodePatterns {
    private NodePatterns() {}

    /** Whether a node fits the pool's patterns, in any letter case. A name that is not known is "". */
    public static boolean has(NodePool pool, String cluster, String node) {
        return has(pool, cluster, node, Labels.of());
    }

    static boolean has(NodePool pool, String cluster, String node, Labels labels) {
        return hasNames(pool, cluster, node)
                && pool.labels().entrySet().stream()
                        .allMatch(wanted -> labels.asMap().entrySet().stream()
                                .anyMatch(it -> LabelNames.areAlike(it.getKey(), wanted.getKey())
                                        && anyFits(List.of(wanted.getValue()), it.getValue())));
    }

    static boolean hasNames(NodePool pool, String cluster, String node) {
        return anyFits(pool.clusters(), cluster) && anyFits(pool.nodes(), node);
    }

    private static boolean anyFits(List<String> patterns, String name) {
        return patterns.isEmpty()
                || patterns.stream().anyMatch(it -> fits(it.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT)));
    }

    /** Matches each piece between stars at its first occurrence, so no backtracking is needed. */
    private static boolean fits(String pattern, String name) {
        String[] pieces = pattern.split("\\*", -1);
        int at = name.startsWith(pieces[0]) ? pieces[0].length() : -1;
        for (int i = 1; i < pieces.length - 1 && at >= 0; i++) {
            int found = name.indexOf(pieces[i], at);
            at = found < 0 ? -1 : found + pieces[i].length();
        }
        String last = pieces[pieces.length - 1];
        return pieces.length == 1
                ? at == name.length()
                : at >= 0 && name.endsWith(last) && at <= name.length() - last.length();
    }
}
