package io.gpuaas.cost.rate;

import io.gpuaas.allocation.io.Sheet;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** The GPU prices in an OpenCost price file, with findings where OpenCost would silently treat them differently. */
public final class OpenCostPrices {
    /** The period that the prices of a JSON file are for. */
    public enum Unit {
        /** As in {@code default.json}. */
        HOUR,
        /** As in the {@code pricing-configs} ConfigMap, where {@code GPU} is for 730 hours and {@code spotGPU} for one. */
        MONTH
    }

    private static final BigDecimal HOURS_A_MONTH = BigDecimal.valueOf(730);

    private final List<Rate> rates = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    private OpenCostPrices() {}

    /** Reads a flat JSON or YAML object, with one price for all models. The currency applies if the file names none. */
    public static OpenCostPrices readJson(Path file, Unit unit, Currency currency) {
        Map<String, String> values = Fields.valuesOf(file);
        OpenCostPrices prices = new OpenCostPrices();
        try {
            Function<String, Money> price = Typed.money(Optional.ofNullable(values.get("currencyCode"))
                    .map(Typed::currency)
                    .or(() -> Optional.of(currency)));
            Money gpu = Optional.ofNullable(values.get("GPU"))
                    .map(price)
                    .orElseThrow(() -> new BadInputException("it has no GPU price at its top level"));
            prices.rates.add(Rate.ofAnyModel(unit == Unit.HOUR ? gpu : Sums.divided(gpu, HOURS_A_MONTH, 12)));
            Optional.ofNullable(values.get("spotGPU")).map(price).ifPresent(spot -> {
                prices.rates.add(Rate.ofAnyModel(spot).withOption(PurchaseOption.SPOT));
                prices.addFinding("The spot price applies to no node yet.", "List the spot nodes under pools.");
            });
        } catch (BadInputException e) {
            throw new BadInputException(file + ": " + e.getMessage(), e);
        }
        if (Stream.of("discount", "negotiatedDiscount")
                .anyMatch(key -> values.getOrDefault(key, "").matches(".*[1-9].*"))) {
            prices.addFinding(
                    "The file's discounts are not applied to its GPU prices.", "Lower the rates if they should be.");
        }
        return prices;
    }

    /** Reads the CSV provider's file. A {@code gpu} row's {@code InstanceID} is taken as a card's model. */
    public static OpenCostPrices readCsv(Path file, Currency currency) {
        Sheet sheet = Sheet.read(
                file,
                Sheet.Form.withColumns(
                        true,
                        "OpenCost's header is EndTimestamp,InstanceID,Region,AssetClass,InstanceIDField,InstanceType,MarketPriceHourly,Version.",
                        "instanceid",
                        "assetclass",
                        "marketpricehourly"));
        OpenCostPrices prices = new OpenCostPrices();
        Map<CardModel, Rate> byModel = new LinkedHashMap<>();
        SortedSet<String> repeated = new TreeSet<>();
        SortedSet<String> labels = new TreeSet<>();
        List<Integer> nodes = new ArrayList<>();
        BiFunction<Currency, String, Money> hourly = Typed.prices(sheet, "marketpricehourly");
        sheet.forEachRow(row -> {
            row.requireAligned();
            Money price = row.get("marketpricehourly", text -> hourly.apply(currency, text));
            if (row.get("assetclass").equalsIgnoreCase("gpu")) {
                CardModel model = row.get("instanceid", CardModel::of);
                labels.add(row.get("instanceidfield"));
                Rate earlier = byModel.put(model, Rate.of(model, price));
                if (earlier != null && !earlier.perHour().equals(price)) {
                    repeated.add(Texts.excerpt(model.name()));
                }
            } else if (!row.get("assetclass").equalsIgnoreCase("pv")) {
                nodes.add(row.line());
            }
        });
        if (byModel.isEmpty()) {
            throw new BadInputException(file + ": no row has the AssetClass gpu, so it prices no card");
        }
        prices.rates.addAll(byModel.values());
        if (!repeated.isEmpty()) {
            prices.addFinding(
                    "These have two prices, and the last stands, as in OpenCost: " + Texts.some(repeated) + ".",
                    "Remove the others, or date them with from.");
        }
        labels.remove(NvidiaNames.PRODUCT_LABEL);
        if (!labels.isEmpty()) {
            prices.addFinding(
                    "Values of the node label " + Texts.some(labels) + " are taken as models.",
                    "Change each to the exporter's modelName. A card with no rate is an error, where OpenCost prices it at 0.");
        }
        prices.addFinding(
                nodes.isEmpty()
                        ? "The file has no node row, so OpenCost ignores all of it."
                        : "The prices of " + Texts.count(nodes.size(), "node row")
                                + " are left out. OpenCost adds a card's price to its node's.",
                "Expect these bills to differ from OpenCost's.");
        return prices;
    }

    private void addFinding(String message, String advice) {
        findings.add(Finding.of(Finding.Code.IMPORTED_PRICES, message, advice));
    }

    /** The prices by the hour, with no pools or dates. */
    public RateCard rates() {
        return RateCard.of(rates);
    }

    /** Where these prices may give other bills than OpenCost's. */
    public List<Finding> findings() {
        return List.copyOf(findings);
    }

    @Override
    public String toString() {
        return rates() + ", " + Texts.count(findings.size(), "finding");
    }
}
