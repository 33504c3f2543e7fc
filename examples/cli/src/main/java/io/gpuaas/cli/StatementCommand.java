package io.gpuaas.cli;

import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.cost.invoice.InvoiceBook;
import io.gpuaas.cost.invoice.IssuedInvoices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.store.Store;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "statement",
        description = "Checks that a closed statement or an issued invoice is unchanged, and prints it.",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class StatementCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Parameters(
            paramLabel = "FILE",
            description = "A file that close wrote or, with --books, a statement's id or an invoice's number.")
    Path file;

    @Option(names = "--books", paramLabel = "DIR", description = "The folder of closed statements, or a JDBC URL.")
    @Nullable
    Store books;

    @Mixin
    ExportFlags export;

    @Override
    public void run() {
        String id = file.toString().replaceFirst("\\.json$", "");
        if (books == null && String.valueOf(file.getFileName()).startsWith("invoices-")) {
            export.print(spec, IssuedInvoices.read(file));
        } else if (books == null) {
            print(ClosedStatement.read(file));
        } else {
            InvoiceBook invoices = InvoiceBook.at(books);
            BadInputException missing = Flags.refusal(
                    id,
                    "is not in " + books + ". An id is such as statement-2026-09, and a number such as INV-000001.");
            StatementFolder.at(books)
                    .find(id)
                    .ifPresentOrElse(
                            this::print,
                            () -> export.print(spec, invoices.find(id).orElseThrow(() -> missing)));
        }
    }

    private void print(ClosedStatement statement) {
        export.requireFitForClosed();
        export.print(spec, statement);
    }
}
