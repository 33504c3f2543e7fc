package io.gpuaas.allocation.limit;

import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.text.Texts;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The answer to one request. If it is granted, settle it after the response, and close it whatever happens. Thread-safe. */
public final class Permit implements AutoCloseable {
    /** The limit that a request would break. */
    public enum Refusal {
        /** The requests a minute are used up. */
        REQUESTS,
        /** Too few of the tokens a minute are left for what it reserves. */
        TOKENS,
        /** The tenant has as many requests open as it may. */
        CONCURRENCY,
        /** It reserves more than a whole minute's tokens, so no retry can succeed. */
        TOO_LARGE
    }

    private static final Duration CONCURRENCY_RETRY = Duration.ofSeconds(1);

    final String tenant;
    final long reserved;

    /** When the request arrived, in milliseconds of the {@link MonotonicClock}. */
    final long start;

    final long wallClockStart;

    // The allowance sets these fields, either under its lock or before the permit is returned.
    @Nullable
    Allowance holder;

    @Nullable
    Permit earlier;

    @Nullable
    Permit later;

    int slot;

    /** How far the bucket of tokens was from full, once this request had reserved. */
    long headroom;

    /** The part of the reservation that the bucket of tokens has not been charged. */
    long deferred;

    private final TenantLimiter limiter;
    private @Nullable Refusal refusal;
    private long waitNanos;
    private boolean isClosed;
    private boolean isSettled;

    Permit(TenantLimiter limiter, String tenant, long reserved, long start, long wallClockStart) {
        this.wallClockStart = wallClockStart;
        this.limiter = limiter;
        this.tenant = tenant;
        this.reserved = reserved;
        this.start = start;
    }

    /** If there are several reasons, the one with the longest wait wins. */
    void refuse(Refusal reason, long nanos) {
        if (refusal == null || nanos > waitNanos) {
            refusal = reason;
            waitNanos = nanos;
        }
    }

    /** Only one caller gets the deferred tokens, even if close and settle race. Most permits have none to lock for. */
    long takeDeferred() {
        if (deferred == 0) {
            return 0;
        }
        synchronized (this) {
            long taken = deferred;
            deferred = 0;
            return taken;
        }
    }

    void refuseForConcurrency() {
        refuse(Refusal.CONCURRENCY, CONCURRENCY_RETRY.toNanos());
    }

    /** Whether the request may go ahead. Closing the permit does not change this. */
    public boolean isGranted() {
        return refusal == null;
    }

    /** Empty if it is granted. Of several reasons, it is the one with the longest wait. */
    public Optional<Refusal> refusal() {
        return Optional.ofNullable(refusal);
    }

    /**
     * The wait in whole seconds, for {@code Retry-After}, until the rates would allow this request. For a concurrency
     * refusal it is a guess of one second. Empty if the request is granted or too large.
     */
    public Optional<Duration> retryAfter() {
        return refusal()
                .filter(it -> it != Refusal.TOO_LARGE)
                .map(it -> Duration.ofSeconds((waitNanos - 1) / 1_000_000_000 + 1));
    }

    /**
     * Closes this permit, charges the used tokens in place of the reserved ones, and emits a usage record. It works
     * even if the permit was closed or abandoned. For a request that used nothing, give {@link Tokens#NONE}.
     *
     * @throws IllegalStateException if it was refused, or is settled already
     */
    public void settle(String model, Tokens used) {
        settle(model, used, Optional.empty());
    }

    /** As {@link #settle(String, Tokens)}, with an id by which billing counts a repeated record once. */
    public void settle(String model, Tokens used, String requestId) {
        settle(model, used, Optional.of(requestId));
    }

    private void settle(String model, Tokens used, Optional<String> requestId) {
        // Check before marking it settled, so that the caller can try again and the request is still billed.
        Objects.requireNonNull(model, "model");
        Objects.requireNonNull(used, "used");
        synchronized (this) {
            if (isSettled || refusal != null) {
                throw new IllegalStateException(
                        isSettled ? "This permit is settled already" : "This request was refused");
            }
            isSettled = true;
        }
        limiter.settle(this, model, used, requestId);
    }

    /** Frees the concurrency slot. Unless the permit is settled, the reserved tokens stay charged and nothing is billed. */
    @Override
    public void close() {
        synchronized (this) {
            if (isClosed) {
                return;
            }
            isClosed = true;
        }
        try {
            if (deferred > 0) {
                limiter.chargeReservation(this);
            }
        } finally {
            if (holder != null) {
                holder.release(this);
            }
        }
    }

    @Override
    public String toString() {
        String retry =
                retryAfter().map(it -> ", retry after " + Texts.duration(it)).orElse("");
        return refusal == null ? "granted" : "refused: " + refusal + retry;
    }
}
