package io.gpuaas.allocation.live;

import io.gpuaas.allocation.meter.samples.DcgmSample;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.DcgmSeries;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The samples of one whole card or MIG instance at one moment.
 *
 * @param isPartitioned whether its card has MIG instances
 */
record DeviceGauges(List<DcgmSample> samples, boolean isPartitioned) {
    static final List<DcgmGauge> PROFILING = List.of(DcgmGauge.SM_ACTIVE, DcgmGauge.GR_ENGINE_ACTIVE);

    static List<DeviceGauges> in(List<DcgmSample> all) {
        Set<String> partitioned = partitionedCards(all.stream());
        return all.stream().collect(Collectors.groupingBy(sample -> idOf(sample.series()))).values().stream()
                .map(own -> new DeviceGauges(
                        own, partitioned.contains(own.get(0).series().uuid())))
                .toList();
    }

    /** The UUIDs of the cards that have MIG instances. */
    static Set<String> partitionedCards(Stream<DcgmSample> samples) {
        return samples.map(DcgmSample::series)
                .filter(series -> !series.instance().isEmpty())
                .map(DcgmSeries::uuid)
                .collect(Collectors.toSet());
    }

    /** The card's UUID and the instance's id, which together identify a device. */
    static List<String> idOf(DcgmSeries series) {
        return List.of(series.uuid(), series.instance());
    }

    DcgmSeries series() {
        return samples.get(0).series();
    }

    /** The device's highest plausible reading of a gauge, from 0 to 1. */
    OptionalDouble activity(DcgmGauge gauge) {
        return samples.stream()
                .filter(sample -> gauge.showsActivity() && sample.is(gauge))
                .mapToDouble(sample -> sample.value() / gauge.fullScale())
                .filter(activity -> activity >= 0 && activity <= 2)
                .map(activity -> Math.min(1, activity))
                .max();
    }

    /** Empty for a card whose instances have readings of their own. */
    OptionalDouble mebibytesUsed() {
        return samples.stream()
                .filter(sample -> sample.is(DcgmGauge.FB_USED)
                        && !(isPartitioned && sample.series().instance().isEmpty()))
                .mapToDouble(DcgmSample::value)
                .filter(value -> value >= 0 && value < DcgmField.BLANK)
                .max();
    }

    /** The reading of its best profiling gauge. */
    OptionalDouble profiling() {
        return PROFILING.stream()
                .flatMapToDouble(gauge -> activity(gauge).stream())
                .findFirst();
    }

    /** Whether GPU_UTIL contradicts the profiling gauge. GPU_UTIL means nothing on a MIG card. */
    boolean isContradicted() {
        return !isPartitioned && isStuck(profiling(), activity(DcgmGauge.GPU_UTIL));
    }

    /** Also compares the two profiling gauges with each other, which works without GPU_UTIL. */
    boolean isContradictedByAnyGauge() {
        return isContradicted() || isStuck(activity(DcgmGauge.SM_ACTIVE), activity(DcgmGauge.GR_ENGINE_ACTIVE));
    }

    private static boolean isStuck(OptionalDouble profiling, OptionalDouble reference) {
        return profiling.isPresent()
                && reference.isPresent()
                && DcgmGauge.isStuck(profiling.getAsDouble(), reference.getAsDouble());
    }

    /** The highest reading that can be believed, or 0. */
    double highestActivity() {
        return (isContradicted() ? Stream.of(DcgmGauge.GPU_UTIL) : Stream.of(DcgmGauge.values()))
                .flatMapToDouble(gauge -> activity(gauge).stream())
                .max()
                .orElse(0);
    }
}
