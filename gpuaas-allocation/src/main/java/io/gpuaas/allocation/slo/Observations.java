package io.gpuaas.allocation.slo;

import java.util.Arrays;

/** Every observation, at eight bytes each. */
final class Observations implements Latencies {
    private double[] seconds = new double[2];
    private int size;

    void add(double latency) {
        if (size == seconds.length) {
            seconds = Arrays.copyOf(seconds, size + size / 2);
        }
        seconds[size++] = latency;
    }

    void addAll(Observations other) {
        Arrays.stream(other.seconds, 0, other.size).forEach(this::add);
    }

    @Override
    public long count() {
        return size;
    }

    @Override
    public Bounds within(double limit) {
        return Bounds.exactly((double) Arrays.stream(seconds, 0, size)
                        .filter(it -> it <= limit)
                        .count()
                / size);
    }

    @Override
    public Bounds ranked(long rank) {
        Arrays.sort(seconds, 0, size);
        return Bounds.exactly(seconds[(int) rank - 1]);
    }
}
