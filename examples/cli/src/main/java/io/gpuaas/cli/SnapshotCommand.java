package io.gpuaas.cli;

import io.gpuaas.allocation.live.Snapshot;
import io.gpuaas.metrics.measure.MeasureSettings;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "snapshot",
        description = "Shows A, U, E, power and who holds what right now. It needs no Prometheus.",
        customSynopsis = "gpuaas snapshot FILE_OR_URL... [OPTIONS]",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class SnapshotCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Parameters(
            arity = "1..*",
            paramLabel = "FILE_OR_URL",
            description = "An exporter's or engine's page, a saved one, a saved query answer, or - for standard input.")
    List<String> sources;

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    FleetFlags fleet;

    @Mixin
    LabelFlags labels;

    @Mixin
    ConnectionFlags connection;

    @Override
    public void run() {
        MeasureSettings settings = fleet.applyTo(labels.settings()).build();
        Snapshot snapshot = Snapshot.of(connection.scrapes(sources), settings);
        format.print(spec, snapshot::toTable, snapshot::toJson, snapshot::toCsv);
        Format.printFindings(spec, snapshot.findings());
    }
}
