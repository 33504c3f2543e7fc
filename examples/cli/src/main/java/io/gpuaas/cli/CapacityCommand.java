package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.UsageFile;
import io.gpuaas.cost.capacity.CapacityPlan;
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
        name = "capacity",
        description = "Says what to reserve and what to rent, by the p95 rule and by least cost.",
        customSynopsis = "gpuaas capacity SOURCE (--month M | --from T --to T) --prices FILE [OPTIONS]",
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CapacityCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(
            names = "--prices",
            required = true,
            paramLabel = "FILE",
            description = "A rate card with rates on demand, and with option: reserved.")
    Path prices;

    @Option(
            names = "--queued",
            paramLabel = "FILE",
            description = "A usage file of waits, each from submission to start.")
    @Nullable
    Path queued;

    @Option(names = "--headroom", paramLabel = "SHARE", description = "What is added to demand. Default: 25%%.")
    String headroom = "25%";

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    SourceFlags source;

    @Override
    public void run() {
        Window past = WindowFlags.over(window.window(), "End the window today or earlier.");
        RateCard rates = RateCard.read(prices);
        double spare = Flags.share(headroom);
        Optional<Ledger> waits =
                Optional.ofNullable(queued).map(file -> Meter.standard().read(UsageFile.read(file), past));
        Ledger held = source.read(past, null, spec.commandLine().getErr());
        CapacityPlan plan = waits.map(it -> CapacityPlan.of(held, rates, spare, it))
                .orElseGet(() -> CapacityPlan.of(held, rates, spare));
        format.print(spec, plan::toTable, plan::toJson, plan::toCsv);
        Format.printFindings(spec, plan.findings());
    }
}
