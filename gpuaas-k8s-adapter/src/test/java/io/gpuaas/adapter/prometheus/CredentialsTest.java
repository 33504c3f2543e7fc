package io.gpuaas.adapter.prometheus;

import static io.gpuaas.adapter.prometheus.RawServer.VALUES;
import static io.gpuaas.adapter.prometheus.RawServer.ask;
import static io.gpuaas.adapter.prometheus.RawServer.http;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.SourceException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Servers that repeat what they were sent, and redirects. */
class CredentialsTest {
    /** As long as a real JWT, so that a shortened message would cut it. */
    private static final String TOKEN = "eyJhbGciOiJSUzI1NiJ9.Zq7Xw/Kp+".repeat(12);

    private static final String PASSWORD = "Zq7Xw p@ss";
    private static final String BASIC = Base64.getEncoder().encodeToString(("me:" + PASSWORD).getBytes(UTF_8));

    private static List<String> echoesOf(String secret) {
        return List.of(
                http(401, "bad credentials: " + secret),
                http(503, "{\"status\":\"error\",\"error\":\"" + secret + "\"}"),
                http(422, secret),
                http(400, URLEncoder.encode(secret, UTF_8)),
                http(302, "", "Location: http://127.0.0.1/login/" + secret),
                http(200, secret),
                http(200, "x", "Content-Type: " + secret),
                http(200, "{\"status\":\"error\",\"error\":\"" + secret + "\"}"),
                http(200, "{\"status\":\"success\",\"data\":[],\"warnings\":[\"" + secret + "\"]}"),
                http(200, VALUES + secret),
                secret + "\r\n\r\n");
    }

    /** The stack trace of the failure, and what was logged on the way. */
    private static String shownBy(Runnable call) {
        PrintStream err = System.err;
        ByteArrayOutputStream shown = new ByteArrayOutputStream();
        try (PrintStream log = new PrintStream(shown, true, UTF_8)) {
            System.setErr(log);
            Throwable failure = catchThrowable(call::run);
            assertThat(failure).isInstanceOf(SourceException.class);
            failure.printStackTrace(log);
        } finally {
            System.setErr(err);
        }
        return shown.toString(UTF_8);
    }

    private static void assertHidden(String secret, Consumer<ClientBuilder<?>> credentials) throws IOException {
        for (String echo : echoesOf(secret)) {
            try (RawServer server = RawServer.answering(echo)) {
                Prometheus.Builder prometheus = Prometheus.builder(server.url()).retries(1, Duration.ZERO);
                Scraper.Builder scraper = Scraper.builder();
                credentials.accept(prometheus);
                credentials.accept(scraper);
                String shown = shownBy(() -> ask(prometheus))
                        + shownBy(() -> scraper.build().scrape(server.url()))
                        + shownBy(() -> {
                            try (SampleReader reader = prometheus.build().open()) {
                                reader.read(Selector.of("up"), RawServer.DAY, (labels, times, values, count) -> {});
                            }
                        });
                assertThat(shown)
                        .as(echo)
                        .contains(server.url())
                        .doesNotContain(secret.substring(0, 6), "Zq7Xw p", "Zq7Xw/", "Zq7Xw+");
            }
        }
    }

    @Test
    void noErrorOrLogRepeatsAToken() throws IOException {
        assertHidden(TOKEN, client -> client.bearerToken(TOKEN));
        assertHidden(TOKEN, client -> client.header("X-Api-Key", TOKEN));
    }

    @Test
    void norAPasswordPlainOrEncoded() throws IOException {
        assertHidden(PASSWORD, client -> client.basicAuth("me", PASSWORD));
        assertHidden(BASIC, client -> client.basicAuth("me", PASSWORD));
    }

    @Test
    void norTheKeyInAPagesUrlButTheRestOfTheMessageStays() throws IOException {
        try (RawServer server = RawServer.answering(http(403, "/metrics?key=s3cret is forbidden"))) {
            assertThat(shownBy(() -> Scraper.standard().scrape(server.url() + "/metrics?key=s3cret")))
                    .contains("key=[hidden] is forbidden")
                    .doesNotContain("s3cret");
        }
    }

    @ParameterizedTest
    @EnumSource(HttpClient.Redirect.class)
    void noClientTakesThemToAnotherHost(HttpClient.Redirect policy) throws IOException {
        try (RawServer other = RawServer.answering(http(200, VALUES));
                RawServer server = RawServer.answering(http(307, "", "Location: " + other.url() + "/api/v1/x"))) {
            HttpClient client = HttpClient.newBuilder().followRedirects(policy).build();
            String why = policy == HttpClient.Redirect.NEVER ? "HTTP 307" : "Redirect.NEVER";

            assertThatThrownBy(() -> ask(Prometheus.builder(server.url()).bearerToken(TOKEN)))
                    .hasMessageContaining("HTTP 307");
            assertThatThrownBy(() -> ask(
                            Prometheus.builder(server.url()).bearerToken(TOKEN).httpClient(client)))
                    .hasMessageContaining(why);
            assertThatThrownBy(() -> Scraper.builder()
                            .httpClient(client)
                            .build()
                            .scrape(server.url().replace("//", "//me:pw@")))
                    .hasMessageContaining(why);
            assertThat(other.requests).isEmpty();
        }
    }
}
