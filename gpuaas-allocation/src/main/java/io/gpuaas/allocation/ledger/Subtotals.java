package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.Dimension.Condition;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A view's sums between each two of some times. They answer for any window from one of those times to another. */
final class Subtotals {
    private final Tables tables;
    private final List<Condition> conditions;
    private final Periods cuts;
    private final Map<List<String>, Grouping> groupings = new HashMap<>();

    Subtotals(Tables tables, List<Condition> conditions, Periods cuts) {
        this.tables = tables;
        this.conditions = conditions;
        this.cuts = cuts;
    }

    boolean areCutAtAll(Periods wanted) {
        return Arrays.stream(wanted.edges()).allMatch(cuts::isCutAt);
    }

    /** Sums by each of these lists of dimensions, in one pass, unless that was done before. */
    synchronized void prepare(List<List<String>> wanted) {
        Map<List<String>, Grouping> added = new HashMap<>();
        wanted.stream()
                .filter(names -> !groupings.containsKey(names))
                .forEach(names -> added.put(names, new Grouping(tables.dimensions(names), conditions, cuts)));
        if (!added.isEmpty()) {
            tables.during(cuts.span()).forEach(table -> added.values().forEach(it -> it.add(table)));
            groupings.putAll(added);
        }
    }

    synchronized Subtotals keeping(List<List<String>> wanted) {
        Subtotals fewer = new Subtotals(tables, conditions, cuts);
        wanted.forEach(names -> fewer.groupings.put(names, by(names)));
        return fewer;
    }

    synchronized Grouping by(List<String> names) {
        prepare(List.of(names));
        return Objects.requireNonNull(groupings.get(names));
    }
}
