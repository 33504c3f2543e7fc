package io.gpuaas.cost.invoice;

import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.store.FolderStore;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Issues invoices, and keeps them beside the closed statements. Their numbers have no gap and never repeat, and an issued one never
 * changes. Several replicas may close the same period at once, and all get the one result.
 *
 * <pre>{@code
 * IssuedInvoices september = InvoiceBook.at(Path.of("books")).close(billing.invoices(ledger));
 * }</pre>
 */
public final class InvoiceBook {
    private final Store store;

    private InvoiceBook(Store store) {
        this.store = store;
    }

    /** Takes the folder of the closed statements. */
    public static InvoiceBook at(Path folder) {
        return at(FolderStore.at(folder));
    }

    /** Keeps the books in any store. */
    public static InvoiceBook at(Store store) {
        return new InvoiceBook(store);
    }

    /** Returns what closing a period issued, and then each correction. It is empty if the period has no invoices. */
    public List<IssuedInvoices> read(Window period) {
        return files().of(period);
    }

    /** Returns the invoice or credit note with a number, in any letter case. */
    public Optional<Invoice> find(String number) {
        return files().all.stream()
                .flatMap(it -> it.all().stream())
                .filter(it -> it.number().filter(number::equalsIgnoreCase).isPresent())
                .findFirst();
    }

    GrantBalances balancesFor(Window period) {
        return files().balancesFor(period);
    }

    private InvoiceFiles files() {
        try (Store.Reader reader = store.reader(Store.Kind.BOOKS)) {
            return new InvoiceFiles(store, reader);
        }
    }

    /**
     * Closes the period's statement and issues its invoices, in one transaction. Grants pay from what the books show to be left. If
     * the invoices were issued and their figures still hold, this writes nothing and returns them.
     *
     * @throws BadInputException if they were issued with other figures, some use is not known, a contract names a model or a level that nothing has, or {@link StatementFolder#close} refuses
     */
    public IssuedInvoices close(Invoices drafts) {
        return close(drafts, drafts.chargeback());
    }

    /** As {@link #close(Invoices)}. The figures are those of {@link Invoices#chargeback}, with other groups, overrides or a clock. */
    public IssuedInvoices close(Invoices drafts, Chargeback figures) {
        requireSameInputs(drafts, figures);
        return StatementFolder.at(store).close(figures, (statements, writer) -> {
            Issue issue = new Issue(drafts, figures, statements.get(statements.size() - 1), writer);
            if (!issue.earlier.isEmpty() && !issue.documents.isEmpty()) {
                throw new BadInputException(issue.earlier.get(0).id()
                        + " is issued, and these inputs give other figures. Nothing was written."
                        + " To issue these corrections, give a reason (StatementFolder.correct):\n\n"
                        + issue.documents.stream()
                                .limit(5)
                                .map(Invoice::toTable)
                                .collect(Collectors.joining("\n"))
                        + (issue.documents.size() > 5 ? "\nand " + (issue.documents.size() - 5) + " more" : ""));
            }
            return issue.write(Optional.empty()).orElseGet(() -> issue.earlier.get(0));
        });
    }

    /** Corrects the statement, and issues a credit note or a further invoice to each payer whose figures differ. It is empty if none do. */
    public Optional<IssuedInvoices> correct(Invoices recomputed, String reason) {
        return correct(recomputed, recomputed.chargeback(), reason);
    }

    /** As {@link #correct(Invoices, String)}, with figures as for {@link #close(Invoices, Chargeback)}. */
    public Optional<IssuedInvoices> correct(Invoices recomputed, Chargeback figures, String reason) {
        requireSameInputs(recomputed, figures);
        return StatementFolder.at(store)
                .correct(
                        figures,
                        reason,
                        (statement, writer) ->
                                new Issue(recomputed, figures, statement, writer).write(Optional.of(reason.strip())));
    }

    private static void requireSameInputs(Invoices drafts, Chargeback figures) {
        if (drafts.ledger.isNarrowed()) {
            throw new BadInputException("These invoices are of a narrowed ledger. Close the whole ledger.");
        }
        if (!figures.hasInputsOf(drafts.chargeback())) {
            throw new BadInputException(
                    "The statement and the invoices must come from one ledger, rate card and policy.");
        }
    }

    /** One close or correction, while it has the books to itself. */
    private final class Issue {
        final Invoices drafts;
        final Chargeback figures;
        final ClosedStatement statement;
        final Store.Writer writer;
        final InvoiceFiles files;
        final List<IssuedInvoices> earlier;
        final List<Invoice> standing;
        final List<Invoice> documents;

