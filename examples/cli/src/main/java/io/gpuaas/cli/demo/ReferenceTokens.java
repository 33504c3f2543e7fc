package io.gpuaas.cli.demo;

import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.util.Arrays;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;

/** What vLLM and the Endpoint Picker count for the serving team: each replica at 40% of 2,000 output tokens a second. */
final class ReferenceTokens {
    static final String MODEL = "chat";

    private static final long INTERVAL = 300_000;
    private static final int INPUT_AN_OUTPUT = 3;

    /** Output tokens a second on each replica. 2% go around the gateway. */
    private static final Map<String, Integer> TENANTS = Map.of("search", 480, "support", 304);

    private static final int ALL = 800;

    private ReferenceTokens() {}

    /** Sends one replica's counters for one run, and those of a picker that stands before it alone. */
    static void forEachSeries(String metric, Labels pod, BiConsumer<Labels, Integer> perSecond) {
        Labels series = pod.with(Selector.NAME_LABEL, metric).with("model_name", MODEL);
        switch (metric) {
            case "vllm:generation_tokens_total" -> perSecond.accept(series, ALL);
            case "vllm:prompt_tokens_total" -> perSecond.accept(series, INPUT_AN_OUTPUT * ALL);
            case "llm_d_epp_request_output_tokens_sum" ->
                TENANTS.forEach((tenant, rate) -> perSecond.accept(series.with("fairness_id", tenant), rate));
            case "llm_d_epp_request_input_tokens_sum" ->
                TENANTS.forEach(
                        (tenant, rate) -> perSecond.accept(series.with("fairness_id", tenant), INPUT_AN_OUTPUT * rate));
            default -> {}
        }
    }

    static void send(Labels labels, int perSecond, Schedule.Stint stint, Window window, SeriesSink sink) {
        long[] times = LongStream.iterate(stint.start(), time -> time <= stint.end(), time -> time + INTERVAL)
                .filter(time -> time >= window.start().toEpochMilli()
                        && time < window.end().toEpochMilli())
                .toArray();
        if (times.length > 0) {
            sink.accept(
                    labels,
                    times,
                    Arrays.stream(times)
                            .mapToDouble(time -> (double) (time - stint.start()) / 1000 * perSecond)
                            .toArray(),
                    times.length);
        }
    }
}
