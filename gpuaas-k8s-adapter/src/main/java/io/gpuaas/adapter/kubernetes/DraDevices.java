package io.gpuaas.adapter.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.allocation.lifecycle.NodeFacts;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The devices that NVIDIA's DRA driver lists in ResourceSlices, of any version of the API. */
final class DraDevices {
    static final String DRIVER = "gpu.nvidia.com";

    /** A card or a MIG instance. The card is the parent of an instance. */
    record Device(
            String card,
            Optional<CardModel> model,
            @Nullable MigProfile profile,
            Map<String, Long> capacity) {}

    private record Slice(String node, String pool, long generation, Map<String, Device> devices) {}

    private final Map<String, Slice> slices = new HashMap<>();

    /** By pool and name. A device that is withdrawn stays here, for the pods that had it. */
    private final Map<List<String>, Device> known = new HashMap<>();

    /** Returns the slice's node, if the slice is this driver's. */
    Optional<String> saw(String name, JsonNode object) {
        JsonNode spec = object.path("spec");
        if (!spec.path("driver").asText().equals(DRIVER)) {
            return Optional.empty();
        }
        Map<String, Device> devices = new TreeMap<>();
        spec.path("devices")
                .forEach(it -> device(it.has("basic") ? it.get("basic") : it)
                        .ifPresent(device -> devices.put(it.path("name").asText(), device)));
        String pool = spec.path("pool").path("name").asText();
        Slice slice = new Slice(
                spec.path("nodeName").asText(pool),
                pool,
                spec.path("pool").path("generation").asLong(),
                devices);
        slices.put(name, slice);
        if (isCurrent(slice)) {
            devices.forEach((device, facts) -> known.put(List.of(pool, device), facts));
        }
        return Optional.of(slice.node());
    }

    Optional<String> deleted(String name) {
        return Optional.ofNullable(slices.remove(name)).map(Slice::node);
    }

    boolean isEmpty() {
        return slices.isEmpty();
    }

    private boolean isCurrent(Slice slice) {
        return slices.values().stream()
                .noneMatch(other -> other.pool().equals(slice.pool()) && other.generation() > slice.generation());
    }

    private static Optional<Device> device(JsonNode device) {
        Map<String, Long> capacity = new HashMap<>();
        device.path("capacity")
                .properties()
                .forEach(it -> capacity.put(
                        it.getKey(), Fields.amount(it.getValue().path("value").asText("0"))));
        Optional<String> profile = attribute(device, "profile");
        return attribute(device, profile.isPresent() ? "parentUUID" : "uuid")
                .map(card -> new Device(
                        card,
                        attribute(device, "productName").map(CardModel::of),
                        profile.map(MigProfile::of).orElse(null),
                        capacity));
    }

    private static Optional<String> attribute(JsonNode device, String name) {
        return Stream.of(name, DRIVER + "/" + name)
                .map(key -> device.path("attributes").path(key).path("string").asText())
                .filter(value -> !value.isBlank())
                .findFirst();
    }

    /** A slice may list every partition that a card could have, so cards are counted by their ids. */
    List<NodeFacts.KnownCard> cardsOn(String node) {
        Map<String, NodeFacts.KnownCard> cards = new TreeMap<>();
        slices.values().stream()
                .filter(slice -> slice.node().equals(node) && isCurrent(slice))
                .flatMap(slice -> slice.devices().values().stream())
                .forEach(device -> cards.merge(
                        device.card(),
                        new NodeFacts.KnownCard(device.card(), device.model(), 0),
                        (one, other) -> one.model().isPresent() ? one : other));
        return List.copyOf(cards.values());
    }

    Optional<Device> find(String pool, String name) {
        return Optional.ofNullable(known.get(List.of(pool, name)));
    }
}
