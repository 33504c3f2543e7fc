package io.gpuaas.allocation.store;

import io.gpuaas.model.label.Labels;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes pieces of time into the books, and makes one row of those that carry on the same seat and owner. */
public final class Splicer {
    /** Its methods are written out, since the generated ones are slow until the JVM has warmed up. */
    private record End(Seat seat, @Nullable Labels owner, long time) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof End that
                    && time == that.time
                    && seat.equals(that.seat)
                    && Objects.equals(owner, that.owner);
        }

        @Override
        public int hashCode() {
            return 31 * (31 * seat.hashCode() + Objects.hashCode(owner)) + Long.hashCode(time);
        }
    }

    private final Books books;
    private final Map<End, Deque<Stretch>> open = new LinkedHashMap<>();

    public Splicer(Books books) {
        this.books = books;
    }

    /** Adds a piece whose activity is not known. */
    public void add(Seat seat, @Nullable Labels owner, Span span) {
        Stretch stretch = take(seat, owner, span.start());
        stretch.skipTo(span.end());
        keep(seat, owner, stretch);
    }

    /** Adds a piece with the activity that a row of other books has for that time. */
    public void add(Seat seat, @Nullable Labels owner, Span span, Books source, int row) {
        Stretch stretch = take(seat, owner, span.start());
        source.extend(stretch, row, span.end());
        keep(seat, owner, stretch);
    }

    private Stretch take(Seat seat, @Nullable Labels owner, long start) {
        Deque<Stretch> alike = open.get(new End(seat, owner, start));
        return alike == null || alike.isEmpty() ? new Stretch(start) : alike.remove();
    }

    private void keep(Seat seat, @Nullable Labels owner, Stretch stretch) {
        open.computeIfAbsent(new End(seat, owner, stretch.end()), end -> new ArrayDeque<>(1))
                .add(stretch);
    }

    /** Writes the rows that nothing can carry on, as no later piece begins before this time. */
    public void settle(long time) {
        open.entrySet().removeIf(entry -> {
            End end = entry.getKey();
            if (end.time() < time) {
                entry.getValue().forEach(stretch -> books.add(end.seat(), end.owner(), stretch));
            }
            return end.time() < time;
        });
    }

    public void finish() {
        settle(Long.MAX_VALUE);
    }
}
