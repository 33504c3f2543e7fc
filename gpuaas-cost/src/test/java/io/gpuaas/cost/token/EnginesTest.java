package io.gpuaas.cost.token;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.slo.SloReport;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.party.Slo;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.time.Window;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The traps of other engines, on series that are written after their docs. Each counter grows steadily for an hour. */
class EnginesTest {
    private static final Window HOUR = Window.parse("2026-09-01T00:00:00Z", "2026-09-01T01:00:00Z");
    private final RecordedSamples samples =
            new RecordedSamples(Clock.fixed(HOUR.end().plus(Duration.ofDays(2)), ZoneOffset.UTC));

    private void add(String metric, String labels, IntToDoubleFunction value) {
        for (int minute = 0; minute <= 60; minute++) {
            samples.add(
                    metric,
                    Labels.of(("namespace=ns " + labels).split("[ =]", -1)),
                    HOUR.start().plusSeconds(60L * minute),
                    value.applyAsDouble(minute));
        }
    }

    private void count(String metric, String labels, int perMinute) {
        add(metric, labels, minute -> minute * perMinute);
    }

    private void engine(String prefix, String pod, String labels, int input, int output) {
        add("DCGM_FI_PROF_SM_ACTIVE", "UUID=GPU-" + pod + " modelName=H100 pod=" + pod, minute -> 0.5);
        count(prefix + "prompt_tokens_total", "pod=" + pod + " model_name=m" + labels, input);
        count(prefix + "generation_tokens_total", "pod=" + pod + " model_name=m" + labels, output);
    }

    private TokenStatement bill() {
        return TokenStatement.of(Meter.standard().read(samples, HOUR), RateCard.flat("USD 1"));
    }

