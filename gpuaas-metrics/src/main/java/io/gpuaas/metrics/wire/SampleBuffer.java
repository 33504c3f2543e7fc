package io.gpuaas.metrics.wire;

import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.util.Arrays;

/** Gathers decoded samples into the pieces that a {@link SeriesSink} expects: rising, in the window, none stale. */
final class SampleBuffer {
    static final long STALE_MARKER = 0x7ff0000000000002L;

    private static final int LONGEST_PIECE = 1 << 20;

    private final long start;
    private final long end;
    private final long staleMarker;
    private final SeriesSink sink;
    private Labels labels = Labels.of();
    private long[] times = new long[1024];
    private double[] values = new double[1024];
    private int count;
    private long lastTime = Long.MIN_VALUE;

    SampleBuffer(Window window, long staleMarker, SeriesSink sink) {
        this.staleMarker = staleMarker;
        this.start = window.start().toEpochMilli();
        this.end = window.end().toEpochMilli();
        this.sink = sink;
    }

    void begin(Labels series) {
        flush();
        labels = series;
    }

    /** Takes the value as raw bits, since a stale marker is a NaN that only its bits tell from any other. */
    void add(long time, long valueBits) {
        if (time < start || time >= end) {
            return;
        }
        if (valueBits == staleMarker) {
            sink.markStale(labels, time);
            return;
        }
        if (time <= lastTime || count == times.length) {
            makeRoom(time);
        }
        times[count] = time;
        values[count++] = Double.longBitsToDouble(valueBits);
        lastTime = time;
    }

    private void makeRoom(long time) {
        if (time <= lastTime || count == LONGEST_PIECE) {
            flush();
        } else {
            times = Arrays.copyOf(times, 2 * count);
            values = Arrays.copyOf(values, 2 * count);
        }
    }

    void flush() {
        if (count > 0) {
            sink.accept(labels, times, values, count);
        }
        count = 0;
        lastTime = Long.MIN_VALUE;
    }
}
