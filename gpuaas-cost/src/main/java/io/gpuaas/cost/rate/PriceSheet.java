package io.gpuaas.cost.rate;

import io.gpuaas.allocation.io.Row;
import io.gpuaas.allocation.io.Sheet;
import io.gpuaas.allocation.io.TimeColumns;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A rate card as a spreadsheet saves it: a row for each rate. */
final class PriceSheet {
    private static final List<String> PRICES = List.of("perhour", "per_hour", "price", "price_per_hour");
    private static final List<String> OTHERS =
            List.of("", "model", "currency", "from", "profile", "option", "note", "notes");
    private static final String ADVICE =
            "A price sheet has the columns model, perHour and currency, and may have from, profile, option and note.";

    private PriceSheet() {}

    static RateCard read(Path file) {
        Sheet sheet = Sheet.read(
                file,
                new Sheet.Form(
                        header -> !header.contains("model")
                                ? Optional.of("model")
                                : Optional.of("perHour")
                                        .filter(it -> header.stream().noneMatch(PRICES::contains)),
                        true,
                        ADVICE + " For OpenCost's, convert it (OpenCostPrices)."));
        String price =
                sheet.columns().stream().filter(PRICES::contains).findFirst().orElseThrow();
        // A column such as region or until would restrict its row, so ignoring it would apply the price too widely.
        sheet.columns().stream()
                .filter(it -> !it.equals(price) && !OTHERS.contains(it))
                .findFirst()
                .ifPresent(column -> {
                    throw new BadInputException(
                            file + ": the column " + Texts.excerpt(column) + " is not known. " + ADVICE);
                });
        TimeColumns times = new TimeColumns(sheet, "from");
        BiFunction<Currency, String, Money> prices = Typed.prices(sheet, price);
        List<Rate> rates = new ArrayList<>();
        sheet.forEachRow(row -> {
            row.requireAligned();
            Currency currency = row.get("currency", Typed::currency);
            rates.add(ImmutableRate.builder()
                    .model(Optional.of(row.get("model", it -> it))
                            .filter(it -> !it.equals("*"))
                            .map(CardModel::of))
                    .perHour(row.get(price, text -> prices.apply(currency, text)))
                    .typedStart(optional(row, "from", times::parse))
                    .profile(optional(row, "profile", MigProfile::of))
                    .option(optional(row, "option", Choices.parser(PurchaseOption.class)))
                    .build());
        });
        try {
            return RateCard.of(rates);
        } catch (BadInputException e) {
            throw new BadInputException(file + ": " + e.getMessage(), e);
        }
    }

    private static <T> Optional<T> optional(Row row, String column, Function<String, T> parser) {
        return row.get(column).isEmpty() ? Optional.empty() : Optional.of(row.get(column, parser));
    }
}
