package io.gpuaas.cost.pipeline;

import java.util.List;

/** What Envoy AI Gateway, llm-d's Endpoint Picker and vLLM call their spans. */
final class SpanNames {
    static final List<String> GATEWAY = List.of("ChatCompletion", "Completion", "CreateEmbeddings");

    /** The decision, by its older and newer name. The picker's outer span lasts until the engine has answered. */
    static final List<String> PICKER = List.of("gateway.request_orchestration", "request_orchestration");

    static final String ENGINE = "llm_request";

    /** An attribute, in seconds. */
    static final String TIME_IN_QUEUE = "gen_ai.latency.time_in_queue";

    private SpanNames() {}
}
