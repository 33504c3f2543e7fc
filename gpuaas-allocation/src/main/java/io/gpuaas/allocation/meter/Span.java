package io.gpuaas.allocation.meter;

import io.gpuaas.model.time.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The time {@code [start, end)} in milliseconds. Unlike a window, it may be empty. */
record Span(long start, long end) {
    static final Comparator<Span> BY_START =
            Comparator.comparingLong(Span::start).thenComparingLong(Span::end);

    static Span of(Window window) {
        return new Span(window.start().toEpochMilli(), window.end().toEpochMilli());
    }

    /** Returns the spans in order, with those that are at most {@code slack} apart made one. */
    static List<Span> joined(List<Span> spans, long slack) {
        List<Span> joined = new ArrayList<>();
        for (Span span : spans.stream().sorted(BY_START).toList()) {
            int last = joined.size() - 1;
            if (last >= 0 && span.start - joined.get(last).end <= slack) {
                joined.set(last, new Span(joined.get(last).start, Math.max(joined.get(last).end, span.end)));
            } else {
                joined.add(span);
            }
        }
        return joined;
    }

    long length() {
        return Math.max(0, end - start);
    }

    boolean isEmpty() {
        return end <= start;
    }

    boolean contains(long time) {
        return start <= time && time < end;
    }

    Span within(Span other) {
        return new Span(Math.max(start, other.start), Math.min(end, other.end));
    }

    Span gapUntil(Span later) {
        return new Span(/* start= */ end, /* end= */ later.start);
    }

    Span widened(long before, long after) {
        return new Span(start - before, end + after);
    }

    Window toWindow() {
        return Window.of(Instant.ofEpochMilli(start), Instant.ofEpochMilli(end));
    }

    @Override
    public String toString() {
        return Instant.ofEpochMilli(start) + " to " + Instant.ofEpochMilli(end);
    }
}
