package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.OwnershipMap;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "bill",
        description = "Bills GPU use from Prometheus, saved ledgers, Slurm, a usage file or Kubernetes objects.",
        customSynopsis = "gpuaas bill SOURCE (--month M | --from T --to T) --prices FILE [OPTIONS]",
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class BillCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(names = "--prices", required = true, paramLabel = "FILE", description = "The rate card, in YAML or JSON.")
    Path prices;

    @Option(
            names = "--owners",
            paramLabel = "FILE",
            description = "CSV that gives namespaces or accounts a team, with dates.")
    @Nullable
    Path owners;

    @Mixin
    StatementFlags statement;

    @Mixin
    SourceFlags source;

    @Override
    public void run() {
        Window billed = window.window();
        RateCard rates = RateCard.read(prices);
        Optional<OwnershipMap> map = Optional.ofNullable(owners).map(OwnershipMap::read);
        Ledger ledger = source.read(billed, null, spec.commandLine().getErr());
        statement.print(map.map(ledger::withOwners).orElse(ledger), rates, spec);
    }
}
