package io.gpuaas.cli;

import io.gpuaas.metrics.measure.MeasureSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The names of labels and metrics, where a cluster has its own. */
final class LabelFlags {
    @Option(
            names = "--team-label",
            paramLabel = "KEY",
            description = "The pod label that names its team. Default: team.")
    @Nullable
    String team;

    @Option(
            names = "--queue-label",
            paramLabel = "KEY",
            description = "The pod label that names its queue. Default: Kueue's.")
    @Nullable
    String queue;

    @Mixin
    ServingLabelFlags serving = new ServingLabelFlags();

    @Option(
            names = "--engine-label",
            paramLabel = "NAME",
            description = "Tells apart engines behind one target. May be repeated.")
    List<String> engines = new ArrayList<>();

    MeasureSettings.Builder settings() {
        MeasureSettings.Builder settings =
                MeasureSettings.builder().queueLabel(Optional.ofNullable(queue)).engineLabels(engines);
        Optional.ofNullable(team).ifPresent(settings::teamLabel);
        return serving.applyTo(settings);
    }
}
