package io.gpuaas.adapter.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reaching a server, and failing to. What a real Prometheus answers is tested in the testbed. */
class ConnectionTest {
    private static final Window DAY = Window.parse("2026-09-01", "2026-09-02");
    private static final String VALUES = "{\"status\":\"success\",\"data\":[\"GPU-1\"]}";
    private static final InetSocketAddress LOOPBACK = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final List<HttpExchange> requests = new CopyOnWriteArrayList<>();
    private final CountDownLatch testIsOver = new CountDownLatch(1);
    private HttpServer server;

    @AfterEach
    void stop() {
        testIsOver.countDown();
        if (server != null) {
            server.stop(0);
        }
    }

    private String serve(HttpHandler handler) throws IOException {
        server = server == null ? HttpServer.create(LOOPBACK, 0) : server;
        server.createContext("/", exchange -> {
            requests.add(exchange);
            handler.handle(exchange);
            exchange.close();
        });
        server.start();
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private static HttpHandler answer(int status, String body, String... header) {
        return exchange -> {
            if (header.length > 0) {
                exchange.getResponseHeaders().add(header[0], header[1]);
            }
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        };
    }

    /** Answers as a store that heeds selectors. */
    private static void listValues(HttpExchange exchange) throws IOException {
        boolean selectsNothing = exchange.getRequestURI().toString().contains("no_such_metric");
        answer(200, selectsNothing ? VALUES.replace("\"GPU-1\"", "") : VALUES).handle(exchange);
    }

    private static Set<String> ask(Prometheus.Builder prometheus) {
        try (SampleReader reader = prometheus.build().open()) {
            return reader.labelValues("UUID", List.of(Selector.of("up")), DAY);
        }
    }

    private static Prometheus.Builder builder(String url, boolean hasOwnClient) {
        return hasOwnClient ? Prometheus.builder(url).httpClient(HttpClient.newHttpClient()) : Prometheus.builder(url);
    }

    private static void assertFails(Prometheus.Builder prometheus, String... message) {
        assertThatThrownBy(() -> ask(prometheus.retries(1, Duration.ZERO)))
                .isInstanceOf(SourceException.class)
                .hasMessageContainingAll(message);
    }

    @Test
    void sendsTheTokenAndHeadersUnderThePathPrefixAndAsksForWholeAnswers() throws IOException {
        String url = serve(ConnectionTest::listValues);

        assertThat(ask(Prometheus.builder(url + "/prometheus/api/v1/")
                        .bearerToken("t0ken\n")
                        .header("X-Scope-OrgID", "a|b")))
                .containsExactly("GPU-1");

        HttpExchange request = requests.get(requests.size() - 1);
        assertThat(request.getRequestURI())
                .hasPath("/prometheus/api/v1/label/UUID/values")
                .hasParameter("partial_response", "false")
                .hasParameter("deny_partial_response", "1");
        assertThat(request.getRequestHeaders().get("Authorization")).containsExactly("Bearer t0ken");
        assertThat(request.getRequestHeaders().get("X-Scope-OrgID")).containsExactly("a|b");
    }

    @Test
    void sendsBasicAuthAndNeverShowsThePassword() throws IOException {
        String url = serve(answer(401, "Unauthorized"));

        for (Prometheus.Builder prometheus : List.of(
                Prometheus.builder(url).basicAuth("Aladdin", "open sesame"),
                Prometheus.builder(url.replace("//", "//Aladdin:open%20sesame@")))) {
            assertThatThrownBy(() -> ask(prometheus))
                    .hasMessageContainingAll("HTTP 401", "basic auth")
                    .hasMessageNotContaining("sesame");
        }

        // The example in RFC 7617.
        assertThat(requests)
                .map(it -> it.getRequestHeaders().getFirst("Authorization"))
                .hasSize(2)
                .containsOnly("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");
    }

    @Test
    @Tag("slow")
    void trustsACustomCaOrTheCallersClient(@TempDir Path folder) throws Exception {
        Path keys = folder.resolve("keys.p12");
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        keytool.addAll(List.of(
                "-genkeypair -alias a -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass secret -keystore"
                        .split(" ", -1)));
        keytool.add(keys.toString());
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(keys.toFile(), "secret".toCharArray());
        Path pem = Files.writeString(
                folder.resolve("ca.pem"),
                "-----BEGIN CERTIFICATE-----\n"
                        + Base64.getMimeEncoder()
                                .encodeToString(store.getCertificate("a").getEncoded())
                        + "\n-----END CERTIFICATE-----\n");
        KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
        managers.init(store, "secret".toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(managers.getKeyManagers(), null, null);
        HttpsServer secure = HttpsServer.create(LOOPBACK, 0);
        secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        server = secure;
        String url = serve(ConnectionTest::listValues).replace("http:", "https:");

        assertFails(Prometheus.builder(url), "not trusted", "caFile");
        assertFails(Prometheus.builder(url.replace("127.0.0.1", "localhost")).caFile(pem), "not trusted", "localhost");
        assertThat(ask(Prometheus.builder(url).caFile(pem))).containsExactly("GPU-1");
        assertThat(ask(Prometheus.builder(url)
                        .httpClient(HttpClient.newBuilder()
                                .sslContext(CustomCa.in(pem))
                                .build())))
                .containsExactly("GPU-1");
        assertThatThrownBy(() -> Prometheus.builder(url).caFile(keys)).hasMessageContaining("no PEM file");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServerThatIsDownIsNamed(boolean hasOwnClient) throws IOException {
        String url = serve(answer(200, VALUES));
        server.stop(0);

        assertFails(builder(url, hasOwnClient), "Cannot reach " + url, "refused", "Check the host and port");
    }

    @Test
    void aRedirectIsNotFollowed() throws IOException {
        assertFails(
                Prometheus.builder(serve(answer(302, "", "Location", "/login?token=x"))), "HTTP 302 (go to /login)");
        assertThat(requests).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            404 | text/plain       | 404 page not found                               | path prefix
            200 | text/html        | <html>Sign in</html>                             | a web page
            422 | application/json | {"status":"error","error":"too many samples"}    | (too many samples). If that is a limit
            503 | text/plain       | Service Unavailable                              | Try again when it is healthy
            200 | application/json | {"status":"success","data":[],"warnings":["x"]}  | may be partial
            200 | application/json | {"status":"success","data":["GPU-1"              | cut short
            """)
    void saysWhatTheServerAnswered(int status, String type, String body, String message) throws IOException {
        assertFails(Prometheus.builder(serve(answer(status, body, "Content-Type", type))), message);
    }

    @ParameterizedTest
    @CsvSource({
        "false, false, did not answer within",
        "true, false, stalled",
        "false, true, did not answer within",
        "true, true, stalled"
    })
    @Tag("slow")
    void givesUpOnASilentServer(boolean begins, boolean hasOwnClient, String message) throws IOException {
        String url = serve(exchange -> {
            if (begins) {
                answer(200, "{").handle(exchange);
                exchange.getResponseBody().flush();
            }
            try {
                testIsOver.await();
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
        });

        assertFails(builder(url, hasOwnClient).timeout(Duration.ofSeconds(1)), message);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aConnectionThatBreaksIsAnError(boolean hasOwnClient) throws IOException {
        String url = serve(exchange -> {
            exchange.sendResponseHeaders(200, VALUES.length() + 1);
            exchange.getResponseBody().write(VALUES.substring(0, 20).getBytes(UTF_8));
            exchange.getResponseBody().flush();
        });

        assertFails(builder(url, hasOwnClient), url, "try again");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "localhost:9090",
                "ftp://u:s3cret@host",
                "http://u:s3cret@bad host",
                "http://host?key=s3cret",
                "http://host?key=a@s3cret",
                "http://u:123/s3cret@host",
                "http://u:123#s3cret@host",
                "http://u:s3cret",
                "u:s3cret",
                "http://",
                "http://host:99999"
            })
    void refusesAWrongUrlWithoutShowingItsSecrets(String url) {
        assertThatThrownBy(() -> Prometheus.at(url))
                .isInstanceOf(BadInputException.class)
                .hasMessageNotContaining("s3cret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"namespace=ads", "exported_pod!=", "GPU_I_PROFILE=1g.10gb"})
    void refusesAMatcherThatWouldHidePartOfACard(String matcher) {
        assertThatThrownBy(() -> Prometheus.builder("http://127.0.0.1").match(matcher))
                .hasMessageContaining("Ledger.where");
    }

    @Test
    void aConfigurationThatFailsToLoadIsNotTakenForNone() throws IOException {
        String url = serve(exchange -> answer(exchange.getRequestURI().getPath().endsWith("config") ? 503 : 200, VALUES)
                .handle(exchange));

        assertFails(Prometheus.builder(url).match("cluster!=dev"), "the configuration", "HTTP 503");
    }

    @Test
    void aHeaderStaysOneHeader() {
        Prometheus.Builder prometheus = Prometheus.builder("http://127.0.0.1");

        assertThatThrownBy(() -> prometheus.header("A", "s3cret\r\nB: c"))
                .hasMessageContaining("one line")
                .hasMessageNotContaining("s3cret");
        assertThatThrownBy(() -> prometheus.header("A: b", "c")).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> prometheus.bearerToken("a").basicAuth("b", "c"))
                .hasMessageContaining("given twice");
    }
}
