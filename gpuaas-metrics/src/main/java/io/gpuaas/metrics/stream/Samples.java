package io.gpuaas.metrics.stream;

import java.util.Arrays;
import java.util.List;

/** The samples of one series in order of time, each once. */
public final class Samples {
    private final long[] times;
    private final double[] values;

    Samples(long[] times, double[] values, int count) {
        this.times = Arrays.copyOf(times, count);
        this.values = Arrays.copyOf(values, count);
    }

    /** Merges by halves, to stay fast with many pieces. Of two samples at one time, the higher is kept. */
    public static Samples merge(List<Samples> pieces) {
        int half = pieces.size() / 2;
        return half == 0
                ? pieces.get(0)
                : merge(pieces.subList(0, half)).plus(merge(pieces.subList(half, pieces.size())));
    }

    private Samples plus(Samples other) {
        long[] allTimes = new long[size() + other.size()];
        double[] allValues = new double[allTimes.length];
        int size = 0;
        for (int mine = 0, theirs = 0; mine < size() || theirs < other.size(); size++) {
            long myTime = mine < size() ? times[mine] : Long.MAX_VALUE;
            long theirTime = theirs < other.size() ? other.times[theirs] : Long.MAX_VALUE;
            allTimes[size] = Math.min(myTime, theirTime);
            allValues[size] = Math.max(
                    myTime <= theirTime ? values[mine++] : Double.NEGATIVE_INFINITY,
                    theirTime <= myTime ? other.values[theirs++] : Double.NEGATIVE_INFINITY);
        }
        return new Samples(allTimes, allValues, size);
    }

    /** Only the samples from zero to {@code max}, which leaves out NaN. */
    public Samples upTo(double max) {
        int size = 0;
        while (size < size() && values[size] >= 0 && values[size] <= max) {
            size++;
        }
        if (size == size()) {
            return this;
        }
        Samples kept = new Samples(times, values, size());
        for (int i = size; i < size(); i++) {
            if (values[i] >= 0 && values[i] <= max) {
                kept.times[size] = times[i];
                kept.values[size++] = values[i];
            }
        }
        return new Samples(kept.times, kept.values, size);
    }

    public int size() {
        return times.length;
    }

    public long time(int index) {
        return times[index];
    }

    public double value(int index) {
        return values[index];
    }

    /** The index of the first sample at or after a time. */
    public int firstFrom(long time) {
        int found = Arrays.binarySearch(times, time);
        return found >= 0 ? found : -found - 1;
    }

    /** Both ends are included. */
    public Range between(long first, long last) {
        return new Range(this, firstFrom(first), firstFrom(last + 1));
    }

    /** Consecutive samples, indexed from 0. */
    public record Range(Samples all, int from, int to) {
        public int size() {
            return to - from;
        }

        public long time(int index) {
            return all.times[from + index];
        }

        public double value(int index) {
            return all.values[from + index];
        }
    }
}
