package io.gpuaas.metrics.dialect;

import io.gpuaas.metrics.series.LabelMatcher;
import java.util.List;
import java.util.stream.Stream;

/** The metrics of vLLM. Some releases export one under two names, so use the first found and never add them. */
public enum VllmMetric {
    PROMPT_TOKENS("prompt_tokens_total"),
    GENERATION_TOKENS("generation_tokens_total"),
    /** Despite its name, this counts aborted requests too. */
    FINISHED_REQUESTS("request_success_total"),
    RUNNING_REQUESTS("num_requests_running"),
    WAITING_REQUESTS("num_requests_waiting"),
    /** From 0 to 1. */
    KV_CACHE_USAGE("kv_cache_usage_perc", "gpu_cache_usage_perc"),
    PREFIX_QUERIES("prefix_cache_queries_total", VllmMetric.EARLY_PREFIX_QUERIES),
    PREFIX_HITS("prefix_cache_hits_total", VllmMetric.EARLY_PREFIX_HITS),
    TIME_TO_FIRST_TOKEN("time_to_first_token_seconds_bucket"),
    INTER_TOKEN_LATENCY("inter_token_latency_seconds_bucket", "time_per_output_token_seconds_bucket"),
    REQUEST_LATENCY("e2e_request_latency_seconds_bucket");

    public static final String DEFAULT_PREFIX = "vllm:";
    public static final String MODEL_LABEL = "model_name";
    public static final String ENGINE_LABEL = "engine";
    public static final String FINISH_REASON_LABEL = "finished_reason";

    /** llm-d's pod label, if the scrape configuration attaches it. */
    public static final String ROLE_LABEL = "llm_d_ai_role";

    public static final String PREFILL_ROLE = "prefill";

    /** Ray exposes all the replicas of a node at one address. */
    public static final String RAY_REPLICA_LABEL = "ReplicaId";

    /** Under these names the prefix cache is counted in blocks up to 0.8, and in tokens from 0.9. */
    public static final String EARLY_PREFIX_HITS = "gpu_prefix_cache_hits_total";

    public static final String EARLY_PREFIX_QUERIES = "gpu_prefix_cache_queries_total";
    public static final String CACHE_CONFIG = "cache_config_info";
    public static final String BLOCK_SIZE_LABEL = "block_size";

    public static final String TOKENS_BY_SOURCE = "prompt_tokens_by_source_total";
    public static final LabelMatcher TRANSFERRED =
            LabelMatcher.of("source", LabelMatcher.Operator.EQUAL, "external_kv_transfer");
    public static final String PREFILL_SECONDS = "request_prefill_time_seconds_sum";
    public static final String DECODE_SECONDS = "request_decode_time_seconds_sum";

    /** Has one observation per request, unlike the inter-token latency. */
    public static final String TIME_PER_OUTPUT_TOKEN = "request_time_per_output_token_seconds_bucket";

    /** The labels that identify a scraped process. Series that differ only in other target labels are duplicates. */
    public static final List<String> PROCESS_LABELS = List.of(
            "cluster", "namespace", "pod", "instance", "exported_namespace", "exported_pod", "exported_instance");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
    private final List<String> suffixes;

    VllmMetric(String... suffixes) {
        this.suffixes = List.of(suffixes);
    }

    /** The counter of cached tokens, then prefix cache hits, which are the closest equivalent in older releases. */
    public static List<String> cachedTokens(String prefix) {
        return Stream.concat(Stream.of(prefix + "prompt_tokens_cached_total"), PREFIX_HITS.names(prefix).stream())
                .toList();
    }

    /** The newest name first. */
    public List<String> names(String prefix) {
        return suffixes.stream().map(suffix -> prefix + suffix).toList();
    }

    /** The newest name. */
    public String name(String prefix) {
        return prefix + suffixes.get(0);
    }
}
