package io.gpuaas.cli;

import io.gpuaas.allocation.slo.SloReport;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.party.Slo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "slo",
        description = "Holds latencies against an SLO, by model and tenant: quantiles, attainment and goodput.",
        customSynopsis = "gpuaas slo (--prometheus URL | --log FILE) (--month M | --from T --to T) [OPTIONS]",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class SloCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(
            names = "--ttft",
            paramLabel = "DURATION",
            description = "The limit on the time to the first token. Default: 2s.")
    Duration ttft = Duration.ofSeconds(2);

    @Option(
            names = "--tpot",
            paramLabel = "DURATION",
            description = "The limit on the time per output token. Default: 50ms.")
    Duration tpot = Duration.ofMillis(50);

    @Option(
            names = "--quantile",
            paramLabel = "Q",
            description = "The part of the requests that must keep each. Default: 0.95.")
    double quantile = 0.95;

    @Option(
            names = "--match",
            paramLabel = "MATCHER",
            description = "Reads only some series, as with cluster=prod. May be repeated.")
    List<String> matchers = new ArrayList<>();

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    ServingFlags serving;

    @Mixin
    PrometheusFlags prometheus;

    @Mixin
    DialectFlags dialects;

    @Override
    public void run() {
        if (serving.log().isPresent() == prometheus.isGiven()) {
            throw new BadInputException("Give either --prometheus or --log.");
        }
        Slo slo = Slo.of(ttft, tpot, quantile);
        SloReport report = serving.log()
                .map(log -> SloReport.read(log, slo, window.window()))
                .orElseGet(() -> SloReport.read(
                        prometheus.source(
                                matchers.stream().map(LabelMatcher::parse).toList()),
                        slo,
                        window.window(),
                        serving.labels
                                .applyTo(MeasureSettings.builder())
                                .dialects(dialects.get())
                                .build()));
        format.print(spec, report::toTable, report::toJson, report::toCsv);
        Format.printFindings(spec, report.findings());
    }
}
