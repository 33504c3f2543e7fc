package io.gpuaas.allocation.ledger.tokens;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.TokenCount;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.allocation.ledger.table.TokenRows;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Sums token rows by key and model. Where a model has log records, they replace its gateways' counters, and of two gateways one counts. */
public final class TokensByModel {
    /** A log dates a request by its start, and the Picker by the scrape after its end. */
    private static final long LAG_MILLIS = Duration.ofMinutes(5).toMillis();

    final Map<TokenKey, long[]> counted = new HashMap<>();

    /** By model, the gateway's counts that a log replaced. */
    final Map<String, long[]> replaced = new HashMap<>();

    /** For a model with frontends, what its engines counted while none of those ran. */
    final Map<TokenKey, long[]> unfronted = new HashMap<>();

    private final ModelNames names;
    private final Map<List<String>, String> models = new HashMap<>();

    public TokensByModel(List<TokenRows> tokens, Span window, ModelNames served, UnaryOperator<String> alias) {
        TokenRows.sum(tokens, window, (key, counts) -> counted.merge(key, counts, TokenCount::add));
        Map<String, Set<String>> requested = new HashMap<>();
        counted.keySet().stream()
                .filter(key -> key.source() != TokenKey.Source.ENGINE)
                .forEach(key -> requested
                        .computeIfAbsent(key.model(), it -> new HashSet<>())
                        .add(LogRole.of(key).group()));
        this.names = served.withRequested(requested, alias);
        if (Stream.of(TokenKey.Source.PICKER, TokenKey.Source.GATEWAY, TokenKey.Source.LOG)
                        .filter(source -> tokens.stream().anyMatch(rows -> rows.mayHave(source)))
                        .count()
                > 1) {
            replaceCounters(tokens, window);
        }
        if (counted.keySet().stream().anyMatch(key -> key.role().equals(TokenKey.FRONTEND))) {
            sumUnfronted(tokens, window);
        }
    }

    /** The model names that holders, engines and gateways use. */
    public ModelNames names() {
        return names;
    }

    String modelOf(TokenKey key) {
        return models.computeIfAbsent(
                List.of(key.model(), LogRole.of(key).group()), it -> names.of(it.get(0), it.get(1)));
    }

    private void sumUnfronted(List<TokenRows> tokens, Span window) {
        Map<TokenKey, Span> frontends = new HashMap<>();
        tokens.forEach(rows -> rows.forEach(window, (key, span, counts) -> {
            if (key.role().equals(TokenKey.FRONTEND)) {
                frontends.merge(key, span, Span::hull);
            }
        }));
        Map<String, List<Span>> fronted = new HashMap<>();
        frontends.forEach((key, span) ->
                fronted.computeIfAbsent(modelOf(key), it -> new ArrayList<>()).add(span));
        fronted.forEach((model, spans) -> window.without(Span.union(spans.stream()))
                .forEach(alone -> TokenRows.sum(tokens, alone, (key, counts) -> {
                    if (key.source() == TokenKey.Source.ENGINE && modelOf(key).equals(model)) {
                        unfronted.merge(key, counts, TokenCount::add);
                    }
                })));
    }

    private void replaceCounters(List<TokenRows> tokens, Span window) {
        Map<String, Map<String, List<Span>>> logged = timesOf(
                tokens,
                window,
                key -> key.source() == TokenKey.Source.LOG && !LogRole.of(key).isMarker());
        Map<String, Map<String, List<Span>>> picked = timesOf(
                tokens,
                window,
                key -> key.source() == TokenKey.Source.PICKER && !key.party().isEmpty());
        Map<String, Map<String, List<Span>>> routed =
                timesOf(tokens, window, key -> key.source() == TokenKey.Source.GATEWAY);
        counted.keySet().removeIf(key -> key.source().isGatewayCounter());
        tokens.forEach(rows -> rows.forEach(window, (key, span, counts) -> {
            // The Endpoint Picker goes before another gateway only while it names tenants.
            if (key.source() == TokenKey.Source.GATEWAY
                    ? !isIn(picked, key, span)
                    : key.source() == TokenKey.Source.PICKER && (isIn(picked, key, span) || !isIn(routed, key, span))) {
                TokenCount.add(
                        isIn(logged, key, span)
                                ? replaced.computeIfAbsent(modelOf(key), it -> new long[TokenCount.KINDS])
                                : counted.computeIfAbsent(key, it -> new long[TokenCount.KINDS]),
                        counts);
            }
        }));
    }

    private boolean isIn(Map<String, Map<String, List<Span>>> times, TokenKey key, Span row) {
        return times.getOrDefault(modelOf(key), Map.of()).entrySet().stream()
                .anyMatch(it -> MeteredPeriod.mayBeOneCluster(it.getKey(), key.cluster())
                        && Span.anyContains(it.getValue(), row.start()));
    }

    /** By model and cluster: on each UTC day, the quarter hours from the first such row to the last. */
    private Map<String, Map<String, List<Span>>> timesOf(
            List<TokenRows> tokens, Span window, Predicate<TokenKey> which) {
        record Logged(String model, String cluster, long day) {}
        Map<Logged, Span> hulls = new HashMap<>();
        tokens.forEach(rows -> rows.forEach(window, (key, span, counts) -> {
            if (which.test(key)) {
                hulls.merge(new Logged(modelOf(key), key.cluster(), rows.day()), span, Span::hull);
            }
        }));
        Map<String, Map<String, List<Span>>> times = new HashMap<>();
        hulls.forEach((it, hull) -> times.computeIfAbsent(it.model(), key -> new HashMap<>())
                .computeIfAbsent(it.cluster(), key -> new ArrayList<>())
                .add(ActivityCells.cellsOf(hull.widened(0, LAG_MILLIS))));
        return times;
    }
}
