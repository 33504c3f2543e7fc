package io.gpuaas.metrics.dialect;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The table of log formats: where each keeps a field, and what its values mean. One record may mix formats, as when a
 * gateway's record embeds an API's usage object. Each field comes from the first format that matches and has a value.
 *
 * <p>Keys are in lower case, best first. A dot is part of a flat key or a step into an object. {@code (a|b)} means either.
 */
public record UsageFormat(List<List<String>> marks, Set<Trait> traits, Map<Field, List<String>> keys) {
    /** The fields of a usage record. A caller may name the first ten, by the {@code AccessLog.Field} of the same name. */
    public enum Field {
        TIME,
        ID,
        MODEL,
        TENANT,
        INPUT,
        CACHED,
        OUTPUT,
        TTFT,
        DURATION,
        STATUS,
        /** Input plus output, from which a missing one of the two is derived. */
        TOTAL,
        /** Prompt tokens that were computed and then put into a cache. */
        CACHE_WRITE,
        /** The name that the client asked for, which the gateway routes to one or more models. */
        MODEL_GROUP,
        PROVIDER,
        /** The URL of the server that the gateway sent the request to. */
        UPSTREAM,
        /** The path that the client called. */
        PATH,
        /** True if the gateway answered from its own cache, so that no GPU worked. */
        RESPONSE_CACHE_HIT,
        FIRST_TOKEN_TIME,
        END_TIME,
        /** An object that may be encoded as a JSON string. It has a value only if that string is broken or is not JSON. */
        JSON_TEXT,
        /** For a paged export: the array of records, this page's number, and the number of pages. */
        PAGE_RECORDS,
        PAGE,
        PAGE_COUNT;

        public boolean isCount() {
            return this == INPUT || this == CACHED || this == OUTPUT || this == TOTAL || this == CACHE_WRITE;
        }

        public boolean isName() {
            return this == MODEL || this == TENANT || this == MODEL_GROUP || this == PROVIDER || this == UPSTREAM;
        }

        /** Whether losing this field would make a bill wrong. */
        public boolean isBilled() {
            return isCount() || this == TIME || this == MODEL || this == TENANT || this == RESPONSE_CACHE_HIT;
        }
    }

    public enum Trait {
        /** The prompt is the input, plus what was read from the cache, plus what was written to it. */
        INPUT_EXCLUDES_CACHE,
        /** A time with no offset is in UTC, whatever the zone of the bill. */
        TIMES_IN_UTC,
        /** A key that may hold a JSON string never holds other text, so other text means a damaged record. */
        TEXT_IS_JSON
    }

    private static final String TENANTS = "tenant x-tenant-id tenant_id team_id";

    /** Where a log may have put an API's usage object. */
    private static final String USAGE = "(|usage.|response.usage.)";

    private static final UsageFormat ENVOY = always().with(Field.ID, "x-request-id")
            .with(Field.MODEL, "gen_ai.response.model gen_ai.request.model_override gen_ai.request.model")
            .with(Field.INPUT, "gen_ai.usage.input_tokens")
            .with(Field.CACHED, "gen_ai.usage.(cached_input_tokens|cache_read.input_tokens|cache_read_input_tokens)")
            .with(Field.OUTPUT, "gen_ai.usage.output_tokens")
            .with(Field.TOTAL, "gen_ai.usage.total_tokens");

    /** Spend logs and the logging payload. {@code user} owns the API key; the end user is ignored, as clients can set it. */
    private static final UsageFormat LITELLM = markedBy("call_type model_group prompt_tokens+(starttime|team_id)")
            .with(Trait.TIMES_IN_UTC)
            .with(Trait.TEXT_IS_JSON)
            .with(Field.TIME, "starttime")
            .with(Field.FIRST_TOKEN_TIME, "completionstarttime")
            .with(Field.END_TIME, "endtime")
            .with(
                    Field.TENANT,
                    TENANTS + " metadata.user_api_key_team_(id|alias) user metadata.user_api_key_(user_id|alias)")
            .with(Field.MODEL_GROUP, "model_group")
            .with(Field.PROVIDER, "custom_llm_provider")
            .with(Field.INPUT, "prompt_tokens")
            .with(
                    Field.CACHED,
                    "metadata.(additional_usage_values|usage_object)"
                            + ".(prompt_tokens_details.cached_tokens|input_tokens_details.cached_tokens|cache_read_input_tokens)")
            .with(Field.RESPONSE_CACHE_HIT, "cache_hit")
            .with(
                    Field.STATUS,
                    "(metadata.|)error_information.error_code response_code status_code status metadata.status")
            .with(Field.JSON_TEXT, "metadata");

