package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cli.demo.ReferenceMonth;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.Report;
import io.gpuaas.cost.token.TokenStatement;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "demo",
        description =
                "Bills a simulated month of 64 H100s through the real meter, and with no flags invoices it too. It needs no server.",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class DemoCommand implements Runnable {
    private static final String DEFAULT_PAGE = "gpuaas-demo.html";

    @Spec
    CommandSpec spec;

    @Option(names = "--prices", paramLabel = "FILE", description = "A rate card to try, in place of USD 2.50 an hour.")
    @Nullable
    Path prices;

    @Option(names = "--tokens", description = "Shows the serving team's model and tenants instead.")
    boolean tokens;

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "Also writes the month's page. With no flags at all, it is " + DEFAULT_PAGE + ".")
    @Nullable
    Path out;

    @Mixin
    StatementFlags statement;

    private @Nullable Ledger metered;

    @Override
    public void run() {
        RateCard rates = prices == null ? ReferenceMonth.RATES : RateCard.read(prices);
        boolean isTour = spec.commandLine().getParseResult().matchedOptions().isEmpty();
        Path page = isTour ? Path.of(DEFAULT_PAGE) : out;
        Supplier<Ledger> ledger = () -> ledger(tokens || page != null);
        if (tokens) {
            Format format = statement.export.plain();
            TokenStatement bill = TokenStatement.of(ledger.get(), rates);
            format.print(spec, bill::toTable, bill::toJson, bill::toCsv);
            Format.printFindings(spec, bill.findings());
        } else {
            statement.print(ledger, rates, spec);
        }
        if (isTour) {
            Format.print(
                    spec,
                    "\n"
                            + Billing.of(rates, ReferenceMonth.CONTRACTS)
                                    .invoices(ledger.get())
                                    .toTable());
        }
        if (page != null) {
            Report report = Report.of(ReferenceMonth.review(ledger.get(), rates));
            OutFiles.write(page, statement.view.readForReport().apply(report).toHtml(), spec);
        }
    }

    private Ledger ledger(boolean withTokens) {
        if (metered == null) {
            metered = Progress.show(
                    Meter.builder().tokens(withTokens),
                    spec.commandLine().getErr(),
                    meter -> meter.read(new ReferenceMonth(), ReferenceMonth.WINDOW));
        }
        return metered;
    }
}
