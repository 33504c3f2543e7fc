package io.gpuaas.allocation.accesslog;

import io.gpuaas.allocation.meter.AccessLog;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The names under which a log may have each field, best first. */
final class LogFields {
    private final Map<AccessLog.Field, List<String>> names = new EnumMap<>(AccessLog.Field.class);

    /** Envoy AI Gateway's documented keys come first. */
    LogFields(Map<AccessLog.Field, String> given) {
        for (AccessLog.Field field : AccessLog.Field.values()) {
            names.put(field, given.containsKey(field) ? List.of(given.get(field)) : usual(field));
        }
    }

    private static List<String> usual(AccessLog.Field field) {
        return switch (field) {
            case TIME -> List.of("start_time", "timestamp", "time");
            case ID -> List.of("x-request-id", "request_id");
            case MODEL ->
                List.of("gen_ai.response.model", "gen_ai.request.model_override", "gen_ai.request.model", "model");
            case TENANT -> List.of("tenant", "x-tenant-id", "tenant_id");
            case INPUT -> List.of("gen_ai.usage.input_tokens", "input_tokens", "prompt_tokens");
            case CACHED -> List.of("gen_ai.usage.cached_input_tokens", "cached_tokens");
            case OUTPUT -> List.of("gen_ai.usage.output_tokens", "output_tokens", "completion_tokens");
            case TTFT -> List.of("ttft_ms", "ttft");
            case DURATION -> List.of("duration_ms", "duration");
        };
    }

    /** A field, and how good a name for it this is; 0 is the best. */
    record Place(AccessLog.Field field, int rank) {}

    /** By the name in lower case, with an underscore for each space, as a sheet has its columns. */
    Map<String, Place> places() {
        Map<String, Place> places = new HashMap<>();
        names.forEach((field, own) ->
                own.forEach(name -> places.put(plain(name), new Place(field, own.indexOf(name)))));
        return places;
    }

    static String plain(String name) {
        return name.strip().toLowerCase(Locale.ROOT).replaceAll("\\h+", "_");
    }

    List<String> of(AccessLog.Field field) {
        return names.getOrDefault(field, List.of());
    }
}
