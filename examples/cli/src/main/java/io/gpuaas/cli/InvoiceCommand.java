package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.invoice.Invoice;
import io.gpuaas.cost.invoice.InvoiceBook;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.invoice.Margins;
import io.gpuaas.cost.invoice.TermsComparison;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "invoice",
        description = "Drafts each payer's invoice under its contract. To issue them, use close.",
        customSynopsis = "gpuaas invoice SOURCE (--month M | --from T --to T) --prices FILE --contracts FILE [OPTIONS]",
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class InvoiceCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(names = "--prices", required = true, paramLabel = "FILE", description = Flags.PRICES)
    Path prices;

    @Mixin
    BillingFlags terms;

    @Option(names = "--policy", paramLabel = "FILE", description = Flags.POLICY)
    @Nullable
    Path policy;

    @Option(
            names = "--books",
            paramLabel = "DIR",
            description = "The closed books, which know what is left of each grant.")
    @Nullable
    Store books;

    @Option(
            names = "--where",
            paramLabel = "NAME=VALUE",
            description = "Keeps only these payers, or those of a parent.")
    List<String> where = new ArrayList<>();

    @Option(
            names = "--by",
            paramLabel = "LEVEL",
            description = "Shows revenue against cost at a level, such as department, instead.")
    @Nullable
    String by;

    @Option(
            names = "--versus",
            paramLabel = "FILE",
            description = "Other contracts to price the same use under, with the cheapest commitments.")
    @Nullable
    Path versus;

    @Option(names = "--out", paramLabel = "DIR", description = InvoicePages.HELP)
    @Nullable
    Path out;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "table (default), json, csv, focus or, for one payer, html.")
    ExportFlags.Export format = ExportFlags.Export.TABLE;

    @Option(names = "--explain", description = "Shows each line's working, down to the pods.")
    boolean explain;

    @Mixin
    LedgerFlags source;

    @Mixin
    ServingFlags serving;

    @Override
    public void run() {
        Window period = window.window();
        InvoicePages.requireFolder(out);
        Billing billing = terms.read(RateCard.read(prices), Flags.policy(policy), serving)
                .orElseThrow(() -> new BadInputException(
                        "Give the terms with --contracts FILE. For list prices, that may hold only 'payer: team'."));
        Optional<Contracts> other = Optional.ofNullable(versus).map(Contracts::read);
        Ledger ledger = source.read(period, terms.ifTokens(serving), spec);
        Invoices drafts = billing.invoices(Flags.where(ledger, where));
        Flags.requireMatch(List.of(drafts.findings()));
        Invoices invoices = books == null ? drafts : drafts.withBalances(InvoiceBook.at(books));
        Supplier<Function<Invoice, String>> pages = () -> InvoicePages.of(ledger, billing, source.source);
        ExportFlags export = new ExportFlags();
        export.export = format;
        export.explain = explain;
        List<Finding> findings = invoices.findings();
        if (other.isPresent()) {
            TermsComparison both = invoices.versus(other.get());
            export.plain().print(spec, both::toTable, both::toJson, both::toCsv);
            findings = both.findings();
        } else if (by != null && !by.strip().equalsIgnoreCase(invoices.level())) {
            Margins margins = invoices.margins(by.strip());
            export.plain().print(spec, margins::toTable, margins::toJson, margins::toCsv);
        } else {
            switch (format) {
                case FOCUS -> Format.print(spec, invoices.toFocus());
                case HTML -> Format.print(spec, pages.get().apply(only(invoices)));
                default -> export.plain().print(spec, invoices::toTable, invoices::toJson, invoices::toCsv);
            }
        }
        export.explain(spec, () -> "\n" + invoices.explain());
        if (out != null) {
            InvoicePages.write(invoices.all(), pages.get(), out, spec);
        }
        Format.printFindings(spec, findings);
    }

    private static Invoice only(Invoices invoices) {
        if (invoices.all().size() != 1) {
            throw new BadInputException("A page is one payer's, and there are "
                    + invoices.all().size() + " invoices. Pick one with --where " + invoices.level()
                    + "=NAME, or write all with --out DIR.");
        }
        return invoices.all().get(0);
    }
}
