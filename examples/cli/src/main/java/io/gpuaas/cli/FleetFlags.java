package io.gpuaas.cli;

import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.finding.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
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

    @Option(
            names = "--mig-slices",
            paramLabel = "MODEL=N",
            description = "The compute slices of a model that is not known. May be repeated.")
    List<String> migSlices = new ArrayList<>();

    List<LabelMatcher> matchers() {
        return matchers.stream().map(LabelMatcher::parse).toList();
    }

    Meter.Builder applyTo(Meter.Builder meter) {
        Optional.ofNullable(exporterPods).ifPresent(meter::exporterPods);
        slicesByModel().forEach(meter::migSlices);
        return meter;
    }

    MeasureSettings.Builder applyTo(MeasureSettings.Builder settings) {
        return settings.matchers(matchers())
                .exporterPods(Optional.ofNullable(exporterPods))
                .migSlices(slicesByModel());
    }

    private Map<String, Integer> slicesByModel() {
        String advice = "Write --mig-slices as 'NVIDIA A30=4'.";
        Map<String, Integer> slices = new LinkedHashMap<>();
        for (String declared : migSlices) {
            Map.Entry<String, String> pair = Flags.pair(declared, '=', advice);
            if (!pair.getValue().strip().matches("\\d{1,3}")) {
                throw new BadInputException(advice);
            }
            slices.put(pair.getKey(), Integer.parseInt(pair.getValue().strip()));
        }
        return slices;
    }
}
