package io.gpuaas.model.json;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.gpuaas.model.value.Internal;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Converts between results, plain Java values and JSON. */
@Internal
public final class PlainJson {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    /** Methods with no arguments that give another view of the whole, and not a field of it. */
    private static final Pattern NO_FIELD = Pattern.compile("to[A-Z].*|hashCode|explain");

    private PlainJson() {}

    /** Returns an object on one line. It takes a name, a value, a name and so on. */
    public static String object(Object... namesAndValues) {
        Map<Object, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            fields.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        return print(fields);
    }

    /** Returns a map as an object on one line. */
    public static String print(Map<?, ?> fields) {
        return Uncheck.get(() -> MAPPER.writeValueAsString(plain(fields)));
    }

    static Map<String, @Nullable Object> parse(String json) {
        return Uncheck.get(() -> MAPPER.readValue(json, new TypeReference<Map<String, @Nullable Object>>() {}));
    }

    /** The values of the accessors that are API, by name. */
    static Map<String, Object> accessorsOf(JsonResult result) {
        Class<?> type = result.getClass();
        while (!Modifier.isPublic(type.getModifiers())) {
            type = type.getSuperclass();
        }
        Map<String, Object> fields = new TreeMap<>();
        for (Method method : type.getDeclaredMethods()) {
            if (isAccessor(method)) {
                try {
                    fields.put(method.getName(), method.invoke(result));
                } catch (ReflectiveOperationException e) {
                    throw new IllegalStateException(method + " failed", e);
                }
            }
        }
        return fields;
    }

    private static boolean isAccessor(Method method) {
        return Modifier.isPublic(method.getModifiers())
                && !Modifier.isStatic(method.getModifiers())
                && method.getParameterCount() == 0
                && !method.isAnnotationPresent(Internal.class)
                && !NO_FIELD.matcher(method.getName()).matches()
                && !List.of(method.getDeclaringClass(), Stream.class).contains(method.getReturnType());
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof Optional<?> optional) {
            return plain(optional.orElse(null));
        }
        if (value instanceof OptionalDouble number) {
            return number.isPresent() ? plain(number.getAsDouble()) : null;
        }
        if (value instanceof OptionalLong number) {
            return number.isPresent() ? number.getAsLong() : null;
        }
        if (value instanceof OptionalInt number) {
            return number.isPresent() ? number.getAsInt() : null;
        }
        if (value instanceof Double number && !Double.isFinite(number)) {
            return null;
        }
        if (value instanceof JsonResult result) {
            return result.toMap();
        }
        if (value instanceof Collection<?> items) {
            return items.stream().map(PlainJson::plain).toList();
        }
        if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            map.forEach((name, item) -> fields.put(String.valueOf(name), plain(item)));
            return fields;
        }
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        return value == null || value instanceof Number || value instanceof Boolean ? value : value.toString();
    }
}
