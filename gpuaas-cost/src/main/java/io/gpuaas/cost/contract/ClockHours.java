package io.gpuaas.cost.contract;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A part of each day, in minutes since midnight. If it ends before it begins, it runs over midnight. */
record ClockHours(int from, int to) {
    private static final int DAY = 24 * 60;
    private static final long MINUTE = 60_000;
    private static final Pattern RANGE =
            Pattern.compile("(?i)(\\d\\d?)(?:[:.]([0-5]\\d))?\\h*(?:\\p{Pd}|to)\\h*(\\d\\d?)(?:[:.]([0-5]\\d))?");

    static final ClockHours ALL_DAY = new ClockHours(0, DAY);

    static ClockHours parse(String text) {
        Matcher fields = RANGE.matcher(text.strip());
        if (!fields.matches()
                || minutes(fields, 1) >= DAY
                || minutes(fields, 3) > DAY
                || minutes(fields, 1) == minutes(fields, 3)) {
            throw new BadInputException(
                    "'" + Texts.excerpt(text) + "' is no part of a day; write it as 22:00-06:00, on a 24-hour clock");
        }
        return new ClockHours(minutes(fields, 1), minutes(fields, 3));
    }

    private static int minutes(Matcher fields, int group) {
        return 60 * Integer.parseInt(fields.group(group))
                + Integer.parseInt(Objects.requireNonNullElse(fields.group(group + 1), "0"));
    }

    /** It takes each offset's time by itself, so an hour that the clocks repeat counts twice, and one that they skip not at all. */
    List<Span> in(Window window, Set<DayOfWeek> days) {
        List<Span> ofDay = from < to ? List.of(new Span(from, to)) : List.of(new Span(0, to), new Span(from, DAY));
        ZoneRules rules = window.zone().getRules();
        List<Span> spans = new ArrayList<>();
        for (Instant start = window.start(), end; start.isBefore(window.end()); start = end) {
            ZoneOffsetTransition next = rules.nextTransition(start);
            end = next == null || next.getInstant().isAfter(window.end()) ? window.end() : next.getInstant();
            ZoneOffset offset = rules.getOffset(start);
            Span steady = new Span(start.toEpochMilli(), end.toEpochMilli());
            LocalDate.ofInstant(start, offset)
                    .datesUntil(LocalDate.ofInstant(end, offset).plusDays(1))
                    .filter(day -> days.contains(day.getDayOfWeek()))
                    .forEach(day -> {
                        long midnight = day.atStartOfDay(offset).toInstant().toEpochMilli();
                        ofDay.forEach(part ->
                                spans.add(new Span(midnight + part.start() * MINUTE, midnight + part.end() * MINUTE)
                                        .within(steady)));
                    });
        }
        spans.removeIf(Span::isEmpty);
        return Span.joined(spans, 0);
    }
}
