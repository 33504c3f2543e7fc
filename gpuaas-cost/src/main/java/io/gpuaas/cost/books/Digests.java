package io.gpuaas.cost.books;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.GpuTime;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** SHA-256 digests, which tell whether a closed statement or its ledger is the same as before. */
final class Digests {
    private record Held(Card card, Optional<MigProfile> profile, Owner owner) {
        String text() {
            ArrayNode fields = Json.object().arrayNode();
            Stream.of(
                            card.id(),
                            card.model().map(CardModel::name),
                            card.node(),
                            card.cluster(),
                            profile.map(MigProfile::toString))
                    .forEach(value -> fields.add(value.orElse(null)));
            new TreeMap<>(owner.labels().asMap())
                    .forEach((name, value) -> fields.add(name).add(value));
            return Json.compact(fields);
        }
    }

    private Digests() {}

    /** Spaces, the order of keys and a number's trailing zeros do not count. */
    static String ofContent(JsonNode tree) {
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
                    .addAll(Json.each(node).map(Digests::canonical).toList());
        }
        return node.isNumber() ? new DecimalNode(node.decimalValue().stripTrailingZeros()) : node;
    }

    /** Spaces and line ends do not count. */
    static String of(JsonNode tree) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256")
                            .digest(Json.compact(tree).getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Digests the times at which each holder's share changed, and each card's unallocated time by day, so it does not depend on how holdings are split. */
    static String of(Ledger ledger) {
        Map<Held, SortedMap<Long, Long>> changes = new HashMap<>();

        ledger.holdings().forEach(holding -> {
            SortedMap<Long, Long> own = changes.computeIfAbsent(
                    new Held(holding.card(), holding.profile(), holding.owner()), it -> new TreeMap<>());
            long parts = (long) holding.share().parts() * holding.count();
            own.merge(holding.window().start().toEpochMilli(), parts, Long::sum);
            own.merge(holding.window().end().toEpochMilli(), -parts, Long::sum);
        });
        changes.values().forEach(own -> own.values().removeIf(change -> change == 0));
        ArrayNode all = Json.object().arrayNode();
        changes.entrySet().stream()
                .map(it -> it.getKey().text() + it.getValue())
                .sorted()
                .forEach(all::add);
        ledger.by("cluster", "node", "model", "card", "day").forEach((key, usage) -> {
            key.values().forEach(all::add);
            Stream.of(usage.unallocated(), usage.unobserved())
                    .forEach(time -> all.add(time.map(GpuTime::partMillis).orElse(null)));
        });
        return of(all);
    }
}
