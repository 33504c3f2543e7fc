package io.gpuaas.allocation.serving;

import io.gpuaas.allocation.store.TokenCount;
import io.gpuaas.model.quantity.Tokens;

/** Adds up one model's engines, so that a prompt that a prefill pod and a decode pod both saw counts once. */
final class EngineTokens {
    private final long[] all = new long[TokenCount.KINDS];
    private final long[] prefill = new long[TokenCount.KINDS];

    /** Engines with no role that were sent nothing and hardly decoded. Beside one that was sent prompts, they prefill. */
    private final long[] senders = new long[TokenCount.KINDS];

    void add(long[] counts, boolean isPrefill) {
        TokenCount.add(all, counts);
        if (isPrefill) {
            TokenCount.add(prefill, counts);
        } else if (TokenCount.TRANSFERRED.in(counts) == 0
                && TokenCount.DECODE_MILLIS.in(counts) <= TokenCount.PREFILL_MILLIS.in(counts) / 100) {
            TokenCount.add(senders, counts);
        }
    }

    long sum(TokenCount what) {
        return what.in(all);
    }

    /**
     * A decode pod counts all of a prompt that it was sent as cached, if it counts transfers at all. So what was truly
     * cached is the prefill side's hits, and those of requests that stayed on the decode side. A prefill pod's one token
     * a request is thrown away.
     */
    Tokens total() {
        boolean hasRoles = TokenCount.INPUT.in(prefill) > 0;
        long[] first = hasRoles ? prefill : senders;
        long input = sum(TokenCount.INPUT) - TokenCount.INPUT.in(first);
        long cached = sum(TokenCount.CACHED) - TokenCount.CACHED.in(first);
        long transferred = sum(TokenCount.TRANSFERRED) - TokenCount.TRANSFERRED.in(first);
        long sent = hasRoles ? input : transferred == 0 ? 0 : Math.max(transferred, cached);
        long twice = Math.min(TokenCount.INPUT.in(first), sent);
        long cachedLocally = Math.max(
                0, Math.min(input - twice, cached >= transferred && transferred > 0 ? cached - twice : cached));
        return ModelTokens.tokens(
                sum(TokenCount.INPUT) - twice,
                TokenCount.CACHED.in(first) + cachedLocally,
                sum(TokenCount.OUTPUT) - TokenCount.OUTPUT.in(prefill));
    }
}
