package io.gpuaas.adapter.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.gpuaas.metrics.scrape.Sample;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScraperTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final Scraper scraper = Scraper.builder().meterRegistry(registry).build();
    private HttpServer server;

    private String serve(int status, int missingBytes, String page) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/metrics", exchange -> {
            String asked = exchange.getRequestURI().getQuery() + " "
                    + exchange.getRequestHeaders().getFirst("Authorization");
            byte[] body = page.replace("ASKED", asked).getBytes(UTF_8);
            exchange.sendResponseHeaders(status, (long) body.length + missingBytes);
            exchange.getResponseBody().write(body);
            exchange.getResponseBody().flush();
            exchange.close();
        });
        server.start();
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private long reads(String request, String outcome) {
        return registry.get("gpuaas.reads")
                .tags("request", request, "outcome", outcome)
                .timer()
                .count();
    }

    @Test
    void itSendsWhatTheUrlHoldsAndShowsNoSecret() throws IOException {
        String url = serve(200, 0, "a{asked=\"ASKED\"} 1\n");

        Scrape scrape = scraper.scrape(url.replace("//", "//me:pw@") + "?key=k");

        assertThat(scrape.samples()).containsExactly(Sample.of("a", Labels.of("asked", "key=k Basic bWU6cHc="), 1));
        assertThat(scrape.source()).isEqualTo(url + "/metrics");
        assertThat(reads("scrape", "success")).isEqualTo(1);
    }

    @Test
    void aPageThatIsCutBetweenTwoLinesIsNoSmallerCluster() throws IOException {
        String url = serve(200, 4, "a 1\n");

        assertThatThrownBy(() -> scraper.scrape(url))
                .isInstanceOf(SourceException.class)
                .hasMessageContaining("cut");
        assertThat(reads("scrape", "failure")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 502})
    void anErrorPageIsNamedForWhatItIs(int status) throws IOException {
        String url = serve(status, 0, "<html><title>Bad Gateway</title></html>");

        assertThatThrownBy(() -> scraper.scrape(url))
                .isInstanceOf(SourceException.class)
                .hasMessageContaining("an HTML page");
    }

    @Test
    void requestsToAPrometheusAreTimedToo() throws IOException {
        try (SampleReader reader = Prometheus.builder(serve(200, 0, ""))
                .meterRegistry(registry)
                .build()
                .open()) {
            assertThat(reader.retention()).isEmpty();
        }
        assertThat(reads("status", "refused")).isEqualTo(1);
    }
}
