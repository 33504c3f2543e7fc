package io.gpuaas.cost.invoice;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.output.FindingsJson;
import io.gpuaas.cost.output.JsonDigest;
import io.gpuaas.cost.token.TokenPolicy;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The invoices and credit notes that one close or correction issued. They are one file of the books, which never changes. */
public final class IssuedInvoices implements JsonResult {
    private static final String FORMAT = "gpuaas-invoices";
    private static final int VERSION = 1;
    private static final int MAX_MEBIBYTES = 256;

    private final ObjectNode tree;
    private final Window window;
    private final List<Invoice> invoices;
    private final List<Invoice> standing;

    private IssuedInvoices(ObjectNode tree) {
        this.tree = tree;
        this.window = Window.of(Instant.parse(text("from")), Instant.parse(text("to")))
                .withZone(ZoneId.of(text("zone")).normalized());
        this.invoices = InvoiceJson.list(tree, "invoices", it -> InvoiceJson.read(it, window));
        this.standing = tree.has("standing")
                ? InvoiceJson.list(tree, "standing", it -> InvoiceJson.read(it, window))
                : invoices;
        Stream.of("id", "statement", "level", "sources").forEach(tree::required);
    }

    /** A correction also keeps each payer's whole invoice as it then stands, for the next correction and for the grants. */
    static IssuedInvoices of(
            int sequence,
            ClosedStatement statement,
            Invoices drafts,
            List<Invoice> issued,
            Optional<List<Invoice>> standing,
            List<Finding> findings) {
        ObjectNode tree = Json.object()
                .put("format", FORMAT)
                .put("version", VERSION)
                .put(
                        "id",
                        String.format(
                                Locale.ROOT,
                                "invoices-%04d-%s",
                                sequence,
                                statement.id().replaceAll("^statement-|\\.correction-\\d+$", "")))
                .put("statement", statement.id())
                .put("statementSha256", statement.sha256());
        tree.setAll(Json.of(drafts.window(), drafts.currency()));
        tree.put("zone", drafts.window().zone().normalized().getId().replaceFirst("^Z$", "UTC"))
                .put("level", drafts.level());
        sourcesOf(drafts.invoicing.billing).forEach(tree.putArray("sources")::add);
        InvoiceJson.put(tree, "invoices", issued, InvoiceJson::write);
        standing.ifPresent(it -> InvoiceJson.put(tree, "standing", it, InvoiceJson::write));
        Json.withFindings(tree, findings);
        return new IssuedInvoices(tree.put("sha256", JsonDigest.ofContent(tree)));
    }

    /** What is charged beside GPU time. */
    static List<String> sourcesOf(Billing billing) {
        return Stream.of(
                        billing.tokens().map(it -> "tokens"),
                        billing.tokens().flatMap(TokenPolicy::prices).map(it -> "tokenPrices"),
                        billing.otherUse().map(it -> "otherUse"))
                .flatMap(Optional::stream)
                .toList();
    }

    /** Refuses a file that holds no invoices, was changed, or is of a later format. */
    public static IssuedInvoices read(Path file) {
        return parse(file.toString(), SmallFiles.read(file, MAX_MEBIBYTES));
    }

    /** As {@link #read}, for a file that a store has. */
    @Internal
    public static IssuedInvoices parse(String file, byte[] bytes) {
        SmallFiles.requireSmall(file, bytes.length, MAX_MEBIBYTES);
        JsonNode parsed;
        try {
            parsed = Json.readJson(bytes);
        } catch (IOException e) {
            throw new BadInputException(file + ": it is damaged. Restore it from a copy.", e);
        }
        if (!(parsed instanceof ObjectNode tree)
                || !tree.path("format").asText().equals(FORMAT)) {
            throw new BadInputException(file + ": it holds no invoices");
        }
        if (tree.path("version").asInt() > VERSION) {
            throw new BadInputException(file + ": it has format version "
                    + tree.path("version").asInt() + ", and this gpuaas reads up to " + VERSION + ". Upgrade gpuaas.");
        }
        String seal = tree.path("sha256").asText();
        if (!JsonDigest.ofContent(tree.without("sha256")).equals(seal)) {
            throw new BadInputException(
                    file
                            + ": it was changed after the close, as its digest does not match. Restore it, and issue a correction instead.");
        }
        try {
            return new IssuedInvoices(tree.put("sha256", seal));
        } catch (IllegalArgumentException | DateTimeException e) {
            throw new BadInputException(
                    file + ": it is sealed, but not whole: " + Texts.excerpt(String.valueOf(e.getMessage())), e);
        }
    }

    private String text(String field) {
        return InvoiceJson.text(tree, field);
    }

    /** Such as {@code invoices-0001-2026-09}, which counts the books' files. */
    public String id() {
        return text("id");
    }

    /** The id of the statement or correction that was closed with them. */
    public String statement() {
        return text("statement");
    }

    /** The period. */
    public Window window() {
        return window;
    }

    /** The invoices and credit notes, in the order of their numbers. */
    public List<Invoice> all() {
        return invoices;
    }

    /** One payer's document. A correction has one only for a payer whose figures changed. */
    public Optional<Invoice> find(String payer) {
        return invoices.stream()
                .filter(it -> it.id().equals(new Payer(level(), payer)))
                .findFirst();
    }

    /** The findings at the time of issue. */
    public List<Finding> findings() {
        return FindingsJson.read(tree, id());
    }

    /** The digest of all else in the file. Keep it elsewhere to prove later what was issued. */
    public String sha256() {
        return text("sha256");
    }

    String level() {
        return text("level");
    }

    List<String> sources() {
        return InvoiceJson.list(tree, "sources", JsonNode::asText);
    }

    /** Each payer's whole invoice, with this file and all before it applied. */
    List<Invoice> standing() {
        return standing;
    }

    /** Returns each document, aligned for a terminal. */
    public String toTable() {
        return id() + " for " + window + "\n\n"
                + invoices.stream().map(Invoice::toTable).collect(Collectors.joining("\n"));
    }

    /** Returns the file's text. */
    @Override
    public String toJson() {
        return Json.print(tree);
    }

    /** As {@link Invoice#toCsv}, for all in one file. */
    public String toCsv() {
        return InvoiceTable.csv(invoices, Currency.getInstance(text("currency")));
    }

    /** As {@link Invoice#toFocus}, for all in one file. */
    public String toFocus() {
        return InvoiceFocus.of(
                invoices,
                window,
                invoices.stream()
                        .map(Invoice::issuer)
                        .findFirst()
                        .orElse(Contracts.none().issuer()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof IssuedInvoices that && sha256().equals(that.sha256());
    }

    @Override
    public int hashCode() {
        return sha256().hashCode();
    }

    @Override
    public String toString() {
        return id() + ": " + Texts.count(invoices.size(), "document");
    }
}
