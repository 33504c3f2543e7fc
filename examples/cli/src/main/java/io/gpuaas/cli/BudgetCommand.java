package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.budget.Budget;
import io.gpuaas.cost.budget.BudgetReport;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "budget",
        description = "Shows each budget's spending, burn rate, forecast and the day it runs out.",
        customSynopsis = "gpuaas budget SOURCE (--month M | --from T --to T) --prices FILE --budgets FILE [OPTIONS]",
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class BudgetCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(
            names = "--budgets",
            required = true,
            paramLabel = "FILE",
            description = "Each payer's amount or GPU-hours for the period, in YAML or JSON.")
    Path budgets;

    @Option(
            names = "--as-of",
            paramLabel = "T",
            description = "Counts use before this date or time. Default: the start of this hour.")
    @Nullable
    String asOf;

    @Option(names = "--prices", required = true, paramLabel = "FILE", description = Flags.PRICES)
    Path prices;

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
        Window period = window.window();
        Instant end =
                asOf == null ? Instant.now().truncatedTo(ChronoUnit.HOURS) : Window.parseTime(asOf, period.zone());
        if (!end.isAfter(period.start())) {
            throw new BadInputException("As of " + end + ", nothing of " + period + " has passed.");
        }
        List<Budget> limits = Budget.read(budgets);
        RateCard rates = RateCard.read(prices);
        CostPolicy rules = Flags.policy(policy);
        Window soFar = period.overlap(Window.of(period.start(), end)).orElseThrow();
        Optional<Billing> billing = terms.read(rates, rules, serving);
        Ledger ledger = source.read(soFar, terms.ifTokens(serving), spec);
        BudgetReport report = billing.map(it -> BudgetReport.of(ledger, it, period, limits))
                .orElseGet(() -> BudgetReport.of(ledger, rates, rules, period, limits));
        format.print(spec, report::toTable, report::toJson, report::toCsv);
        Format.printFindings(spec, report.findings());
    }
}
