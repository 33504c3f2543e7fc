package io.gpuaas.adapter.prometheus;

import static io.gpuaas.adapter.prometheus.RawServer.VALUES;
import static io.gpuaas.adapter.prometheus.RawServer.ask;
import static io.gpuaas.adapter.prometheus.RawServer.http;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.SourceException;
import java.io.IOException;
import java.net.http.HttpClient;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The waits are noted, and not slept. */
class RetryTest {
    private final List<Duration> waits = new ArrayList<>();

    private Prometheus.Builder at(RawServer server) {
        return Prometheus.builder(server.url())
                .clock(Clock.fixed(Instant.parse("2026-09-01T12:00:00Z"), ZoneOffset.UTC))
                .sleeper(waits::add);
    }

    @ParameterizedTest
    @ValueSource(ints = {408, 429, 500, 502, 503, 504})
    void troubleGetsFourRetriesWithWaitsThatDouble(int status) throws IOException {
        try (RawServer server = RawServer.answering(http(status, "busy"))) {
            assertThatThrownBy(() -> ask(at(server)))
                    .isInstanceOf(SourceException.class)
                    .hasMessageContaining("HTTP " + status);
            assertThat(server.requests).hasSize(5);
            assertThat(waits).map(Duration::toMillis).containsExactly(500L, 1000L, 2000L, 4000L);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {302, 400, 401, 403, 404, 501})
    void aRefusalIsNotRepeated(int status) throws IOException {
        try (RawServer server = RawServer.answering(http(status, "no"), http(200, VALUES))) {
            assertThatThrownBy(() -> ask(at(server))).hasMessageContaining("HTTP " + status);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            7                             | 7000
            120                           | 120000
            Tue, 01 Sep 2026 12:00:42 GMT | 42000
            Tue, 01 Sep 2026 11:00:00 GMT | 500
            0                             | 500
            soon                          | 500
            """)
    void retryAfterIsHonouredByBothClients(String header, long millis) throws IOException {
        String busy = http(429, "", "Retry-After: " + header);
        try (RawServer server = RawServer.answering(busy, http(200, VALUES), busy, http(200, VALUES))) {
            assertThat(ask(at(server))).containsExactly("GPU-1");
            assertThat(ask(at(server).httpClient(HttpClient.newHttpClient()))).containsExactly("GPU-1");
            assertThat(waits).map(Duration::toMillis).containsExactly(millis, millis);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"121", "99999999999999999999999"})
    void aServerThatAsksForALongWaitIsLeftAloneOnEveryPath(String seconds) throws IOException {
        try (RawServer server = RawServer.answering(http(503, "", "Retry-After: " + seconds));
                SampleReader reader = at(server).build().open()) {
            assertThatThrownBy(
                            () -> reader.read(Selector.of("up"), RawServer.DAY, (labels, times, values, count) -> {}))
                    .hasMessageContaining("asks for a wait of");
            assertThat(server.requests).hasSize(1);
        }
    }

    @Test
    void aCutAnswerAndALostConnectionAreRetriedAsOftenAsIsSet() throws IOException {
        String cut = http(200, VALUES.substring(0, 30));
        try (RawServer server = RawServer.answering(cut, "", http(200, VALUES), cut, cut, http(200, VALUES))) {
            assertThat(ask(at(server).retries(2, Duration.ofSeconds(90)))).containsExactly("GPU-1");
            assertThat(waits).map(Duration::toSeconds).containsExactly(90L, 120L);
            assertThatThrownBy(() -> ask(at(server).retries(1, Duration.ZERO))).hasMessageContaining("cut short");
        }
    }

    @Test
    void aServerThatNeverAnsweredIsNotWaitedFor() throws IOException {
        try (RawServer server = RawServer.answering("", http(200, VALUES))) {
            server.answersProbes = false;
            assertThatThrownBy(() -> ask(at(server))).hasMessageContaining("gave no HTTP answer");
        }
    }
}
