package io.gpuaas.adapter.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.finding.SourceException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends requests to one server. Whatever goes wrong comes out as a {@link SourceException} that says what to try. */
final class Server {
    private static final Logger LOG = LoggerFactory.getLogger(Prometheus.class);

    /** Thanos and VictoriaMetrics would otherwise answer from some of their stores, or from coarser samples. */
    private static final String WHOLE_AND_RAW =
            "partial_response=false&max_source_resolution=0s&deny_partial_response=1&nocache=1";

    private static final int LONGEST_ERROR = 4096;

    /** Reads the body of an answer whose status is 200. */
    interface Reader<T> {
        T read(InputStream body, String contentType) throws IOException, Refusal;
    }

    private final Address address;
    private final Map<String, String> headers;
    private final HttpClient client;
    private final Duration timeout;

    Server(Address address, Map<String, String> headers, HttpClient client, Duration timeout) {
        this.address = address;
        this.headers = Map.copyOf(headers);
        this.client = client;
        this.timeout = timeout;
    }

    /** Parameters come as name, value, name, value and so on. */
    HttpRequest.Builder get(String endpoint, List<String> parameters) {
        return HttpRequest.newBuilder(address.resolve(endpoint + "?" + form(parameters)));
    }

    HttpRequest.Builder post(String endpoint, List<String> parameters) {
        return post(
                endpoint, "application/x-www-form-urlencoded", form(parameters).getBytes(UTF_8));
    }

    HttpRequest.Builder post(String endpoint, String contentType, byte[] body) {
        return HttpRequest.newBuilder(address.resolve(endpoint))
                .header("Content-Type", contentType)
                .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    }

    private static String form(List<String> parameters) {
        StringJoiner form = new StringJoiner("&");
        for (int i = 0; i < parameters.size(); i += 2) {
            form.add(URLEncoder.encode(parameters.get(i), UTF_8) + "="
                    + URLEncoder.encode(parameters.get(i + 1), UTF_8));
        }
        return form.add(WHOLE_AND_RAW).toString();
    }

    /** Sends a request that the server has to answer. The subject names it in messages. */
    <T> T ask(String subject, HttpRequest.Builder request, Reader<T> reader) {
        try {
            return tryAsking(subject, request, reader);
        } catch (Refusal refusal) {
            throw failure(subject, refusal);
        }
    }

    /** Sends a request that a server need not offer. */
    <T> T tryAsking(String subject, HttpRequest.Builder request, Reader<T> reader) throws Refusal {
        headers.forEach(request::setHeader);
        LOG.debug("Asking {} for {}", address, subject);
        HttpResponse<InputStream> answer = send(request.timeout(timeout).build());
        try (InputStream body = answer.body()) {
            if (answer.statusCode() != 200) {
                throw new Refusal(answer, new String(body.readNBytes(LONGEST_ERROR), UTF_8));
            }
            return reader.read(body, answer.headers().firstValue("Content-Type").orElse(""));
        } catch (IOException e) {
            throw new SourceException(Advice.onBrokenAnswer(address, subject, e), e);
        }
    }

    SourceException failure(String subject, Refusal refusal) {
        return new SourceException(Advice.onRefusal(address, subject, refusal), refusal);
    }

    private HttpResponse<InputStream> send(HttpRequest request) {
        try {
            return client.send(request, head -> new Body(timeout));
        } catch (IOException e) {
            throw new SourceException(Advice.onNoAnswer(address, e, timeout), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SourceException("Reading from " + address + " was interrupted.", e);
        }
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
