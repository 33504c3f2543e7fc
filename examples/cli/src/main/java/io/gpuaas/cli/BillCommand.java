package io.gpuaas.cli;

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

    @Option(names = "--prices", required = true, paramLabel = "FILE", description = Flags.PRICES)
    Path prices;

    @Mixin
    StatementFlags statement;

    @Mixin
    LedgerFlags source;

    @Override
    public void run() {
        Window billed = window.window();
        RateCard rates = RateCard.read(prices);
        source.source.metersJobDetails = statement.mayNeedJobDetails();
        statement.print(() -> source.read(billed, spec), rates, spec);
    }
}