    private static final UsageFormat OPENAI_RESPONSES = markedBy(USAGE + "input_tokens_details.cached_tokens")
            .with(Field.INPUT, USAGE + "input_tokens")
            .with(Field.CACHED, USAGE + "input_tokens_details.cached_tokens");

    /** Other APIs have {@code input_tokens} too, so only the cache counts identify this one. */
    private static final UsageFormat ANTHROPIC_MESSAGES = markedBy(USAGE + "cache_(read|creation)_input_tokens")
            .with(Trait.INPUT_EXCLUDES_CACHE)
            .with(Field.INPUT, USAGE + "input_tokens")
            .with(Field.CACHED, USAGE + "cache_read_input_tokens")
            .with(Field.CACHE_WRITE, USAGE + "cache_creation_input_tokens");

    private static final UsageFormat OPENAI_CHAT =
            always().with(Field.CACHED, USAGE + "prompt_tokens_details.cached_tokens");

    private static final UsageFormat COMMON = always().with(
                    Field.TIME, "start_time timestamp time starttime (|response.)(created_at|created)")
            .with(Field.ID, "request_id id response.id")
            .with(Field.MODEL, "model response.model")
            .with(Field.TENANT, TENANTS)
            .with(Field.INPUT, USAGE + "(input|prompt)_tokens")
            .with(Field.CACHED, USAGE + "cached_tokens")
            .with(Field.OUTPUT, USAGE + "(output|completion)_tokens")
            .with(Field.TOTAL, USAGE + "total_tokens")
            .with(Field.TTFT, "ttft_ms ttft")
            .with(Field.DURATION, "duration_ms duration")
            .with(Field.STATUS, "response_code status_code status")
            .with(Field.UPSTREAM, "api_base")
            .with(Field.PATH, "x-envoy-origin-path path url.path request_path request_uri uri url endpoint route")
            .with(Field.JSON_TEXT, "usage")
            .with(Field.PAGE_RECORDS, "data")
            .with(Field.PAGE, "page")
            .with(Field.PAGE_COUNT, "total_pages");

    public static final List<UsageFormat> ALL =
            List.of(ENVOY, LITELLM, OPENAI_RESPONSES, ANTHROPIC_MESSAGES, OPENAI_CHAT, COMMON);

    /** How Envoy, Python and databases write a missing value, and LiteLLM's user for its master key. */
    public static final List<String> UNSET = List.of("-", "None", "null", "NULL", "\\N", "default_user_id");

    /** Statuses that report a failure in words. Any other word is ignored. */
    public static final Set<String> FAILED = Set.of("failure", "failed", "error");

    /** Paths whose requests may name a model, and even count tokens, without using a GPU. */
    public static final Pattern NO_INFERENCE = Pattern.compile(
            "[/:]((de)?tokenize|tokenizer_info|count_?tokens|token_counter"
                    + "|input_tokens|render|models(/[^/:?]+)?|model/info|(un)?load_lora_adapter|health[\\w/]*|ready|live|ping"
                    + "|metrics|version)/?(\\?|\\s|$)",
            Pattern.CASE_INSENSITIVE);

    private static UsageFormat always() {
        return new UsageFormat(List.of(List.of()), Set.of(), Map.of());
    }

    /** A record matches if it has any of these keys. {@code a+b} requires both. */
    private static UsageFormat markedBy(String marks) {
        return new UsageFormat(
                expand(marks).map(mark -> List.of(mark.split("\\+", -1))).toList(), Set.of(), Map.of());
    }

    private UsageFormat with(Trait trait) {
        return new UsageFormat(
                marks, Stream.concat(traits.stream(), Stream.of(trait)).collect(Collectors.toSet()), keys);
    }

    private UsageFormat with(Field field, String names) {
        Map<Field, List<String>> more = new HashMap<>(keys);
        more.put(field, expand(names).toList());
        return new UsageFormat(marks, traits, more);
    }

    private static Stream<String> expand(String names) {
        return Stream.of(names.split(" ", -1)).flatMap(name -> {
            int open = name.indexOf('(');
            int close = name.indexOf(')');
            return open < 0
                    ? Stream.of(name)
                    : Stream.of(name.substring(open + 1, close).split("\\|", -1))
                            .flatMap(choice -> expand(name.substring(0, open) + choice + name.substring(close + 1)));
        });
    }

    public List<String> keysOf(Field field) {
        return keys.getOrDefault(field, List.of());
    }

    public boolean fits(Predicate<String> hasKey) {
        return marks.stream().anyMatch(mark -> mark.stream().allMatch(hasKey));
    }
}
