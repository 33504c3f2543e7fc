package io.gpuaas.allocation.meter.logs;

import com.fasterxml.jackson.core.io.SerializedString;
import io.gpuaas.metrics.dialect.UsageFormat.Field;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON key in a log's records, and whether it is a known field, an object containing such fields, or neither. */
final class JsonKey {
    private static final int MAX_NAMES = 10_000;

    final SerializedString name;

    /** Its number in {@link LogFields}, or {@link LogFields#ABSENT}. */
    final int number;

    final boolean hasInner;
    final boolean mayBeJsonText;
    final boolean mayHoldRecords;

    /** Records repeat their key order, and Jackson checks a predicted name far faster than it looks one up. */
    @Nullable
    JsonKey lastFirstInner;

    @Nullable
    JsonKey lastNext;

    private final LogFields fields;
    private final String path;
    private final Map<String, JsonKey> inner = new HashMap<>();

    /** The root, which is the record itself. */
    JsonKey(LogFields fields) {
        this(fields, "", "");
    }

    /** A dotted name is either a flat key, as Envoy writes it, or a path through nested objects. */
    private JsonKey(LogFields fields, String name, String path) {
        this.fields = fields;
        this.name = new SerializedString(name);
        this.path = path;
        this.number = fields.register(path);
        this.hasInner = fields.hasAnyUnder(path);
        this.mayBeJsonText = isOf(Field.JSON_TEXT);
        this.mayHoldRecords = isOf(Field.PAGE_RECORDS);
    }

    private boolean isOf(Field field) {
        return number != LogFields.ABSENT && fields.namesOf(field).contains(path);
    }

    JsonKey inner(String key) {
        JsonKey known = inner.get(key);
        if (known == null) {
            // A log whose keys are data, such as ids, must not fill the memory.
            if (inner.size() == MAX_NAMES) {
                inner.values().forEach(it -> it.lastNext = null);
                inner.clear();
            }
            known = new JsonKey(fields, key, (path.isEmpty() ? "" : path + ".") + LogFields.normalize(key));
            inner.put(key, known);
        }
        return known;
    }
}
