package io.gpuaas.adapter.prometheus;

import static io.gpuaas.adapter.prometheus.RawServer.VALUES;
import static io.gpuaas.adapter.prometheus.RawServer.ask;
import static io.gpuaas.adapter.prometheus.RawServer.http;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stand-ins for Thanos and Mimir, which answer as their sources and issues say. Neither is run here. */
class OtherStoresTest {
    private static final String SAMPLE = """
            {"status":"success","data":{"resultType":"matrix","result":[{"metric":{"a":"b"},"values":[[1788264000,"7"]]}]}}""";

    private static List<String> read(Prometheus.Builder prometheus) {
        List<String> samples = new ArrayList<>();
        try (SampleReader reader = prometheus.retries(0, Duration.ZERO).build().open()) {
            reader.read(
                    Selector.of("up"),
                    RawServer.DAY,
                    (labels, times, values, count) ->
                            samples.add(labels.getOrEmpty("cluster") + "@" + times[0] + "=" + values[0]));
        }
        return samples;
    }

    private static String asThanos(String request) {
        return request.contains("/query ")
                ? http(200, SAMPLE)
                : request.contains("/label/") ? http(200, VALUES) : http(404, "404 page not found");
    }

    @Test
    void everyRequestNamesTheTenantAndEveryQueryAsksForRawAndWholeAnswers() throws IOException {
        try (RawServer server = new RawServer(OtherStoresTest::asThanos)) {
            assertThat(read(Prometheus.builder(server.url()).tenant("a|b"))).containsExactly("@1788264000000=7.0");

            assertThat(server.requests)
                    .allSatisfy(
                            request -> assertThat(request).contains("X-Scope-OrgID: a|b\n", "THANOS-TENANT: a|b\n"));
            assertThat(server.requests)
                    .filteredOn(request -> request.contains("/query ") || request.contains("/label/"))
                    .hasSizeGreaterThan(1)
                    .allSatisfy(request -> assertThat(request)
                            .contains("partial_response=false", "max_source_resolution=0s", "dedup=false"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            413 | Request Entity Too Large
            422 | in words that are not known
            400 | the query exceeded the maximum number of chunks (err-mimir-max-chunks-per-query)
            500 | rpc error: code = ResourceExhausted desc = exceeded chunks limit: limit 100 violated (got 101)
            """)
    void whatIsTooLargeIsHalvedAndNotAskedForTwice(int status, String message) throws IOException {
        Pattern range = Pattern.compile("up\\[(\\d+)s]");
        try (RawServer server = new RawServer(request ->
                range.matcher(request).results().anyMatch(it -> Long.parseLong(it.group(1)) > 7 * 3600)
                        ? http(status, message)
                        : asThanos(request))) {
            assertThat(read(Prometheus.builder(server.url()))).containsExactly("@1788264000000=7.0");
            assertThat(range.matcher(String.join("", server.requests))
                            .results()
                            .map(it -> Long.parseLong(it.group(1)) / 3600))
                    .containsExactly(24L, 12L, 6L, 6L, 6L, 6L);
        }
    }

    @Test
    void halvingEndsAtAMinute() throws IOException {
        try (RawServer server = RawServer.answering(http(422, "too many series"))) {
            assertThatThrownBy(() -> ask(Prometheus.builder(server.url())))
                    .hasMessageContainingAll("too many series", "Builder.match");
            // A day is under a minute after 11 halvings.
            assertThat(server.requests).hasSize(12);
        }
    }

    @Test
    void aPassingErrorPageDoesNotHideTheExternalLabels() throws IOException {
        String config = """
                {"status":"success","data":{"yaml":"global: {evaluation_interval: 1m, external_labels: {cluster: prod}}"}}""";
        try (RawServer server =
                RawServer.answering(http(404, "<html>"), http(200, VALUES), http(200, config), http(200, SAMPLE))) {
            assertThat(read(Prometheus.builder(server.url()).readPath(Prometheus.ReadPath.RANGE_SELECTORS)))
                    .containsExactly("prod@1788264000000=7.0");
        }
    }
}
