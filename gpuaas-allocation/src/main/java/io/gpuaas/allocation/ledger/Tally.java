package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.ExactSum;
import io.gpuaas.allocation.store.Seat;
import org.jspecify.annotations.Nullable;

/** The running sums over some rows of the books, in parts times milliseconds. */
final class Tally {
    static final String MIXED = "mixed";

    final ExactSum time = new ExactSum();
    final ExactSum estimated = new ExactSum();
    final ExactSum deviceTime = new ExactSum();
    final ExactSum measured = new ExactSum();

    /** Measured time times activity in billionths. */
    final ExactSum work = new ExactSum();

    @Nullable
    String metric;

    void add(Books books, int row, Seat seat, long from, long to) {
        long parts = seat.parts();
        time.addProduct(to - from, parts);
        deviceTime.addProduct(to - from, seat.deviceParts());
        if (seat.state() == Seat.State.ESTIMATED) {
            estimated.addProduct(to - from, parts);
        }
        if (seat.activityMetric() != null) {
            measured.addProduct(to - from, parts);
            books.addWork(row, from, to, parts, work);
            metric = combine(metric, seat.activityMetric());
        }
    }

    static @Nullable String combine(@Nullable String metric, @Nullable String other) {
        if (metric == null || other == null) {
            return metric == null ? other : metric;
        }
        return metric.equals(other) ? metric : MIXED;
    }
}
