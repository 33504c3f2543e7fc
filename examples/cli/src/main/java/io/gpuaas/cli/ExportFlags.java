package io.gpuaas.cli;

import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.invoice.Invoice;
import io.gpuaas.cost.invoice.IssuedInvoices;
import io.gpuaas.model.finding.BadInputException;
import java.io.PrintWriter;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** How a bill is printed. */
final class ExportFlags {
    private static final String DEFAULT_NAME = "gpuaas";

    enum Export {
        TABLE,
        JSON,
        CSV,
        FOCUS,
        OPENCOST,
        HTML
    }

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "table (default), json, csv, focus; for a bill, opencost; for an invoice, html.")
    Export export = Export.TABLE;

    @Option(
            names = "--account",
            paramLabel = "ID",
            description = "FOCUS's BillingAccountId. Default: " + DEFAULT_NAME + ".")
    String account = DEFAULT_NAME;

    @Option(
            names = "--issuer",
            paramLabel = "NAME",
            description = "FOCUS's issuer and provider. Default: " + DEFAULT_NAME + ".")
    String issuer = DEFAULT_NAME;

    @Option(names = "--explain", description = "Shows each line's working below the table.")
    boolean explain;

    boolean isForeign() {
        return export == Export.FOCUS || export == Export.OPENCOST;
    }

    Format plain() {
        if (isForeign() || export == Export.HTML) {
            throw new BadInputException("This result has no such format. Give --format table, json or csv.");
        }
        return Format.valueOf(export.name());
    }

    void print(CommandSpec command, Chargeback books) {
        switch (export) {
            case FOCUS -> Format.print(command, books.toFocus(account, issuer));
            case OPENCOST -> Format.print(command, books.toOpenCost());
            default -> plain().print(command, books::toTable, books::toJson, books::toCsv);
        }
        explain(command, () -> "\n" + books.explain());
        Format.printFindings(command, books.findings());
    }

    /** Refuses now what would otherwise fail after a statement is written. */
    void requireFitForClosed() {
        if (export == Export.OPENCOST || export == Export.HTML) {
            throw new BadInputException("A closed statement prints as table, json, csv or focus.");
        }
        if (account.isBlank() || issuer.isBlank()) {
            throw new BadInputException("--account and --issuer cannot be empty.");
        }
    }

    void print(CommandSpec command, ClosedStatement closed) {
        if (export == Export.FOCUS) {
            Format.print(command, closed.toFocus(account, issuer));
        } else {
            plain().print(command, closed::toTable, closed::toJson, closed::toCsv);
        }
        explain(command, () -> "\n" + closed.explain());
        Format.printFindings(command, closed.findings());
    }

    void print(CommandSpec command, IssuedInvoices issued) {
        if (export == Export.FOCUS) {
            Format.print(command, issued.toFocus());
        } else {
            plain().print(command, issued::toTable, issued::toJson, issued::toCsv);
        }
    }

    void print(CommandSpec command, Invoice invoice) {
        switch (export) {
            case FOCUS -> Format.print(command, invoice.toFocus());
            case HTML -> Format.print(command, invoice.toHtml());
            default -> plain().print(command, invoice::toTable, invoice::toJson, invoice::toCsv);
        }
        explain(
                command,
                () -> "\nThe books keep no pods. To see them, run invoice --explain on the period's ledgers.\n");
    }

    void explain(CommandSpec command, Supplier<String> working) {
        if (explain) {
            // Prose would spoil JSON or CSV for the program that reads it.
            PrintWriter to = export == Export.TABLE
                    ? command.commandLine().getOut()
                    : command.commandLine().getErr();
            to.print(working.get());
            to.flush();
        }
    }
}
