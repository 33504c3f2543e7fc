package io.gpuaas.allocation.ledger.tokens;

import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.TokenCount;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.time.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * One model's tokens in a window, as counted by its engines and by its gateway.
 *
 * @param engine empty if no engine of the model was scraped
 * @param tenants by name, with "" for requests with no tenant; empty if there is no gateway data
 * @param byName for each tenant that used another name for the model, its tokens by requested name
 * @param unlogged how many more output tokens the Endpoint Picker counted than the logs that replace its counts
 * @param folded the tokens that the Endpoint Picker counted as {@code other}, which are included in the tenant ""
 * @param cardless the engines that have tokens but hold no card; "" for one with no pod name
 * @param logged the request counts of the logs
 * @param incomplete the request counts of each tenant that has a record with a missing token count
 */
public record ModelTokens(
        Optional<Tokens> engine,
        long prefillMillis,
        long decodeMillis,
        SortedMap<String, Tokens> tenants,
        Map<String, Map<RequestedName, Tokens>> byName,
        long unlogged,
        Tokens folded,
        SortedSet<String> cardless,
        RequestCounts logged,
        Map<String, RequestCounts> incomplete) {

    /** A gateway's name for a model, and the model group that it was requested through, or "". */
    public record RequestedName(String model, String group) {}

    public static final ModelTokens NONE = new ModelTokens(
            Optional.empty(),
            0,
            0,
            new TreeMap<>(),
            Map.of(),
            0,
            Tokens.NONE,
            new TreeSet<>(),
            RequestCounts.NONE,
            Map.of());

    /** The total that the gateway counted. */
    public Tokens gateway() {
        return tenants.values().stream().reduce(Tokens.NONE, Tokens::plus);
    }

    /** The tokens of each model in a window. */
    public static SortedMap<String, ModelTokens> of(
            HoldingTable table, Span window, ServedModels servedModels, UnaryOperator<String> alias) {
        return of(new TokensByModel(table.tokens(), window, servedModels.names(), alias), servedModels);
    }

    /** The tokens of each model. */
    public static SortedMap<String, ModelTokens> of(TokensByModel sums, ServedModels servedModels) {
        SortedMap<String, ModelTokens> models = new TreeMap<>();
        sums.counted.entrySet().stream()
                .filter(it -> !it.getKey().role().equals(TokenKey.NEARBY))
                .collect(Collectors.groupingBy(it -> sums.modelOf(it.getKey())))
                .forEach((model, own) -> models.put(model, of(model, own, sums, servedModels)));
        return models;
    }

    private static ModelTokens of(
            String model, List<Map.Entry<TokenKey, long[]>> own, TokensByModel sums, ServedModels servedModels) {
        SortedMap<String, Tokens> tenants = new TreeMap<>();
        Map<String, Map<RequestedName, Tokens>> byName = new HashMap<>();
        own.stream()
                .map(Map.Entry::getKey)
                .filter(key ->
                        !key.model().equals(model) || !LogRole.of(key).group().isEmpty())
                .forEach(key -> byName.put(key.party(), new HashMap<>()));
        SortedSet<String> cardless = new TreeSet<>();
        Map<String, RequestCounts> incomplete = new HashMap<>();
        own.stream()
                .map(Map.Entry::getKey)
                .filter(key -> LogRole.of(key).isMarker())
                .forEach(key -> incomplete.put(key.party(), RequestCounts.NONE));
        RequestCounts complete = RequestCounts.NONE;
        EngineTokens engines = new EngineTokens(servedModels);
        long unlogged = TokenCount.OUTPUT.in(sums.replaced.getOrDefault(model, new long[TokenCount.KINDS]));
        boolean hasEngine = false;
        Tokens folded = Tokens.NONE;
        for (Map.Entry<TokenKey, long[]> entry : own) {
            TokenKey key = entry.getKey();
            LogRole role = LogRole.of(key);
            long[] counts = entry.getValue();
            Tokens tokens =
                    tokens(TokenCount.INPUT.in(counts), TokenCount.CACHED.in(counts), TokenCount.OUTPUT.in(counts));
            if (key.source() == TokenKey.Source.LOG) {
                RequestCounts requests = RequestCounts.of(role, LogRole.REQUESTS.in(counts), tokens);
                if (incomplete.computeIfPresent(key.party(), (tenant, sum) -> sum.plus(requests)) == null) {
                    complete = complete.plus(requests);
                }
            }
            if (key.source() == TokenKey.Source.ENGINE) {
                hasEngine = true;
                engines.add(key, counts);
                Optional.ofNullable(sums.unfronted.get(key)).ifPresent(it -> engines.addUnfronted(key, it));
                if (!servedModels.holdsCards(key)
                        && !key.role().equals(TokenKey.FRONTEND)
                        && !tokens.equals(Tokens.NONE)) {
                    cardless.add(key.party());
                }
            } else if (key.source() == TokenKey.Source.PICKER && key.party().equals(GatewayMetrics.OTHER_TENANTS)) {
                tenants.merge("", tokens, Tokens::plus);
                folded = folded.plus(tokens);
            } else if (!role.isMarker()) {
                tenants.merge(key.party(), tokens, Tokens::plus);
                Optional.ofNullable(byName.get(key.party()))
                        .ifPresent(it -> it.merge(new RequestedName(key.model(), role.group()), tokens, Tokens::plus));
                unlogged -= key.source() == TokenKey.Source.LOG ? tokens.output() : 0;
            }
        }
        if (engines.lacksWorkers()) {
            cardless.add("workers that its frontend counts and that are not scraped");
        }
        incomplete.replaceAll((tenant, requests) -> requests.nonNegative());
        return new ModelTokens(
                hasEngine ? Optional.of(engines.total()) : Optional.empty(),
                engines.sum(TokenCount.PREFILL_MILLIS),
                engines.sum(TokenCount.DECODE_MILLIS),
                tenants,
                byName,
                Math.max(0, unlogged),
                folded,
                cardless,
                incomplete.values().stream().reduce(complete, RequestCounts::plus),
                incomplete);
    }

    /** Caps cached tokens at input tokens, because the two counters are not read atomically. */
    static Tokens tokens(long input, long cached, long output) {
        return Tokens.of(input, output).withCached(Math.min(cached, input));
    }
}
