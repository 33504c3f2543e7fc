package io.gpuaas.metrics.dialect;

import java.util.List;

/** What the Endpoint Picker exposes, newest name first. One release records each request under two of them. */
public final class GatewayMetrics {
    public static final List<String> OUTPUT_TOKENS = List.of(
            "llm_d_epp_request_output_tokens_sum",
            "inference_objective_output_tokens_sum",
            "inference_model_output_tokens_sum");

    /** These are there from the start, whereas a request's series appear with the first request. */
    public static final List<String> READY_ENDPOINTS =
            List.of("llm_d_epp_ready_endpoints", "inference_pool_ready_pods");

    /** Envoy AI Gateway's tokens, as its Prometheus exporter spells them. */
    public static final List<String> ENVOY_TOKENS =
            List.of("gen_ai_client_token_usage_sum", "gen_ai_client_token_usage_token_sum");

    public static final String TENANT_LABEL = "fairness_id";

    /** What each request's series is counted by. */
    public static final List<String> REQUEST_LABELS =
            List.of("model_name", "target_model_name", TENANT_LABEL, "priority");

    /** A process keeps this many tenants apart, and counts the rest as one. */
    public static final int MOST_TENANTS = 1000;

    private GatewayMetrics() {}
}
