package io.gpuaas.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.invoice.Invoice;
import io.gpuaas.cost.review.Review;
import io.gpuaas.model.file.AtomicFile;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SafeText;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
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

    /** Gives each invoice's page, with what its payer could change. Most advice needs the signals of a Prometheus. */
    static Function<Invoice, String> of(Ledger whole, Billing billing, SourceFlags source) {
        String level = billing.policy().payer();
        Review.Builder review = Review.builder(whole, billing.rates());
        source.servers().values().stream()
                .filter(it -> source.servers().size() == 1)
                .forEach(review::signals);
        Map<String, List<String>> advice = whole.usage().utilization().isEmpty()
                ? Map.of()
                : review.build().advice().byPayer(level);
        return it -> it.toHtml(it.level().equals(level) ? advice.getOrDefault(it.payer(), List.of()) : List.of());
    }

    static void write(List<Invoice> invoices, Function<Invoice, String> page, Path folder, CommandSpec command) {
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new BadInputException(folder + ": it could not be made: " + e, e);
        }
        // Some file systems ignore case.
        Map<String, Integer> namesakes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Invoice it : invoices) {
            String payer =
                    URLEncoder.encode(it.payer(), UTF_8).replace('+', '-').replace("*", "%2A");
            String name = (it.number().orElse("draft-" + it.level().replaceAll("[^A-Za-z0-9]+", "-")) + "-"
                            + payer.substring(0, Math.min(150, payer.length())))
                    .replaceAll("-+$", "");
            int count = namesakes.merge(name, 1, Integer::sum);
            AtomicFile.write(folder.resolve(name + (count == 1 ? "" : "_" + count) + ".html"), page.apply(it));
        }
        command.commandLine()
                .getErr()
                .println(SafeText.printable(
                        "Wrote " + invoices.size() + (invoices.size() == 1 ? " page" : " pages") + " into " + folder));
    }
}
