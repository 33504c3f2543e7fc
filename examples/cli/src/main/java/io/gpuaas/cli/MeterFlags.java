package io.gpuaas.cli;

import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.model.finding.BadInputException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The meter's settings. */
final class MeterFlags {
    @Option(
            names = "--allow-partial",
            description = "Bills what there is, if the source covers only part of the window.")
    boolean allowPartial;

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

    @Option(
            names = "--slice",
            paramLabel = "DURATION",
            description = "How much time one read covers. It changes no figure.")
    @Nullable
    Duration slice;

    Meter.Builder builder() {
        Meter.Builder meter = Meter.builder().allowPartial(allowPartial);
        Optional.ofNullable(maxGap).ifPresent(meter::maxGap);
        Optional.ofNullable(maxSilence).ifPresent(meter::maxSilence);
        Optional.ofNullable(slice).ifPresent(meter::slice);
        Optional.ofNullable(exporterPods).map(MeterFlags::pattern).ifPresent(meter::exporterPods);
        String advice = "Write --mig-slices as 'NVIDIA A30=4'.";
        for (String declared : migSlices) {
            Map.Entry<String, String> pair = Flags.pair(declared, '=', advice);
            if (!pair.getValue().strip().matches("\\d{1,3}")) {
                throw new BadInputException(advice);
            }
            meter.migSlices(pair.getKey(), Integer.parseInt(pair.getValue().strip()));
        }
        return meter;
    }

    private static Pattern pattern(String regex) {
        try {
            return Pattern.compile(regex);
        } catch (PatternSyntaxException e) {
            throw new BadInputException("--exporter-pod is no regular expression: " + e.getDescription(), e);
        }
    }
}
