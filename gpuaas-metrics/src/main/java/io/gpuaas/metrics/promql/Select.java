package io.gpuaas.metrics.promql;

import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** An instant selector: each series' latest sample within the lookback, unless that is a stale marker. */
record Select(Selector selector, Duration offset) implements Expr {
    @Override
    public Grid evaluate(Evaluation evaluation) {
        Steps steps = evaluation.steps.earlierBy(offset);
        long reach = evaluation.semantics.reach(evaluation.lookback);
        Map<Labels, Latest> latest = new HashMap<>();
        if (evaluation.mayExist(selector)) {
            evaluation.reader.readForInstants(selector, steps.window(reach), steps.instants(), new SeriesSink() {
                @Override
                public void accept(Labels labels, long[] times, double[] values, int count) {
                    Latest series = latest.computeIfAbsent(labels, key -> new Latest(steps, reach));
                    for (int i = 0; i < count; i++) {
                        series.offer(times[i], i + 1 < count ? times[i + 1] : Long.MAX_VALUE, values[i], false);
                    }
                }

                @Override
                public void markStale(Labels labels, long time) {
                    latest.computeIfAbsent(labels, key -> new Latest(steps, reach))
                            .offer(time, Long.MAX_VALUE, 0, true);
                }
            });
        }
        Grid result = evaluation.newGrid();
        latest.forEach((labels, series) -> result.add(labels.with(Selector.NAME_LABEL, ""), series.row));
        return result;
    }

    /** Keeps only the latest sample for each step, so that samples may arrive in any order. */
    private static final class Latest {
        final StepValues row;
        private final Steps steps;
        private final long reach;
        private final long[] times;

        Latest(Steps steps, long reach) {
            this.steps = steps;
            this.reach = reach;
            this.row = new StepValues(steps.count());
            this.times = new long[steps.count()];
            Arrays.fill(times, Long.MIN_VALUE);
        }

        void offer(long time, long nextTime, double value, boolean isStale) {
            long last = Math.min(time + reach, nextTime - 1);
            for (int step = steps.firstFrom(time); step < steps.count() && steps.time(step) <= last; step++) {
                if (!isStale && time >= times[step]) {
                    row.set(step, value);
                } else if (time > times[step]) {
                    row.clear(step);
                }
                times[step] = Math.max(times[step], time);
            }
        }
    }

    @Override
    public Optional<String> metric() {
        return Optional.of(selector.metric());
    }

    @Override
    public String toString() {
        return selector + Literals.offset(offset);
    }
}
