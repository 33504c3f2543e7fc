package io.gpuaas.cli;

import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.series.LabelMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Which cards count, and what gpuaas cannot tell of them by itself. Every command that reads cards takes these alike. */
final class FleetFlags {
    @Option(
            names = "--match",
            paramLabel = "MATCHER",
            description = "Reads only some series, as with cluster=prod. May be repeated.")
    List<String> matchers = new ArrayList<>();

    @Option(
            names = "--exporter-pod",
            paramLabel = "REGEX",
            description = "The names of exporter pods that are taken for workloads.")
    @Nullable
    String exporterPods;

    @Mixin
    MigFlags mig = new MigFlags();

    @Mixin
    DialectFlags dialects = new DialectFlags();

    List<LabelMatcher> matchers() {
        return matchers.stream().map(LabelMatcher::parse).toList();
    }

    Meter.Builder applyTo(Meter.Builder meter) {
        Optional.ofNullable(exporterPods).ifPresent(meter::exporterPods);
        mig.slicesByModel().forEach(meter::migSlices);
        return meter.dialects(dialects.get());
    }

    MeasureSettings.Builder applyTo(MeasureSettings.Builder settings) {
        return settings.matchers(matchers())
                .dialects(dialects.get())
                .exporterPods(Optional.ofNullable(exporterPods))
                .migSlices(mig.slicesByModel());
    }
}
