package io.gpuaas.adapter.kubernetes.objects;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.allocation.meter.lifecycle.NodeFacts;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The devices that NVIDIA's DRA driver lists in ResourceSlices, of any version of the API. */
final class DraDevices {

    private static final String PCI_ADDRESS = "resource.kubernetes.io/pciBusID";

    /** The PCI database calls a card by its chip, as in {@code AD104GL [L4]}. */
    private static final Pattern PCI_NAME = Pattern.compile(".*\\[(?:NVIDIA )?(.+)]");

    /**
     * A card or a MIG instance.
     *
     * @param card the parent of an instance, or "" for a card that is only listed for passthrough
     * @param address the PCI bus address, or the device's name if it has none
     */
    record Device(
            String card,
            String address,
            Optional<CardModel> model,
            @Nullable MigProfile profile,
            Map<String, Long> capacity) {}

    private record Slice(String node, String pool, long generation, Map<String, Device> devices) {}

    private final Map<String, Slice> slices = new HashMap<>();

    /** By pool and name. A device stays here after its slice drops it, since earlier pods may have held it. */
    private final Map<List<String>, Device> known = new HashMap<>();

    /** By pool and address. A card's second listing, for passthrough, lacks its UUID and is resolved here. */
    private final Map<List<String>, Device> cardsByAddress = new HashMap<>();

    /** Returns the slice's node, if the slice is this driver's. */
    Optional<String> observe(String name, JsonNode object) {
        JsonNode spec = object.path("spec");
        if (!spec.path("driver").asText().equals(NvidiaNames.DRA_DRIVER)) {
            return Optional.empty();
        }
        Map<String, Device> devices = new TreeMap<>();
        for (JsonNode listed : spec.path("devices")) {
            String id = listed.path("name").asText();
            device(listed.has("basic") ? listed.get("basic") : listed, id).ifPresent(it -> devices.put(id, it));
        }
        String pool = spec.path("pool").path("name").asText();
        devices.values().stream()
                .filter(device -> !device.card().isEmpty() && device.profile() == null)
                .forEach(device -> cardsByAddress.put(List.of(pool, device.address()), device));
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

    private static Optional<Device> device(JsonNode device, String name) {
        Map<String, Long> capacity = ObjectFields.amounts(
                device.path("capacity"), it -> it.path("value").asText("0"));
        String address = attribute(device, PCI_ADDRESS)
                .or(() -> attribute(device, "pciBusID"))
                .orElse(name)
                .toLowerCase(Locale.ROOT);
        Optional<String> model = attribute(device, "productName");
        if (attribute(device, "type").filter("vfio"::equals).isPresent()) {
            Optional<CardModel> named =
                    model.map(it -> CardModel.of(PCI_NAME.matcher(it).replaceFirst("NVIDIA $1")));
            return Optional.of(new Device("", address, named, null, capacity));
        }
        Optional<String> profile = attribute(device, "profile");
        MigProfile parsed = profile.flatMap(MigProfiles::parse).orElse(null);
        // An instance whose profile cannot be read is left out, so a claim on it is unsized.
        return attribute(device, profile.isPresent() ? "parentUUID" : "uuid")
                .filter(card -> profile.isEmpty() || parsed != null)
                .map(card -> new Device(card, address, model.map(CardModel::of), parsed, capacity));
    }

    private Device resolvePassthrough(String pool, Device device) {
        return device.card().isEmpty() ? cardsByAddress.getOrDefault(List.of(pool, device.address()), device) : device;
    }

    private static Optional<String> attribute(JsonNode device, String name) {
        return Stream.of(name, NvidiaNames.DRA_DRIVER + "/" + name)
                .map(key -> device.path("attributes").path(key).path("string").asText())
                .filter(value -> !value.isBlank())
                .findFirst();
    }

    /** A slice may list every partition that a card could have, so cards are counted by their ids. */
    List<NodeFacts.KnownCard> cardsOn(String node) {
        Map<String, NodeFacts.KnownCard> cards = new TreeMap<>();
        slices.values().stream()
                .filter(slice -> slice.node().equals(node) && isCurrent(slice))
                .flatMap(slice ->
                        slice.devices().values().stream().map(device -> resolvePassthrough(slice.pool(), device)))
                .forEach(device -> cards.merge(
                        // Cards with no UUID sort last, since the others have the more exact model name.
                        device.card().isEmpty() ? "~" + device.address() : device.card(),
                        new NodeFacts.KnownCard(device.card(), device.model(), 0),
                        (one, other) -> one.model().isPresent() ? one : other));
        return List.copyOf(cards.values());
    }

    Optional<Device> find(String pool, String name) {
        return Optional.ofNullable(known.get(List.of(pool, name))).map(device -> resolvePassthrough(pool, device));
    }
}
