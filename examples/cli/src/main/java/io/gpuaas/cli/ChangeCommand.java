package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.budget.CostChange;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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

    @Option(
            names = "--by",
            split = ",",
            paramLabel = "NAME",
            description = "What lines are grouped by. Default: team, or the payer.")
    List<String> by = List.of();

    @Option(
            names = "--where",
            paramLabel = "NAME=VALUE",
            description = "Keeps only this part. Repeat a name to keep several values.")
    List<String> where = new ArrayList<>();

    @Option(names = "--policy", paramLabel = "FILE", description = Flags.POLICY)
    @Nullable
    Path policy;

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    BillingFlags terms;

    @Mixin
    LedgerFlags source;

    @Mixin
    ServingFlags serving;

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
        CostPolicy rules = Flags.policy(policy);
        Optional<Billing> billing = terms.read(rates, rules, serving);
        if (billing.isPresent() && by.size() > 1) {
            throw new BadInputException("Invoices are compared by payer, or by one level above.");
        }
        List<Ledger> months = Stream.of(earlier, later)
                .map(it -> WindowFlags.over(it, "For a forecast, use budget."))
                .map(it -> Flags.where(source.read(it, terms.ifTokens(serving), spec), where))
                .toList();
        String[] names = Flags.names(
                by.isEmpty()
                        ? List.of(billing.map(Billing::policy).orElse(rules).payer())
                        : by);
        CostChange change;
        if (billing.isPresent()) {
            List<Invoices> both = months.stream().map(billing.get()::invoices).toList();
            Flags.requireMatch(both.stream().map(Invoices::findings).toList());
            change = CostChange.between(both.get(0), both.get(1), names[0]);
        } else {
            Flags.requireMatch(months.stream().map(Ledger::findings).toList());
            change = policy == null
                    ? CostChange.between(
                            Statement.of(months.get(0), rates, names), Statement.of(months.get(1), rates, names))
                    : CostChange.between(
                            Chargeback.of(months.get(0), rates, rules, names),
                            Chargeback.of(months.get(1), rates, rules, names));
        }
        format.print(spec, change::toTable, change::toJson, change::toCsv);
        Format.printFindings(spec, change.findings());
    }
}
