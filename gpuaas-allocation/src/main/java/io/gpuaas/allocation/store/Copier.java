package io.gpuaas.allocation.store;

import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/** Copies rows from one set of books to another, and looks up each seat and owner only once. The first is not added to meanwhile. */
public final class Copier {
    private final Books from;
    private final Books to;
    private final List<Seat> seats;
    private final UnaryOperator<Seat> change;
    private final int[] seatsPlusOne;
    private final int[] ownersPlusOne;
    private final IntUnaryOperator importOwner;

    public Copier(Books from, Books to) {
        this(from, to, UnaryOperator.identity());
    }

    /** A seat that is changed keeps its activity metric. */
    Copier(Books from, Books to, UnaryOperator<Seat> change) {
        this.from = from;
        this.to = to;
        this.seats = from.seats();
        this.change = change;
        this.seatsPlusOne = new int[seats.size()];
        this.ownersPlusOne = new int[from.owners().size()];
        this.importOwner = to.owners().importing(from.owners());
    }

    public void copy(int row) {
        to.addCopy(seatFor(row), ownerFor(row), from, row);
    }

    /** Copies the part of a row that lies in the span, if there is any. */
    public void copy(int row, Span span) {
        Span part = from.span(row).within(span);
        if (part.start() == from.start(row) && part.end() == from.end(row) && !part.isEmpty()) {
            copy(row);
        } else if (!part.isEmpty()) {
            Stretch stretch = new Stretch(part.start());
            from.extend(stretch, row, part.end());
            to.add(seatFor(row), ownerFor(row), stretch);
        }
    }

    private int seatFor(int row) {
        int seat = from.seat(row);
        if (seatsPlusOne[seat] == 0) {
            seatsPlusOne[seat] = to.idOf(change.apply(seats.get(seat))) + 1;
        }
        return seatsPlusOne[seat] - 1;
    }

    private int ownerFor(int row) {
        int owner = from.owner(row);
        if (owner == Books.NOBODY) {
            return owner;
        }
        if (ownersPlusOne[owner] == 0) {
            ownersPlusOne[owner] = importOwner.applyAsInt(owner) + 1;
        }
        return ownersPlusOne[owner] - 1;
    }
}
