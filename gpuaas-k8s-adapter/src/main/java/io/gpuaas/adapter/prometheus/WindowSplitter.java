package io.gpuaas.adapter.prometheus;

import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Halves a window again and again while the server rejects it as too large. Thread-safe. */
final class WindowSplitter {
    /** A request that is too large at this length has too many series, so halving it further would not help. */
    private static final long MIN_WINDOW_MILLIS = Duration.ofMinutes(1).toMillis();

    /** Azure takes 32 days, and a request reaches a little past its window. */
    static final long MAX_QUERY_MILLIS = Duration.ofDays(31).toMillis();

    interface Read {
        void of(Window part) throws ErrorResponse;
    }

    /** Each request's shortest rejected window, in milliseconds. Trying it again would be costly for the server. */
    private final Map<Object, Long> refused = new ConcurrentHashMap<>();

    /** The same for a query, which begins no longer than any store takes. */
    void readBounded(Object requestKey, Window window, Read read) throws ErrorResponse {
        readInPieces(requestKey, window, MAX_QUERY_MILLIS, read);
    }

    void readInPieces(Object requestKey, Window window, long maxMillis, Read read) throws ErrorResponse {
        Span span = Span.of(window);
        for (long start = span.start(); start < span.end(); start += maxMillis) {
            read(requestKey, new Span(start, start + maxMillis).within(span).toWindow(), read);
        }
    }

    void read(Object requestKey, Window window, Read read) throws ErrorResponse {
        long length = window.duration().toMillis();
        if (length < refused.getOrDefault(requestKey, Long.MAX_VALUE)) {
            try {
                read.of(window);
                return;
            } catch (ErrorResponse error) {
                if (!error.isTooLarge() || length <= MIN_WINDOW_MILLIS) {
                    throw error;
                }
                refused.merge(requestKey, length, Math::min);
            }
        }
        Instant middle = window.start().plusMillis(length / 2);
        read(requestKey, Window.of(window.start(), middle), read);
        read(requestKey, Window.of(middle, window.end()), read);
    }
}
