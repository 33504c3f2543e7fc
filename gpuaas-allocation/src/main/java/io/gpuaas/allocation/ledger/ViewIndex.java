package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.Dimension.Condition;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds which of many views keep a held row, without trying each. A view is filed under the values of one of its
 * conditions, and there by its time.
 */
final class ViewIndex<T> {
    record View<T>(T name, Span span, List<Condition> conditions) {}

    private final Map<Dimension, Map<@Nullable String, Timeline<T>>> byValue = new HashMap<>();
    private final Timeline<T> withoutConditions = new Timeline<>();
    private final Timeline<T> none = new Timeline<>();

    ViewIndex(List<View<T>> views) {
        Map<Dimension, Set<@Nullable String>> named = new HashMap<>();
        views.forEach(view -> view.conditions()
                .forEach(it -> named.computeIfAbsent(it.dimension(), key -> new HashSet<>())
                        .addAll(it.values())));
        // The dimension with the most values tells views apart best.
        Comparator<Condition> telling = Comparator.comparing(
                it -> named.getOrDefault(it.dimension(), Set.of()).size());
        for (View<T> view : views.stream()
                .sorted(Comparator.comparing(View::span, Span.BY_START))
                .toList()) {
            view.conditions().stream()
                    .filter(it -> !(it.dimension() instanceof Dimension.OfTime))
                    .max(telling)
                    .ifPresentOrElse(it -> file(view, it), () -> withoutConditions.add(view));
        }
    }

    private void file(View<T> view, Condition condition) {
        Map<@Nullable String, Timeline<T>> timelines =
                byValue.computeIfAbsent(condition.dimension(), it -> new HashMap<>());
        condition
                .values()
                .forEach(value ->
                        timelines.computeIfAbsent(value, it -> new Timeline<>()).add(view));
    }

    /** Takes the part of a row in one period, and its time in each view that keeps some. */
    interface Visitor<T> {
        void visit(int row, int period, Map<T, Span> times);
    }

    void visitAll(RowScan scan, Visitor<T> visitor) {
        List<IntFunction<Timeline<T>>> lookups = new ArrayList<>();
        lookups.add(row -> withoutConditions);
        byValue.forEach((dimension, timelines) -> lookups.add(lookup(scan, dimension, timelines)));
        List<View<T>> candidates = new ArrayList<>();
        scan.visitAll((row, period, from, to, counted) -> {
            for (int i = 0; counted && i < lookups.size(); i++) {
                lookups.get(i).apply(row).addOverlapping(from, to, candidates);
            }
            if (!candidates.isEmpty()) {
                Map<T, Span> times = new LinkedHashMap<>();
                for (View<T> view : candidates) {
                    if (keeps(view, scan, row, period)) {
                        times.put(view.name(), view.span().within(new Span(from, to)));
                    }
                }
                candidates.clear();
                if (!times.isEmpty()) {
                    visitor.visit(row, period, times);
                }
            }
        });
    }

    private boolean keeps(View<T> view, RowScan scan, int row, int period) {
        for (Condition condition : view.conditions()) {
            if (!condition.values().contains(scan.value(condition.dimension(), row, period))) {
                return false;
            }
        }
        return true;
    }

    /** Finds the views filed under a row's value. It looks up each card share or value of a label only once. */
    private IntFunction<Timeline<T>> lookup(
            RowScan scan, Dimension dimension, Map<@Nullable String, Timeline<T>> timelines) {
        HoldingTable table = scan.table;
        int count =
                dimension instanceof Dimension.OfOwner ? Dimension.OfOwner.idCount(table) + 1 : scan.cardShares.size();
        List<@Nullable Timeline<T>> known = new ArrayList<>(Collections.<@Nullable Timeline<T>>nCopies(count, null));
        return row -> {
            int id = dimension instanceof Dimension.OfOwner label
                    ? label.valueId(table.owner(row), table) + 1
                    : table.cardShare(row);
            Timeline<T> timeline = known.get(id);
            if (timeline == null) {
                timeline = timelines.getOrDefault(scan.value(dimension, row, 0), none);
                known.set(id, timeline);
            }
            return timeline;
        };
    }

    /** Views in the order of their starts. */
    private static final class Timeline<T> {
        private final List<View<T>> views = new ArrayList<>();

        /** The latest end of any view up to each one. */
        private long[] reaches = new long[1];

        void add(View<T> view) {
            int index = views.size();
            reaches = index < reaches.length ? reaches : Arrays.copyOf(reaches, 2 * index);
            reaches[index] = Math.max(view.span().end(), index == 0 ? Long.MIN_VALUE : reaches[index - 1]);
            views.add(view);
        }

        void addOverlapping(long from, long to, List<View<T>> found) {
            // Any index of an equal reach will do, since views that end at the start do not overlap.
            int first = Arrays.binarySearch(reaches, 0, views.size(), from);
            for (int i = first < 0 ? -first - 1 : first;
                    i < views.size() && views.get(i).span().start() < to;
                    i++) {
                if (views.get(i).span().end() > from) {
                    found.add(views.get(i));
                }
            }
        }
    }
}
