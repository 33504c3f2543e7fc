package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.energy.EmissionFactors;
import io.gpuaas.cost.energy.EnergyReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "energy",
        description = "Shows the kWh that each team or job drew, and their CO2.",
        customSynopsis = "gpuaas energy SOURCE (--month M | --from T --to T) [OPTIONS]",
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class EnergyCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(names = "--by", split = ",", paramLabel = "NAME", description = "What lines are grouped by. Default: team.")
    List<String> by = new ArrayList<>();

    @Option(names = "--where", paramLabel = "NAME=VALUE", description = "Keeps only this time. May be repeated.")
    List<String> where = new ArrayList<>();

    @Option(
            names = "--co2",
            paramLabel = "DATE=KG",
            description = "The kg of CO2 a kWh from that date on. May be repeated.")
    List<String> factors = new ArrayList<>();

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), json or csv.")
    Format format = Format.TABLE;

    @Mixin
    LedgerFlags source;

    @Override
    public void run() {
        EmissionFactors all = null;
        for (String typed : factors) {
            Map.Entry<String, String> pair = Flags.pair(typed, '=', "Write --co2 as 2026-01-01=0.38.");
            double factor = Flags.number(pair.getValue());
            all = all == null ? EmissionFactors.of(pair.getKey(), factor) : all.with(pair.getKey(), factor);
        }
        source.source.metersEnergy = true;
        Ledger ledger = Flags.narrowed(source.read(window.window(), spec), where);
        String[] dimensions = Flags.names(by.isEmpty() ? List.of("team") : by);
        EnergyReport report =
                all == null ? EnergyReport.of(ledger, dimensions) : EnergyReport.of(ledger, all, dimensions);
        format.print(spec, report::toTable, report::toJson, report::toCsv);
        Format.printFindings(spec, report.findings());
    }
}
