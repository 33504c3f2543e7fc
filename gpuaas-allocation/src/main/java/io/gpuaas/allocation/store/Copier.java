package io.gpuaas.allocation.store;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Copies rows from one set of books to another, and looks up each seat and owner only once. */
public final class Copier {
    private final Books from;
    private final Books to;
    private final List<Seat> seats;
    private final UnaryOperator<Seat> change;
    private final Map<Integer, Integer> seatIds = new HashMap<>();
    private final Map<Integer, Integer> ownerIds = new HashMap<>();

    public Copier(Books from, Books to) {
        this(from, to, UnaryOperator.identity());
    }

    Copier(Books from, Books to, UnaryOperator<Seat> change) {
        this.from = from;
        this.to = to;
        this.seats = from.seats();
        this.change = change;
    }

    public void copy(int row) {
        copy(row, from.span(row));
    }

    /** Copies the part of a row that lies in the span, if there is any. */
    public void copy(int row, Span span) {
        Span part = from.span(row).within(span);
        if (!part.isEmpty()) {
            Stretch stretch = new Stretch(part.start());
            from.extend(stretch, row, part.end());
            to.add(
                    seatIds.computeIfAbsent(from.seat(row), id -> to.idOf(change.apply(seats.get(id)))),
                    ownerIds.computeIfAbsent(from.owner(row), id -> to.idOf(from.labels(row))),
                    stretch);
        }
    }
}
