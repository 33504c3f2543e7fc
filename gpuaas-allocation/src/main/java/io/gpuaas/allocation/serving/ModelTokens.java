package io.gpuaas.allocation.serving;

import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.TokenCount;
import io.gpuaas.allocation.store.TokenKey;
import io.gpuaas.allocation.store.TokenRows;
import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.model.quantity.Tokens;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * One model's tokens in a window, as its engines and as its gateway counted them.
 *
 * @param engine empty if no engine of the model was heard
 * @param tenants by name, with "" for requests that named none; empty if no gateway was heard
 * @param isFolded whether the Endpoint Picker counted some tenants as {@code other}
 * @param cardless the engines that made tokens and are on no card; "" for one whose pod is not named
 */
public record ModelTokens(
        Optional<Tokens> engine,
        long prefillMillis,
        long decodeMillis,
        SortedMap<String, Tokens> tenants,
        boolean isFolded,
        SortedSet<String> cardless) {

    public static final ModelTokens NONE =
            new ModelTokens(Optional.empty(), 0, 0, new TreeMap<>(), false, new TreeSet<>());

    /** By model. On a day for which a model has logs, they stand in for the Endpoint Picker. */
    public static SortedMap<String, ModelTokens> of(
            Books books, Span window, Replicas replicas, UnaryOperator<String> alias) {
        boolean hasPicker = books.tokens().stream().anyMatch(rows -> rows.mayHave(TokenKey.Source.PICKER));
        Map<TokenKey, long[]> sums = new HashMap<>();
        for (List<TokenRows> ofDay : books.tokens().stream()
                .collect(Collectors.groupingBy(rows -> hasPicker ? rows.day() : 0))
                .values()) {
            Set<String> logged = new HashSet<>();
            Map<TokenKey, long[]> picked = new HashMap<>();
            TokenRows.sum(ofDay, window, (key, counts) -> {
                if (key.source() == TokenKey.Source.LOG) {
                    logged.add(alias.apply(key.model()));
                }
                (key.source() == TokenKey.Source.PICKER ? picked : sums).merge(key, counts, ModelTokens::add);
            });
            picked.keySet().removeIf(key -> logged.contains(alias.apply(key.model())));
            picked.forEach((key, counts) -> sums.merge(key, counts, ModelTokens::add));
        }
        SortedMap<String, ModelTokens> models = new TreeMap<>();
        sums.entrySet().stream()
                .collect(Collectors.groupingBy(it -> alias.apply(it.getKey().model())))
                .forEach((model, own) -> models.put(model, of(own, replicas)));
        return models;
    }

    private static long[] add(long[] sum, long[] counts) {
        Arrays.setAll(sum, i -> Math.addExact(sum[i], counts[i]));
        return sum;
    }

    private static ModelTokens of(List<Map.Entry<TokenKey, long[]>> own, Replicas replicas) {
        Map<String, long[]> tenants = new HashMap<>();
        SortedSet<String> cardless = new TreeSet<>();
        long[] all = new long[TokenCount.KINDS];
        long[] prefill = new long[TokenCount.KINDS];
        long[] untransferred = new long[TokenCount.KINDS];
        boolean hasEngine = false;
        boolean isFolded = false;
        for (Map.Entry<TokenKey, long[]> entry : own) {
            TokenKey key = entry.getKey();
            long[] counts = entry.getValue();
            if (key.source() != TokenKey.Source.ENGINE) {
                add(tenants.computeIfAbsent(key.party(), it -> new long[TokenCount.KINDS]), counts);
                isFolded |=
                        key.source() == TokenKey.Source.PICKER && key.party().equals(GatewayMetrics.OTHER_TENANTS);
                continue;
            }
            hasEngine = true;
            add(all, counts);
            add(prefill, replicas.isPrefill(key) ? counts : new long[TokenCount.KINDS]);
            add(untransferred, TokenCount.TRANSFERRED.in(counts) == 0 ? counts : new long[TokenCount.KINDS]);
            if (!replicas.holdsCards(key) && TokenCount.OUTPUT.in(counts) + TokenCount.INPUT.in(counts) > 0) {
                cardless.add(key.party());
            }
        }
        SortedMap<String, Tokens> byTenant = new TreeMap<>();
        tenants.forEach((tenant, counts) -> byTenant.put(
                tenant,
                tokens(TokenCount.INPUT.in(counts), TokenCount.CACHED.in(counts), TokenCount.OUTPUT.in(counts))));
        return new ModelTokens(
                hasEngine ? Optional.of(ofEngines(all, prefill, untransferred)) : Optional.empty(),
                TokenCount.PREFILL_MILLIS.in(all),
                TokenCount.DECODE_MILLIS.in(all),
                byTenant,
                isFolded,
                cardless);
    }

    /**
     * A decode pod counts again the prompt that a prefill pod sent it. Transfers may also come from an outside cache, so
     * no more is taken off than other pods computed. A prefill pod's one token a request is thrown away.
     */
    private static Tokens ofEngines(long[] all, long[] prefill, long[] untransferred) {
        long input = TokenCount.INPUT.in(all);
        long transferred = TokenCount.TRANSFERRED.in(all);
        long twice = transferred > 0
                ? Math.min(transferred, TokenCount.INPUT.in(untransferred))
                : Math.min(TokenCount.INPUT.in(prefill), input - TokenCount.INPUT.in(prefill));
        long cachedTwice = transferred > 0 ? twice : 0;
        return tokens(
                input - twice,
                Math.max(0, TokenCount.CACHED.in(all) - cachedTwice),
                TokenCount.OUTPUT.in(all) - TokenCount.OUTPUT.in(prefill));
    }

    /** The two counters are not read in one instant. */
    private static Tokens tokens(long input, long cached, long output) {
        return Tokens.of(input, output).withCached(Math.min(cached, input));
    }
}
