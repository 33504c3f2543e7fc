package io.gpuaas.cost.token;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.allocation.slo.Bounds;
import io.gpuaas.allocation.slo.SloLine;
import io.gpuaas.allocation.slo.SloReport;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.party.Slo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SloReportTest {
    private static final Slo SLO = Slo.of(Duration.ofSeconds(2), Duration.ofMillis(50));
    private static final String TTFT = "vllm:time_to_first_token_seconds_bucket";
    private static final String TPOT = "vllm:request_time_per_output_token_seconds_bucket";

    private final Serving serving = new Serving();

    /** Takes cumulative counts such as {@code 1=900 +Inf=1000}. */
    private void histogram(String metric, String labels, String buckets) {
        Labels.of(buckets.split("[ =]", -1))
                .asMap()
                .forEach((bound, count) -> serving.counts(metric, labels + " le=" + bound, Double.parseDouble(count)));
    }

    @Test
    void aLimitBetweenTwoBoundsGivesAnIntervalAndNoVerdict() {
        histogram(TTFT, "pod=a", "0.5=1800 1=3240 2.5=3528 +Inf=3600");
        histogram(TPOT, "pod=a", "0.025=0 0.05=3456 +Inf=3600");

        SloLine line = SloReport.of(serving.samples, SLO, Serving.HOUR).line("m");

        assertThat(line.timeToFirstToken()).contains(new Bounds(1, 2.5));
        assertThat(line.timePerOutputToken()).contains(new Bounds(0.025, 0.05));
        // 90% to 98% keep the first limit, and 96% the second.
        assertThat(line.attainment().orElseThrow()).hasToString("0.86 to 0.96");
        assertThat(line.goodput().orElseThrow()).hasToString("0.86 to 0.96");
        assertThat(line.verdict()).isEqualTo(SloLine.Verdict.UNKNOWN);
    }

    @Test
    void serversWithOtherBoundsAreNotAddedBucketByBucket() {
        histogram(TTFT, "pod=a", "1=0 2=0 +Inf=100");
        histogram(TTFT, "pod=b", "2.5=900 +Inf=900");
        histogram("vllm:inter_token_latency_seconds_bucket", "pod=b", "0.05=900 +Inf=900");

        SloReport report = SloReport.of(serving.samples, SLO, Serving.HOUR);

        assertThat(report.line("m").verdict()).isEqualTo(SloLine.Verdict.MISSED);
        assertThat(report.line("m").timeToFirstToken().orElseThrow()).hasToString("over 2");
        assertThat(report.toJson()).contains("\"ttftSecondsUpper\": null", "LATENCY_FALLBACK");
    }

    @Test
    void aTenantIsJudgedByItsStreamedRequests() {
        String tenant = "pod=epp target_model_name=m fairness_id=ads";
        histogram("llm_d_epp_request_ttft_seconds_bucket", tenant + " streaming=true", "1.5=50 2=100 +Inf=100");
        histogram("llm_d_epp_request_ttft_seconds_bucket", tenant + " streaming=false", "1.5=0 2=0 +Inf=100");
        histogram("llm_d_epp_request_streaming_tpot_seconds_bucket", tenant, "0.04=99 0.06=100 +Inf=100");

        assertThat(SloReport.of(serving.samples, SLO, Serving.HOUR).line("m", "ads"))
                .hasToString("m for ads: MET, 100 requests");
    }

    @Test
    void historyGivesAPointForEachReplicaAndQuarterHour() {
        histogram(TTFT, "pod=a", "1=0 2=3600 +Inf=3600");
        histogram(TPOT, "pod=a", "0.04=3600 +Inf=3600");

        assertThat(SloReport.of(serving.samples, SLO, Serving.HOUR).loadPoints("m"))
                .hasSize(4)
                .allSatisfy(point -> {
                    assertThat(point.requestsPerSecond()).isEqualTo(1);
                    assertThat(point.timeToFirstToken()).isCloseTo(1.95, within(1e-9));
                });
    }

    @Test
    void logsAreExactAndKnowWhichRequestsKeptBothLimits(@TempDir Path folder) throws IOException {
        StringBuilder csv =
                new StringBuilder("time,model,tenant,output_tokens,ttft,duration\n2026-09-01 00:01,m,ads,,,30000\n");
        // The last 10 are slow to begin, and the 5 before and the last are slow to go on.
        IntStream.rangeClosed(1, 100)
                .forEach(i -> csv.append("2026-09-01 00:01,m,%s,11,%d,%d\n"
                        .formatted(
                                i <= 50 ? "ads" : "maps",
                                i > 90 ? 2000 + i : 2000,
                                (i > 90 ? 2000 + i : 2000) + (i > 85 && (i <= 90 || i == 100) ? 510 : 500))));

        SloReport report = SloReport.of(
                AccessLog.of(Files.writeString(folder.resolve("log.csv"), csv)), SLO, Serving.minutes(0, 10));

        assertThat(report.line("m").timeToFirstToken()).contains(new Bounds(2.095, 2.095));
        assertThat(report.line("m").attainment()).contains(new Bounds(0.85, 0.85));
        assertThat(report.line("m").goodput().orElseThrow().lower()).isCloseTo(85 / 600.0, within(1e-12));
        assertThat(report.lines())
                .map(SloLine::verdict)
                .containsExactly(SloLine.Verdict.MISSED, SloLine.Verdict.MET, SloLine.Verdict.MISSED);
        assertThat(report.findings()).singleElement().asString().contains("1 request");
    }
}
