package io.gpuaas.allocation.limit;

import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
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
        } else if (tokens != null && !takesTokens(tokens, permit.reserved)) {
            if (requests != null) {
                requests.addTokens(1);
            }
            refuse(permit, Permit.Refusal.TOKENS);
        }
    }

    /** A request that reserves nothing still waits until the tenant is out of debt. */
    private static boolean takesTokens(Bucket tokens, long amount) {
        return amount == 0 ? tokens.getAvailableTokens() > 0 : tokens.tryConsume(amount);
    }

    private void refuse(Permit permit, Permit.Refusal reason) {
        permit.refuse(reason, 1);
        addWaits(permit);
    }

    /** For a request that is refused, so that it is told the longest wait. */
    void addWaits(Permit permit) {
        if (permit.reserved > mostTokens) {
            permit.refuse(Permit.Refusal.TOO_LARGE, Long.MAX_VALUE);
            return;
        }
        if (requests != null) {
            permit.refuse(
                    Permit.Refusal.REQUESTS,
                    requests.estimateAbilityToConsume(1).getNanosToWaitForRefill());
        }
        if (tokens != null) {
            permit.refuse(
                    Permit.Refusal.TOKENS,
                    tokens.estimateAbilityToConsume(Math.max(1, permit.reserved))
                            .getNanosToWaitForRefill());
        }
    }

    void adjust(long more) {
        if (tokens != null && more < 0) {
            tokens.addTokens(-more);
        } else if (tokens != null && more > 0) {
            // Bucket4j refuses a debt that takes centuries to pay off. A day's is enough.
            tokens.consumeIgnoringRateLimits(Math.min(more, 1440 * mostTokens));
        }
    }
}
