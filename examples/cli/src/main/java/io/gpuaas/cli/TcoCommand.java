package io.gpuaas.cli;

import io.gpuaas.allocation.meter.PowerUse;
import io.gpuaas.cost.owning.TotalCost;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.finding.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "tco",
        description = "Works out what owned cards cost, their rate card, and how renting compares.",
        customSynopsis = "gpuaas tco FILE [--prometheus URL (--month M | --from T --to T)] [OPTIONS]",
        footer = "%nWith --prometheus, the power that DCGM measured in that time replaces the file's watts.",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class TcoCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "The purchases, costs and offers, in YAML or JSON.")
    Path file;

    @Option(names = "--rates", description = "Prints the dated rate card, for bill --prices.")
    boolean rates;

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    WindowFlags window;

    @Mixin
    PrometheusFlags prometheus;

    @Option(
            names = "--match",
            paramLabel = "MATCHER",
            description = "Reads only some series, as with cluster=prod. May be repeated.")
    List<String> matchers = new ArrayList<>();

    @Mixin
    DialectFlags dialects;

    @Override
    public void run() {
        if (rates && format != Format.TABLE) {
            throw new BadInputException("--rates prints YAML, and takes no --format.");
        }
        TotalCost cost = TotalCost.read(file);
        if (prometheus.isGiven()) {
            cost = cost.withPower(PowerUse.read(
                    prometheus.source(matchers.stream().map(LabelMatcher::parse).toList()),
                    window.window(),
                    dialects.get()));
        } else if (Stream.of("--month", "--from", "--to", "--zone", "--match")
                .anyMatch(spec.commandLine().getParseResult()::hasMatchedOption)) {
            throw new BadInputException(
                    "A window or --match says what power to measure, and needs --prometheus. The cards' own dates and zone are in the file.");
        }
        if (rates) {
            Format.print(spec, cost.rates().toYaml());
        } else {
            format.print(spec, cost::toTable, cost::toJson, cost::toCsv);
        }
        Format.printFindings(spec, cost.findings());
    }
}
