package io.gpuaas.metrics.stream;

import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.Arrays;

/**
 * One value of one series, with no gap. The last three sample times are kept, which gives the interval even if one scrape
 * was missed.
 *
 * @param series the hash of the series' labels
 */
public record SampleRun<T>(int series, T value, long first, long last, long second, long third) {
    /** The second or third time of a run that has too few samples. */
    public static final long NONE = Long.MIN_VALUE;

    /** The samples at the indexes from {@code from} up to {@code to}. */
    static SampleRun<Double> of(Labels series, double value, long[] times, int from, int to) {
        return new SampleRun<>(
                series.hashCode(),
                value,
                times[from],
                times[to - 1],
                to - from > 1 ? times[to - 2] : NONE,
                to - from > 2 ? times[to - 3] : NONE);
    }

    /** The same samples, with what their value means. */
    public <R> SampleRun<R> as(R meaning) {
        return new SampleRun<>(series, meaning, first, last, second, third);
    }

    boolean meets(SampleRun<T> other, long maxGap) {
        return series == other.series
                && first <= other.last + maxGap
                && other.first <= last + maxGap
                && value.equals(other.value);
    }

    SampleRun<T> with(SampleRun<T> other) {
        long[] times = {NONE, NONE, last, second, third, other.last, other.second, other.third};
        Arrays.sort(times);
        long[] top = {NONE, NONE, NONE};
        for (int i = times.length - 1, found = 0; i >= 0 && found < top.length; i--) {
            if (found == 0 || times[i] != top[found - 1]) {
                top[found++] = times[i];
            }
        }
        return new SampleRun<>(series, value, Math.min(first, other.first), top[0], top[1], top[2]);
    }

    /** 0 for a single sample. */
    public long interval() {
        return second == NONE ? 0 : third == NONE ? last - second : Math.min(last - second, second - third);
    }

    /** When the next scrape was due. One may have been missed between only two samples, so their distance is an upper bound. */
    public long until(long defaultInterval) {
        return last
                + (third != NONE
                        ? interval()
                        : second != NONE ? Math.min(interval(), defaultInterval) : defaultInterval);
    }

    /** From its first sample to just after its last. */
    public Span span() {
        return new Span(first, last + 1);
    }

    public boolean isIn(Span span) {
        return first < span.end() && last >= span.start();
    }
}
