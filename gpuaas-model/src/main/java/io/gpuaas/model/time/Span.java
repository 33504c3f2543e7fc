package io.gpuaas.model.time;

import io.gpuaas.model.value.Internal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The time {@code [start, end)} in milliseconds. Unlike a window, it may be empty. */
@Internal
public record Span(long start, long end) {
    public static final Comparator<Span> BY_START =
            Comparator.comparingLong(Span::start).thenComparingLong(Span::end);

    public static final long DAY = Duration.ofDays(1).toMillis();

    public static Span of(Window window) {
        return new Span(window.start().toEpochMilli(), window.end().toEpochMilli());
    }

    /** A day in UTC, by its number since 1970. */
    public static Span ofDay(long day) {
        return new Span(day * DAY, (day + 1) * DAY);
    }

    /** Returns the spans in order, with those that are at most {@code slack} apart made one. */
    public static List<Span> joined(Collection<Span> spans, long slack) {
        List<Span> sorted = new ArrayList<>(spans);
        sorted.sort(BY_START);
        List<Span> joined = new ArrayList<>(Math.min(sorted.size(), 4));
        for (Span span : sorted) {
            int last = joined.size() - 1;
            if (last >= 0 && span.start - joined.get(last).end <= slack) {
                joined.set(last, joined.get(last).hull(span));
            } else {
                joined.add(span);
            }
        }
        return joined;
    }

    /** Returns the spans in order, with those that touch or overlap made one. */
    public static List<Span> union(Stream<Span> spans) {
        return joined(spans.toList(), 0);
    }

    public static long totalLength(Collection<Span> spans) {
        return spans.stream().mapToLong(Span::length).sum();
    }

    public static boolean anyContains(List<Span> spans, long time) {
        for (int i = 0; i < spans.size(); i++) {
            if (spans.get(i).contains(time)) {
                return true;
            }
        }
        return false;
    }

    public long length() {
        return Math.max(0, end - start);
    }

    public boolean isEmpty() {
        return end <= start;
    }

    public boolean contains(long time) {
        return start <= time && time < end;
    }

    public boolean covers(Span other) {
        return start <= other.start && other.end <= end;
    }

    public boolean overlaps(Span other) {
        return Math.max(start, other.start) < Math.min(end, other.end);
    }

    public Span within(Span other) {
        return new Span(Math.max(start, other.start), Math.min(end, other.end));
    }

    /** The parts of this span that lie in the others. */
    public List<Span> within(List<Span> others) {
        List<Span> parts = new ArrayList<>(1);
        for (Span other : others) {
            if (overlaps(other)) {
                parts.add(within(other));
            }
        }
        return parts;
    }

    /** The parts of this span that lie in none of the others. */
    public List<Span> without(Collection<Span> others) {
        List<Span> rest = new ArrayList<>();
        long from = start;
        for (Span other : joined(others, 0)) {
            if (overlaps(other)) {
                rest.add(new Span(from, other.start));
                from = other.end;
            }
        }
        rest.add(new Span(from, end));
        rest.removeIf(Span::isEmpty);
        return rest;
    }

    /** This span in pieces, cut wherever one of the others begins or ends. */
    public List<Span> cutAt(Stream<Span> others) {
        NavigableSet<Long> edges = new TreeSet<>(List.of(start, end));
        others.forEach(other -> Collections.addAll(edges, other.start, other.end));
        return edges.subSet(start, end).stream()
                .map(from -> new Span(from, edges.higher(from)))
                .toList();
    }

    /** The first of the fewest equal parts that are no longer than the limit. It is empty if this span is. */
    public Span firstSlice(long maxLength) {
        long parts = Math.max(1, (length() + maxLength - 1) / maxLength);
        return new Span(start, start + (length() + parts - 1) / parts);
    }

    public Span hull(Span other) {
        return new Span(Math.min(start, other.start), Math.max(end, other.end));
    }

    public Span gapUntil(Span later) {
        return new Span(/* start= */ end, /* end= */ later.start);
    }

    public Span widened(long before, long after) {
        return new Span(start - before, end + after);
    }

    public long firstDay() {
        return Math.floorDiv(start, DAY);
    }

    public long lastDay() {
        return Math.floorDiv(end - 1, DAY);
    }

    public Window toWindow() {
        return Window.of(Instant.ofEpochMilli(start), Instant.ofEpochMilli(end));
    }

    @Override
    public String toString() {
        return Instant.ofEpochMilli(start) + " to " + Instant.ofEpochMilli(end);
    }
}
