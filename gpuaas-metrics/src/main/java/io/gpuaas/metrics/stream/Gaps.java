package io.gpuaas.metrics.stream;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Duration;

/**
 * How long samples may be missing, in milliseconds. {@code Meter.Builder} documents each limit.
 *
 * @param maxGap samples further apart than this have a gap between them
 */
public record Gaps(long maxGap, long maxSilence, long maxOutage) {
    public static final Gaps DEFAULT = new Gaps(Duration.ofMinutes(5).toMillis(), Span.DAY, 100 * Span.DAY);

    /** The scrape interval of a series whose own cannot be measured. It is dcgm-exporter's default. */
    public static final long DEFAULT_INTERVAL = 30_000;

    private static final Duration MAX_DURATION = Duration.ofDays(366);

    /** Refuses a limit that the user gave, unless it is from a second to a year. */
    public static Duration checked(String what, Duration duration) {
        if (duration.compareTo(Duration.ofSeconds(1)) < 0 || duration.compareTo(MAX_DURATION) > 0) {
            throw new BadInputException(what + " must be from a second to a year, not " + Texts.duration(duration));
        }
        return duration;
    }

    public Gaps withMaxGap(Duration limit) {
        return new Gaps(checked("The longest gap", limit).toMillis(), maxSilence, maxOutage);
    }
}
