package io.gpuaas.cli;

import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "close",
        description = "Closes a period into a file that never changes, or issues a correction of it.",
        customSynopsis = "gpuaas close SOURCE (--month M | --from T --to T) --prices FILE --books DIR [OPTIONS]",
        footer = {
            "%nOnce a period is closed, --prices, --policy and --by default to those of its latest statement.",
            SourceFlags.HELP
        },
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CloseCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(names = "--books", required = true, paramLabel = "DIR", description = "The folder of closed statements.")
    Path books;

    @Option(names = "--prices", paramLabel = "FILE", description = Flags.PRICES)
    @Nullable
    Path prices;

    @Option(names = "--policy", paramLabel = "FILE", description = Flags.POLICY)
    @Nullable
    Path policy;

    @Option(
            names = "--by",
            split = ",",
            paramLabel = "NAME",
            description = "What lines are grouped by. Default: team, or the policy's payer.")
    List<String> by = List.of();

    @Option(
            names = "--correct",
            paramLabel = "REASON",
            description = "Issues what differs from the closed figures as a correction.")
    @Nullable
    String reason;

    @Mixin
    ExportFlags export;

    @Mixin
    LedgerFlags source;

    @Override
    public void run() {
        Window period = window.window();
        export.requireFitForClosed();
        if (period.end().isAfter(Instant.now())) {
            throw new BadInputException(
                    period + " is not over, so it cannot be closed. For figures so far, use bill or budget.");
        }
        StatementFolder folder = StatementFolder.at(books);
        Optional<ClosedStatement> latest = folder.read(period).stream().reduce((earlier, later) -> later);
        if (reason != null && latest.isEmpty()) {
            throw new BadInputException(
                    books + " has no statement for " + period + ", so there is nothing to correct.");
        }
        RateCard rates = Optional.ofNullable(prices)
                .map(RateCard::read)
                .or(() -> latest.map(ClosedStatement::rates))
                .orElseThrow(() -> new BadInputException("Give the rate card with --prices FILE."));
        CostPolicy rules =
                latest.filter(it -> policy == null).map(ClosedStatement::policy).orElseGet(() -> Flags.policy(policy));
        List<String> dimensions = latest.filter(it -> by.isEmpty())
                .map(ClosedStatement::dimensions)
                .orElse(by);
        Chargeback figures = Chargeback.of(source.read(period, spec), rates, rules, Flags.names(dimensions));

        Optional<ClosedStatement> result =
                reason == null ? Optional.of(folder.close(figures)) : folder.correct(figures, reason);
        boolean isNew = result.isPresent() && (latest.isEmpty() || reason != null);
        spec.commandLine()
                .getErr()
                .println(
                        isNew
                                ? Texts.printable(
                                        "Wrote " + books.resolve(result.get().id() + ".json"))
                                : "Nothing was written: the figures of "
                                        + latest.orElseThrow().id() + " still hold.");
        result.ifPresent(it -> export.print(spec, it));
    }
}
