package io.gpuaas.allocation.io;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.Currency;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Builds and prints JSON with exact, plain numbers. Programs read it, so a field may be added but never changed. */
public final class Json {
    private static final int MAX_DEPTH = 32;
    private static final int MAX_DIGITS = 200;
    private static final ObjectMapper JSON = exact(new ObjectMapper());
    private static final ObjectWriter INDENTED = JSON.writer(new DefaultPrettyPrinter(Separators.createDefaultInstance()
                    .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                    .withArrayEmptySeparator(""))
            .withObjectIndenter(new DefaultIndenter("  ", "\n"))
            .withArrayIndenter(new DefaultIndenter("  ", "\n")));

    private Json() {}

    /** Configures a mapper to keep decimals exact and to reject duplicate keys. */
    public static ObjectMapper exact(ObjectMapper mapper) {
        return mapper.enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
                .enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN)
                .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);
    }

    public static ObjectNode object() {
        return JSON.createObjectNode();
    }

    /** The fields with which a report begins. */
    public static ObjectNode of(Window window, Currency currency) {
        return object().put("from", window.start().toString())
                .put("to", window.end().toString())
                .put("currency", currency.getCurrencyCode());
    }

    public static ObjectNode withFindings(ObjectNode tree, List<Finding> findings) {
        ArrayNode all = tree.putArray("findings");
        findings.forEach(it -> all.addObject()
                .put("code", it.code().name())
                .put("message", it.message())
                .put("advice", it.advice())
                .put("gpuHours", it.gpuHours().orElse(null))
                .put("cost", it.cost().orElse(null)));
        return tree;
    }

    /** Adds an array of strings, unless it is empty. */
    public static void putTexts(ObjectNode tree, String name, Collection<String> texts) {
        texts.forEach(text -> tree.withArrayProperty(name).add(text));
    }

    /** Indented, with a final newline. It takes a tree, or maps and lists. */
    public static String print(Object tree) {
        return write(INDENTED, tree) + "\n";
    }

    /** Rounds to nine decimals, with no trailing zeros. An unknown number is null. */
    public static @Nullable BigDecimal decimal(OptionalDouble number) {
        return number.isEmpty()
                ? null
                : Texts.trimmed(BigDecimal.valueOf(number.getAsDouble()).setScale(9, RoundingMode.HALF_EVEN));
    }

    /** On one line. */
    public static String compact(JsonNode tree) {
        return write(JSON.writer(), tree);
    }

    public static String write(ObjectWriter writer, Object tree) {
        return Uncheck.get(() -> writer.writeValueAsString(tree));
    }

    public static JsonNode readJson(byte[] bytes) throws IOException {
        try {
            JsonNode tree = JSON.readTree(bytes);
            requireWithinLimits(tree, 0);
            return tree;
        } catch (NumberFormatException e) {
            throw new IOException("a number's exponent is out of range", e);
        }
    }

    /** A number such as 1e999999999 is short as text, but huge once it is printed plainly or added to. */
    private static void requireWithinLimits(JsonNode node, int depth) throws IOException {
        if (depth > MAX_DEPTH
                || (node.isBigDecimal() && Math.abs((long) node.decimalValue().scale()) > MAX_DIGITS)) {
            throw new IOException(
                    "it is over the limit of " + MAX_DEPTH + " levels, or of " + MAX_DIGITS + " places in a number");
        }
        for (JsonNode child : node) {
            requireWithinLimits(child, depth + 1);
        }
    }

    /** Parses an object that gpuaas wrote, without the limits for untrusted input. */
    public static ObjectNode readOwnJson(String text) {
        return (ObjectNode) Uncheck.get(() -> JSON.readTree(text));
    }

    public static Stream<JsonNode> each(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false);
    }

    /** Reads a number exactly. Jackson would take anything else for zero. */
    public static BigDecimal number(JsonNode fields, String name) {
        if (!fields.required(name).isNumber()) {
            throw new BadInputException(name + " is no number");
        }
        return fields.required(name).decimalValue();
    }
}
