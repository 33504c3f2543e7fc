package io.gpuaas.allocation.meter;

import io.gpuaas.metrics.dcgm.DcgmGauge;
import io.gpuaas.metrics.dcgm.DcgmSeries;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One series, kept while its slice is merged. */
final class Track {
    private static final long[] NO_TIMES = {};

    final DcgmSeries series;
    final DcgmGauge gauge;
    final long[] times;
    final int[] readings;

    /** The times of values that were dropped or clamped. */
    final long[] impossible;

    /** Copies the first {@code count} samples. */
    Track(DcgmSeries series, DcgmGauge gauge, long[] times, double[] values, int count) {
        this.series = series;
        this.gauge = gauge;
        this.times = Arrays.copyOf(times, count);
        this.readings = new int[count];
        this.impossible = !gauge.showsActivity() || Reading.pack(gauge, values, readings)
                ? NO_TIMES
                : IntStream.range(0, count)
                        .filter(i -> !Reading.isPossible(gauge, values[i]))
                        .mapToLong(i -> times[i])
                        .toArray();
    }

    private Track(Track one, Track other, long[] times, int[] readings) {
        this.series = one.series;
        this.gauge = one.gauge;
        this.times = times;
        this.readings = readings;
        this.impossible = LongStream.concat(Arrays.stream(one.impossible), Arrays.stream(other.impossible))
                .toArray();
    }

    /** Joins the pieces of one series, in halves so that many pieces take little longer than few. */
    static Track join(List<Track> pieces) {
        int half = pieces.size() / 2;
        return half == 0
                ? pieces.get(0)
                : join(pieces.subList(0, half)).plus(join(pieces.subList(half, pieces.size())));
    }

    private Track plus(Track other) {
        long[] allTimes = new long[times.length + other.times.length];
        int[] allReadings = new int[allTimes.length];
        int size = 0;
        for (int mine = 0, theirs = 0; mine < times.length || theirs < other.times.length; size++) {
            long myTime = mine < times.length ? times[mine] : Long.MAX_VALUE;
            long theirTime = theirs < other.times.length ? other.times[theirs] : Long.MAX_VALUE;
            allTimes[size] = Math.min(myTime, theirTime);
            allReadings[size] = Reading.better(
                    myTime <= theirTime ? readings[mine++] : Reading.NONE,
                    theirTime <= myTime ? other.readings[theirs++] : Reading.NONE);
        }
        return new Track(this, other, Arrays.copyOf(allTimes, size), Arrays.copyOf(allReadings, size));
    }

    long first() {
        return times[0];
    }

    long last() {
        return times[times.length - 1];
    }

    /** Whether this series was scraped just before this time and just after it, and missed no scrape between. */
    boolean runsThrough(long time, long maxGap) {
        int after = -Arrays.binarySearch(times, time) - 1;
        return after > 0 && after < times.length && isUnbrokenBefore(after, maxGap);
    }

    /** Whether this series missed no scrape between the sample at this index and the one before. */
    boolean isUnbrokenBefore(int after, long maxGap) {
        long step = times[after] - times[after - 1];
        long earlier = after >= 2 ? times[after - 1] - times[after - 2] : Long.MAX_VALUE;
        long later = after + 1 < times.length ? times[after + 1] - times[after] : Long.MAX_VALUE;
        long usual = Math.min(earlier, later);
        // A step of over the longest gap may or may not lie in the slice, so it must count as none.
        return step <= maxGap && (usual > maxGap || !Cadence.missesAScrape(step, usual));
    }
}
