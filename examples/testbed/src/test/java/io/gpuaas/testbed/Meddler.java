package io.gpuaas.testbed;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;

/** A proxy in front of a real Prometheus that alters the answers of one endpoint. */
final class Meddler implements AutoCloseable {
    /** Takes the number of the request, from 0, and the true body. Null stands for HTTP 404. */
    interface Change {
        byte[] apply(int request, byte[] body);
    }

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final AtomicInteger requests = new AtomicInteger();

    Meddler(String target, String endpoint, Change change) throws IOException {
        server.createContext("/", exchange -> {
            HttpRequest request = HttpRequest.newBuilder(URI.create(target + exchange.getRequestURI()))
                    .header(
                            "Content-Type",
                            Objects.requireNonNullElse(
                                    exchange.getRequestHeaders().getFirst("Content-Type"), "text/plain"))
                    .method(
                            exchange.getRequestMethod(),
                            HttpRequest.BodyPublishers.ofByteArray(
                                    exchange.getRequestBody().readAllBytes()))
                    .build();
            HttpResponse<byte[]> answer = client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray())
                    .join();
            byte[] body = exchange.getRequestURI().getPath().endsWith(endpoint)
                    ? change.apply(requests.getAndIncrement(), answer.body())
                    : answer.body();
            answer.headers()
                    .firstValue("Content-Type")
                    .ifPresent(type -> exchange.getResponseHeaders().add("Content-Type", type));
            exchange.sendResponseHeaders(body == null ? 404 : answer.statusCode(), 0);
            try (OutputStream out = exchange.getResponseBody()) {
                out.write(body == null ? new byte[0] : body);
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    int requests() {
        return requests.get();
    }

    /** Splits a streamed answer into its frames' payloads. */
    static List<byte[]> payloads(byte[] body) {
        List<byte[]> payloads = new ArrayList<>();
        try {
            CodedInputStream in = CodedInputStream.newInstance(body);
            while (!in.isAtEnd()) {
                int length = in.readRawVarint32();
                in.skipRawBytes(Integer.BYTES);
                payloads.add(in.readRawBytes(length));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return payloads;
    }

    static byte[] stream(List<byte[]> payloads) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try {
            CodedOutputStream out = CodedOutputStream.newInstance(body);
            for (byte[] payload : payloads) {
                CRC32C checksum = new CRC32C();
                checksum.update(payload);
                out.writeUInt32NoTag(payload.length);
                out.writeFixed32NoTag(Integer.reverseBytes((int) checksum.getValue()));
                out.writeRawBytes(payload);
            }
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return body.toByteArray();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
