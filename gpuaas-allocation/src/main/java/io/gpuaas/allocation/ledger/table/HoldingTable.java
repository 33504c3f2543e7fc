package io.gpuaas.allocation.ledger.table;

import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
    private final List<TokenRows> counts = new ArrayList<>();

    private final LongColumn cardSharesOfRows = new LongColumn();
    private final LongColumn ownersOfRows = new LongColumn();
    private final LongColumn starts = new LongColumn();
    private final LongColumn lengths = new LongColumn();
    /** 0 for never, or else twice the time since the row's start, plus 1. */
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
        for (int cell = source.firstCell(row), end = source.firstCell(row + 1); cell < end; cell++) {
            cells.add(source.cells.get(cell));
        }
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
        cardSharesOfRows.add(cardShare);
        ownersOfRows.add(owner);
        starts.add(start);
        lengths.add(end - start);
        firstActivities.add(firstActivity == ActivityCells.NEVER ? 0 : (firstActivity - start) << 1 | 1);
        firstCells.add(cells.size());
    }

    /** Adds another table's card shares and the names of its labels, but no row or owner. */
    public void addOutlineOf(HoldingTable other) {
        other.cardShares.forEach(this::idOf);
        owners.addNamesOf(other.owners);
    }

    /** About how much memory the rows, their cells and their owners take. */
    public long bytes() {
        return owners.bytes()
                + Stream.of(cardSharesOfRows, ownersOfRows, starts, lengths, firstActivities, firstCells, cells)
                        .mapToLong(LongColumn::bytes)
                        .sum();
    }

    public void addCounts(List<TokenRows> more) {
        counts.addAll(more);
    }

    /** All that is counted beside GPU time: tokens, energy, the ends of pods and the labels of nodes. */
    public List<TokenRows> counts() {
        return Collections.unmodifiableList(counts);
    }

    public List<TokenRows> counts(TokenKey.Source source) {
        return counts.stream().filter(it -> it.mayHave(source)).toList();
    }

    public List<TokenRows> tokens() {
        return counts.stream().filter(TokenRows::hasTokens).toList();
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
        return (int) cardSharesOfRows.get(row);
    }

    public int owner(int row) {
        return (int) ownersOfRows.get(row);
    }

    public CardShare cardShareOf(int row) {
        return cardShares.get(cardShare(row));
    }

    /** The labels of the row's owner, or null if it has none. */
    public @Nullable Labels labels(int row) {
        return owner(row) == NOBODY ? null : owners.labels(owner(row));
    }

    public Span span(int row) {
        long start = start(row);
        return new Span(start, start + lengths.get(row));
    }

    /** Zero for a row with no activity readings. */
    public int cellCount(int row) {
        return firstCell(row + 1) - firstCell(row);
    }

    private int firstCell(int row) {
        return row < rows() ? (int) firstCells.get(row) : cells.size();
    }

    public long work(int row, int cell) {
        return cells.get(firstCell(row) + cell);
    }

    public long start(int row) {
        return starts.get(row);
    }

    public long end(int row) {
        return start(row) + lengths.get(row);
    }

    public long firstActivity(int row) {
        long offset = firstActivities.get(row);
        return offset == 0 ? ActivityCells.NEVER : start(row) + (offset >> 1);
    }

    /** Adds to the sum the weighted work of a measured row between two times within it. */
    public void addWork(int row, long from, long to, long weight, ExactSum sum) {
        Span whole = span(row);
        int first = firstCell(row);
        boolean isWhole = from == whole.start() && to == whole.end();
        long pending = 0;
        int cell = first;
        for (long cellStart = ActivityCells.cellStart(from); cellStart < to; cellStart += ActivityCells.CELL_MILLIS) {
            pending += isWhole ? cells.get(cell++) : work(whole, first, cellStart, from, to);
            if (pending > Long.MAX_VALUE / 2) {
                sum.addProduct(pending, weight);
                pending = 0;
            }
        }
        sum.addProduct(pending, weight);
    }

    /** The work of a measured row in a part of its time, as milliseconds at full activity. */
    public double activeMillis(int row, Span part) {
        Span whole = span(row);
        int first = firstCell(row);
        double millis = 0;
        for (long cell = ActivityCells.cellStart(part.start()); cell < part.end(); cell += ActivityCells.CELL_MILLIS) {
            millis += (double) work(whole, first, cell, part.start(), part.end()) / ActivityCells.FULL_ACTIVITY;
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
        Span whole = span(row);
        int firstCell = firstCell(row);
        long first = firstActivity(row);
        if (first >= from && first < until) {
            activity.noteActivity(first);
        }
        for (long cellStart = ActivityCells.cellStart(from);
                cellStart < until;
                cellStart += ActivityCells.CELL_MILLIS) {
            long start = activity.end();
            long end = Math.min(until, cellStart + ActivityCells.CELL_MILLIS);
            long work = work(whole, firstCell, cellStart, from, until);
            // Only a row's first activity has an exact time. Later activity is inferred from the cells.
            if (first < from && ActivityCells.isActive(work, end - start)) {
                activity.noteActivity(start);
            }
            activity.extendBy(end, work);
        }
    }

    /** The work of one cell between two times. A partial cell is prorated, so that its pieces sum to it exactly. */
    private long work(Span row, int firstCell, long cellStart, long from, long to) {
        long start = Math.max(cellStart, row.start());
        long end = Math.min(cellStart + ActivityCells.CELL_MILLIS, row.end());
        long work = cells.get(firstCell
                + (int) ((cellStart + ActivityCells.CELL_MILLIS - 1 - row.start()) / ActivityCells.CELL_MILLIS));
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
