package io.gpuaas.cost.output;

import io.gpuaas.allocation.io.Csv;
import io.gpuaas.cost.amount.Require;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The rows of a FOCUS 1.2 file. A null is an empty, unquoted field. */
public final class FocusRows {
    private static final List<String> STANDARD = List.of(
            "BilledCost",
            "EffectiveCost",
            "ListCost",
            "ContractedCost",
            "BillingAccountId",
            "BillingAccountName",
            "BillingCurrency",
            "BillingPeriodStart",
            "BillingPeriodEnd",
            "ChargePeriodStart",
            "ChargePeriodEnd",
            "ChargeCategory",
            "ChargeClass",
            "ChargeDescription",
            "ChargeFrequency",
            "ConsumedQuantity",
            "ConsumedUnit",
            "PricingQuantity",
            "PricingUnit",
            "PricingCategory",
            "ListUnitPrice",
            "ContractedUnitPrice",
            "SkuId",
            "SkuPriceId",
            "InvoiceId",
            "InvoiceIssuerName",
            "ProviderName",
            "PublisherName",
            "ResourceId",
            "ResourceName",
            "ResourceType",
            "ServiceCategory",
            "ServiceSubcategory",
            "ServiceName",
            "SubAccountId",
            "SubAccountName",
            "Tags");

    private final List<String> columns;
    private final List<List<String>> rows = new ArrayList<>();

    /** What every row begins with. */
    public final Row common = new Row(Map.of());

    /** Takes the columns that follow those of every file. */
    public FocusRows(Window period, String issuer, String... more) {
        this.columns = Lists.concat(STANDARD, List.of(more));
        rows.add(columns);
        common.text(Require.text("The issuer", issuer), "InvoiceIssuerName", "ProviderName", "PublisherName")
                .period("BillingPeriod", period)
                .period("ChargePeriod", period)
                .text("AI and Machine Learning", "ServiceCategory")
                .text("AI Platforms", "ServiceSubcategory")
                .text("GPU as a service", "ServiceName");
    }

    /** One row, as it is being made. */
    public final class Row {
        private final Map<String, String> cells;

        private Row(Map<String, String> cells) {
            this.cells = new HashMap<>(cells);
        }

        public Row text(String text, String... names) {
            Stream.of(names).forEach(name -> cells.put(name, Csv.text(text)));
            return this;
        }

        public Row number(BigDecimal number, String... names) {
            Stream.of(names).forEach(name -> cells.put(name, number.toPlainString()));
            return this;
        }

        /** FOCUS has whole seconds, so a period is widened to them. */
        public Row period(String prefix, Window window) {
            return text(window.start().truncatedTo(ChronoUnit.SECONDS).toString(), prefix + "Start")
                    .text(
                            window.end()
                                    .plusMillis(999)
                                    .truncatedTo(ChronoUnit.SECONDS)
                                    .toString(),
                            prefix + "End");
        }

        public void add() {
            rows.add(columns.stream().map(name -> cells.getOrDefault(name, "")).toList());
        }
    }

    /** Begins a row whose four costs are all this amount. */
    public Row row(Money amount, String description) {
        return new Row(common.cells)
                .number(amount.amount(), "BilledCost", "EffectiveCost", "ListCost", "ContractedCost")
                .text(amount.currency().getCurrencyCode(), "BillingCurrency")
                .text(description, "ChargeDescription");
    }

    public String csv() {
        return Csv.of(rows);
    }
}
