package io.gpuaas.cost.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator.Feature;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.gpuaas.allocation.io.Json;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;

/** Writes YAML. Every string is quoted, so that no value becomes a number or a boolean. */
public final class Yaml {
    private static final ObjectMapper MAPPER = Json.exact(YAMLMapper.builder()
            .disable(Feature.WRITE_DOC_START_MARKER, Feature.SPLIT_LINES)
            .build());

    private Yaml() {}

    /** Takes a tree, or maps and lists. */
    public static String print(Object document) {
        return Json.write(MAPPER.writer(), document);
    }

    /** Indents lists and writes multi-line text as a block, as is usual in Prometheus and Helm files. */
    public static String printWithBlocks(Object document) {
        return Json.write(
                MAPPER.writer().withFeatures(Feature.LITERAL_BLOCK_STYLE, Feature.INDENT_ARRAYS_WITH_INDICATOR),
                document);
    }

    /** Writes several documents, each after a {@code ---}. Maps are sorted by key, so equal objects give equal bytes. */
    public static String printAll(List<?> documents) {
        ObjectWriter writer = MAPPER.writer().with(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);
        return documents.stream().map(it -> "---\n" + Json.write(writer, it)).collect(Collectors.joining());
    }

    /** Converts a bean or a map to a tree that can be edited before it is printed. */
    public static ObjectNode toTree(Object value) {
        return MAPPER.valueToTree(value);
    }

    /** Parses text that {@link #print} wrote. It has no limits for untrusted input. */
    public static JsonNode parse(String text) {
        return Uncheck.get(() -> MAPPER.readTree(text));
    }
}
