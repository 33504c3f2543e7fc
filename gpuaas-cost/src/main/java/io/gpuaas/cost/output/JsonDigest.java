package io.gpuaas.cost.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;

/** SHA-256 digests of JSON. */
public final class JsonDigest {
    private JsonDigest() {}

    /** Spaces, the order of keys and a number's trailing zeros do not count. */
    public static String ofContent(JsonNode tree) {
        return of(canonical(tree));
    }

    private static JsonNode canonical(JsonNode node) {
        if (node.isObject()) {
            ObjectNode sorted = Json.object();
            node.properties().stream()
                    .sorted(Map.Entry.comparingByKey())
                    .forEach(field -> sorted.set(field.getKey(), canonical(field.getValue())));
            return sorted;
        }
        if (node.isArray()) {
            return Json.object()
                    .arrayNode()
                    .addAll(Json.each(node).map(JsonDigest::canonical).toList());
        }
        return node.isNumber() ? new DecimalNode(node.decimalValue().stripTrailingZeros()) : node;
    }

    /** Spaces and line ends do not count. */
    public static String of(JsonNode tree) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256")
                            .digest(Json.compact(tree).getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