    private static Tokens perMinute(long input, long output) {
        return Tokens.of(60 * input, 60 * output);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sglang:", "sglang_", "trtllm_", ""})
    void anEngineIsFoundByItsNames(String prefix) {
        engine(prefix, "a", "", 100, 20);
        assertThat(bill().model("m").tokens()).isEqualTo(perMinute(100, 20));
    }

    @Test
    void aProcessThatSpeaksTwoDialectsOrIsScrapedTwiceCountsOnce() {
        engine("vllm:", "a", "", 100, 20);
        engine("", "a", "", 100, 20);
        engine("sglang:", "b", " job=one", 10, 2);
        engine("sglang:", "b", " job=two app=x", 10, 2);
        add("up", "job=two pod=b app=x", minute -> 1);
        assertThat(bill().model("m").tokens()).isEqualTo(perMinute(110, 22));
    }

    @Test
    void aPrefillServerIsKnownByItsOneTokenForEachRequest() {
        engine("sglang:", "first", " engine_type=unified", 1000, 5);
        engine("sglang:", "second", " engine_type=unified", 1000, 300);
        count("sglang:e2e_request_latency_seconds_count", "pod=first model_name=m", 5);
        count("sglang:e2e_request_latency_seconds_count", "pod=second model_name=m", 5);
        assertThat(bill().model("m").tokens()).isEqualTo(perMinute(1000, 300));
    }

    @ParameterizedTest
    @CsvSource({"40, 40", "20, 20", "10, 20"})
    void aFrontendCountsUnlessItsEnginesCountedMore(int ofFrontend, int expected) {
        engine("vllm:", "a", "", 100, 20);
        count("dynamo_frontend_input_sequence_tokens_sum", "pod=front model=m", 5 * ofFrontend);
        count("dynamo_frontend_output_tokens_total", "pod=front model=m", ofFrontend);
        assertThat(bill().model("m").tokens()).isEqualTo(perMinute(5L * expected, expected));
    }

    @Test
    void twoTritonsOfOneNameAreTwoModels() {
        for (String pod : List.of("llama-0", "qwen-0")) {
            add("DCGM_FI_PROF_SM_ACTIVE", "UUID=GPU-" + pod + " pod=" + pod, minute -> 0.5);
            count("nv_llm_input_token_len_sum", "pod=" + pod + " model=tensorrt_llm", 100);
            count("nv_llm_output_token_len_sum", "pod=" + pod + " model=tensorrt_llm", 20);
        }
        assertThat(bill().models()).map(ModelLine::model).containsExactlyInAnyOrder("ns/llama", "ns/qwen");
        assertThatThrownBy(() -> SloReport.read(samples, Slo.of(Duration.ofSeconds(1), Duration.ofMillis(50)), HOUR))
                .hasMessageContaining("ns/llama, ns/qwen made tokens and have no histogram");
    }

    @ParameterizedTest
    @CsvSource({"default-flow, ofEnvoy", "ofPicker, ofPicker"})
    void ofTwoGatewaysTheOneThatNamesTenantsCounts(String fairnessId, String tenant) {
        engine("vllm:", "a", "", 100, 20);
        count("llm_d_epp_request_input_tokens_sum", "pod=epp model_name=m fairness_id=" + fairnessId, 100);
        count("llm_d_epp_request_output_tokens_sum", "pod=epp model_name=m fairness_id=" + fairnessId, 20);
        Map.of("input", 100, "cached_input", 0, "output", 20, "reasoning", 15)
                .forEach((type, tokens) -> count(
                        "gen_ai_client_token_usage_sum",
                        "pod=envoy gen_ai_request_model=m tenant_id=ofEnvoy gen_ai_token_type=" + type,
                        tokens));
        assertThat(bill().tenants()).singleElement().satisfies(line -> {
            assertThat(line.tenant()).contains(tenant);
            assertThat(line.tokens()).isEqualTo(perMinute(100, 20));
        });
    }

    @Test
    void workersThatOnlyTheFrontendCountsLeaveTheCostPerTokenUnknown() {
        engine("vllm:", "a", "", 100, 20);
        frontend("ns", 0, 200, 40);

        assertThat(bill().findings()).map(Finding::code).contains(Finding.Code.MODEL_WITHOUT_CARDS);
    }

    private void frontend(String namespace, int since, int input, int output) {
        Labels labels = Labels.of("namespace", namespace, "pod", "front", "model", "m");
        for (int minute = since; minute <= 60; minute++) {
            samples.add(
                    "dynamo_frontend_input_sequence_tokens_sum",
                    labels,
                    HOUR.start().plusSeconds(60L * minute),
                    (minute - since) * input);
            samples.add(
                    "dynamo_frontend_output_tokens_total",
                    labels,
                    HOUR.start().plusSeconds(60L * minute),
                    (minute - since) * output);
        }
    }

    @ParameterizedTest
    @CsvSource({"elsewhere, 0", "ns, 0", "ns, 30"})
    void aFrontendCountsOnceWhereverAndWheneverItRuns(String namespace, int since) {
        engine("sglang:", "a", "", 100, 20);
        count("sglang:cached_tokens_total", "pod=a model_name=m", 60);
        frontend(namespace, since, 100, 20);

        Tokens tokens = bill().model("m").tokens();

        // A frontend's first scrape may stand for up to a minute before it.
        assertThat(tokens.output()).isBetween(1180L, 1200L);
        assertThat(tokens.cached()).isEqualTo(3600);
    }

    @ParameterizedTest
    @CsvSource({"prefill, decode, 1000", "unified, unified, 950"})
    void aDecodeServerRepeatsThePrefillServersHits(String first, String second, int decoded) {
        engine("sglang:", "p", " engine_type=" + first, 1000, 5);
        engine("sglang:", "d", " engine_type=" + second, decoded, 300);
        engine("sglang:", "u", " engine_type=unified", first.equals("prefill") ? 1000 : 0, 0);
        for (String pod : List.of("p", "d")) {
            count("sglang:e2e_request_latency_seconds_count", "pod=" + pod + " model_name=m", 5);
            count(
                    "sglang:cached_tokens_total",
                    "pod=" + pod + " model_name=m engine_type=" + (pod.equals("p") ? first : second),
                    600);
        }

        assertThat(bill().model("m").tokens().cached()).isEqualTo(60 * 600);
    }

    @Test
    void withNoUpAnUnknownLabelMarksACopy() {
        engine("sglang:", "a", " source=one", 100, 20);
        engine("sglang:", "a", " source=two", 100, 20);

        assertThat(bill().model("m").tokens()).isEqualTo(perMinute(100, 20));
    }

    @Test
    void whatACloudsOwnServiceAnsweredIsNoTenantsShareOfTheCards() {
        engine("vllm:", "a", "", 100, 20);
        Map.of("acme", "openai", "zeta", "aws.bedrock")
                .forEach((tenant, provider) -> Map.of("input", 100, "output", 20)
                        .forEach((type, tokens) -> count(
                                "gen_ai_client_token_usage_sum",
                                "pod=envoy gen_ai_request_model=m tenant=" + tenant + " gen_ai_provider_name="
                                        + provider + " gen_ai_token_type=" + type,
                                tokens)));

        assertThat(bill().tenants())
                .singleElement()
                .satisfies(line -> assertThat(line.tenant()).contains("acme"));
    }
}
