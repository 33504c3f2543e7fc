package io.gpuaas.adapter.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.finding.SourceException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends requests to one server. Whatever goes wrong comes out as a {@link SourceException} that says what to try. */
final class Server {
    private static final Logger LOG = LoggerFactory.getLogger(Prometheus.class);

    /**
     * Thanos and VictoriaMetrics would otherwise answer from some of their stores, from coarser samples, or by splicing
     * HA replicas series by series.
     */
    private static final String WHOLE_AND_RAW =
            "partial_response=false&dedup=false&max_source_resolution=0s&deny_partial_response=1&nocache=1";

    private static final int LONGEST_ERROR = 4096;

    /** Reads the body of an answer whose status is 200. */
    interface Reader<T> {
        T read(InputStream body, String contentType) throws IOException, Refusal;
    }

    /** What all the servers of one client share. */
    record Settings(Transport transport, Duration timeout, ReadTimer timer) {}

    private final Address address;
    private final Map<String, String> headers;
    private final Settings settings;

    Server(Address address, Map<String, String> headers, Settings settings) {
        this.address = address;
        this.headers = Map.copyOf(headers);
        this.settings = settings;
    }

    /** Asks for an exporter's page as text: some would otherwise send protobuf. */
    Transport.Request page() {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.put("Accept", "text/plain;version=0.0.4,application/openmetrics-text;q=0.5,*/*;q=0.1");
        all.putAll(headers);
        return new Transport.Request("scrape", address.page(), all, new byte[0]);
    }

    /** Parameters come as name, value, name, value and so on. */
    Transport.Request get(String endpoint, List<String> parameters) {
        return new Transport.Request(
                kindOf(endpoint), address.resolve(endpoint + "?" + form(parameters)), headers, new byte[0]);
    }

    Transport.Request post(String endpoint, List<String> parameters) {
        return post(
                endpoint,
                Map.of("Content-Type", "application/x-www-form-urlencoded"),
                form(parameters).getBytes(UTF_8));
    }

    Transport.Request post(String endpoint, Map<String, String> ownHeaders, byte[] body) {
        Map<String, String> all = new HashMap<>(headers);
        all.putAll(ownHeaders);
        return new Transport.Request(kindOf(endpoint), address.resolve(endpoint), all, body);
    }

    private static String kindOf(String endpoint) {
        int slash = endpoint.indexOf('/');
        return slash < 0 ? endpoint : endpoint.substring(0, slash);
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
    <T> T ask(String subject, Transport.Request request, Reader<T> reader) {
        try {
            return tryAsking(subject, request, reader);
        } catch (Refusal refusal) {
            throw failure(subject, refusal);
        }
    }

    /** Sends a request that a server need not offer. */
    <T> T tryAsking(String subject, Transport.Request request, Reader<T> reader) throws Refusal {
        LOG.debug("Asking {} for {}", address, subject);
        long start = settings.timer().start();
        String outcome = "failure";
        try {
            T result = read(subject, send(request), reader);
            outcome = "success";
            return result;
        } catch (Refusal refusal) {
            outcome = "refused";
            throw refusal;
        } finally {
            settings.timer().stop(start, request.kind(), outcome);
        }
    }

    private <T> T read(String subject, Transport.Answer answer, Reader<T> reader) throws Refusal {
        try (InputStream body = answer.body()) {
            if (answer.status() != 200) {
                throw new Refusal(answer, new String(body.readNBytes(LONGEST_ERROR), UTF_8));
            }
            return reader.read(body, answer.contentType());
        } catch (IOException e) {
            throw new SourceException(Advice.onBrokenAnswer(address, subject, e, settings.timeout()), e);
        }
    }

    SourceException failure(String subject, Refusal refusal) {
        return new SourceException(Advice.onRefusal(address, subject, refusal), refusal);
    }

    private Transport.Answer send(Transport.Request request) {
        try {
            return settings.transport().send(request);
        } catch (IOException e) {
            throw new SourceException(Advice.onNoAnswer(address, e, settings.timeout()), e);
        }
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
