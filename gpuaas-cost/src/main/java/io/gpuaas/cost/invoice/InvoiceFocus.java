package io.gpuaas.cost.invoice;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.contract.Party;
import io.gpuaas.cost.output.FocusRows;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/** Writes invoices as FOCUS 1.2. A commitment is billed as a purchase, and its effective cost is on its used and unused hours. */
final class InvoiceFocus {
    private final Invoice invoice;
    private final FocusRows rows;

    private InvoiceFocus(Invoice invoice, FocusRows rows) {
        this.invoice = invoice;
        this.rows = rows;
    }

    static String of(List<Invoice> invoices, Window window, Party issuer) {
        FocusRows rows = new FocusRows(
                window,
                issuer.name(),
                "CommitmentDiscountCategory",
                "CommitmentDiscountId",
                "CommitmentDiscountName",
                "CommitmentDiscountQuantity",
                "CommitmentDiscountStatus",
                "CommitmentDiscountType",
                "CommitmentDiscountUnit",
                "x_LineKind");
        invoices.forEach(it -> new InvoiceFocus(it, rows).addAll());
        return rows.csv();
    }

    private void addAll() {
        rows.common
                .text(invoice.payer().isEmpty() ? invoice.id().toString() : invoice.payer(), "BillingAccountId")
                .text(invoice.recipient().name(), "BillingAccountName")
                .text(invoice.payer(), "SubAccountId", "SubAccountName")
                .text(invoice.number().orElse(""), "InvoiceId")
                .text(invoice.reason().isPresent() ? "Correction" : "", "ChargeClass");
        invoice.lines().forEach(this::add);
        for (CommitmentUse it : invoice.commitments()) {
            if (invoice.lines().stream()
                    .noneMatch(line -> line.kind() == InvoiceLine.Kind.COVERED
                            && line.commitment().equals(Optional.of(it.name())))) {
                addHours(it, it.usedGpuHours(), "Used");
            }
            addHours(it, it.unusedGpuHours(), "Unused");
        }
        if (invoice.tax().amount().signum() != 0) {
            row(invoice.tax(), InvoiceTable.taxName(invoice), "tax", "Tax", "Recurring")
                    .add();
        }
        if (invoice.prepaidUsed().amount().signum() != 0) {
            row(Sums.negated(invoice.prepaidUsed()), InvoiceTable.prepaidName(invoice), "prepaid", "Credit", "One-Time")
                    .add();
        }
    }

    private FocusRows.Row row(Money amount, String description, String kind, String category, String frequency) {
        return rows.row(amount, description)
                .text(kind, "x_LineKind")
                .text(category, "ChargeCategory")
                .text(frequency, "ChargeFrequency");
    }

    private void add(InvoiceLine line) {
        BiFunction<String, String, FocusRows.Row> row = (category, frequency) ->
                row(line.amount(), line.description(), Choices.nameOf(line.kind()), category, frequency);
        String unit = Pattern.compile("(?<![\\p{L}\\d])\\p{Ll}")
                .matcher(line.unit())
                .replaceAll(it -> it.group().toUpperCase(Locale.ROOT))
                .replace("Million ", "1000000 ");
        FocusRows.Row filled = switch (line.kind()) {
            case CREDIT -> row.apply("Credit", "One-Time");
            case POLICY, MARKUP, MINIMUM -> row.apply("Adjustment", "Recurring");
            case COMMITMENT ->
                ofCommitment(
                                priced(row.apply("Purchase", "Recurring"), line, unit),
                                line.commitment().orElseThrow(),
                                line.quantity(),
                                true)
                        .number(BigDecimal.ZERO, "EffectiveCost");
            default ->
                priced(row.apply("Usage", "Usage-Based"), line, unit)
                        .number(line.quantity(), "ConsumedQuantity")
                        .text(unit, "ConsumedUnit");
        };
        if (line.kind() == InvoiceLine.Kind.COVERED) {
            BigDecimal hours = line.gpuUse().orElseThrow().gpuHours();
            // In a correction, a line that is taken back belongs to the commitment that is taken back.
            Optional<CommitmentUse> own = invoice.commitments().stream()
                    .filter(it -> line.commitment().equals(Optional.of(it.name())))
                    .max(Comparator.comparingInt(it -> it.gpuHours().signum() * hours.signum()));
            filled.text(own.isPresent() ? "Committed" : "Other", "PricingCategory");
            own.ifPresent(it -> ofCommitment(filled, it.name(), hours, false)
                    .text("Used", "CommitmentDiscountStatus")
                    .number(it.perHour().times(hours).amount(), "EffectiveCost"));
        }
        filled.add();
    }

    private static FocusRows.Row priced(FocusRows.Row row, InvoiceLine line, String unit) {
        return priced(
                row,
                line.gpuUse().map(GpuUse::sku).orElse(line.description()),
                line.quantity(),
                unit,
                line.gpuUse().map(GpuUse::listPrice).orElse(line.unitPrice()),
                line.gpuUse().map(GpuUse::agreedPrice).orElse(line.unitPrice()));
    }

    private static FocusRows.Row priced(
            FocusRows.Row row, String sku, BigDecimal quantity, String unit, Money list, Money agreed) {
        return row.number(quantity, "PricingQuantity")
                .text(unit, "PricingUnit")
                .text("Standard", "PricingCategory")
                .number(list.amount(), "ListUnitPrice")
                .number(list.times(quantity).amount(), "ListCost")
                .number(agreed.amount(), "ContractedUnitPrice")
                .number(agreed.times(quantity).amount(), "ContractedCost")
                .text(sku, "SkuId")
                .text(sku + " at " + list, "SkuPriceId");
    }

    /** The hours of a commitment that no line of this invoice shows: the unused ones, and those that others used of a parent's. */
    private void addHours(CommitmentUse it, BigDecimal hours, String status) {
        if (hours.signum() != 0) {
            String sku = "Commitment of " + it.name();
            FocusRows.Row row = priced(
                    row(
                            Money.zero(invoice.currency()),
                            sku + ", " + status.toLowerCase(Locale.ROOT),
                            "commitment",
                            "Usage",
                            "Usage-Based"),
                    sku,
                    hours,
                    "GPU-Hours",
                    it.perHour(),
                    it.perHour());
            if (status.equals("Used")) {
                row.number(hours, "ConsumedQuantity").text("GPU-Hours", "ConsumedUnit");
            }
            ofCommitment(row, it.name(), hours, status.equals("Unused"))
                    .text("Committed", "PricingCategory")
                    .text(status, "CommitmentDiscountStatus")
                    .number(it.perHour().times(hours).amount(), "EffectiveCost")
                    .add();
        }
    }

    private FocusRows.Row ofCommitment(FocusRows.Row row, String name, BigDecimal hours, boolean isResource) {
        String id = invoice.level() + "/" + invoice.payer() + "/" + name;
        if (isResource) {
            row.text(id, "ResourceId").text(name, "ResourceName").text("Commitment", "ResourceType");
        }
        return row.text("Usage", "CommitmentDiscountCategory")
                .text(id, "CommitmentDiscountId")
                .text(name, "CommitmentDiscountName")
                .text("GPU commitment", "CommitmentDiscountType")
                .number(hours, "CommitmentDiscountQuantity")
                .text("GPU-Hours", "CommitmentDiscountUnit");
    }
}
