package io.gpuaas.allocation.ledger;

import com.fasterxml.jackson.annotation.JsonKey;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.json.PlainJson;
import io.gpuaas.model.value.Internal;
import java.time.OffsetDateTime;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Names a group: one value for each dimension that it was grouped by. Keys sort by value, missing ones last. */
public final class Key implements Comparable<Key>, JsonResult {
    private static final Comparator<@Nullable String> VALUE_ORDER = Comparator.nullsLast(Comparator.naturalOrder());

    private final List<String> dimensions;
    private final List<@Nullable String> values;

    /** Does not copy the lists. */
    @Internal
    public Key(List<String> dimensions, List<@Nullable String> values) {
        this.dimensions = dimensions;
        this.values = Collections.unmodifiableList(values);
    }

    /** The dimensions of the grouping, in the order given. */
    public List<String> dimensions() {
        return dimensions;
    }

    /** The values, in the order of the dimensions. A missing label is null. */
    public List<@Nullable String> values() {
        return values;
    }

    /** The value for one dimension; empty if the group lacks that label. */
    public Optional<String> get(String dimension) {
        int index = dimensions.indexOf(dimension);
        if (index < 0) {
            throw new BadInputException("This group is by " + dimensions + ", not by " + dimension);
        }
        return Optional.ofNullable(values.get(index));
    }

    @Override
    public int compareTo(Key other) {
        for (int i = 0; i < Math.min(values.size(), other.values.size()); i++) {
            int order = compare(dimensions.get(i), values.get(i), other.values.get(i));
            if (order != 0) {
                return order;
            }
        }
        return Integer.compare(values.size(), other.values.size());
    }

    /** Compares a repeated hour by instant. As text, the second 02:00 of Europe's clock change would sort first. */
    private static int compare(String dimension, @Nullable String one, @Nullable String other) {
        boolean isRepeatedHour = dimension.equals("hour")
                && one != null
                && other != null
                && !one.equals(other)
                && one.regionMatches(0, other, 0, "2026-10-25T02:00".length());
        return isRepeatedHour
                ? OffsetDateTime.parse(one).compareTo(OffsetDateTime.parse(other))
                : VALUE_ORDER.compare(one, other);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key that && dimensions.equals(that.dimensions) && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    @Override
    @JsonKey
    public String toString() {
        StringJoiner text = new StringJoiner(", ").setEmptyValue("all");
        for (int i = 0; i < values.size(); i++) {
            text.add(dimensions.get(i) + "=" + Objects.requireNonNullElse(values.get(i), "(none)"));
        }
        return text.toString();
    }

    /** Returns an object with a field for each dimension, which is null for a missing label. */
    @Override
    public String toJson() {
        Map<String, @Nullable String> fields = new LinkedHashMap<>();
        for (int i = 0; i < values.size(); i++) {
            fields.put(dimensions.get(i), values.get(i));
        }
        return PlainJson.print(fields);
    }
}
