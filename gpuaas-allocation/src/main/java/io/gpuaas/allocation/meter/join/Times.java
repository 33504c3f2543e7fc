package io.gpuaas.allocation.meter.join;

import io.gpuaas.model.time.Span;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Sorted arrays of distinct times. */
final class Times {
    private Times() {}

    /** The given times that lie in the span, both of its ends included. */
    static long[] within(Span span, LongStream.Builder times) {
        long[] all = times.build().toArray();
        Arrays.sort(all);
        int size = 0;
        for (long time : all) {
            if (time >= span.start() && time <= span.end() && (size == 0 || time != all[size - 1])) {
                all[size++] = time;
            }
        }
        return Arrays.copyOf(all, size);
    }

    /** The first of the times that is later, or {@code Long.MAX_VALUE}. */
    static long after(long[] times, long time) {
        int found = Arrays.binarySearch(times, time);
        int next = found >= 0 ? found + 1 : -found - 1;
        return next < times.length ? times[next] : Long.MAX_VALUE;
    }
}
