package io.gpuaas.allocation.meter;

import io.gpuaas.metrics.dcgm.DcgmGauge;
import io.gpuaas.metrics.dcgm.DcgmSeries;
import java.util.Arrays;
import java.util.stream.IntStream;

/** One piece of one series, kept while its slice is merged. */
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

    long first() {
        return times[0];
    }

    long last() {
        return times[times.length - 1];
    }

    /** Whether this series was scraped just before this time and just after it, and missed no scrape between. */
    boolean runsThrough(long time, long maxGap) {
        int after = -Arrays.binarySearch(times, time) - 1;
        if (after <= 0 || after == times.length) {
            return false;
        }
        long step = times[after] - times[after - 1];
        long earlier = after >= 2 ? times[after - 1] - times[after - 2] : Long.MAX_VALUE;
        long later = after + 1 < times.length ? times[after + 1] - times[after] : Long.MAX_VALUE;
        long usual = Math.min(earlier, later);
        return step <= maxGap && usual != Long.MAX_VALUE && !Cadence.missesAScrape(step, usual);
    }
}
