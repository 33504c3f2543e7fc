package io.gpuaas.cost.books;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.output.FocusRows;
import io.gpuaas.cost.statement.Charge;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Writes entries as the rows of a FOCUS 1.2 file. */
final class FocusCsv {
    static final String DEFAULT_NAME = "gpuaas";

    private static final Set<String> OUR_DIMENSIONS = Set.of("cluster", "model", "node", "profile", "hour", "month");

    private final Window period;
    private final String payerLabel;
    private final FocusRows rows;

    FocusCsv(Window period, String payerLabel, String account, String issuer) {
        this.period = period;
        this.payerLabel = payerLabel;
        this.rows = new FocusRows(period, issuer, "x_CostKind", "x_Bearer", "x_NodePool", "x_PurchaseOption");
        rows.common.text(Require.text("The account", account), "BillingAccountId", "BillingAccountName");
    }

    /** Priced time has a row for each card and day. Rounding runs from the top down, so these sum to their lines. */
    String of(Chargeback chargeback) {
        Statement fine = Statement.of(
                chargeback.ledger,
                chargeback.rates,
                PayerCell.dimensions(chargeback.sheet.dimensions(), chargeback.policy, "day", "card"));
        for (PayerCell cell : PayerCell.of(fine, chargeback.policy)) {
            cell.entries().forEach((charge, entry) -> add(cell.key(), cell.isPlatform(), entry, charge.window()));
        }
        fine.unallocatedCost().ifPresent(cost -> addUnheld(Entry.Kind.UNALLOCATED, cost, fine.unallocatedCharges()));
        fine.unobservedCost().ifPresent(cost -> addUnheld(Entry.Kind.UNOBSERVED, cost, fine.unobservedCharges()));
        return with(chargeback.sheet, entry -> entry.time().isEmpty());
    }

    private void addUnheld(Entry.Kind kind, Money cost, List<Charge> charges) {
        PayerCell.entries(kind, cost, charges).forEach((charge, entry) -> add(Map.of(), true, entry, charge.window()));
    }

    /** A correction holds the net change, which FOCUS calls the delta style. */
    String of(PayerLines lines, String invoice, boolean isCorrection) {
        rows.common.text(invoice, "InvoiceId").text(isCorrection ? "Correction" : "", "ChargeClass");
        return with(lines, entry -> true);
    }

    private String with(PayerLines all, Predicate<Entry> wanted) {
        all.lines()
                .forEach(line -> line.entries().stream()
                        .filter(wanted)
                        .forEach(it -> add(line.labels(), false, it, periodOf(line))));
        all.platform().entries().stream().filter(wanted).forEach(it -> add(Map.of(), true, it, period));
        return rows.csv();
    }

    private Window periodOf(PayerLine line) {
        return Optional.ofNullable(line.labels().get("day"))
                .flatMap(day -> period.overlap(
                        Window.parse(day, LocalDate.parse(day).plusDays(1).toString(), period.zone())))
                .orElse(period);
    }

    private void add(Map<String, String> key, boolean isPlatform, Entry entry, Window window) {
        FocusRows.Row row = rows.row(entry.amount(), entry.description()).period("ChargePeriod", window);
        row.text(entry.kind() == Entry.Kind.CREDIT ? "Credit" : "Adjustment", "ChargeCategory");
        row.text(
                switch (entry.kind()) {
                    case CREDIT -> "One-Time";
                    case SHARED -> "Recurring";
                    default -> "Usage-Based";
                },
                "ChargeFrequency");
        row.text(Choices.nameOf(entry.kind()), "x_CostKind");
        row.text(isPlatform ? "platform" : "payer", "x_Bearer");
        row.text(tags(key), "Tags");
        row.text(isPlatform ? "" : key.getOrDefault(payerLabel, ""), "SubAccountId", "SubAccountName");
        Optional.ofNullable(key.get("card")).ifPresent(card -> {
            row.text(card, "ResourceId", "ResourceName");
            row.text("GPU", "ResourceType");
        });
        entry.time().ifPresent(time -> putUsage(row, time));
        row.add();
    }

    private static void putUsage(FocusRows.Row row, PricedTime time) {
        row.text("Usage", "ChargeCategory");
        row.number(time.perHour().times(time.hours()).amount(), "ListCost", "ContractedCost");
        row.number(time.perHour().amount(), "ListUnitPrice", "ContractedUnitPrice");
        row.number(time.hours(), "PricingQuantity", "ConsumedQuantity");
        row.text(time.isPerInstance() ? "Instance-Hours" : "GPU-Hours", "PricingUnit", "ConsumedUnit");
        row.text(time.item(), "SkuId");
        row.text(time.price(), "SkuPriceId");
        row.text(time.pool().orElse(""), "x_NodePool");
        row.text(Choices.nameOf(time.option()), "x_PurchaseOption");
        // Committed would need a commitment discount, of which a rate card knows nothing.
        row.text(
                switch (time.option()) {
                    case ON_DEMAND -> "Standard";
                    case SPOT -> "Dynamic";
                    case RESERVED, OWNED -> "Other";
                },
                "PricingCategory");
    }

    private static String tags(Map<String, String> key) {
        ObjectNode tags = Json.object();
        key.forEach((name, value) -> {
            if (!name.equals("day") && !name.equals("card")) {
                tags.put(OUR_DIMENSIONS.contains(name) ? "gpuaas/" + name : name.replaceFirst("^label:", ""), value);
            }
        });
        // Where a semicolon parts cells, one in a value could begin a formula. JSON reads the escape as the same text.
        return tags.isEmpty() ? "" : Json.compact(tags).replace(";", "\\u003b");
    }
}
