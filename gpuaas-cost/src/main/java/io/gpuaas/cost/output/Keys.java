package io.gpuaas.cost.output;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts, orders and finds the keys of lines. In a key's map form, a missing label has no entry. */
public final class Keys {
    private Keys() {}

    public static Map<String, String> of(Key key) {
        Map<String, String> values = new LinkedHashMap<>();
        key.dimensions().forEach(name -> key.get(name).ifPresent(value -> values.put(name, value)));
        return values;
    }

    public static Key from(List<String> dimensions, Map<String, String> labels) {
        List<@Nullable String> values = new ArrayList<>();
        dimensions.forEach(name -> values.add(labels.get(name)));
        return new Key(List.copyOf(dimensions), values);
    }

    /** Returns the key of the wider group, by only the first dimensions. */
    public static Key prefix(Key key, int length) {
        return new Key(key.dimensions().subList(0, length), key.values().subList(0, length));
    }

    public static Map<String, String> narrowed(Map<String, String> key, List<String> dimensions) {
        Map<String, String> values = new LinkedHashMap<>();
        dimensions.forEach(name -> Optional.ofNullable(key.get(name)).ifPresent(value -> values.put(name, value)));
        return values;
    }

    /** Orders keys by value, with missing values last. */
    public static Comparator<Map<String, String>> order(List<String> dimensions) {
        Comparator<Map<String, String>> order = Comparator.comparingInt(key -> 0);
        for (String name : dimensions) {
            order = order.thenComparing(key -> !key.containsKey(name)).thenComparing(key -> key.getOrDefault(name, ""));
        }
        return order;
    }

    /** Finds the line with these values, one for each dimension. The empty string stands for a missing label. */
    public static <T> Optional<T> find(
            List<T> lines, Function<T, Map<String, String>> key, List<String> dimensions, String... values) {
        Function<T, List<String>> valuesOf = line -> dimensions.stream()
                .map(name -> key.apply(line).getOrDefault(name, ""))
                .toList();
        List<String> wanted = requireOneEach(dimensions, values);
        return lines.stream()
                .filter(line -> valuesOf.apply(line).equals(wanted))
                .findFirst();
    }

    /** It names no other line, as the message may reach one payer. */
    public static BadInputException noLine(List<String> dimensions, String... values) {
        return new BadInputException("No line has " + dimensions + " = "
                + Texts.excerpt(List.of(values).toString())
                + ". A group that held nothing has no line; findLine is empty for it.");
    }

    /** A value too many or too few is a fault in the caller, and must not look like a group that held nothing. */
    public static List<String> requireOneEach(List<String> dimensions, String... values) {
        if (values.length != dimensions.size()) {
            throw new BadInputException("No line has " + dimensions + " = "
                    + Texts.excerpt(List.of(values).toString()) + ". Give one value for each dimension.");
        }
        return List.of(values);
    }

    public static boolean isTime(String dimension) {
        return dimension.matches("(?i)hour|day|month");
    }
}
