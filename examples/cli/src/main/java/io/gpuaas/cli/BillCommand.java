package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "bill",
        description = "Bills GPU use from the Prometheus that scrapes your dcgm-exporters.",
        customSynopsis = "gpuaas bill --prometheus URL (--month M | --from T --to T) --prices FILE [OPTIONS]",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class BillCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(names = "--prices", required = true, paramLabel = "FILE", description = "The rate card, in YAML or JSON.")
    Path prices;

    @Mixin
    StatementFlags statement;

    @Mixin
    PrometheusFlags prometheus;

    @Mixin
    FleetFlags fleet;

    @Mixin
    MeterFlags meter;

    @Override
    public void run() {
        Window billed = window.window();
        RateCard rates = RateCard.read(prices);
        Ledger ledger = Progress.read(
                fleet.applyTo(meter.builder()),
                prometheus.source(fleet.matchers()),
                billed,
                spec.commandLine().getErr());
        statement.print(ledger, rates, spec);
    }
}
