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
    private final List<TokenRows> tokens = new ArrayList<>();

    private final LongColumn seatAndOwner = new LongColumn();
    private final LongColumn starts = new LongColumn();
    private final LongColumn ends = new LongColumn();
    private final LongColumn firstActivities = new LongColumn();
    private final LongColumn firstCells = new LongColumn();
    private final LongColumn cells = new LongColumn();

    /** Adds a row whose activity is not known. */
    public void add(Seat seat, @Nullable Labels owner, long start, long end) {
        addRow(idOf(seat), idOf(owner), start, end, Stretch.NEVER);
    }

    /** Adds a row, with the stretch's work if the seat names a metric. */
    public void add(Seat seat, @Nullable Labels owner, Stretch stretch) {
        add(idOf(seat), idOf(owner), stretch);
    }

    /** Takes a seat and an owner by the numbers that these books gave them. */
    public void add(int seat, int owner, Stretch stretch) {
        addRow(seat, owner, stretch.start(), stretch.end(), stretch.firstActivity());
        if (seats.get(seat).activityMetric() != null) {
            for (int i = 0; i < stretch.cellCount(); i++) {
                cells.add(stretch.work(i));
            }
        }
    }

    void addCopy(int seat, int owner, Books source, int row) {
        addRow(seat, owner, source.start(row), source.end(row), source.firstActivity(row));
        int first = (int) source.firstCells.get(row);
        cells.addAll(source.cells, first, first + source.cellCount(row));
    }

    public int idOf(Seat seat) {
        Integer id = seatIds.get(seat);
        if (id == null) {
            id = seats.size();
            seats.add(seat);
            seatIds.put(seat, id);
        }
        return id;
    }

    public int idOf(@Nullable Labels owner) {
        return owner == null ? NOBODY : owners.intern(owner);
    }

    private void addRow(int seat, int owner, long start, long end, long firstActivity) {
        seatAndOwner.add((long) seat << 32 | Integer.toUnsignedLong(owner));
        starts.add(start);
        ends.add(end);
        firstActivities.add(firstActivity);
        firstCells.add(cells.size());
    }

    public void addTokens(List<TokenRows> more) {
        tokens.addAll(more);
    }

    public List<TokenRows> tokens() {
        return Collections.unmodifiableList(tokens);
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

    public Seat seatOf(int row) {
        return seats.get(seat(row));
    }

    /** The labels of the row's owner, or null if it has none. */
    public @Nullable Labels labels(int row) {
        return owner(row) == NOBODY ? null : owners.labels(owner(row));
    }

    public Span span(int row) {
        return new Span(start(row), end(row));
    }

    /** None for a row that is not measured. */
    public int cellCount(int row) {
        return (int) ((row + 1 < rows() ? firstCells.get(row + 1) : cells.size()) - firstCells.get(row));
    }

    public long work(int row, int cell) {
        return cells.get((int) firstCells.get(row) + cell);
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

    /** Adds the work of a measured row between two of its times, times a weight. */
    public void addWork(int row, long from, long to, long weight, ExactSum sum) {
        if (from == start(row) && to == end(row)) {
            int first = (int) firstCells.get(row);
            cells.addTo(sum, first, first + cellCount(row), weight);
            return;
        }
        long pending = 0;
        for (long cellStart = Stretch.cellStart(from); cellStart < to; cellStart += Stretch.CELL_MILLIS) {
            pending += work(row, cellStart, from, to);
            if (pending > Long.MAX_VALUE / 2) {
                sum.addProduct(pending, weight);
                pending = 0;
            }
        }
        sum.addProduct(pending, weight);
    }

    /** The work of a measured row in a part of its time, as milliseconds at full activity. */
    public double activeMillis(int row, Span part) {
        double millis = 0;
        for (long cell = Stretch.cellStart(part.start()); cell < part.end(); cell += Stretch.CELL_MILLIS) {
            millis += (double) work(row, cell, part.start(), part.end()) / Stretch.FULL_ACTIVITY;
        }
        return millis;
    }

    /** Lengthens a stretch that ends within a row, by that row's work. */
    public void extend(Stretch stretch, int row, long until) {
        long from = stretch.end();
        if (seatOf(row).activityMetric() == null) {
            stretch.skipTo(until);
            return;
        }
        long first = firstActivity(row);
        if (first >= from && first < until) {
            stretch.noteActivity(first);
        }
        for (long cellStart = Stretch.cellStart(from); cellStart < until; cellStart += Stretch.CELL_MILLIS) {
            long start = stretch.end();
            long end = Math.min(until, cellStart + Stretch.CELL_MILLIS);
            long work = work(row, cellStart, from, until);
            // Only a row's first activity is exact; after it, the cells say.
            if (first < from && Stretch.isActive(work, end - start)) {
                stretch.noteActivity(start);
            }
            stretch.extendBy(end, work);
        }
    }

    /** A cell that the times cut gives in proportion, rounded so that its pieces still sum to it. */
    private long work(int row, long cellStart, long from, long to) {
        long rowStart = start(row);
        long start = Math.max(cellStart, rowStart);
        long end = Math.min(cellStart + Stretch.CELL_MILLIS, end(row));
        long work = work(row, (int) ((cellStart - Stretch.cellStart(rowStart)) / Stretch.CELL_MILLIS));
        return from <= start && to >= end
                ? work
                : portion(work, Math.min(to, end) - start, end - start)
                        - portion(work, Math.max(from, start) - start, end - start);
    }

    /** Returns work x part / whole, rounded down, without the overflow of multiplying first. */
    static long portion(long work, long part, long whole) {
        return work / whole * part + work % whole * part / whole;
    }
}
