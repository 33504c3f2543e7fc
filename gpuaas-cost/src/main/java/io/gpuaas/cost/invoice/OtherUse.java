package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.io.NumberColumn;
import io.gpuaas.allocation.io.Sheet;
import io.gpuaas.allocation.io.TimeColumns;
import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.text.TypedTime;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Metered use that is no GPU time, such as storage, egress or support. Each row is charged in the period that holds its date, at
 * the contract's price for its item unless it has its own. Immutable.
 *
 * <pre>
 * payer,date,item,quantity,unit,unit_price
 * search,2026-09-30,storage,1200,GB-months,
 * </pre>
 */
public final class OtherUse {
    private static final List<String> PAYERS =
            List.of("payer", "team", "tenant", "account", "project", "namespace", "department");
    private static final List<String> DATES = List.of("date", "month", "day", "start", "from");
    private static final Pattern PRICE =
            Pattern.compile("(?:unit_?(?:price|cost)|(?:(?:price|cost)_?)?per_?unit|rate)(?:_?\\(?([a-z]{3})\\)?)?");
    private static final Pattern OTHER_MONEY =
            Pattern.compile(".*(price|cost|rate|amount|total|charge|fee|discount|currency).*");
    private static final Sheet.Form FORM = new Sheet.Form(
            header -> Stream.of(PAYERS, DATES, List.of("item"), List.of("quantity"))
                    .filter(names -> Collections.disjoint(names, header))
                    .map(names -> names.get(0))
                    .reduce((a, b) -> a + ", " + b),
            true,
            "A file of other use is CSV with the columns payer, date, item and quantity, and perhaps unit and unit_price.");

    /** A price in a file is in the rate card's currency, which is known only later. */
    record Use(
            String payer,
            TypedTime time,
            String item,
            BigDecimal quantity,
            String unit,
            Optional<Function<Currency, Money>> price) {
        Use {
            Require.text("A payer", payer);
            Require.text("An item", item);
            if (quantity.signum() < 0) {
                throw new BadInputException(
                        "A quantity must be zero or more. To give money back, add a credit to the cost policy.");
            }
        }
    }

    private final List<Use> uses;

    private OtherUse(List<Use> uses) {
        this.uses = uses;
    }

    /** No use, to add some to. */
    public static OtherUse none() {
        return new OtherUse(List.of());
    }

    /** Reads a CSV file. An invalid row is a {@link BadInputException} that gives its line. */
    public static OtherUse read(Path file) {
        return of(Sheet.read(file, FORM));
    }

    /** Reads the text of a CSV file, as {@link #read} does. */
    public static OtherUse parse(String csv) {
        return of(Sheet.parse("other use", csv, FORM));
    }

    private static OtherUse of(Sheet sheet) {
        UnaryOperator<List<String>> present =
                names -> names.stream().filter(sheet.columns()::contains).toList();
        List<String> payers = present.apply(PAYERS);
        if (payers.size() > 1 && !payers.contains("payer")) {
            throw new BadInputException(sheet.name() + ": it has " + String.join(" and ", payers)
                    + ". Call the column that says who pays payer.");
        }
        String date = present.apply(DATES).get(0);
        String price = sheet.columns().stream()
                .filter(PRICE.asMatchPredicate())
                .findFirst()
                .orElse("unit_price");
        sheet.columns().stream()
                .filter(it -> !it.equals(price)
                        && !it.equals("currency")
                        && !it.matches("cost_?cent.*")
                        && OTHER_MONEY.matcher(it).matches())
                .findFirst()
                .ifPresent(column -> {
                    throw new BadInputException(sheet.name() + ": the column " + Texts.excerpt(column)
                            + " would not be read. Give a price for one unit as unit_price, or remove the column.");
                });
        String inHeader = PRICE.matcher(price).replaceFirst("$1");
        TimeColumns times = new TimeColumns(sheet, date);
        NumberColumn quantities = new NumberColumn(sheet, "quantity");
        BiFunction<Currency, String, Money> prices = Typed.prices(sheet, price);
        List<Use> uses = new ArrayList<>();
        sheet.forEachRow(row -> {
            row.requireAligned();
            Function<Currency, Money> own = currency -> {
                List<Money> parsed = new ArrayList<>();
                sheet.accept(
                        row,
                        it -> parsed.add(it.get(price, text -> {
                            if (!Stream.of(inHeader, it.get("currency"))
                                    .allMatch(code -> code.isEmpty()
                                            || Typed.currency(code).equals(currency))) {
                                throw new BadInputException("it is not in the rate card's currency, " + currency);
                            }
                            return prices.apply(currency, text);
                        })));
                return parsed.get(0);
            };
            uses.add(new Use(
                    row.get(payers.get(0), it -> it),
                    row.get(date, text -> timeOf(text, times::parse)),
                    row.get("item", it -> it),
                    row.get("quantity", quantities::parse),
                    row.get("unit"),
                    Optional.of(own).filter(it -> !row.get(price).isEmpty())));
        });
        return new OtherUse(uses);
    }

    private static TypedTime timeOf(String text, Function<String, TypedTime> parser) {
        return text.matches("\\d{4}[-/.]\\d\\d?|\\w+[-/. ]+\\d{4}")
                ? TypedTime.parse(Typed.month(text).atDay(1).toString())
                : parser.apply(text);
    }

    /** Adds use at the contract's price. The date may be a month, such as {@code 2026-09}. */
    public OtherUse with(String payer, String date, String item, BigDecimal quantity) {
        return with(new Use(payer, timeOf(date, TypedTime::parse), item, quantity, "", Optional.empty()));
    }

    /** Adds use at a price of its own. */
    public OtherUse with(String payer, String date, String item, BigDecimal quantity, String unit, Money perUnit) {
        if (perUnit.amount().signum() < 0) {
            throw new BadInputException("A price must be zero or more, not " + perUnit);
        }
        return with(new Use(
                payer,
                timeOf(date, TypedTime::parse),
                item,
                quantity,
                unit,
                Optional.of(currency -> Money.zero(currency).plus(perUnit))));
    }

    private OtherUse with(Use use) {
        return new OtherUse(Lists.concat(uses, List.of(use)));
    }

    List<Use> in(Window window) {
        return uses.stream()
                .filter(it -> Span.of(window).contains(it.time.in(window.zone()).toEpochMilli()))
                .toList();
    }

    @Override
    public String toString() {
        return "OtherUse of " + Texts.count(uses.size(), "row");
    }
}
