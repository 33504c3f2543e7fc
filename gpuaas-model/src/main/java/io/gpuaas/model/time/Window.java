package io.gpuaas.model.time;

import com.fasterxml.jackson.annotation.JsonKey;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.json.PlainJson;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.text.TypedTime;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The time {@code [start, end)}, in whole milliseconds and never empty. Its zone, UTC unless given, says when days
 * begin: it governs grouping by day and the dates on a rate card.
 */
public final class Window implements JsonResult {
    private static final Pattern MONTH = Pattern.compile("(\\d{4})[-/.](0?[1-9]|1[0-2])");

    private final Instant start;
    private final Instant end;
    private final ZoneId zone;

    private Window(Instant start, Instant end, ZoneId zone) {
        this.start = start.truncatedTo(ChronoUnit.MILLIS);
        this.end = end.truncatedTo(ChronoUnit.MILLIS);
        this.zone = zone;
        if (!this.start.isBefore(this.end)) {
            throw new BadInputException(
                    "The window from " + this + " is empty: its end is exclusive and must come after its start");
        }
    }

    /** Drops anything finer than a millisecond from both ends. */
    public static Window of(Instant start, Instant end) {
        return new Window(start, end, ZoneOffset.UTC);
    }

    /** Takes RFC 3339 times or dates, in UTC. */
    public static Window parse(String start, String end) {
        return parse(start, end, ZoneOffset.UTC);
    }

    /** Takes RFC 3339 times or dates. The zone applies to those with no offset. */
    public static Window parse(String start, String end, ZoneId zone) {
        return new Window(TypedTime.parse(start).in(zone), TypedTime.parse(end).in(zone), zone);
    }

    /** Reads one time or date as {@link #parse(String, String, ZoneId)} does. */
    public static Instant parseTime(String text, ZoneId zone) {
        return TypedTime.parse(text).in(zone);
    }

    /** Reads a zone's name in any letter case, or an offset. */
    public static ZoneId parseZone(String text) {
        return TypedTime.zoneOf(text);
    }

    /** Takes a month such as {@code 2026-09}, in UTC. */
    public static Window month(String month) {
        return month(month, ZoneOffset.UTC);
    }

    /** Takes a month such as {@code 2026-09}, from midnight to midnight in this zone. */
    public static Window month(String month, ZoneId zone) {
        Matcher fields = MONTH.matcher(month.strip());
        if (!fields.matches()) {
            throw new BadInputException("'" + Texts.excerpt(month) + "' is no month; write it as 2026-09");
        }
        YearMonth parsed = YearMonth.of(Integer.parseInt(fields.group(1)), Integer.parseInt(fields.group(2)));
        return new Window(
                parsed.atDay(1).atStartOfDay(zone).toInstant(),
                parsed.plusMonths(1).atDay(1).atStartOfDay(zone).toInstant(),
                zone);
    }

    /** The first instant in the window. */
    public Instant start() {
        return start;
    }

    /** The first instant after the window. */
    public Instant end() {
        return end;
    }

    /** Where its days begin. The default is UTC. */
    public ZoneId zone() {
        return zone;
    }

    /** The time that really passes, so a day on which clocks change is not 24 hours. */
    public Duration duration() {
        return Duration.between(start, end);
    }

    /** Returns the same instants, with days that begin as they do in this zone. */
    public Window withZone(ZoneId zone) {
        return new Window(start, end, zone);
    }

    /** Returns the time in both windows, if there is any, in this window's zone. */
    public Optional<Window> overlap(Window other) {
        Instant from = start.isAfter(other.start) ? start : other.start;
        Instant to = end.isBefore(other.end) ? end : other.end;
        return from.isBefore(to) ? Optional.of(new Window(from, to, zone)) : Optional.empty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Window that
                && start.equals(that.start)
                && end.equals(that.end)
                && zone.equals(that.zone);
    }

    @Override
    public int hashCode() {
        return Objects.hash(start, end, zone);
    }

    @Override
    @JsonKey
    public String toString() {
        ZonedDateTime from = start.atZone(zone);
        ZonedDateTime to = end.atZone(zone);
        if (from.toLocalTime().equals(LocalTime.MIDNIGHT) && to.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            return from.toLocalDate() + " to " + to.toLocalDate() + " " + (zone.equals(ZoneOffset.UTC) ? "UTC" : zone);
        }
        return from.toOffsetDateTime() + " to " + to.toOffsetDateTime();
    }

    /** Returns {@code from}, {@code to} and {@code zone}. */
    @Override
    public String toJson() {
        return PlainJson.object("from", start, "to", end, "zone", zone.equals(ZoneOffset.UTC) ? "UTC" : zone);
    }
}
