package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.invoice.Invoice;
import io.gpuaas.cost.review.Review;
import io.gpuaas.model.file.AtomicFile;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SafeText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/** Writes a page for each invoice. */
final class InvoicePages {
    static final String HELP = "A folder to write each payer's HTML page into.";

    private InvoicePages() {}

    /** Refuses now what would otherwise fail after invoices are issued. */
    static void requireFolder(@Nullable Path folder) {
        if (folder != null && Files.isRegularFile(folder)) {
            throw new BadInputException(folder + ": it is a file, and --out takes a folder for the pages.");
        }
    }

    /** What to change, by payer. It comes from the ledger alone. */
    static Map<String, List<String>> advice(Ledger whole, Billing billing) {
        return whole.usage().utilization().isEmpty()
                ? Map.of()
                : Review.of(whole, billing.rates())
                        .advice()
                        .byPayer(billing.policy().payer());
    }

    static String page(Invoice invoice, Map<String, List<String>> advice) {
        return invoice.toHtml(advice.getOrDefault(invoice.payer(), List.of()));
    }

    static void write(List<Invoice> invoices, Map<String, List<String>> advice, Path folder, CommandSpec command) {
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new BadInputException(folder + ": it could not be made: " + e, e);
        }
        // Some file systems ignore case.
        Map<String, Integer> namesakes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Invoice it : invoices) {
            String payer = it.payer().replaceAll("[^A-Za-z0-9]+", "-");
            String name = (it.number().orElse("draft-" + it.level().replaceAll("[^A-Za-z0-9]+", "-")) + "-"
                            + payer.substring(0, Math.min(60, payer.length())))
                    .replaceAll("-+$", "");
            int count = namesakes.merge(name, 1, Integer::sum);
            AtomicFile.write(folder.resolve(name + (count == 1 ? "" : "_" + count) + ".html"), page(it, advice));
        }
        command.commandLine()
                .getErr()
                .println(SafeText.printable(
                        "Wrote " + invoices.size() + (invoices.size() == 1 ? " page" : " pages") + " into " + folder));
    }
}
