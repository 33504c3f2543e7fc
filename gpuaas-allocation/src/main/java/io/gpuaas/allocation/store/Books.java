package io.gpuaas.allocation.store;

import io.gpuaas.model.label.Labels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rows of (seat, owner, start, end) with their cells of work, as columns. Held, free and unobserved time all have rows,
 * and capacity is their sum, so the books cannot fail to balance.
 *
 * <p>One thread fills the books. Once a ledger has them they only get read, from any thread.
 */
public final class Books {
    /** The owner of a row that is not held. */
    public static final int NOBODY = -1;

    private final List<Seat> seats = new ArrayList<>();
    private final Map<Seat, Integer> seatIds = new HashMap<>();
    private final Owners owners = new Owners();

    private final LongColumn seatAndOwner = new LongColumn();
    private final LongColumn starts = new LongColumn();
    private final LongColumn ends = new LongColumn();
    private final LongColumn firstActivities = new LongColumn();
    private final LongColumn firstCells = new LongColumn();
    private final LongColumn cells = new LongColumn();

    /** Adds a row whose activity is not known. */
    public void add(Seat seat, @Nullable Labels owner, long start, long end) {
        addRow(seat, owner, start, end, Stretch.NEVER);
    }

    /** Adds a row, with the stretch's work if the seat names a metric. */
    public void add(Seat seat, @Nullable Labels owner, Stretch stretch) {
        addRow(seat, owner, stretch.start(), stretch.end(), stretch.firstActivity());
        if (seat.activityMetric() != null) {
            for (int i = 0; i < stretch.cellCount(); i++) {
                cells.add(stretch.work(i));
            }
        }
    }

    private void addRow(Seat seat, @Nullable Labels owner, long start, long end, long firstActivity) {
        Integer seatId = seatIds.get(seat);
        if (seatId == null) {
            seatId = seats.size();
            seats.add(seat);
            seatIds.put(seat, seatId);
        }
        int ownerId = owner == null ? NOBODY : owners.intern(owner);
        seatAndOwner.add((long) seatId << 32 | Integer.toUnsignedLong(ownerId));
        starts.add(start);
        ends.add(end);
        firstActivities.add(firstActivity);
        firstCells.add(cells.size());
    }

    public int rows() {
        return starts.size();
    }

    /** The distinct seats; {@link #seat} is an index into these. */
    public List<Seat> seats() {
        return Collections.unmodifiableList(seats);
    }

    public Owners owners() {
        return owners;
    }

    public int seat(int row) {
        return (int) (seatAndOwner.get(row) >>> 32);
    }

    public int owner(int row) {
        return (int) seatAndOwner.get(row);
    }

    public long start(int row) {
        return starts.get(row);
    }

    public long end(int row) {
        return ends.get(row);
    }

    public long firstActivity(int row) {
        return firstActivities.get(row);
    }

    /**
     * Adds the work of a measured row between two of its times, times a weight. A cell that the times cut gives in
     * proportion, rounded so that its pieces still sum to it.
     */
    public void addWork(int row, long from, long to, int weight, ExactSum sum) {
        long rowStart = start(row);
        long rowEnd = end(row);
        long cellStart = Stretch.cellStart(from);
        int cell = (int) (firstCells.get(row) + (cellStart - Stretch.cellStart(rowStart)) / Stretch.CELL_MILLIS);
        long pending = 0;
        for (; cellStart < to; cellStart += Stretch.CELL_MILLIS) {
            long start = Math.max(cellStart, rowStart);
            long end = Math.min(cellStart + Stretch.CELL_MILLIS, rowEnd);
            long work = cells.get(cell++);
            if (from > start || to < end) {
                work = portion(work, Math.min(to, end) - start, end - start)
                        - portion(work, Math.max(from, start) - start, end - start);
            }
            pending += work;
            if (pending > Long.MAX_VALUE / 2) {
                sum.addProduct(pending, weight);
                pending = 0;
            }
        }
        sum.addProduct(pending, weight);
    }

    /** Returns work x part / whole, rounded down, without the overflow of multiplying first. */
    private static long portion(long work, long part, long whole) {
        return work / whole * part + work % whole * part / whole;
    }
}
