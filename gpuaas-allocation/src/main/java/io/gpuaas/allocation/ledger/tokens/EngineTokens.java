package io.gpuaas.allocation.ledger.tokens;

import io.gpuaas.allocation.ledger.table.TokenCount;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.model.quantity.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sums one model's engines, counting a request once even if a frontend, a prefill pod and a decode pod all saw it. */
final class EngineTokens {
    /** vLLM's prefill and decode times show whether it decodes. Of other engines the ledger has the requests, or else 0. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Engine(long[] counts, String role, List<String> place, long requests) implements PrefillPool.Engine {
        @Override
        public boolean stopsAtFirstToken() {
            return (isTimed() || requests > 0) && showsNoDecoding();
        }

        @Override
        public boolean showsNoDecoding() {
            return requests > 0
                    ? PrefillPool.isAtMostAbout(TokenCount.OUTPUT.in(counts), requests)
                    : TokenCount.DECODE_MILLIS.in(counts) <= TokenCount.PREFILL_MILLIS.in(counts) / 100
                            && (isTimed() || transferred().isEmpty());
        }

        private boolean isTimed() {
            return TokenCount.PREFILL_MILLIS.in(counts) > 0;
        }

        @Override
        public long load() {
            return TokenCount.INPUT.in(counts);
        }

        /** A ledger cannot distinguish a counter at zero from a missing one. */
        @Override
        public OptionalLong transferred() {
            long tokens = TokenCount.TRANSFERRED.in(counts);
            return tokens == 0 ? OptionalLong.empty() : OptionalLong.of(tokens);
        }
    }

    private final Map<TokenKey, long[]> counts = new LinkedHashMap<>();
    private final Map<TokenKey, long[]> unfronted = new LinkedHashMap<>();
    private final ServedModels servedModels;

    EngineTokens(ServedModels servedModels) {
        this.servedModels = servedModels;
    }

    void add(TokenKey key, long[] own) {
        counts.put(key, own);
    }

    long sum(TokenCount what) {
        return counts.values().stream().mapToLong(what::in).sum();
    }

    /** Adds what an engine counted while its model had no frontend. It is part of what {@link #add} was given. */
    void addUnfronted(TokenKey key, long[] own) {
        unfronted.put(key, own);
    }

    Tokens total() {
        List<Engine> counting = new ArrayList<>(enginesOf(unfronted));
        long cachedBehind = 0;
        for (Frontends.Group<Engine> group : groups()) {
            boolean isFronted = group.frontendsCount(some -> total(some).output());
            counting.addAll(isFronted ? group.frontends() : group.engines());
            // A frontend has no count of cached tokens unless its workers report them.
            cachedBehind += isFronted && total(group.frontends()).cached() == 0
                    ? total(group.engines()).cached()
                    : 0;
        }
        Tokens total = total(counting);
        return ModelTokens.tokens(total.input(), total.cached() + cachedBehind, total.output());
    }

    /** Whether a frontend counted clearly more than the engines behind it, so that some of those were not scraped. */
    boolean lacksWorkers() {
        return groups().stream()
                .anyMatch(it -> !it.engines().isEmpty()
                        && !PrefillPool.isAtMostAbout(
                                total(it.frontends()).output(),
                                total(it.engines()).output())
                        && total(it.engines()).output() > 0);
    }

    private List<Frontends.Group<Engine>> groups() {
        Map<TokenKey, long[]> fronted = new LinkedHashMap<>(counts);
        unfronted.forEach((key, own) -> fronted.computeIfPresent(
                key,
                (any, all) -> IntStream.range(0, all.length)
                        .mapToLong(i -> Math.max(0, all[i] - own[i]))
                        .toArray()));
        return Frontends.groups(enginesOf(fronted), Engine::place);
    }

    private List<Engine> enginesOf(Map<TokenKey, long[]> some) {
        Map<TokenKey, Long> requests = new HashMap<>();
        some.forEach((key, own) ->
                key.dialect().ifPresent(it -> requests.merge(key.withRole(""), TokenKey.REQUESTS.in(own), Long::sum)));
        List<Engine> engines = new ArrayList<>();
        some.forEach((key, own) -> {
            if (key.dialect().isEmpty()) {
                engines.add(new Engine(
                        own,
                        servedModels.roleOf(key),
                        List.of(key.cluster(), key.party().replaceFirst("/.*", "")),
                        requests.getOrDefault(key.withRole(""), 0L)));
            }
        });
        return engines;
    }

    private static long[] sum(Stream<Engine> some) {
        long[] sum = new long[TokenCount.KINDS];
        some.forEach(it -> TokenCount.add(sum, it.counts));
        return sum;
    }

    /**
     * A decode pod that counts transfers reports every transferred prompt as cached. So the real cache hits are those
     * of the prefill side, plus those of requests that stayed on the decode side. The one output token per request that
     * a prefill pod generates is discarded.
     */
    private static Tokens total(List<Engine> engines) {
        long[] all = sum(engines.stream());
        List<Engine> pool = PrefillPool.among(engines);
        long[] prefill = sum(pool.stream());
        long input = TokenCount.INPUT.in(all) - TokenCount.INPUT.in(prefill);
        // An engine of a dialect repeats the prefill side's hits when it decodes.
        long repeated = Math.min(
                TokenCount.CACHED.in(prefill),
                TokenCount.CACHED.in(sum(engines.stream().filter(it -> it.requests() > 0 && !pool.contains(it)))));
        long cached = TokenCount.CACHED.in(all) - TokenCount.CACHED.in(prefill) - repeated;
        long transferred = TokenCount.TRANSFERRED.in(all) - TokenCount.TRANSFERRED.in(prefill);
        boolean isLabelled = pool.stream().anyMatch(PrefillPool::isLabelled);
        long sent = isLabelled || transferred == 0 ? input : Math.max(transferred, cached);
        long countedTwice = Math.min(TokenCount.INPUT.in(prefill), sent);
        long cachedLocally = Math.max(
                0,
                Math.min(
                        input - countedTwice,
                        cached >= transferred && transferred > 0 ? cached - countedTwice : cached));
        long discarded = TokenCount.OUTPUT.in(
                sum(pool.stream().filter(it -> PrefillPool.isLabelled(it) || it.stopsAtFirstToken())));
        return ModelTokens.tokens(
                TokenCount.INPUT.in(all) - countedTwice,
                TokenCount.CACHED.in(prefill) + cachedLocally,
                TokenCount.OUTPUT.in(all) - discarded);
    }
}
