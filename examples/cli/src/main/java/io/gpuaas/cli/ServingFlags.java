package io.gpuaas.cli;

import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.metrics.measure.MeasureSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where tokens and latencies are, beside the usual source, and what they are called. */
final class ServingFlags {
    @Option(
            names = "--log",
            paramLabel = "FILE",
            description = "A gateway's access log: JSON lines or .csv, also .gz. May be repeated.")
    List<Path> logs = new ArrayList<>();

    @Option(
            names = "--log-field",
            paramLabel = "FIELD=KEY",
            description =
                    "Names a log's time, id, model, tenant, input, cached, output, ttft, duration or status. May be repeated.")
    Map<AccessLog.Field, String> fields = new LinkedHashMap<>();

    @Mixin
    ServingLabelFlags labels = new ServingLabelFlags();

    MeasureSettings names() {
        return labels.applyTo(MeasureSettings.builder()).build();
    }

    Optional<AccessLog> log() {
        AccessLog log = AccessLog.of(logs.toArray(Path[]::new));
        for (Map.Entry<AccessLog.Field, String> field : fields.entrySet()) {
            log = log.withField(field.getKey(), field.getValue());
        }
        return logs.isEmpty() ? Optional.empty() : Optional.of(log);
    }
}
