package io.gpuaas.allocation.serving;

import io.gpuaas.allocation.store.Extent;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.Stretch;
import io.gpuaas.allocation.store.TokenCount;
import io.gpuaas.allocation.store.TokenKey;
import io.gpuaas.allocation.store.TokenRows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Sums token rows by key. Where a model has log records, they stand in for the Endpoint Picker's counts. */
final class Gateways {
    /** A log dates a request by its start, and the Picker by the scrape after its end. */
    private static final long LAG = Duration.ofMinutes(5).toMillis();

    final Map<TokenKey, long[]> counted = new HashMap<>();

    /** By model, what the Picker counted while a log stood in. */
    final Map<String, long[]> replaced = new HashMap<>();

    Gateways(List<TokenRows> tokens, Span window, UnaryOperator<String> alias) {
        if (Stream.of(TokenKey.Source.PICKER, TokenKey.Source.LOG)
                .anyMatch(source -> tokens.stream().noneMatch(rows -> rows.mayHave(source)))) {
            TokenRows.sum(tokens, window, (key, counts) -> counted.merge(key, counts, TokenCount::add));
            return;
        }
        Map<String, Map<String, List<Span>>> logged = loggedTimes(tokens, window, alias);
        tokens.forEach(rows -> rows.forEach(window, (key, span, counts) -> {
            String model = alias.apply(key.model());
            boolean isReplaced = key.source() == TokenKey.Source.PICKER
                    && logged.getOrDefault(model, Map.of()).entrySet().stream()
                            .anyMatch(it -> Extent.mayBeOneCluster(it.getKey(), key.cluster())
                                    && Span.anyContains(it.getValue(), span.start()));
            TokenCount.add(
                    isReplaced
                            ? replaced.computeIfAbsent(model, it -> new long[TokenCount.KINDS])
                            : counted.computeIfAbsent(key, it -> new long[TokenCount.KINDS]),
                    counts);
        }));
    }

    /** By model and cluster: on each UTC day, the quarter hours from its first record to its last. */
    private static Map<String, Map<String, List<Span>>> loggedTimes(
            List<TokenRows> tokens, Span window, UnaryOperator<String> alias) {
        record Logged(String model, String cluster, long day) {}
        Map<Logged, Span> hulls = new HashMap<>();
        tokens.forEach(rows -> rows.forEach(window, (key, span, counts) -> {
            if (key.source() == TokenKey.Source.LOG) {
                hulls.merge(new Logged(alias.apply(key.model()), key.cluster(), rows.day()), span, Span::hull);
            }
        }));
        Map<String, Map<String, List<Span>>> times = new HashMap<>();
        hulls.forEach((it, hull) -> times.computeIfAbsent(it.model(), key -> new HashMap<>())
                .computeIfAbsent(it.cluster(), key -> new ArrayList<>())
                .add(Stretch.cellsOf(hull.widened(0, LAG))));
        return times;
    }
}
