package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.cause.Threshold;
import java.util.Map;
import java.util.stream.Stream;

/** The thresholds in force. */
public final class Thresholds {
    private final double[] values;

    public Thresholds(Map<Threshold, Double> changed) {
        this.values = Stream.of(Threshold.values())
                .mapToDouble(it -> changed.getOrDefault(it, it.usual()))
                .toArray();
    }

    @SuppressWarnings("EnumOrdinal") // a map would be slower, and this runs for each quarter hour of each card
    double of(Threshold threshold) {
        return values[threshold.ordinal()];
    }

    public long millis(Threshold minutes) {
        return Math.round(of(minutes) * 60_000);
    }
}
