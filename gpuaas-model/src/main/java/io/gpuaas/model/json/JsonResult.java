package io.gpuaas.model.json;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A result, or a part of one. A plain {@code ObjectMapper} of Jackson 2 or 3 writes it as the JSON of {@link #toJson}. */
public interface JsonResult {
    /** Returns a JSON object. Unless the type says otherwise, it has a field for each accessor, and null for what is unknown. */
    default String toJson() {
        return PlainJson.print(PlainJson.accessorsOf(this));
    }

    /** Returns that JSON as maps, lists, strings, booleans and exact numbers, for any other serialiser. */
    @JsonValue
    default Map<String, @Nullable Object> toMap() {
        return PlainJson.parse(toJson());
    }
}
