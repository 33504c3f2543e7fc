package io.gpuaas.metrics.promql;

import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Samples;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A function over a range selector. Stale markers are ignored. */
record OverTime(RangeFunction function, Selector selector, Duration range, Duration offset) implements Expr {
    @Override
    public Grid evaluate(Evaluation evaluation) {
        Steps steps = evaluation.steps.earlierBy(offset);
        long reach = evaluation.semantics.reach(range);
        Map<Labels, Samples> series = evaluation.mayExist(selector)
                ? SeriesReader.of(evaluation.reader, metric -> true)
                        .samples(List.of(selector), Span.of(steps.window(reach)))
                : Map.of();
        Grid result = evaluation.newGrid();
        series.forEach((labels, samples) -> {
            StepValues row = new StepValues(steps.count());
            for (int step = 0; step < steps.count(); step++) {
                long end = steps.time(step);
                Samples.Range inRange = samples.between(end - reach, end);
                if (inRange.size() >= function.minSamples()) {
                    row.set(step, function.of(inRange, end - range.toMillis(), end, evaluation.semantics));
                }
            }
            result.add(labels.with(Selector.NAME_LABEL, ""), row);
        });
        return result;
    }

    @Override
    public Optional<String> metric() {
        return Optional.of(selector.metric());
    }

    @Override
    public String toString() {
        return function.name().toLowerCase(Locale.ROOT) + "(" + selector + "[" + Texts.duration(range) + "]"
                + Literals.offset(offset) + ")";
    }
}