        Issue(Invoices unpaid, Chargeback figures, ClosedStatement statement, Store.Writer writer) {
            this.figures = figures;
            this.statement = statement;
            this.writer = writer;
            this.files = new InvoiceFiles(store, writer);
            this.earlier = files.of(unpaid.window());
            this.drafts = new Invoices(unpaid.invoicing, unpaid.ledger, files.balancesFor(unpaid.window()));
            this.standing =
                    drafts.all().stream().filter(it -> !it.payer().isEmpty()).toList();
            Optional<IssuedInvoices> latest = earlier.stream().reduce((before, after) -> after);
            latest.ifPresent(this::requireSources);
            this.documents =
                    Corrections.between(latest.map(IssuedInvoices::standing).orElse(List.of()), standing);
        }

        /** A forgotten input would refund all that it charged. */
        private void requireSources(IssuedInvoices latest) {
            latest.sources().stream()
                    .filter(it ->
                            !IssuedInvoices.sourcesOf(drafts.invoicing.billing).contains(it))
                    .findFirst()
                    .ifPresent(source -> {
                        throw new BadInputException(latest.id() + " charged "
                                + Map.of(
                                                "tokens",
                                                "tokens (Billing.withTokens)",
                                                "tokenPrices",
                                                "tokens at a price list (TokenPolicy.withPrices)")
                                        .getOrDefault(source, "other use (Billing.withOtherUse)")
                                + ". Give that again. Nothing was written.");
                    });
        }

        Optional<IssuedInvoices> write(Optional<String> reason) {
            Optional<IssuedInvoices> written = Optional.empty();
            if (earlier.isEmpty() || !documents.isEmpty()) {
                if (!drafts.invoicing.mistakes.isEmpty()) {
                    throw new BadInputException(drafts.invoicing.mistakes.stream()
                                    .map(it -> it.message() + " " + it.advice() + "\n")
                                    .collect(Collectors.joining())
                            + "Nothing was written.");
                }
                if (drafts.invoicing.hasUnknownUse() && !figures.allowsUnsized()) {
                    throw new BadInputException(
                            drafts.findings().stream()
                                            .filter(it -> it.code() == Finding.Code.NOT_BOOKED)
                                            .map(it -> it + "\n")
                                            .collect(Collectors.joining())
                                    + "Nothing was written. If that cannot be metered again, close without it (Chargeback.allowUnsized).");
                }
                written = Optional.of(files.add(
                        IssuedInvoices.of(
                                files.all.size() + 1,
                                statement,
                                drafts,
                                numbered(reason.filter(it -> !earlier.isEmpty())),
                                Optional.of(standing).filter(it -> !earlier.isEmpty()),
                                Lists.concat(staleBalances(), drafts.findings())),
                        writer));
            }
            files.list(writer);
            return written;
        }

        private List<Finding> staleBalances() {
            Function<List<Invoice>, Set<List<Object>>> spent = all -> all.stream()
                    .flatMap(it ->
                            it.grants().stream().map(grant -> List.<Object>of(it.id(), grant.name(), grant.used())))
                    .collect(Collectors.toSet());
            List<Invoice> before = earlier.isEmpty()
                    ? List.of()
                    : earlier.get(earlier.size() - 1).standing();
            Set<List<Object>> unchanged = spent.apply(standing);
            GrantBalances balances = files.balancesFor(drafts.window());
            List<Window> later = before.stream()
                    .filter(it -> !unchanged.containsAll(spent.apply(List.of(it))))
                    .flatMap(it -> balances.laterWithGrantsOf(it.id(), drafts.window()))
                    .distinct()
                    .toList();
            return later.isEmpty()
                    ? List.of()
                    : List.of(Finding.of(
                            Finding.Code.UNKNOWN_BALANCE,
                            "This changes what was left of a grant for " + Texts.some(later) + ".",
                            "Correct those periods too, so that their invoices use it."));
        }

        private List<Invoice> numbered(Optional<String> reason) {
            Map<Payer, Optional<String>> first = new HashMap<>();
            earlier.forEach(file -> file.all().forEach(it -> first.putIfAbsent(it.id(), it.number())));
            LocalDate today = LocalDate.ofInstant(
                    figures.clock().instant(), drafts.window().zone());
            int issued = files.documents();
            return IntStream.range(0, documents.size())
                    .mapToObj(i -> documents
                            .get(i)
                            .copy()
                            .number(String.format(
                                    Locale.ROOT,
                                    "%s%06d",
                                    drafts.invoicing.billing.contracts().numberPrefix(),
                                    issued + i + 1))
                            .issued(today)
                            .reason(reason)
                            .corrects(first.getOrDefault(documents.get(i).id(), Optional.empty()))
                            .build())
                    .map(Invoice.class::cast)
                    .toList();
        }
    }

    @Override
    public String toString() {
        return "InvoiceBook " + store;
    }
}
