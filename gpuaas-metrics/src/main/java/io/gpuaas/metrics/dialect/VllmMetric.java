package io.gpuaas.metrics.dialect;

import java.util.List;

/** What vLLM exposes. Some releases give a metric under two names at once, so take the first and never add them. */
public enum VllmMetric {
    PROMPT_TOKENS("prompt_tokens_total"),
    GENERATION_TOKENS("generation_tokens_total"),
    /** Whatever its name says, it counts aborted requests too. */
    FINISHED_REQUESTS("request_success_total"),
    RUNNING_REQUESTS("num_requests_running"),
    WAITING_REQUESTS("num_requests_waiting"),
    /** From 0 to 1. */
    KV_CACHE_USAGE("kv_cache_usage_perc", "gpu_cache_usage_perc"),
    PREFIX_QUERIES("prefix_cache_queries_total", "gpu_prefix_cache_queries_total"),
    PREFIX_HITS("prefix_cache_hits_total", "gpu_prefix_cache_hits_total"),
    TIME_TO_FIRST_TOKEN("time_to_first_token_seconds_bucket"),
    INTER_TOKEN_LATENCY("inter_token_latency_seconds_bucket", "time_per_output_token_seconds_bucket"),
    REQUEST_LATENCY("e2e_request_latency_seconds_bucket");

    public static final String USUAL_PREFIX = "vllm:";
    public static final String MODEL_LABEL = "model_name";
    public static final String ENGINE_LABEL = "engine";
    public static final String FINISH_REASON_LABEL = "finished_reason";

    /** What tells one scraped process from another. Series that differ only in other target labels are copies. */
    public static final List<String> PROCESS_LABELS = List.of(
            "cluster", "namespace", "pod", "instance", "exported_namespace", "exported_pod", "exported_instance");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
    private final List<String> suffixes;

    VllmMetric(String... suffixes) {
        this.suffixes = List.of(suffixes);
    }

    /** The newest name first. */
    public List<String> names(String prefix) {
        return suffixes.stream().map(suffix -> prefix + suffix).toList();
    }
}
