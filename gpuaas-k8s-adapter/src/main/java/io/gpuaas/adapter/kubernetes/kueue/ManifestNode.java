package io.gpuaas.adapter.kubernetes.kueue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.gpuaas.adapter.kubernetes.objects.ObjectFields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A possibly missing node of an untyped object, with its location for error messages. Keys are case-insensitive. */
public record ManifestNode(JsonNode node, String owner, String path) {
    /** The root of an object, which errors identify by kind and name. */
    public static ManifestNode of(JsonNode object) {
        ManifestNode top = new ManifestNode(object, "An object", "");
        String namespace = top.at("metadata", "namespace").text("");
        String owner = top.kind() + " " + (namespace.isEmpty() ? "" : namespace + "/")
                + top.at("metadata", "name").text("");
        return new ManifestNode(object, Texts.excerpt(owner), "");
    }

    public String kind() {
        return at("kind").text("");
    }

    public String name() {
        return at("metadata", "name").text();
    }

    public String namespace() {
        return at("metadata", "namespace").text("default");
    }

    /** Whether the object came from an API server, which has validated its fields. */
    public boolean isStored() {
        return at("metadata", "uid").isPresent();
    }

    public boolean isPresent() {
        return !node.isMissingNode()
                && !node.isNull()
                && !(node.isTextual() && node.asText().isEmpty());
    }

    public BadInputException error(String problem) {
        return new BadInputException(owner + (path.isEmpty() ? "" : ", " + path) + ": " + problem);
    }

    /** Runs the supplier, and adds this node's location to any {@link BadInputException}. */
    public <T> T withLocation(Supplier<T> maker) {
        try {
            return maker.get();
        } catch (BadInputException e) {
            throw String.valueOf(e.getMessage()).startsWith(owner) ? e : error(String.valueOf(e.getMessage()));
        }
    }

    private ManifestNode child(String step, JsonNode value) {
        return new ManifestNode(value, owner, path.isEmpty() || step.startsWith("[") ? path + step : path + "." + step);
    }

    private Set<Map.Entry<String, JsonNode>> fields() {
        if (isPresent() && !node.isObject()) {
            throw error("it must be a mapping");
        }
        return node.properties();
    }

    public ManifestNode at(String... keys) {
        ManifestNode part = this;
        for (String key : keys) {
            JsonNode value = part.node.get(key);
            part = part.child(
                    key,
                    value != null
                            ? value
                            : part.fields().stream()
                                    .filter(it -> it.getKey().equalsIgnoreCase(key))
                                    .map(Map.Entry::getValue)
                                    .findFirst()
                                    .orElse(MissingNode.getInstance()));
        }
        return part;
    }

    /** For a field that was renamed. */
    ManifestNode either(String key, String olderKey) {
        return at(key).isPresent() ? at(key) : at(olderKey);
    }

    List<ManifestNode> unknownFields(String... known) {
        return fields().stream()
                .filter(it -> Stream.of(known).noneMatch(it.getKey()::equalsIgnoreCase))
                .map(it -> child(Texts.excerpt(it.getKey()), it.getValue()))
                .toList();
    }

    public void requireOnly(String... known) {
        unknownFields(known).forEach(it -> {
            throw it.error("unknown field; the fields here are " + String.join(", ", known));
        });
    }

    public List<ManifestNode> items() {
        if (isPresent() && !node.isArray()) {
            throw error("it must be a list");
        }
        return IntStream.range(0, node.size())
                .mapToObj(i -> child("[" + i + "]", node.get(i)))
                .toList();
    }

    public <T> Map<String, T> map(Function<ManifestNode, T> reader) {
        Map<String, T> values = new TreeMap<>();
        fields().forEach(it -> values.put(it.getKey(), reader.apply(child(Texts.excerpt(it.getKey()), it.getValue()))));
        return values;
    }

    public <T> Optional<T> optional(Function<ManifestNode, T> reader) {
        return isPresent() ? Optional.of(reader.apply(this)) : Optional.empty();
    }

    public String text() {
        if (!isPresent() || !node.isValueNode()) {
            throw error(isPresent() ? "it must be a single value" : "it is missing");
        }
        return node.asText();
    }

    public String text(String otherwise) {
        return isPresent() ? text() : otherwise;
    }

    /** False if it is missing. */
    public boolean isTrue() {
        return choice("false", "true").equals("true");
    }

    public int integer() {
        if (!text().matches("[-+]?\\d{1,10}(\\.0+)?")
                || Math.abs(Double.parseDouble(text()) + 0.5) > Integer.MAX_VALUE + 0.5) {
            throw error("'" + Texts.excerpt(text()) + "' is no whole number of 32 bits");
        }
        return (int) Double.parseDouble(text());
    }

    public int integer(int otherwise) {
        return isPresent() ? integer() : otherwise;
    }

    public BigDecimal quantity() {
        return withLocation(() -> ObjectFields.exactAmount(text()));
    }

    Instant time() {
        return withLocation(() -> Instant.ofEpochMilli(ObjectFields.time(text()).orElseThrow()));
    }

    /** Returns the choice that matches, ignoring case. The first is the default. */
    public String choice(String... choices) {
        return Stream.of(choices)
                .filter(text(choices[0])::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> error("'" + Texts.excerpt(text()) + "' is none of " + String.join(", ", choices)));
    }

    /** As {@link #choice}, mapped to an enum constant: {@code NotIn} becomes {@code NOT_IN}. */
    <E extends Enum<E>> E constant(Class<E> type, String... choices) {
        return Enum.valueOf(
                type, choice(choices).replaceAll("(?<=.)(?=[A-Z])", "_").toUpperCase(Locale.ROOT));
    }
}
