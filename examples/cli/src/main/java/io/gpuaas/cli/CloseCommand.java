package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.invoice.Invoice;
import io.gpuaas.cost.invoice.InvoiceBook;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.invoice.IssuedInvoices;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "close",
        description =
                "Closes a period into a file that never changes, or issues a correction of it. With --contracts it issues the invoices too.",
        customSynopsis = "gpuaas close SOURCE (--month M | --from T --to T) --prices FILE --books DIR [OPTIONS]",
        footer = {
            "%nOnce a period is closed, --prices, --policy and --by default to those of its latest statement.",
            "%n--allow-partial also accepts a period with no GPU use, or one of a whole source whose payers are gone.",
            SourceFlags.HELP
        },
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CloseCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(
            names = "--books",
            required = true,
            paramLabel = "DIR",
            description = "The folder of closed statements, or a JDBC URL.")
    Store books;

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

    @Option(
            names = "--allow-ends",
            description = "Accepts saved ledgers of a source that began or ended. Holes in GPU time stay errors.")
    boolean allowEnds;

    @Option(
            names = "--allow-unsized",
            description = "Closes although some time's holder or share is not known. Nobody is billed for it.")
    boolean allowUnsized;

    @Mixin
    BillingFlags terms;

    @Option(names = "--out", paramLabel = "DIR", description = InvoicePages.HELP)
    @Nullable
    Path out;

    @Mixin
    ExportFlags export;

    @Mixin
    LedgerFlags source;

    @Mixin
    ServingFlags serving;

    @Override
    public void run() {
        Window period = WindowFlags.over(window.window(), "For figures so far, use bill or budget.");
        export.requireFitForClosed();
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
        Optional<Billing> billing = terms.read(rates, rules, serving);
        if (billing.isEmpty() && (out != null || !serving.logs.isEmpty())) {
            throw new BadInputException("--out and --log are for invoices, so give --contracts too.");
        }
        InvoicePages.requireFolder(out);
        Ledger ledger = source.read(period, terms.ifTokens(serving), spec);
        Chargeback figures =
                Chargeback.of(ledger, rates, billing.map(Billing::policy).orElse(rules), Flags.names(dimensions));
        if (billing.isPresent()) {
            issueInvoices(ledger, billing.get(), figures);
        } else {
            issueStatement(folder, latest, figures);
        }
    }

    private void issueInvoices(Ledger ledger, Billing billing, Chargeback figures) {
        InvoiceBook book = InvoiceBook.at(books);
        Invoices drafts = billing.invoices(ledger);
        List<IssuedInvoices> earlier = book.read(ledger.window());
        if (reason == null && earlier.size() > 1 && export.export != ExportFlags.Export.TABLE) {
            throw new BadInputException(earlier.get(0).id()
                    + " has corrections, so one file would be short of them. Export each with gpuaas statement.");
        }
        Function<Invoice, String> pages =
                out == null ? Invoice::toHtml : InvoicePages.of(ledger, billing, source.source);
        Optional<IssuedInvoices> result = issue(
                figures, it -> reason == null ? Optional.of(book.close(drafts, it)) : book.correct(drafts, it, reason));
        say(result.filter(it -> !earlier.contains(it))
                .map(it -> "Wrote " + books.locate(it.id() + ".json") + ", with " + it.statement())
                .orElse("No invoice was issued: the figures of "
                        + (earlier.size() > 1 ? "those issued, with their corrections," : "those issued")
                        + " still hold."));
        result.ifPresent(it -> export.print(spec, it));
        if (out != null) {
            InvoicePages.write(
                    book.read(ledger.window()).stream()
                            .flatMap(it -> it.all().stream())
                            .toList(),
                    pages,
                    out,
                    spec);
        }
        export.explain(spec, () -> "\n" + drafts.explain());
        Format.printFindings(spec, result.map(IssuedInvoices::findings).orElse(List.of()));
    }

    private void issueStatement(StatementFolder folder, Optional<ClosedStatement> latest, Chargeback figures) {
        if (latest.isPresent() && reason == null) {
            ClosedStatement issued = folder.close(figures);
            boolean isCorrected = latest.get().number() > 0;
            if (isCorrected && export.export != ExportFlags.Export.TABLE) {
                // One file would be short of the corrections, and a new bill would count the period twice.
                throw new BadInputException("The figures of " + issued.id() + " and its "
                        + latest.get().number() + (latest.get().number() == 1 ? " correction" : " corrections")
                        + " still hold. Export each file with gpuaas statement.");
            }
            say("Nothing was written: these are the figures of " + issued.id()
                    + (isCorrected ? " with its corrections." : "."));
            if (isCorrected) {
                export.print(spec, figures);
            } else {
                export.print(spec, issued);
            }
            return;
        }
        Optional<ClosedStatement> written =
                issue(figures, it -> reason == null ? Optional.of(folder.close(it)) : folder.correct(it, reason));
        say(written.map(it -> "Wrote " + books.locate(it.id() + ".json"))
                .orElse("Nothing was written: the closed figures still hold."));
        written.ifPresent(it -> export.print(spec, it));
    }

    /** Writes with the overrides that the flags give, and says which of them were needed. */
    private <T> Optional<T> issue(Chargeback figures, Function<Chargeback, Optional<T>> write) {
        Chargeback toIssue = allowUnsized ? figures.allowUnsized() : figures;
        toIssue = policy != null ? toIssue.allowNoPolicy() : toIssue;
        toIssue = allowEnds ? toIssue.allowEnds() : toIssue;
        Optional<T> written;
        boolean neededPartial = false;
        try {
            written = write.apply(toIssue);
        } catch (BadInputException refused) {
            // A refusal writes nothing, and only a refusal shows that the flag is needed.
            if (!source.source.meter.allowPartial) {
                throw refused;
            }
            written = write.apply(toIssue.allowPartial());
            neededPartial = true;
        }
        if (written.isPresent()) {
            String flag = source.source.meter.allowPartial ? "--allow-partial" : "--allow-ends";
            accepted(figures, neededPartial).forEach(it -> say("Accepted by " + flag + ": " + it.message()));
        }
        return written;
    }

    private void say(String message) {
        spec.commandLine().getErr().println(SafeText.printable(message));
    }

    /** The findings that a flag let through. Lost payers are accepted only from a complete source. */
    private static List<Finding> accepted(Chargeback figures, boolean neededPartial) {
        Function<Set<Finding.Code>, List<Finding>> having = codes -> figures.findings().stream()
                .filter(it -> codes.contains(it.code()))
                .toList();
        List<Finding> partial = having.apply(Set.of(Finding.Code.PARTIAL_SOURCE, Finding.Code.NO_CARDS));
        return partial.isEmpty() && neededPartial ? having.apply(Set.of(Finding.Code.MISSING_LABEL)) : partial;
    }
}
