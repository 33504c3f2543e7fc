package io.gpuaas.metrics.promql;

import io.gpuaas.metrics.stream.Samples;

/** The functions of a range that measures use, under their PromQL names. */
public enum RangeFunction {
    RATE,
    INCREASE,
    LAST_OVER_TIME,
    MIN_OVER_TIME,
    MAX_OVER_TIME,
    SUM_OVER_TIME,
    COUNT_OVER_TIME;

    int minSamples() {
        return this == RATE || this == INCREASE ? 2 : 1;
    }

    double of(Samples.Range samples, long start, long end, Semantics semantics) {
        return switch (this) {
            case RATE -> increase(samples, start, end, semantics) / seconds(end - start);
            case INCREASE -> increase(samples, start, end, semantics);
            case LAST_OVER_TIME -> samples.value(samples.size() - 1);
            case MIN_OVER_TIME -> aggregate(Aggregator.MIN, samples);
            case MAX_OVER_TIME -> aggregate(Aggregator.MAX, samples);
            case SUM_OVER_TIME -> aggregate(Aggregator.SUM, samples);
            case COUNT_OVER_TIME -> samples.size();
        };
    }

    private static double aggregate(Aggregator aggregator, Samples.Range samples) {
        double result = samples.value(0);
        for (int i = 1; i < samples.size(); i++) {
            result = aggregator.combine(result, samples.value(i));
        }
        return result;
    }

    /** The counter's growth, extrapolated towards the range's ends. It is an estimate: never bill from it. */
    private static double increase(Samples.Range samples, long start, long end, Semantics semantics) {
        int last = samples.size() - 1;
        double growth = samples.value(last) - samples.value(0);
        for (int i = 1; i <= last; i++) {
            if (samples.value(i) < samples.value(i - 1)) {
                growth += samples.value(i - 1);
            }
        }
        double sampled = seconds(samples.time(last) - samples.time(0));
        double spacing = sampled / last;
        double toStart = seconds(samples.time(0) - start);
        double toZero =
                growth > 0 && samples.value(0) >= 0 ? sampled * (samples.value(0) / growth) : Double.POSITIVE_INFINITY;
        double before = semantics.limitsExtrapolationFirst()
                ? lesser(extrapolation(toStart, spacing), toZero)
                : extrapolation(lesser(toStart, toZero), spacing);
        return growth * ((sampled + before + extrapolation(seconds(end - samples.time(last)), spacing)) / sampled);
    }

    /** A series that stops well before the range's end is extrapolated by half a sample interval. */
    private static double extrapolation(double toEnd, double spacing) {
        return toEnd < spacing * 1.1 ? toEnd : spacing / 2;
    }

    /** Unlike {@link Math#min}, this ignores a NaN on the right. */
    private static double lesser(double one, double other) {
        return other < one ? other : one;
    }

    private static double seconds(long millis) {
        return millis / 1000.0;
    }
}
