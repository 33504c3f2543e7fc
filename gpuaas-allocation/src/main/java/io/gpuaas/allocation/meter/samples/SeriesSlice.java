package io.gpuaas.allocation.meter.samples;

import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.DcgmSeries;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One series' samples in one slice. They are at the indexes from {@code from} up to {@code to} of shared arrays. */
final class SeriesSlice {
    private static final long[] NO_TIMES = {};

    final DcgmSeries series;
    final DcgmGauge gauge;
    final long[] times;
    final int[] readings;
    final int from;
    final int to;

    private final long first;
    private final long last;

    /** The times of values that were dropped or clamped. */
    final long[] impossible;

    /** Copies the first {@code count} samples. */
    SeriesSlice(DcgmSeries series, DcgmGauge gauge, long[] times, double[] values, int count, ReadBuffers buffers) {
        this.series = series;
        this.gauge = gauge;
        this.from = buffers.reserve(count);
        this.to = from + count;
        this.times = buffers.page().times;
        this.readings = buffers.page().readings;
        System.arraycopy(times, 0, this.times, from, count);
        this.first = times[0];
        this.last = times[count - 1];
        this.impossible = PackedActivity.pack(gauge, values, count, readings, from)
                ? NO_TIMES
                : IntStream.range(0, count)
                        .filter(i -> !PackedActivity.isPossible(gauge, values[i]))
                        .mapToLong(i -> times[i])
                        .toArray();
    }

    /** Merges two pieces of one series. Of two readings at the same time, the better is kept. */
    private SeriesSlice(SeriesSlice one, SeriesSlice other, ReadBuffers buffers) {
        this.series = one.series;
        this.gauge = one.gauge;
        this.from = buffers.reserve(one.size() + other.size());
        this.times = buffers.page().times;
        this.readings = buffers.page().readings;
        this.first = Math.min(one.first, other.first);
        this.last = Math.max(one.last, other.last);
        this.impossible = LongStream.concat(Arrays.stream(one.impossible), Arrays.stream(other.impossible))
                .toArray();
        int at = from;
        for (int mine = one.from, theirs = other.from; mine < one.to || theirs < other.to; at++) {
            long myTime = mine < one.to ? one.times[mine] : Long.MAX_VALUE;
            long theirTime = theirs < other.to ? other.times[theirs] : Long.MAX_VALUE;
            times[at] = Math.min(myTime, theirTime);
            readings[at] = PackedActivity.better(
                    myTime <= theirTime ? one.readings[mine++] : PackedActivity.NONE,
                    theirTime <= myTime ? other.readings[theirs++] : PackedActivity.NONE);
        }
        this.to = at;
    }

    /** Concatenates pieces that follow one another, as those from a store's blocks do. */
    private SeriesSlice(List<SeriesSlice> pieces, ReadBuffers buffers) {
        this.series = pieces.get(0).series;
        this.gauge = pieces.get(0).gauge;
        int size = 0;
        for (SeriesSlice piece : pieces) {
            size += piece.size();
        }
        this.from = buffers.reserve(size);
        this.to = from + size;
        this.times = buffers.page().times;
        this.readings = buffers.page().readings;
        this.first = pieces.get(0).first;
        this.last = pieces.get(pieces.size() - 1).last;
        this.impossible = NO_TIMES;
        int at = from;
        for (SeriesSlice piece : pieces) {
            System.arraycopy(piece.times, piece.from, times, at, piece.size());
            System.arraycopy(piece.readings, piece.from, readings, at, piece.size());
            at += piece.size();
        }
    }

    /** Joins two or more pieces of one series. */
    static SeriesSlice join(List<SeriesSlice> pieces, ReadBuffers buffers) {
        boolean follow = true;
        for (int i = 0; i < pieces.size() && follow; i++) {
            follow = pieces.get(i).impossible.length == 0
                    && (i == 0 || pieces.get(i - 1).last() < pieces.get(i).first());
        }
        return follow ? new SeriesSlice(pieces, buffers) : interleave(pieces, buffers);
    }

    /** Merges by halves, to stay fast with many pieces. Intermediate results use temporary buffers. */
    private static SeriesSlice interleave(List<SeriesSlice> pieces, ReadBuffers buffers) {
        int half = pieces.size() / 2;
        return half == 0
                ? pieces.get(0)
                : new SeriesSlice(
                        interleave(pieces.subList(0, half), new ReadBuffers()),
                        interleave(pieces.subList(half, pieces.size()), new ReadBuffers()),
                        buffers);
    }

    int size() {
        return to - from;
    }

    long first() {
        return first;
    }

    long last() {
        return last;
    }

    /** Whether this series has samples just before and just after this time, with no missed scrape between them. */
    boolean runsThrough(long time, long maxGap) {
        int after = -Arrays.binarySearch(times, from, to, time) - 1;
        return after > from && after < to && isUnbrokenBefore(after, maxGap);
    }

    /** Whether no scrape was missed between the sample at this index and the one before it. */
    boolean isUnbrokenBefore(int after, long maxGap) {
        long step = times[after] - times[after - 1];
        long earlier = after >= from + 2 ? times[after - 1] - times[after - 2] : Long.MAX_VALUE;
        long later = after + 1 < to ? times[after + 1] - times[after] : Long.MAX_VALUE;
        long usual = Math.min(earlier, later);
        // A neighbouring step over maxGap may or may not lie in the slice, so it must be treated as absent.
        return step <= maxGap && (usual > maxGap || !Cadence.missesAScrape(step, usual));
    }
}
