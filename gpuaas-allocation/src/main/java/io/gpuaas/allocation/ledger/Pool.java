package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.ExactSum;
import io.gpuaas.allocation.store.Seat;

/** The running sums over all the time of some cards, whoever held it: what a group's A and E are measured against. */
final class Pool {
    final ExactSum held = new ExactSum();
    final Tally free = new Tally();
    final ExactSum unobserved = new ExactSum();

    /** Whether some of the time is from a source that lists only what was held. */
    boolean lacksCapacity;

    Pool(boolean lacksCapacity) {
        this.lacksCapacity = lacksCapacity;
    }

    void add(Books books, int row, Seat seat, long from, long to) {
        lacksCapacity |= !seat.origin().hasCapacity();
        if (seat.state() == Seat.State.FREE) {
            free.add(books, row, seat, from, to);
        } else {
            (seat.isHeld() ? held : unobserved).addProduct(to - from, seat.parts());
        }
    }
}
