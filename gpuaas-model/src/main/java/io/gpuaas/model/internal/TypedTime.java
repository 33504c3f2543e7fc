package io.gpuaas.model.internal;

import io.gpuaas.model.finding.BadInputException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date or time as a person typed it. One with no offset becomes an instant only once the zone is known.
 *
 * @param time null for a plain date, which means the start of that day
 */
public record TypedTime(
        LocalDate date, @Nullable LocalTime time, @Nullable ZoneOffset offset) {
    private static final int LONGEST = 64;
    private static final Pattern TIME_OF_DAY =
            Pattern.compile("(.+?)(?:T| +)(\\d\\d?)(:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?) *(Z|UTC|[+-][\\d:]+)?");
    private static final Pattern COMPACT = Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)");
    private static final Pattern THREE_FIELDS = Pattern.compile("(\\w+)([-/., ]+)(\\w+)[-/., ]+(\\d+)");

    /** Reads RFC 3339 and the usual spellings of a date, and refuses one whose day and month could be swapped. */
    public static TypedTime parse(String typed) {
        String text = typed.strip().toUpperCase(Locale.ROOT);
        try {
            if (text.length() > LONGEST) {
                throw new DateTimeException("too long");
            }
            Matcher timed = TIME_OF_DAY.matcher(text);
            if (!timed.matches()) {
                return new TypedTime(date(text), null, null);
            }
            String hour = timed.group(2);
            LocalTime time = LocalTime.parse((hour.length() == 1 ? "0" : "") + hour + timed.group(3));
            if (time.toNanoOfDay() % 1_000_000 != 0) {
                throw new BadInputException("'" + typed + "' is finer than a millisecond");
            }
            String offset = timed.group(4);
            return new TypedTime(
                    date(timed.group(1)), time, offset == null ? null : ZoneOffset.of(offset.replace("UTC", "Z")));
        } catch (DateTimeException | NumberFormatException e) {
            throw new BadInputException(
                    "'" + Texts.excerpt(typed) + "' is no date or time; write 2026-09-01 or 2026-09-01T12:00:00Z", e);
        }
    }

    private static LocalDate date(String text) {
        Matcher compact = COMPACT.matcher(text);
        if (compact.matches()) {
            return date(compact.group(1), compact.group(2), compact.group(3));
        }
        Matcher fields = THREE_FIELDS.matcher(text);
        if (!fields.matches()) {
            throw new DateTimeException("not three fields");
        }
        String first = fields.group(1);
        String second = fields.group(3);
        String third = fields.group(4);
        if (Character.isLetter(first.charAt(0))) {
            return date(third, first, second);
        }
        if (first.length() == 4) {
            return date(first, second, third);
        }
        // Everyone who writes dates with dots puts the day first.
        if (Character.isLetter(second.charAt(0)) || fields.group(2).startsWith(".") || Integer.parseInt(first) > 12) {
            return date(third, second, first);
        }
        LocalDate monthFirst = date(third, first, second);
        if (monthFirst.getDayOfMonth() > 12 || monthFirst.getDayOfMonth() == monthFirst.getMonthValue()) {
            return monthFirst;
        }
        throw new BadInputException("'" + text + "' is ambiguous; write " + monthFirst + " or "
                + date(third, second, first) + ", whichever you mean");
    }

    private static LocalDate date(String year, String month, String day) {
        if (year.length() != 4) {
            throw new DateTimeException("a year has four digits");
        }
        return LocalDate.of(Integer.parseInt(year), month(month), Integer.parseInt(day));
    }

    private static Month month(String text) {
        for (Month month : Month.values()) {
            if (text.length() >= 3 && month.name().startsWith(text)) {
                return month;
            }
        }
        return Month.of(Integer.parseInt(text));
    }

    /** Returns the instant, and refuses a time that a change of the clocks skips or repeats in this zone. */
    public Instant in(ZoneId zone) {
        if (time == null) {
            return date.atStartOfDay(zone).toInstant();
        }
        LocalDateTime local = date.atTime(time);
        if (offset != null) {
            return local.toInstant(offset);
        }
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.size() != 1) {
            throw new BadInputException(local + (offsets.isEmpty() ? " does not exist" : " happens twice") + " in "
                    + zone + ", where the clocks change then; give it an offset");
        }
        return local.toInstant(offsets.get(0));
    }

    @Override
    public String toString() {
        return date + (time == null ? "" : "T" + time) + (offset == null ? "" : offset.toString());
    }
}
