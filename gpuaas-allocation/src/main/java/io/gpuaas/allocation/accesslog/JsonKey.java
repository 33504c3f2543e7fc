package io.gpuaas.allocation.accesslog;

import com.fasterxml.jackson.core.io.SerializedString;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a key of a log's records is to us: a field, an object with fields in it, or neither. */
final class JsonKey {
    private static final int MOST_NAMES = 10_000;

    final SerializedString name;
    final String path;
    final LogFields.@Nullable Place place;
    final boolean hasInner;

    /** Records repeat their keys' order, and Jackson checks a guess far faster than it looks a name up. */
    @Nullable
    JsonKey lastFirstInner;

    @Nullable
    JsonKey lastNext;

    private final LogFields fields;
    private final Map<String, JsonKey> inner = new HashMap<>();

    /** The record itself. */
    JsonKey(LogFields fields) {
        this(fields, "", "");
    }

    /** A dotted name is a flat key, as Envoy writes it, or a path through objects. */
    private JsonKey(LogFields fields, String name, String path) {
        this.fields = fields;
        this.name = new SerializedString(name);
        this.path = path;
        this.place = fields.placeOf(path);
        this.hasInner = fields.hasAnyUnder(path);
    }

    JsonKey inner(String key) {
        JsonKey known = inner.get(key);
        if (known == null) {
            known = new JsonKey(fields, key, (path.isEmpty() ? "" : path + ".") + LogFields.plain(key));
            Optional.ofNullable(known.place).ifPresent(fields::saw);
            if (inner.size() < MOST_NAMES) {
                inner.put(key, known);
            }
        }
        return known;
    }
}
