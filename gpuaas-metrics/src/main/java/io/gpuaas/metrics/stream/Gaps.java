package io.gpuaas.metrics.stream;
import java.time.Duration;
import io.gpuaas.model.time.Span;

/**
 * How long samples may be missing, in milliseconds. {@code Meter.Builder} documents each limit.
 *
 * @param maxGap samples further apart than this have a gap between them
 */
public record Gaps(long maxGap, long maxSilence, long maxOutage) {
    public static final Gaps DEFAULT = new Gaps(Duration.ofMinutes(5).toMillis(), Span.DAY, 100 * Span.DAY);

    /** The scrape interval of a series whose own cannot be measured. It is dcgm-exporter's default. */
    public static final long DEFAULT_INTERVAL = 30_000;
}
