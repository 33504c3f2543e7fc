package io.gpuaas.testbed;

import java.util.Collection;
import java.util.List;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;

/**
 * A simulated card, and what its gauges read.
 *
 * @param lacks whether a gauge is missing at a time
 * @param showsParent whether a MIG card has series of its own, beside its instances'
 */
record Gpu(
        int index,
        String uuid,
        Model model,
        List<Slot> slots,
        BiPredicate<Gauge, Long> lacks,
        boolean isFaulty,
        boolean showsParent) {
    private static final double[] IMPOSSIBLE = {1.294, -0.5, Double.NaN, 140737488355328d, Double.POSITIVE_INFINITY};

    /** Each gauge reads differently, so that a bill from the wrong one is seen. Empty if there is no sample. */
    OptionalDouble read(Gauge gauge, Slot slot, List<PodRun> holders, long time) {
        if (lacks.test(gauge, time) || (gauge == Gauge.GPU_UTIL && slot.isInstance())) {
            return OptionalDouble.empty();
        }
        SplittableRandom noise = new SplittableRandom(time * 1_000_003 + uuid.hashCode() + slot.id());
        double level = holders.isEmpty() ? 0 : holders.get(0).activity() * noise.nextDouble(0.8, 1.2);
        if (isFaulty && gauge == Gauge.SM_ACTIVE && !holders.isEmpty() && noise.nextInt(150) == 0) {
            return OptionalDouble.of(IMPOSSIBLE[noise.nextInt(IMPOSSIBLE.length)]);
        }
        return OptionalDouble.of(
                switch (gauge) {
                    case SM_ACTIVE -> sixDecimals(level);
                    case GR_ENGINE_ACTIVE -> sixDecimals(Math.min(1, 1.3 * level));
                    case GPU_UTIL -> Math.rint(Math.min(100, 180 * level));
                    case FB_USED -> holders.isEmpty() ? 0 : 40_000;
                    case POWER_USAGE -> Math.rint(70_000 + 600_000 * level) / 1000;
                });
    }

    /** Rounds as the exporter does. Such values hardly compress, which is what makes a real read slow. */
    private static double sixDecimals(double value) {
        return Math.rint(value * 1e6) / 1e6;
    }

    /** The pods of a card that is neither divided nor shared. */
    Collection<PodRun> wholeCardRuns() {
        if (slots.size() > 1
                || slots.get(0).isInstance()
                || slots.get(0).lanes().size() > 1) {
            throw new IllegalStateException(uuid + " is divided or shared");
        }
        return slots.get(0).lanes().get(0).values();
    }
}
