package io.gpuaas.allocation.ledger.table;

import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A column store of rows (card share, owner, start, end) and their activity cells. Held, free and unobserved time all
 * have rows, and capacity is their sum, so the ledger always balances.
 *
 * <p>One thread fills the table. Once a ledger has it, it is read-only and may be read from any thread.
 */
public final class HoldingTable {
    /** The owner of a row that is not held. */
    public static final int NOBODY = -1;

    private final List<CardShare> cardShares = new ArrayList<>();
    private final Map<CardShare, Integer> cardShareIds = new HashMap<>();
    private final OwnerTable owners = new OwnerTable();
    private final List<TokenRows> tokens = new ArrayList<>();

    private final LongColumn cardShareAndOwner = new LongColumn();
    private final LongColumn starts = new LongColumn();
    private final LongColumn ends = new LongColumn();
    private final LongColumn firstActivities = new LongColumn();
    private final LongColumn firstCells = new LongColumn();
    private final LongColumn cells = new LongColumn();

    /** Adds a row whose activity is not known. */
    public void add(CardShare cardShare, @Nullable Labels owner, long start, long end) {
        addRow(idOf(cardShare), idOf(owner), start, end, ActivityCells.NEVER);
    }

    /** Adds a row, and its work if the card share has an activity metric. */
    public void add(CardShare cardShare, @Nullable Labels owner, ActivityCells activity) {
        add(idOf(cardShare), idOf(owner), activity);
    }

    /** Takes the ids that this table gave to a card share and an owner. */
    public void add(int cardShare, int owner, ActivityCells activity) {
        addRow(cardShare, owner, activity.start(), activity.end(), activity.firstActivity());
        if (cardShares.get(cardShare).activityMetric() != null) {
            for (int i = 0; i < activity.cellCount(); i++) {
                cells.add(activity.work(i));
            }
        }
    }

    void addCopy(int cardShare, int owner, HoldingTable source, int row) {
        addRow(cardShare, owner, source.start(row), source.end(row), source.firstActivity(row));
        int first = (int) source.firstCells.get(row);
        cells.addAll(source.cells, first, first + source.cellCount(row));
    }

    public int idOf(CardShare cardShare) {
        Integer id = cardShareIds.get(cardShare);
        if (id == null) {
            id = cardShares.size();
            cardShares.add(cardShare);
            cardShareIds.put(cardShare, id);
        }
        return id;
    }

    public int idOf(@Nullable Labels owner) {
        return owner == null ? NOBODY : owners.intern(owner);
    }

    private void addRow(int cardShare, int owner, long start, long end, long firstActivity) {
        cardShareAndOwner.add((long) cardShare << 32 | Integer.toUnsignedLong(owner));
        starts.add(start);
        ends.add(end);
        firstActivities.add(firstActivity);
        firstCells.add(cells.size());
    }

    /** Adds another table's card shares and the names of its labels, but no row or owner. */
    public void addOutlineOf(HoldingTable other) {
        other.cardShares.forEach(this::idOf);
        owners.addNamesOf(other.owners);
    }

    /** About how much memory the rows, their cells and their owners take. */
    public long bytes() {
        return Long.BYTES * (5L * rows() + cells.size()) + owners.bytes();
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

    /** The distinct card shares, indexed by {@link #cardShare}. */
    public List<CardShare> cardShares() {
        return Collections.unmodifiableList(cardShares);
    }

    public OwnerTable owners() {
        return owners;
    }

    public int cardShare(int row) {
        return (int) (cardShareAndOwner.get(row) >>> 32);
    }

    public int owner(int row) {
        return (int) cardShareAndOwner.get(row);
    }

    public CardShare cardShareOf(int row) {
        return cardShares.get(cardShare(row));
    }

    /** The labels of the row's owner, or null if it has none. */
    public @Nullable Labels labels(int row) {
        return owner(row) == NOBODY ? null : owners.labels(owner(row));
    }

    public Span span(int row) {
        return new Span(start(row), end(row));
    }

    /** Zero for a row with no activity readings. */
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

    /** Adds to the sum the weighted work of a measured row between two times within it. */
    public void addWork(int row, long from, long to, long weight, ExactSum sum) {
        if (from == start(row) && to == end(row)) {
            int first = (int) firstCells.get(row);
            cells.addTo(sum, first, first + cellCount(row), weight);
            return;
        }
        long pending = 0;
        for (long cellStart = ActivityCells.cellStart(from); cellStart < to; cellStart += ActivityCells.CELL_MILLIS) {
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
        for (long cell = ActivityCells.cellStart(part.start()); cell < part.end(); cell += ActivityCells.CELL_MILLIS) {
            millis += (double) work(row, cell, part.start(), part.end()) / ActivityCells.FULL_ACTIVITY;
        }
        return millis;
    }

    /** Extends cells that end within a row, copying the row's work up to the given time. */
    public void extend(ActivityCells activity, int row, long until) {
        long from = activity.end();
        if (cardShareOf(row).activityMetric() == null) {
            activity.skipTo(until);
            return;
        }
        long first = firstActivity(row);
        if (first >= from && first < until) {
            activity.noteActivity(first);
        }
        for (long cellStart = ActivityCells.cellStart(from);
                cellStart < until;
                cellStart += ActivityCells.CELL_MILLIS) {
            long start = activity.end();
            long end = Math.min(until, cellStart + ActivityCells.CELL_MILLIS);
            long work = work(row, cellStart, from, until);
            // Only a row's first activity has an exact time. Later activity is inferred from the cells.
            if (first < from && ActivityCells.isActive(work, end - start)) {
                activity.noteActivity(start);
            }
            activity.extendBy(end, work);
        }
    }

    /** The work of one cell between two times. A partial cell is prorated, so that its pieces sum to it exactly. */
    private long work(int row, long cellStart, long from, long to) {
        long rowStart = start(row);
        long start = Math.max(cellStart, rowStart);
        long end = Math.min(cellStart + ActivityCells.CELL_MILLIS, end(row));
        long work = work(row, (int) ((cellStart - ActivityCells.cellStart(rowStart)) / ActivityCells.CELL_MILLIS));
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
