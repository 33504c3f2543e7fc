package io.gpuaas.cost.invoice;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.contract.Party;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** An invoice as JSON, both ways. The books hold this form, so a field may be added and never changed. */
final class InvoiceJson {
    private final Currency currency;

    private InvoiceJson(Currency currency) {
        this.currency = currency;
    }

    static ObjectNode write(Invoice it, ObjectNode tree) {
        tree.put("payer", it.payer().isEmpty() ? null : it.payer())
                .put("level", it.level())
                .put("type", it.isCreditNote() ? "creditNote" : "invoice")
                .put("number", it.number().orElse(null))
                .put("issued", it.issued().map(LocalDate::toString).orElse(null))
                .put("corrects", it.corrects().orElse(null))
                .put("reason", it.reason().orElse(null))
                .setAll(Json.of(it.window(), it.currency()));
        write(it.issuer(), tree.putObject("issuer"));
        write(it.recipient(), tree.putObject("recipient"));
        put(tree, "lines", it.lines(), InvoiceJson::write)
                .put("subtotal", it.subtotal().amount())
                .put("taxName", it.taxTerms().map(Terms.Tax::name).orElse(null))
                .put("taxRate", it.taxTerms().map(Terms.Tax::rate).orElse(null))
                .put("tax", it.tax().amount())
                .put("total", it.total().amount())
                .put("prepaidUsed", it.prepaidUsed().amount())
                .put("prepaidLeft", it.prepaidLeft().amount())
                .put("due", it.due().amount())
                .put("refund", it.refund().amount())
                .put("idleCost", it.idleCost().map(Money::amount).orElse(null));
        put(tree, "commitments", it.commitments(), InvoiceJson::write);
        put(tree, "grants", it.grants(), InvoiceJson::write);
        put(
                tree,
                "days",
                it.days(),
                (day, fields) -> fields.put("day", day.day().toString())
                        .put("gpuHours", day.gpuHours())
                        .put("coveredGpuHours", day.coveredGpuHours()));
        it.notes().forEach(tree.putArray("notes")::add);
        return tree;
    }

    static <T> ObjectNode put(ObjectNode tree, String name, List<T> items, BiConsumer<T, ObjectNode> writer) {
        ArrayNode all = tree.putArray(name);
        items.forEach(it -> writer.accept(it, all.addObject()));
        return tree;
    }

    private static void write(Party party, ObjectNode fields) {
        party.lines().forEach(fields.put("name", party.name()).putArray("lines")::add);
    }

    static ObjectNode write(InvoiceLine line, ObjectNode fields) {
        fields.put("kind", line.kind().name().toLowerCase(Locale.ROOT))
                .put("description", line.description())
                .put("quantity", line.quantity())
                .put("unit", line.unit())
                .put("unitPrice", line.unitPrice().amount())
                .put("amount", line.amount().amount());
        line.gpuUse()
                .ifPresent(it -> fields.put("sku", it.sku())
                        .put("gpuHours", it.gpuHours())
                        .put("listPrice", it.listPrice().amount())
                        .put("agreedPrice", it.agreedPrice().amount()));
        line.commitment().ifPresent(it -> fields.put("commitment", it));
        return fields;
    }

    static ObjectNode write(CommitmentUse it, ObjectNode fields) {
        return fields.put("name", it.name())
                .put("perHour", it.perHour().amount())
                .put("gpuHours", it.gpuHours())
                .put("unusedGpuHours", it.unusedGpuHours())
                .put("amount", it.amount().amount())
                .put("unusedCost", it.unusedCost().amount());
    }

    static ObjectNode write(GrantUse it, ObjectNode fields) {
        return fields.put("name", it.name())
                .put("opening", it.opening().amount())
                .put("used", it.used().amount())
                .put("left", it.left().amount())
                .put("lapsed", it.lapsed().amount());
    }

    /** A missing field is an {@link IllegalArgumentException}. */
    static Invoice read(JsonNode tree, Window window) {
        return new InvoiceJson(Currency.getInstance(text(tree, "currency"))).invoice(tree, window);
    }

    private Invoice invoice(JsonNode tree, Window window) {
        return ImmutableInvoice.builder()
                .payer(text(tree, "payer"))
                .level(text(tree, "level"))
                .window(window)
                .number(optional(tree, "number"))
                .issued(optional(tree, "issued").map(LocalDate::parse))
                .corrects(optional(tree, "corrects"))
                .reason(optional(tree, "reason"))
                .issuer(party(tree.required("issuer")))
                .recipient(party(tree.required("recipient")))
                .lines(list(tree, "lines", this::line))
                .taxTerms(optional(tree, "taxName").map(name -> new Terms.Tax(name, number(tree, "taxRate"))))
                .tax(money(tree, "tax"))
                .prepaidUsed(money(tree, "prepaidUsed"))
                .idleCost(tree.hasNonNull("idleCost") ? Optional.of(money(tree, "idleCost")) : Optional.empty())
                .commitments(list(
                        tree,
                        "commitments",
                        it -> ImmutableCommitmentUse.builder()
                                .name(text(it, "name"))
                                .perHour(money(it, "perHour"))
                                .gpuHours(number(it, "gpuHours"))
                                .unusedGpuHours(number(it, "unusedGpuHours"))
                                .amount(money(it, "amount"))
                                .build()))
                .grants(list(
                        tree,
                        "grants",
                        it -> ImmutableGrantUse.builder()
                                .name(text(it, "name"))
                                .used(money(it, "used"))
                                .left(money(it, "left"))
                                .lapsed(money(it, "lapsed"))
                                .build()))
                .days(list(
                        tree,
                        "days",
                        it -> new DayUse(
                                LocalDate.parse(text(it, "day")),
                                number(it, "gpuHours"),
                                number(it, "coveredGpuHours"))))
                .notes(list(tree, "notes", JsonNode::asText))
                .build();
    }

    private static Party party(JsonNode fields) {
        return Party.of(
                text(fields, "name"), list(fields, "lines", JsonNode::asText).toArray(String[]::new));
    }

    private InvoiceLine line(JsonNode fields) {
        return ImmutableInvoiceLine.builder()
                .kind(InvoiceLine.Kind.valueOf(text(fields, "kind").toUpperCase(Locale.ROOT)))
                .description(text(fields, "description"))
                .quantity(number(fields, "quantity"))
                .unit(text(fields, "unit"))
                .unitPrice(money(fields, "unitPrice"))
                .amount(money(fields, "amount"))
                .gpuUse(optional(fields, "sku")
                        .map(sku -> ImmutableGpuUse.builder()
                                .sku(sku)
                                .gpuHours(number(fields, "gpuHours"))
                                .listPrice(money(fields, "listPrice"))
                                .agreedPrice(money(fields, "agreedPrice"))
                                .build()))
                .commitment(optional(fields, "commitment"))
                .build();
    }

    static <T> List<T> list(JsonNode fields, String name, Function<JsonNode, T> reader) {
        return Json.each(fields.required(name)).map(reader).toList();
    }

    static String text(JsonNode fields, String name) {
        return fields.required(name).asText();
    }

    private static Optional<String> optional(JsonNode fields, String name) {
        return Optional.ofNullable(fields.path(name).textValue());
    }

    private static BigDecimal number(JsonNode fields, String name) {
        return Texts.trimmed(Json.number(fields, name));
    }

    private Money money(JsonNode fields, String name) {
        return Money.of(currency, number(fields, name));
    }
}
