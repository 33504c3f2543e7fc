package io.gpuaas.metrics.dialect;

import io.gpuaas.metrics.series.LabelMatcher;
import java.util.List;

/** The Endpoint Picker's metrics, newest name first. One release records each request under two of the names. */
public final class GatewayMetrics {
    public static final List<String> OUTPUT_TOKENS = List.of(
            "llm_d_epp_request_output_tokens_sum",
            "inference_objective_output_tokens_sum",
            "inference_model_output_tokens_sum");

    public static final List<String> INPUT_TOKENS = List.of(
            "llm_d_epp_request_input_tokens_sum",
            "inference_objective_input_tokens_sum",
            "inference_model_input_tokens_sum");
    public static final List<String> CACHED_TOKENS = List.of(
            "llm_d_epp_request_cached_tokens_sum",
            "inference_objective_prompt_cached_tokens_sum",
            "inference_model_prompt_cached_tokens_sum");
    public static final String TIME_TO_FIRST_TOKEN = "llm_d_epp_request_ttft_seconds_bucket";
    public static final String TIME_PER_OUTPUT_TOKEN = "llm_d_epp_request_streaming_tpot_seconds_bucket";

    /** Selects streaming requests. Any other request reports its whole duration as its time to first token. */
    public static final LabelMatcher STREAMING = LabelMatcher.of("streaming", LabelMatcher.Operator.EQUAL, "true");

    public static final String TARGET_MODEL_LABEL = "target_model_name";
    public static final String NO_TENANT = "default-flow";
    public static final String OTHER_TENANTS = "other";

    /** These series exist from start-up, whereas request series appear only with the first request. */
    public static final List<String> READY_ENDPOINTS =
            List.of("llm_d_epp_ready_endpoints", "inference_pool_ready_pods");

    public static final String TENANT_LABEL = "fairness_id";

    /** The labels by which the request metrics are broken down. */
    public static final List<String> REQUEST_LABELS =
            List.of("model_name", "target_model_name", TENANT_LABEL, "priority");

    /** A process tracks this many tenants, and counts the rest as {@link #OTHER_TENANTS}. */
    public static final int MAX_TENANTS = 1000;

    private GatewayMetrics() {}
}
