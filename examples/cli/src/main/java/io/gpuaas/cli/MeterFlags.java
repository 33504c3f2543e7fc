package io.gpuaas.cli;

import io.gpuaas.allocation.meter.Meter;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The meter's settings. */
final class MeterFlags {
    @Option(
            names = "--allow-partial",
            description = "Bills what there is, if the source covers only part of the window.")
    boolean allowPartial;

    @Option(
            names = "--dcgm-only",
            description = "Leaves kube-state-metrics out, and takes holders from dcgm-exporter alone.")
    boolean dcgmOnly;

    @Option(
            names = "--max-gap",
            paramLabel = "DURATION",
            description = "How long a scrape holds while waiting for the next. Default: 5m.")
    @Nullable
    Duration maxGap;

    @Option(
            names = "--max-silence",
            paramLabel = "DURATION",
            description = "How long a silent card stays in the fleet. Default: 24h.")
    @Nullable
    Duration maxSilence;

    @Option(
            names = "--slice",
            paramLabel = "DURATION",
            description = "How much time one read covers. It changes no figure.")
    @Nullable
    Duration slice;

    Meter.Builder builder() {
        Meter.Builder meter = Meter.builder().allowPartial(allowPartial).kubeState(!dcgmOnly);
        Optional.ofNullable(maxGap).ifPresent(meter::maxGap);
        Optional.ofNullable(maxSilence).ifPresent(meter::maxSilence);
        Optional.ofNullable(slice).ifPresent(meter::slice);
        return meter;
    }
}
