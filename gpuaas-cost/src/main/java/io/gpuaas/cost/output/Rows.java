package io.gpuaas.cost.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Csv;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.io.TextTable;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Rows that print as a table, CSV or JSON. Each row begins with its key's values. A cell is text, money, a number, a
 * ratio (any {@code double}), or an optional of one of these.
 */
public final class Rows {
    private final List<String> dimensions;
    private final List<String> names;
    private final List<List<Optional<?>>> rows = new ArrayList<>();
    private final Map<String, List<Optional<?>>> totals = new LinkedHashMap<>();

    /** Takes the columns' JSON names, such as {@code gpuHours}. */
    public Rows(List<String> dimensions, String... columns) {
        this.dimensions = dimensions;
        this.names = Lists.concat(dimensions, List.of(columns));
    }

    public Rows add(Map<String, String> key, Object... cells) {
        rows.add(row(dimensions.stream().map(name -> Optional.ofNullable(key.get(name))), cells));
        return this;
    }

    /** Adds a total: a last row in the table, a separate field in JSON, and omitted from CSV. It needs a key column. */
    public Rows addTotal(String name, Object... cells) {
        totals.put(
                name,
                row(Stream.concat(Stream.of(name), dimensions.stream().skip(1).map(it -> "")), cells));
        return this;
    }

    private static List<Optional<?>> row(Stream<?> key, Object[] cells) {
        return Stream.concat(key, Stream.of(cells)).map(Rows::optional).collect(Collectors.toList());
    }

    private static Optional<?> optional(Object cell) {
        if (cell instanceof OptionalDouble ratio) {
            return ratio.stream().boxed().findFirst();
        }
        return cell instanceof Optional<?> optional ? optional : Optional.of(cell);
    }

    private static Optional<BigDecimal> number(Object cell) {
        if (cell instanceof Double ratio) {
            return Optional.ofNullable(Json.decimal(OptionalDouble.of(ratio)));
        }
        return cell instanceof Money money
                ? Optional.of(money.amount())
                : Optional.of(cell).filter(Number.class::isInstance).map(it -> new BigDecimal(it.toString()));
    }

    public String table() {
        int texts = (int) IntStream.range(0, names.size())
                .takeWhile(i -> i < dimensions.size()
                        || (!rows.isEmpty()
                                && rows.get(0)
                                        .get(i)
                                        .filter(it -> number(it).isEmpty())
                                        .isPresent()))
                .count();
        Stream<String> headings = names.stream().skip(dimensions.size()).map(Rows::heading);
        TextTable table = TextTable.headed(texts, Lists.concat(dimensions, headings.toList()));
        int[] decimals = IntStream.range(0, names.size())
                .map(i -> rows.stream()
                        .flatMap(row -> row.get(i).stream())
                        .mapToInt(
                                it -> it instanceof Money money ? money.amount().scale() : 0)
                        .max()
                        .orElse(0))
                .toArray();
        Consumer<List<Optional<?>>> add = row -> table.addRow(IntStream.range(0, row.size())
                .mapToObj(i ->
                        row.get(i).map(cell -> shown(cell, decimals[i])).orElse(i < dimensions.size() ? "(none)" : "-"))
                .toList());
        rows.forEach(add);
        if (!rows.isEmpty() && !totals.isEmpty()) {
            table.addRule();
        }
        totals.values().forEach(add);
        return table.toString();
    }

    private static String heading(String name) {
        String words = name.replaceAll("(?=[A-Z])", " ")
                .toLowerCase(Locale.ROOT)
                .replace("gpu hour", "GPU-hour")
                .replace("card hour", "card-hour")
                .replace("break even", "break-even")
                .replace("npv", "NPV")
                .replace("co2 kg", "CO2 kg");
        if (name.equals("kWh")) {
            return name;
        }
        return words.substring(0, 1).toUpperCase(Locale.ROOT) + words.substring(1);
    }

    private static String shown(Object cell, int decimals) {
        if (cell instanceof Money money) {
            return Texts.grouped(
                    money.amount().setScale(Math.max(decimals, money.amount().scale())));
        }
        if (cell instanceof Boolean isSo) {
            return isSo ? "yes" : "no";
        }
        if (cell instanceof Double ratio) {
            return Texts.percent(OptionalDouble.of(ratio));
        }
        return cell instanceof BigDecimal number
                ? Texts.fixed(number, 2)
                : number(cell).map(Texts::grouped).orElseGet(cell::toString);
    }

    /** Adds the currency as the last column. */
    public String csv(Currency currency) {
        return csv(Optional.of(currency));
    }

    public String csv(Optional<Currency> currency) {
        return csv(currency, names.get(names.size() - 1));
    }

    /** Adds the currency after the named column. */
    public String csv(Optional<Currency> currency, String after) {
        List<List<String>> all = new ArrayList<>();
        all.add(names.stream().map(Csv::text).collect(Collectors.toList()));
        rows.forEach(row -> all.add(
                row.stream().map(cell -> cell.map(Rows::csvCell).orElse("")).collect(Collectors.toList())));
        String code = currency.map(Currency::getCurrencyCode).orElse("");
        for (int i = 0; i < all.size(); i++) {
            all.get(i).add(names.lastIndexOf(after) + 1, i == 0 ? "currency" : code);
        }
        return Csv.of(all);
    }

    private static String csvCell(Object cell) {
        return number(cell).map(BigDecimal::toPlainString).orElseGet(() -> Csv.text(cell.toString()));
    }

    /** Adds the rows as an array. Each row's dimensions go in a nested {@code key} object. */
    public ObjectNode putIn(ObjectNode tree, String name) {
        ArrayNode all = tree.putArray(name);
        rows.forEach(row -> put(row, 0, all.addObject()));
        totals.forEach((total, row) -> put(row, dimensions.size(), tree.putObject(total.toLowerCase(Locale.ROOT))));
        return tree;
    }

    private void put(List<Optional<?>> row, int first, ObjectNode fields) {
        for (int i = first; i < row.size(); i++) {
            ObjectNode into = i < dimensions.size() ? fields.withObjectProperty("key") : fields;
            Optional<BigDecimal> number = row.get(i).flatMap(Rows::number);
            if (number.isPresent()) {
                into.put(names.get(i), number.get());
            } else if (row.get(i).orElse(null) instanceof Boolean isSo) {
                into.put(names.get(i), isSo);
            } else {
                into.put(names.get(i), row.get(i).map(Object::toString).orElse(null));
            }
        }
    }
}
