package io.gpuaas.allocation.accesslog;

import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The names under which a log may have each field, best first. */
final class LogFields {
    private final Map<AccessLog.Field, List<String>> names = new EnumMap<>(AccessLog.Field.class);

    private final Map<String, Place> places = new HashMap<>();
    private final Map<AccessLog.Field, String> unseen;

    /** Envoy AI Gateway's documented keys come first. */
    LogFields(Map<AccessLog.Field, String> given) {
        this.unseen = new TreeMap<>(given);
        for (AccessLog.Field field : AccessLog.Field.values()) {
            List<String> own = given.containsKey(field) ? List.of(given.get(field)) : usual(field);
            names.put(field, own);
            own.forEach(name -> places.putIfAbsent(plain(name), new Place(field, own.indexOf(name))));
        }
        given.forEach((field, name) -> places.put(plain(name), new Place(field, 0)));
    }

    private static List<String> usual(AccessLog.Field field) {
        return switch (field) {
            case TIME -> List.of("start_time", "timestamp", "time");
            case ID -> List.of("x-request-id", "request_id");
            case MODEL ->
                List.of("gen_ai.response.model", "gen_ai.request.model_override", "gen_ai.request.model", "model");
            case TENANT -> List.of("tenant", "x-tenant-id", "tenant_id");
            case INPUT ->
                List.of(
                        "gen_ai.usage.input_tokens",
                        "input_tokens",
                        "prompt_tokens",
                        "usage.input_tokens",
                        "usage.prompt_tokens");
            case CACHED ->
                List.of(
                        "gen_ai.usage.cached_input_tokens",
                        "cached_tokens",
                        "usage.prompt_tokens_details.cached_tokens");
            case OUTPUT ->
                List.of(
                        "gen_ai.usage.output_tokens",
                        "output_tokens",
                        "completion_tokens",
                        "usage.output_tokens",
                        "usage.completion_tokens");
            case TTFT -> List.of("ttft_ms", "ttft");
            case DURATION -> List.of("duration_ms", "duration");
            case STATUS -> List.of("response_code", "status_code", "status");
        };
    }

    /** A field, and how good a name for it this is; 0 is the best. */
    record Place(AccessLog.Field field, int rank) {}

    /** By the name in lower case, with an underscore for each space, as a sheet has its columns. */
    Map<String, Place> places() {
        return new HashMap<>(places);
    }

    @Nullable
    Place placeOf(String path) {
        return places.get(path);
    }

    boolean hasAnyUnder(String path) {
        return places.keySet().stream().anyMatch(wanted -> wanted.startsWith(path + "."));
    }

    void saw(Place place) {
        unseen.remove(place.field());
    }

    /** A mistyped name would leave every request without its tenant or its tokens. */
    void requireGivenOnesSeen() {
        if (!unseen.isEmpty()) {
            throw new BadInputException("No record of the logs has the field " + Texts.some(unseen.values())
                    + ". Check --log-field (AccessLog.withField).");
        }
    }

    /** A bad latency or status must not take a request off the bill. */
    static boolean isBilled(AccessLog.Field field) {
        return field != AccessLog.Field.TTFT && field != AccessLog.Field.DURATION && field != AccessLog.Field.STATUS;
    }

    static String plain(String name) {
        return name.strip().toLowerCase(Locale.ROOT).replaceAll("\\h+", "_");
    }

    List<String> of(AccessLog.Field field) {
        return names.getOrDefault(field, List.of());
    }
}
