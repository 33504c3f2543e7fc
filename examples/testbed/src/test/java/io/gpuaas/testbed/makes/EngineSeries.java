package io.gpuaas.testbed.makes;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The counters of three models, each at a steady rate. vLLM serves {@code talk} behind Dynamo's frontend and Envoy AI Gateway. SGLang serves
 * {@code coder} with a prefill and a decode server. TGI serves a model that it does not name.
 */
final class EngineSeries {
    private static final Map<Machine, String> PODS = Map.of(
            Machine.H100,
            "chat-0",
            Machine.MI300X,
            "code-decode-0",
            Machine.ASCEND,
            "code-prefill-0",
            Machine.GAUDI,
            "legacy-7d9f8b6c5-x2k9p");

    private EngineSeries() {}

    static Optional<String> podOn(Machine machine, int device) {
        return Optional.ofNullable(PODS.get(machine)).filter(it -> device == 0);
    }

    private static String pod(String name) {
        return "job=engines,namespace=serving,pod=" + name + ",instance=" + name + ":8000";
    }

    static void write(int minute, Machine.Exporter out) {
        Machine.Exporter counters = (metric, labels, perMinute) -> out.gauge(metric, labels, perMinute * minute);
        chat(counters);
        code(counters, out);
        String tgi = pod("legacy-7d9f8b6c5-x2k9p");
        counters.gauge("tgi_request_input_length_sum", tgi, 500);
        counters.gauge("tgi_request_generated_tokens_sum", tgi, 100);
        histogram(counters, "tgi_request_mean_time_per_token_duration", tgi, 5);
    }

    private static void chat(Machine.Exporter counters) {
        String vllm = pod("chat-0") + ",model_name=talk,engine=0";
        counters.gauge("vllm:prompt_tokens_total", vllm, 4000);
        counters.gauge("vllm:generation_tokens_total", vllm, 1000);
        histogram(counters, "vllm:time_to_first_token_seconds", vllm, 10);
        histogram(counters, "vllm:inter_token_latency_seconds", vllm, 990);
        String frontend = pod("chat-frontend-0") + ",model=talk";
        counters.gauge("dynamo_frontend_input_sequence_tokens_sum", frontend, 4000);
        counters.gauge("dynamo_frontend_output_tokens_total", frontend, 1000);
        histogram(counters, "dynamo_frontend_time_to_first_token_seconds", frontend, 10);
        histogram(counters, "dynamo_frontend_inter_token_latency_seconds", frontend, 990);
        // The gateway splits each tenant's count by a header that only this site maps.
        Map.of("tenant_id=acme,user=ann", 2, "tenant_id=acme,user=bob", 1, "tenant_id=zeta,user=cy", 1)
                .forEach((who, quarters) -> {
                    String gateway = pod("envoy-0") + ",gen_ai_request_model=talk," + who;
                    counters.gauge(
                            "gen_ai_client_token_usage_sum", gateway + ",gen_ai_token_type=input", 1000 * quarters);
                    counters.gauge(
                            "gen_ai_client_token_usage_sum", gateway + ",gen_ai_token_type=output", 250 * quarters);
                });
    }

    private static void code(Machine.Exporter counters, Machine.Exporter gauges) {
        for (String role : List.of("prefill", "decode")) {
            String server = pod("code-" + role + "-0") + ",model_name=coder,engine_type=" + role;
            for (String isStreaming : List.of("true", "false")) {
                counters.gauge("sglang:prompt_tokens_total", server + ",is_streaming=" + isStreaming, 3000);
                counters.gauge(
                        "sglang:generation_tokens_total",
                        server + ",is_streaming=" + isStreaming,
                        role.equals("prefill") ? 10 : 400);
            }
            counters.gauge("sglang:cached_tokens_total", server + ",cache_source=device", 1500);
            counters.gauge("sglang:cached_tokens_total", server + ",cache_source=total", 500);
            histogram(counters, "sglang:time_to_first_token_seconds", server, 20);
            histogram(counters, "sglang:inter_token_latency_seconds", server, role.equals("prefill") ? 0 : 780);
            for (int rank = 0; rank < 4; rank++) {
                String scheduler = server + ",tp_rank=" + rank % 2 + ",dp_rank=" + rank / 2;
                gauges.gauge("sglang:num_queue_reqs", scheduler, 3);
                gauges.gauge("sglang:token_usage", scheduler, 0.5);
            }
        }
    }

    /** Every observation is within 25 ms. */
    private static void histogram(Machine.Exporter counters, String name, String labels, int perMinute) {
        List.of("0.025", "+Inf").forEach(bound -> counters.gauge(name + "_bucket", labels + ",le=" + bound, perMinute));
    }
}
