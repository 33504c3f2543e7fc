package io.gpuaas.cli;

import io.gpuaas.cost.budget.CostChange;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "change",
        description = "Sets a month's bill against an earlier one, split into volume and price.",
        customSynopsis = "gpuaas change SOURCE --month M --prices FILE [OPTIONS]",
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ChangeCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(names = "--month", required = true, paramLabel = "M", description = "Such as 2026-10.")
    String month;

    @Option(names = "--against", paramLabel = "M", description = "Default: the month before.")
    @Nullable
    String against;

    @Option(names = "--zone", paramLabel = "ZONE", description = "Where months begin. Default: UTC.")
    ZoneId zone = ZoneOffset.UTC;

    @Option(names = "--prices", required = true, paramLabel = "FILE", description = Flags.PRICES)
    Path prices;

    @Option(names = "--by", split = ",", paramLabel = "NAME", description = "What lines are grouped by. Default: team.")
    List<String> by = List.of("team");

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    LedgerFlags source;

    @Override
    public void run() {
        Window later = Window.month(month, zone);
        Window earlier = Window.month(
                against != null
                        ? against
                        : YearMonth.from(later.start().atZone(zone))
                                .minusMonths(1)
                                .toString(),
                zone);
        RateCard rates = RateCard.read(prices);
        Function<Window, Statement> bill = window -> Statement.of(
                source.read(WindowFlags.over(window, "For a forecast, use budget."), spec), rates, Flags.names(by));
        CostChange change = CostChange.between(bill.apply(earlier), bill.apply(later));
        format.print(spec, change::toTable, change::toJson, change::toCsv);
        Format.printFindings(spec, change.findings());
    }
}
