package io.gpuaas.adapter.prometheus;

import static io.gpuaas.adapter.prometheus.RawServer.http;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.net.ProxySelector;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** HTTP/1.1 as RFC 9112 frames it. */
class SocketTransportTest {
    private static final String OK = "HTTP/1.1 200 OK\r\n";
    private static final String CHUNKED = OK + "transfer-encoding: Chunked\r\n\r\n";

    private static String fetch(String url) throws IOException {
        Transport.Request request = new Transport.Request("test", URI.create(url + "/a?b"), Map.of(), new byte[0]);
        try (InputStream body =
                new SocketTransport(null, Duration.ofSeconds(15)).send(request).body()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    private static String bodyOf(String answer) throws IOException {
        try (RawServer server = RawServer.answering(answer)) {
            return fetch(server.url());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                CHUNKED + "A;note=x\r\nhello worl\r\n1\r\nd\r\n0\r\nTrailer: x\r\n\r\n",
                OK + "Content-Length: 11\r\n\r\nhello world and more",
                "HTTP/1.0 200\n\nhello world",
                "HTTP/1.1 103 Early Hints\r\nContent-Length: 1\r\n\r\n" + OK + "\r\nhello world"
            })
    void readsEachFraming(String answer) throws IOException {
        assertThat(bodyOf(answer)).isEqualTo("hello world");
    }

    @ParameterizedTest
    @ValueSource(strings = {CHUNKED + "2\r\nab\r\n1\r\nc\r\n0\r\n", OK + "Content-Length: 3\r\n\r\nabc"})
    void aCutAtAnyByteIsAnError(String answer) throws IOException {
        assertThat(bodyOf(answer)).isEqualTo("abc");
        // Once the last chunk's 0 has come, nothing is missing.
        for (int length = 0; length < answer.stripTrailing().length(); length++) {
            String cut = answer.substring(0, length);
            assertThatThrownBy(() -> bodyOf(cut)).as(cut).isInstanceOf(IOException.class);
        }
    }

    @Test
    void refusesFramingThatIsWrongOrEndless() {
        for (String answer : List.of(
                "SSH-2.0\r\n",
                CHUNKED + "1\r\nab\r\n0\r\n\r\n",
                CHUNKED + "-1\r\n",
                OK + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab",
                OK + "Transfer-Encoding: gzip, chunked\r\n\r\n",
                OK + "A: b\r\n".repeat(300) + RawServer.STALL,
                OK + "a".repeat(17_000) + RawServer.STALL)) {
            assertThatThrownBy(() -> bodyOf(answer))
                    .as(answer)
                    .isInstanceOf(IOException.class)
                    .isNotInstanceOf(java.net.SocketTimeoutException.class);
        }
    }

    @Test
    void goesThroughTheJvmsProxy() throws IOException {
        ProxySelector usual = ProxySelector.getDefault();
        try (RawServer proxy = RawServer.answering(http(200, "relayed"), http(407, ""));
                RawServer server = RawServer.answering(http(200, "direct"))) {
            ProxySelector.setDefault(ProxySelector.of(proxy.address()));

            assertThat(fetch(server.url())).isEqualTo("relayed");
            assertThatThrownBy(() -> fetch(server.url().replace("http", "https")))
                    .hasMessage("the proxy answers HTTP 407");
            assertThat(proxy.requests.get(0)).startsWith("GET " + server.url() + "/a?b HTTP/1.1");
            assertThat(proxy.requests.get(1))
                    .startsWith("CONNECT 127.0.0.1:" + server.address().getPort() + " HTTP/1.1");
        } finally {
            ProxySelector.setDefault(usual);
        }
    }
}
