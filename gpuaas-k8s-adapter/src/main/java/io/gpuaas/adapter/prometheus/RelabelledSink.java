package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import java.util.function.UnaryOperator;

/** Changes each series' labels on its way to a sink. */
final class RelabelledSink implements SeriesSink {
    private final SeriesSink sink;
    private final UnaryOperator<Labels> change;
    boolean hasSamples;

    RelabelledSink(SeriesSink sink, UnaryOperator<Labels> change) {
        this.sink = sink;
        this.change = change;
    }

    @Override
    public void accept(Labels labels, long[] times, double[] values, int count) {
        hasSamples = true;
        sink.accept(change.apply(labels), times, values, count);
    }

    @Override
    public void markStale(Labels labels, long time) {
        sink.markStale(change.apply(labels), time);
    }
}
