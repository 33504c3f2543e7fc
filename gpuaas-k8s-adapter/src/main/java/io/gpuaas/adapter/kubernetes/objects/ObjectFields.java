package io.gpuaas.adapter.kubernetes.objects;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Quantity;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the fields that all kinds of object have, any of which may be missing. */
public final class ObjectFields {
    /** The start of an object that has no timestamp. It is far enough from overflow to subtract from. */
    public static final long EARLIEST = Long.MIN_VALUE / 4;

    public static final long FOREVER = Long.MAX_VALUE / 4;

    private static final Pattern QUANTITY = Pattern.compile("[-+]?[\\d.]{1,30}([a-zA-Z]{0,2}|[eE][-+]?\\d\\d?)");

    private ObjectFields() {}

    public static ObjectMeta metadata(HasMetadata object) {
        return Objects.requireNonNullElseGet(object.getMetadata(), ObjectMeta::new);
    }

    static String name(HasMetadata object) {
        return text(metadata(object).getName());
    }

    /** The kind, namespace, name and UID, which together identify an object across all its versions. */
    public static String identity(HasMetadata object) {
        String uid = metadata(object).getUid();
        return qualifiedName(object) + (uid == null ? "" : " (" + uid + ")");
    }

    static String qualifiedName(HasMetadata object) {
        String namespace = metadata(object).getNamespace();
        return object.getKind() + " " + (namespace == null ? "" : namespace + "/") + name(object);
    }

    public static String text(@Nullable String text) {
        return Objects.requireNonNullElse(text, "");
    }

    public static <T> List<T> list(@Nullable List<T> items) {
        return items == null
                ? List.of()
                : items.stream().filter(Objects::nonNull).toList();
    }

    /** The object's labels, with keys spelled as dcgm-exporter spells them. */
    public static Labels labels(HasMetadata object) {
        Map<String, String> labels = new TreeMap<>();
        Optional.ofNullable(metadata(object).getLabels())
                .map(TreeMap::new)
                .ifPresent(
                        all -> all.forEach((key, value) -> labels.putIfAbsent(DcgmDialect.labelFor(key), text(value))));
        return Labels.of(labels);
    }

    /** The object's annotations, limited to these keys. */
    static Labels annotations(HasMetadata object, List<String> keys) {
        Map<String, String> all = Objects.requireNonNullElse(metadata(object).getAnnotations(), Map.of());
        return Labels.of(keys.stream().collect(Collectors.toMap(key -> key, key -> text(all.get(key)))));
    }

    public static Optional<Long> time(@Nullable String text) {
        try {
            return Optional.ofNullable(text)
                    .map(it -> OffsetDateTime.parse(it).toInstant().toEpochMilli());
        } catch (DateTimeException | ArithmeticException e) {
            throw new BadInputException("'" + Texts.excerpt(text(text)) + "' is no time in RFC 3339", e);
        }
    }

    public static long createdAt(HasMetadata object) {
        return time(metadata(object).getCreationTimestamp()).orElse(EARLIEST);
    }

    /** The positive amounts of all extended resources, since a site may declare any of them to be a GPU. */
    static Map<String, Long> extendedResources(@Nullable Map<String, Quantity> all) {
        Map<String, Long> amounts = new TreeMap<>();
        Optional.ofNullable(all)
                .ifPresent(it -> it.forEach((key, quantity) -> {
                    if (key.contains("/") && quantity != null) {
                        amounts.put(DcgmDialect.labelFor(key), amount(quantity.toString()));
                    }
                }));
        amounts.values().removeIf(amount -> amount <= 0);
        return amounts;
    }

    /** The amounts of a JSON object's fields, by name. */
    static Map<String, Long> amounts(JsonNode fields, Function<JsonNode, String> quantity) {
        Map<String, Long> amounts = new HashMap<>();
        fields.properties().forEach(it -> amounts.put(it.getKey(), amount(quantity.apply(it.getValue()))));
        return amounts;
    }

    /** Kubernetes writes 3000 as {@code 3k}. */
    static long amount(String quantity) {
        return exactAmount(quantity)
                .min(BigDecimal.valueOf(FOREVER))
                .setScale(0, RoundingMode.CEILING)
                .longValue();
    }

    public static BigDecimal exactAmount(String quantity) {
        try {
            if (!QUANTITY.matcher(quantity).matches()) {
                throw new IllegalArgumentException(quantity);
            }
            return Texts.trimmed(Quantity.parse(quantity).getNumericalAmount());
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new BadInputException("'" + Texts.excerpt(quantity) + "' is no quantity", e);
        }
    }
}
