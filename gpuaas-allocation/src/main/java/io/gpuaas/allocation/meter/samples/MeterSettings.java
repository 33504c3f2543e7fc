package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.meter.counters.ServingNames;
import io.gpuaas.allocation.meter.join.LifecycleJoin;
import io.gpuaas.allocation.meter.join.MigShares;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The meter's settings, with times in milliseconds. {@code Meter.Builder} documents each. */
public record MeterSettings(
        Gaps gaps,
        boolean allowPartial,
        boolean kubeState,
        boolean tokens,
        boolean jobDetails,
        boolean energy,
        ServingNames serving,
        Predicate<String> exporterPods,
        Map<CardModel, Integer> migSlices,
        SiteResources site,
        Optional<Duration> slice,
        long samplesPerSlice) {
    /** One request costs Prometheus about as much as 200,000 samples, so smaller slices are slower. */
    public static final long DEFAULT_SAMPLES = 2_000_000;

    public long maxGap() {
        return gaps.maxGap();
    }

    public long maxSilence() {
        return gaps.maxSilence();
    }

    public long maxOutage() {
        return gaps.maxOutage();
    }

    /** How far back from a scrape to look when measuring the scrape interval. */
    long lookback() {
        return 7 * Math.max(maxGap(), Gaps.DEFAULT.maxGap());
    }

    /** Widens a slice enough to measure intervals, detect missed scrapes and complete its last quarter hour. */
    Span padded(Span slice) {
        return slice.widened(lookback() + 2 * maxGap(), 2 * maxGap() + ActivityCells.CELL_MILLIS);
    }

    public LifecycleJoin.Settings forJoin(Lifecycles lifecycles, Span window, long now) {
        return new LifecycleJoin.Settings(
                window,
                maxGap(),
                maxOutage(),
                now,
                new MigShares(migSlices),
                site,
                lifecycles.kind(),
                !lifecycles.jobs().isEmpty());
    }
}
