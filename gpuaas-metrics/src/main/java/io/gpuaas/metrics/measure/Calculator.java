package io.gpuaas.metrics.measure;

import io.gpuaas.metrics.promql.Evaluation;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Grid;
import io.gpuaas.metrics.promql.Steps;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Evaluates measures and alerts from raw samples as Prometheus would, with its lookback, stale markers, counter resets
 * and extrapolation. The figures are for monitoring. To bill, use the meter, which counts every sample.
 *
 * <pre>{@code
 * Calculator calculator = Calculator.of(Prometheus.at("http://localhost:9090"));
 * OptionalDouble allocation = calculator.at(Measures.standard().allocation(), Instant.now());
 * }</pre>
 */
public final class Calculator {
    private static final int MAX_STEPS = 1_000_000;

    /** Steps are evaluated in batches, limited in count and in time, to bound memory. */
    private static final int MAX_BATCH_STEPS = 240;

    private static final Duration MAX_BATCH_TIME = Duration.ofHours(6);
    private static final Duration MAX_STEP_LENGTH = Duration.ofDays(3660);

    /** Longer than any measure looks back. */
    private static final Duration MAX_LOOKBACK = Duration.ofDays(15);

    private final SampleSource source;
    private final PrometheusVersion version;
    private final Duration lookback;

    private Calculator(SampleSource source, PrometheusVersion version, Duration lookback) {
        this.source = source;
        this.version = version;
        this.lookback = lookback;
    }

    /** Follows Prometheus 3, with its default lookback of 5 minutes. */
    public static Calculator of(SampleSource source) {
        return new Calculator(source, PrometheusVersion.V3, Duration.ofMinutes(5));
    }

    /** Returns a calculator that follows this release of Prometheus where releases differ. */
    public Calculator withVersion(PrometheusVersion version) {
        return new Calculator(source, version, lookback);
    }

    /** Sets how long a sample stays current, as Prometheus's {@code --query.lookback-delta} does. */
    public Calculator withLookback(Duration lookback) {
        if (lookback.compareTo(Duration.ofSeconds(1)) < 0 || lookback.compareTo(Duration.ofDays(1)) > 0) {
            throw new BadInputException("The lookback must be from a second to a day, not " + Texts.duration(lookback));
        }
        return new Calculator(source, version, lookback);
    }

    /** The value at one instant, as an instant query would give it. */
    public <T> T at(Measure<T> measure, Instant time) {
        return over(measure, instant(time), Duration.ofMillis(1))
                .values()
                .iterator()
                .next();
    }

    /** The value at the window's start, and at each step after it that is before the end. At most a million steps. */
    public <T> SortedMap<Instant, T> over(Measure<T> measure, Window window, Duration step) {
        SortedMap<Instant, T> values = new TreeMap<>();
        evaluate(
                measure.expr(),
                window,
                step,
                (time, series) -> values.put(Instant.ofEpochMilli(time), measure.valueOf(series)));
        return Collections.unmodifiableSortedMap(values);
    }

    /** The alerts that are pending or firing, assuming that the rule is evaluated at this instant. */
    public List<AlertState> at(Alert alert, Instant time) {
        return over(alert, instant(time));
    }

    /** The periods in which the alert was pending or firing, in order, if evaluations begin at the window's start. */
    public List<AlertState> over(Alert alert, Window window) {
        Duration interval = alert.interval;
        long stepsBefore = -Math.floorDiv(-alert.holdFor().toMillis(), interval.toMillis());
        AlertStates states = new AlertStates(alert.holdFor(), window);
        evaluate(
                alert.condition,
                Window.of(window.start().minus(interval.multipliedBy(stepsBefore)), window.end()),
                interval,
                states::evaluate);
        return states.finish();
    }

    private static Window instant(Instant time) {
        return Window.of(time, time.plusMillis(1));
    }

    private void evaluate(Expr expr, Window window, Duration step, BiConsumer<Long, Map<Labels, Double>> results) {
        int count = countSteps(window, step);
        int batchSize = (int) Math.min(MAX_BATCH_STEPS, 1 + MAX_BATCH_TIME.toMillis() / step.toMillis());
        Steps all = new Steps(window.start().toEpochMilli(), step.toMillis(), count);
        Window reach = Window.of(window.start().minus(MAX_LOOKBACK), window.end());
        try (SampleReader reader = source.open()) {
            // Most metric names belong to other releases and exporters, and the index rules them out faster than reads.
            Predicate<String> exists = metricsIn(reader, expr, reach)::contains;
            Predicate<Selector> mayExist = selector -> exists.test(selector.metric());
            for (int done = 0; done < count; done += batchSize) {
                Steps steps = new Steps(all.time(done), all.spacing(), Math.min(batchSize, count - done));
                Grid grid = new Evaluation(reader, mayExist, version.semantics, lookback, steps).of(expr);
                for (int i = 0; i < steps.count(); i++) {
                    results.accept(steps.time(i), grid.at(i));
                }
            }
        }
    }

    private static Set<String> metricsIn(SampleReader reader, Expr expr, Window window) {
        Set<String> wanted = new TreeSet<>();
        Set<Expr> visited = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Deque<Expr> left = new ArrayDeque<>(List.of(expr)); !left.isEmpty(); ) {
            Expr next = left.pop();
            if (visited.add(next)) {
                next.metric().ifPresent(wanted::add);
                left.addAll(next.operands());
            }
        }
        return wanted.isEmpty()
                ? wanted
                : reader.labelValues(
                        Selector.NAME_LABEL, wanted.stream().map(Selector::of).toList(), window);
    }

    private static int countSteps(Window window, Duration step) {
        if (step.compareTo(Duration.ofMillis(1)) < 0
                || step.compareTo(MAX_STEP_LENGTH) > 0
                || step.toNanos() % 1_000_000 != 0) {
            throw new BadInputException("A step must be whole milliseconds, from 1 ms to ten years, not " + step);
        }
        long count = -Math.floorDiv(-window.duration().toMillis(), step.toMillis());
        if (count > MAX_STEPS) {
            throw new BadInputException(window + " has " + Texts.count(count, "step") + " of " + Texts.duration(step)
                    + ", which is over the limit of a million. Take a longer step or a shorter window.");
        }
        return (int) count;
    }

    @Override
    public String toString() {
        return "Calculator on " + source + ", as " + version;
    }
}
