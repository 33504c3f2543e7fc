package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.Dimension.Condition;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A window cut into adjoining periods. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Periods(long[] edges, ZoneId zone) {
    private static final int MAX_PERIODS = 1_000_000;

    /** Cuts at those of these times that lie in the window. */
    static Periods of(Window window, LongStream times) {
        Span span = Span.of(window);
        return new Periods(
                LongStream.concat(LongStream.of(span.start(), span.end()), times.filter(span::contains))
                        .sorted()
                        .distinct()
                        .toArray(),
                window.zone());
    }

    /** Cuts at each multiple of a step from the window's start. */
    static Periods of(Window window, Duration step) {
        return of(window, times(window, time -> time + step.toMillis()));
    }

    /** Cuts these further, wherever the value of a dimension or of a condition may change. */
    Periods cutFor(List<Dimension> dimensions, List<Condition> conditions) {
        Window window = window(edges[0], edges[count()]);
        LongStream starts = Stream.concat(
                        dimensions.stream(), conditions.stream().map(Condition::dimension))
                .flatMap(it -> it instanceof Dimension.OfTime ofTime ? Stream.of(ofTime.unit()) : Stream.empty())
                .distinct()
                .flatMapToLong(unit ->
                        times(window, time -> next(Instant.ofEpochMilli(time).atZone(zone), unit)));
        return of(window, LongStream.concat(Arrays.stream(edges), starts));
    }

    private static LongStream times(Window window, LongUnaryOperator next) {
        Span span = Span.of(window);
        long[] times = LongStream.iterate(span.start(), time -> time < span.end(), next)
                .limit(MAX_PERIODS + 1)
                .toArray();
        if (times.length > MAX_PERIODS) {
            throw new BadInputException("That cuts " + window + " into over a million periods; take longer ones");
        }
        return Arrays.stream(times);
    }

    private static long next(ZonedDateTime time, ChronoUnit unit) {
        ZonedDateTime next = switch (unit) {
            case MONTHS -> time.toLocalDate().withDayOfMonth(1).plusMonths(1).atStartOfDay(time.getZone());
            case DAYS -> time.toLocalDate().plusDays(1).atStartOfDay(time.getZone());
            // Uses the fixed offset, because in a zone the truncated hour may be one that a clock change skipped.
            default -> time.toOffsetDateTime().truncatedTo(unit).plus(1, unit).toZonedDateTime();
        };
        return next.toInstant().toEpochMilli();
    }

    int count() {
        return edges.length - 1;
    }

    Span span() {
        return new Span(edges[0], edges[count()]);
    }

    boolean isCutAt(long time) {
        return Arrays.binarySearch(edges, time) >= 0;
    }

    long start(int period) {
        return edges[period];
    }

    long end(int period) {
        return edges[period + 1];
    }

    /** The period that holds this time, or the first if the time is before them all. */
    int indexOf(long time) {
        int found = Arrays.binarySearch(edges, time);
        return found >= 0 ? found : Math.max(0, -found - 2);
    }

    String name(int period, Dimension.OfTime dimension) {
        ZonedDateTime start = Instant.ofEpochMilli(start(period)).atZone(zone);
        return dimension.format().format(start.toOffsetDateTime().truncatedTo(ChronoUnit.HOURS));
    }

    Window window(long start, long end) {
        return Window.of(Instant.ofEpochMilli(start), Instant.ofEpochMilli(end)).withZone(zone);
    }
}
