package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.model.time.Span;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The mean of a signal in each quarter hour, or cell. A cell is identified by its start time. */
public final class QuarterHourMeans {
    public static final long MILLIS = ActivityCells.CELL_MILLIS;

    private static final float[] NO_SUMS = {};

    /** Stands in for all that have no values, since most signals of most pods have none. It takes none. */
    static final QuarterHourMeans NONE = new QuarterHourMeans();

    private long first;

    /** For each cell, the sum of value x weight x milliseconds, then that of weight x milliseconds. */
    private float[] sums = NO_SUMS;

    /** The index in the sums at which the last value was added. */
    private int latest;

    void add(Span span, double value) {
        add(span.start(), span.end(), value, 1);
    }

    public void add(long from, long to, double value) {
        add(from, to, value, 1);
    }

    /** A value that is not a number adds nothing. */
    public void add(long from, long to, double value, double weight) {
        if (from >= to || Double.isNaN(value)) {
            return;
        }
        // Samples come in order, so most lie in the cell of the last one.
        long cell = first + latest / 2 * MILLIS;
        if (sums.length > 0 && from >= cell && to <= cell + MILLIS) {
            addToLatest(value, weight * (double) (to - from));
            return;
        }
        for (cell = cellAt(from); cell < to; cell += MILLIS) {
            latest = roomFor(cell);
            addToLatest(value, weight * (double) (Math.min(to, cell + MILLIS) - Math.max(from, cell)));
        }
    }

    private void addToLatest(double value, double weighted) {
        sums[latest] += (float) (value * weighted);
        sums[latest + 1] += (float) weighted;
    }

    /** Makes room for the cells of a span at once, before anything is added. */
    void reserve(Span span) {
        first = cellAt(span.start());
        sums = new float[indexOf(cellAt(span.end() - 1)) + 2];
    }

    private int roomFor(long cell) {
        if (sums.length == 0) {
            if (equals(NONE)) {
                throw new IllegalStateException("No values were expected");
            }
            first = cell;
        }
        int at = indexOf(cell);
        if (at < 0) {
            int added = Math.max(-at, sums.length / 4 * 2);
            float[] longer = new float[sums.length + added];
            System.arraycopy(sums, 0, longer, added, sums.length);
            sums = longer;
            first -= added / 2 * MILLIS;
        } else if (at >= sums.length) {
            sums = Arrays.copyOf(sums, Math.max(at + 2, sums.length / 4 * 6));
        }
        return indexOf(cell);
    }

    private int indexOf(long cell) {
        return 2 * cellsIn(cell - first);
    }

    /** Rounds towards zero. A double is exact for any time, and divides much faster until the JVM has warmed up. */
    static int cellsIn(long millis) {
        return (int) ((double) millis / MILLIS);
    }

    /** The cell that contains a time. */
    public static long cellAt(long time) {
        long cell = cellsIn(time) * MILLIS;
        return cell > time ? cell - MILLIS : cell;
    }

    /** Itself, or {@link #NONE} if nothing was added. */
    QuarterHourMeans orNone() {
        return sums.length == 0 ? NONE : this;
    }

    /** Whether no cell has a value. */
    boolean isEmpty() {
        for (int at = 1; at < sums.length; at += 2) {
            if (sums[at] > 0) {
                return false;
            }
        }
        return true;
    }

    /** NaN for a cell with no values, so that every comparison is false. */
    public double mean(long cell) {
        int at = sums.length == 0 ? -1 : indexOf(cell);
        return at < 0 || at >= sums.length ? Double.NaN : (double) sums[at] / sums[at + 1];
    }

    /** The sum of the values added to a cell, averaged over the whole quarter hour. */
    public double total(long cell) {
        int at = sums.length == 0 ? -1 : indexOf(cell);
        return at < 0 || at >= sums.length ? 0 : (double) sums[at] / MILLIS;
    }

    /** The cells to which something was added, in order. */
    public LongStream cells() {
        return IntStream.range(0, sums.length / 2)
                .filter(i -> sums[2 * i + 1] > 0)
                .mapToLong(i -> first + i * MILLIS);
    }

    /** The mean of all cells, or NaN. */
    public double mean() {
        double[] all = new double[2];
        for (int i = 0; i < sums.length; i++) {
            all[i % 2] += sums[i];
        }
        return all[0] / all[1];
    }

    /** The continuous periods in which every cell has a value. */
    List<Span> spans() {
        return Span.union(cells().mapToObj(QuarterHourMeans::spanOf));
    }

    /** A quantile of the cells' means, or NaN. */
    double quantileOfMeans(double quantile) {
        return quantile(cells().mapToDouble(this::mean), quantile);
    }

    double medianIn(Span span) {
        return quantile(cells().filter(span::contains).mapToDouble(this::mean), 0.5);
    }

    static Span spanOf(long cell) {
        return new Span(cell, cell + MILLIS);
    }

    /** The cells that a span touches. */
    public static LongStream in(Span span) {
        return LongStream.iterate(cellAt(span.start()), cell -> cell < span.end(), cell -> cell + MILLIS);
    }

    /** By nearest rank. It is NaN if there are no values. */
    public static double quantile(DoubleStream values, double quantile) {
        double[] sorted = values.filter(Double::isFinite).sorted().toArray();
        return sorted.length == 0 ? Double.NaN : sorted[Math.max(0, (int) Math.ceil(quantile * sorted.length) - 1)];
    }
}
