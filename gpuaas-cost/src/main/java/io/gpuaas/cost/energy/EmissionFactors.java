package io.gpuaas.cost.energy;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.TypedTime;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The kilograms of CO2 for each kWh, as they change over time. gpuaas has none of its own. */
public final class EmissionFactors {
    /** Lignite gives about 1.2, so a larger factor is in grams. */
    private static final double MAX_FACTOR = 2;

    private final List<Map.Entry<TypedTime, Double>> factors;

    private EmissionFactors(List<Map.Entry<TypedTime, Double>> factors) {
        this.factors = factors;
    }

    /** A factor that applies from a date, which is in the ledger's zone, or from a time. */
    public static EmissionFactors of(String from, double kgPerKwh) {
        return new EmissionFactors(List.of()).with(from, kgPerKwh);
    }

    /** Adds a factor, which applies until the next one. */
    public EmissionFactors with(String from, double kgPerKwh) {
        if (!(kgPerKwh >= 0 && kgPerKwh <= MAX_FACTOR)) {
            throw new BadInputException(
                    "A CO2 factor is from 0 to 2 kg a kWh, so 380 g is 0.38; it cannot be " + kgPerKwh);
        }
        return new EmissionFactors(Lists.concat(factors, List.of(Map.entry(TypedTime.parse(from), kgPerKwh))));
    }

    /** By epoch millisecond. It refuses factors that leave the window's start without one. */
    NavigableMap<Long, Double> in(Window window) {
        NavigableMap<Long, Double> byStart = new TreeMap<>();
        for (Map.Entry<TypedTime, Double> factor : factors) {
            if (byStart.put(factor.getKey().in(window.zone()).toEpochMilli(), factor.getValue()) != null) {
                throw new BadInputException("Two CO2 factors begin on " + factor.getKey());
            }
        }
        if (byStart.firstKey() > window.start().toEpochMilli()) {
            throw new BadInputException(
                    "The first CO2 factor begins after the start of " + window + ". Give one for that time too.");
        }
        return byStart;
    }
}
