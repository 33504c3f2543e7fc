package io.gpuaas.cost.books;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Puts a closed statement's fields back in the order in which they were written, after a database has sorted them. The
 * digest of format 1 depends on that order.
 */
final class FieldOrder {
    private static final String LINE = "key gpuHours cost entries";
    private static final String SHARING = "name perMonth share within weights namespaces from to";

    /** By the name of an object, or of the array that it is in. Other keys are the user's, and are sorted. */
    private static final Map<String, String> FIELDS = Map.ofEntries(
            Map.entry(
                    "",
                    "format version id number from to currency zone by reason previous total lines platform standing inputs findings"),
            Map.entry("standing", "total lines platform"),
            Map.entry("lines", LINE),
            Map.entry("platform", LINE + " " + SHARING),
            Map.entry("entries", "kind description amount name model profile pool option perInstance hours perHour"),
            Map.entry("findings", "code message advice gpuHours cost"),
            Map.entry("inputs", "ledger rates policy"),
            Map.entry("ledger", "sha256 allocatedGpuHours capacityGpuHours"),
            Map.entry("rates", "currency pools rates model perHour from profile pool option"),
            Map.entry("pools", "name option nodes clusters labels"),
            Map.entry("policy", "payer currency unallocated platform sharedCosts credits"),
            Map.entry("unallocated", SHARING),
            Map.entry("sharedCosts", SHARING),
            Map.entry("credits", "reason date from to payer amount where"));

    private final Map<String, List<String>> orders = new HashMap<>();

    private FieldOrder(JsonNode tree) {
        FIELDS.forEach((name, fields) -> orders.put(name, List.of(fields.split(" "))));
        orders.put("key", Json.each(tree.path("by")).map(JsonNode::asText).toList());
    }

    static ObjectNode restore(ObjectNode tree) {
        return (ObjectNode) new FieldOrder(tree).restore("", tree);
    }

    private JsonNode restore(String name, JsonNode node) {
        if (node.isArray()) {
            return Json.object()
                    .arrayNode()
                    .addAll(Json.each(node).map(item -> restore(name, item)).toList());
        }
        if (!node.isObject()) {
            return node;
        }
        ObjectNode ordered = Json.object();
        Stream.concat(
                        orders.getOrDefault(name, List.of()).stream().filter(node::has),
                        node.properties().stream().map(Map.Entry::getKey).sorted())
                .distinct()
                .forEach(field -> ordered.set(field, restore(field, node.get(field))));
        return ordered;
    }
}
