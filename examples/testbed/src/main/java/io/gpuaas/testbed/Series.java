package io.gpuaas.testbed;

import java.util.Arrays;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Some samples of one series, in order. Values are raw bits, as a stale marker is one NaN among many. */
public final class Series {
    public static final long STALE_MARKER = 0x7ff0000000000002L;

    private final SortedMap<String, String> labels;
    private long[] timesAndValues = new long[64];
    private int size;

    public Series(Map<String, String> labels) {
        this.labels = new TreeMap<>(labels);
    }

    public Series add(long time, long valueBits) {
        if (2 * size == timesAndValues.length) {
            timesAndValues = Arrays.copyOf(timesAndValues, 4 * size);
        }
        timesAndValues[2 * size] = time;
        timesAndValues[2 * size++ + 1] = valueBits;
        return this;
    }

    public SortedMap<String, String> labels() {
        return labels;
    }

    public int size() {
        return size;
    }

    public long time(int index) {
        return timesAndValues[2 * index];
    }

    public long valueBits(int index) {
        return timesAndValues[2 * index + 1];
    }
}
