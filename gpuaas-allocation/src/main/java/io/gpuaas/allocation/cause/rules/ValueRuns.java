package io.gpuaas.allocation.cause.rules;

import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoublePredicate;

/** Stores a gauge as runs: continuous periods with one value. */
final class ValueRuns implements SeriesReader.Listener {
    record Run(Span span, double value) {}

    private final DoublePredicate isKept;
    private final long minMillis;
    private final List<Run> ended = new ArrayList<>();
    private long start;
    private long end;
    private double current = Double.NaN;

    ValueRuns(DoublePredicate isKept, long minMillis) {
        this.isKept = isKept;
        this.minMillis = minMillis;
    }

    static ValueRuns aboveZero() {
        return new ValueRuns(value -> value > 0, 0);
    }

    @Override
    public void hold(long from, long to, double value, double next) {
        if (value != current || from != end) {
            close();
            start = from;
            current = value;
        }
        end = to;
    }

    private void close() {
        if (!Double.isNaN(current) && end - start >= minMillis && isKept.test(current)) {
            ended.add(new Run(new Span(start, end), current));
        }
        current = Double.NaN;
    }

    /** Call this only after all samples are read. */
    List<Run> all() {
        close();
        return ended;
    }
}
