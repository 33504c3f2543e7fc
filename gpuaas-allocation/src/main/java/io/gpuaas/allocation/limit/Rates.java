package io.gpuaas.allocation.limit;

import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.ConsumptionProbe;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A tenant's buckets of requests and of tokens, either of which it may lack. */
record Rates(@Nullable Bucket requests, @Nullable Bucket tokens, long mostTokens) {
    /** Makes a bucket, given a letter for its kind. */
    static Rates of(Limits limits, BiFunction<String, Bandwidth, Bucket> maker) {
        BiFunction<String, OptionalLong, Optional<Bucket>> bucket = (kind, limit) -> limit.stream()
                .mapToObj(it -> maker.apply(kind, evenly(it, Duration.ofMinutes(1))))
                .findFirst();
        return new Rates(
                bucket.apply("r", limits.requestsPerMinute()).orElse(null),
                bucket.apply("t", limits.tokensPerMinute()).orElse(null),
                limits.tokensPerMinute().orElse(Long.MAX_VALUE));
    }

    static Bandwidth evenly(long amount, Duration period) {
        return Bandwidth.builder().capacity(amount).refillGreedy(amount, period).build();
    }

    /** Takes from both or from neither. */
    void take(Permit permit) {
        if (permit.reserved > mostTokens || (requests != null && !requests.tryConsume(1))) {
            refuse(permit, Permit.Refusal.REQUESTS);
        } else if (tokens != null && !takesTokens(tokens, permit)) {
            if (requests != null) {
                requests.addTokens(1);
            }
            refuse(permit, Permit.Refusal.TOKENS);
        }
    }

    /** A request that reserves nothing still waits until the tenant is out of debt. */
    private boolean takesTokens(Bucket tokens, Permit permit) {
        if (permit.reserved == 0) {
            return tokens.getAvailableTokens() > 0;
        }
        ConsumptionProbe probe = tokens.tryConsumeAndReturnRemaining(permit.reserved);
        permit.headroom = mostTokens - probe.getRemainingTokens();
        return probe.isConsumed();
    }

    /** Refuses, and takes nothing, if a rate would not let it in now. */
    void check(Permit permit) {
        if (permit.reserved > mostTokens) {
            permit.refuse(Permit.Refusal.TOO_LARGE, Long.MAX_VALUE);
        } else {
            check(permit, requests, 1, Permit.Refusal.REQUESTS);
            check(permit, tokens, Math.max(1, permit.reserved), Permit.Refusal.TOKENS);
        }
    }

    private static void check(Permit permit, @Nullable Bucket bucket, long amount, Permit.Refusal reason) {
        long wait = bucket == null ? 0 : bucket.estimateAbilityToConsume(amount).getNanosToWaitForRefill();
        if (wait > 0) {
            permit.refuse(reason, wait);
        }
    }

    private void refuse(Permit permit, Permit.Refusal reason) {
        permit.refuse(reason, 1);
        check(permit);
    }

    void settle(Permit permit, long used, long now) {
        long more = used - permit.reserved;
        if (tokens != null && more < 0) {
            // What the refill could have replaced is not given twice, or permits that are kept open would bank tokens.
            long refund = Math.min(-more, permit.headroom - mostTokens * Math.min(now - permit.start, 60_000) / 60_000);
            if (refund > 0) {
                tokens.addTokens(refund);
            }
        } else if (tokens != null && more > 0) {
            // Bucket4j refuses a debt that takes centuries to pay off. A day's is enough.
            tokens.consumeIgnoringRateLimits(Math.min(more, 1440 * mostTokens));
        }
    }
}
