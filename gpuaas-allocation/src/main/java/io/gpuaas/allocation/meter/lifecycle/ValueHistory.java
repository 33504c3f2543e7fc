package io.gpuaas.allocation.meter.lifecycle;

import io.gpuaas.model.time.Span;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** A value that changes over time. The first value also applies to all earlier times. */
public final class ValueHistory<T> {
    private final NavigableMap<Long, T> values = new TreeMap<>();

    private ValueHistory() {}

    public static <T> ValueHistory<T> of(T value) {
        return since(Long.MIN_VALUE, value);
    }

    public static <T> ValueHistory<T> since(long time, T value) {
        ValueHistory<T> history = new ValueHistory<>();
        history.values.put(time, value);
        return history;
    }

    /** Changes must come in time order. */
    public void change(long time, T value) {
        if (!value.equals(at(time))) {
            values.put(time, value);
        }
    }

    public T at(long time) {
        return Objects.requireNonNullElseGet(values.floorEntry(time), values::firstEntry)
                .getValue();
    }

    /** When the value changed, in order. */
    public Set<Long> changes() {
        return values.navigableKeySet().tailSet(values.firstKey(), false);
    }

    public Set<Long> changesIn(Span span) {
        return values.size() == 1
                ? Set.of()
                : values.navigableKeySet()
                        .subSet(Math.min(span.end(), Math.max(span.start(), values.firstKey() + 1)), span.end());
    }

    /** Each value, with the period in which it applies. */
    public Map<Span, T> periods() {
        Map<Span, T> periods = new LinkedHashMap<>();
        values.forEach((time, value) -> periods.put(
                new Span(
                        time.equals(values.firstKey()) ? Long.MIN_VALUE : time,
                        Objects.requireNonNullElse(values.higherKey(time), Long.MAX_VALUE)),
                value));
        return periods;
    }

    public <R> ValueHistory<R> map(Function<T, R> change) {
        ValueHistory<R> changed = since(values.firstKey(), change.apply(at(values.firstKey())));
        values.forEach((time, value) -> changed.change(time, change.apply(value)));
        return changed;
    }

    public ValueHistory<T> copy() {
        ValueHistory<T> copy = new ValueHistory<>();
        copy.values.putAll(values);
        return copy;
    }

    public void forgetBefore(long time) {
        Long inForce = values.floorKey(time);
        if (inForce != null) {
            values.headMap(inForce).clear();
        }
    }
}
