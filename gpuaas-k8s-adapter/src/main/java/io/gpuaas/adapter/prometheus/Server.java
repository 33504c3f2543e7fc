package io.gpuaas.adapter.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.metrics.wire.ReportedFailure;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.text.Texts;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends requests to one server. Whatever goes wrong comes out as a {@link SourceException} that says what to try. */
final class Server {
    private static final Logger LOG = LoggerFactory.getLogger(Prometheus.class);

    /** Without these, Thanos and VictoriaMetrics may return partial or downsampled data, or splice HA replicas together. */
    private static final String COMPLETE_RAW_DATA =
            "partial_response=false&dedup=false&max_source_resolution=0s&deny_partial_response=1&nocache=1";

    private static final int MAX_ERROR_BYTES = 64 << 10;

    /** Reads the body of a response whose status is 200. */
    interface Reader<T> {
        T read(InputStream body, String contentType) throws IOException, ErrorResponse;
    }

    /** What all the servers of one client share. */
    record Settings(
            Transport transport,
            Duration timeout,
            @Nullable MeterRegistry registry,
            Retries retries,
            Optional<RequestSigner> signer) {}

    private final Address address;
    private final Map<String, String> headers;
    private final Settings settings;
    private final Secrets secrets;
    private volatile boolean hasResponded;

    /** Whether the store refuses the parameters that it does not know, as Google does. */
    private volatile boolean isStrict;

    private volatile boolean isGoogle;

    Server(Address address, Map<String, String> headers, Settings settings) {
        this.address = address;
        this.headers = Map.copyOf(headers);
        this.settings = settings;
        this.secrets = new Secrets(headers, address.queryValues());
        this.isGoogle = address.isGoogle();
    }

    boolean isGoogle() {
        return isGoogle;
    }

    void noteGoogle() {
        isGoogle = true;
    }

    boolean isStrict() {
        return isStrict || isGoogle;
    }

    void setStrict(boolean isStrict) {
        this.isStrict = isStrict;
    }

    /** A scrape request. It asks for text, since some exporters would otherwise send protobuf. */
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

    /** A page that takes no parameters. */
    Transport.Request get(String endpoint) {
        return new Transport.Request(kindOf(endpoint), address.resolve(endpoint), headers, new byte[0]);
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

    private String form(List<String> parameters) {
        StringJoiner form = new StringJoiner("&");
        for (int i = 0; i < parameters.size(); i += 2) {
            form.add(URLEncoder.encode(parameters.get(i), UTF_8) + "="
                    + URLEncoder.encode(parameters.get(i + 1), UTF_8));
        }
        // Not all signers and servers agree that a plus is a space.
        return (isStrict() ? form : form.add(COMPLETE_RAW_DATA)).toString().replace("+", "%20");
    }

    /**
     * Sends a request and retries transient failures, so the reader may see the start of a response more than once. The
     * subject names the request in error messages.
     */
    <T> T execute(String subject, Transport.Request request, Reader<T> reader) throws ErrorResponse {
        Retries retries = settings.retries();
        for (int retry = 0; ; retry++) {
            try {
                return executeOnce(subject, request, reader);
            } catch (ErrorResponse error) {
                if (!error.isTransient() || retry == retries.maxRetries()) {
                    throw error;
                }
                Duration wait = retries.waitBefore(retry, error.retryAfter());
                if (wait.compareTo(Retries.MAX_WAIT) > 0) {
                    throw error.withMessage(error.getMessage() + ", and asks for a wait of "
                            + Texts.duration(Duration.ofSeconds(wait.toSeconds())));
                }
                pause(subject, wait, error);
            } catch (ConnectionFailure connectionFailure) {
                // If the server has never responded, a wrong address is more likely than a restart.
                if (!hasResponded || retry == retries.maxRetries()) {
                    throw connectionFailure.failure;
                }
                pause(subject, retries.waitBefore(retry, Optional.empty()), connectionFailure);
            }
        }
    }

    private void pause(String subject, Duration wait, Exception cause) {
        LOG.info("Asking {} again in {}: {}", address, Texts.duration(wait), cause.getMessage());
        try {
            settings.retries().sleeper().sleep(wait);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        requireNotInterrupted(subject);
    }

    private <T> T executeOnce(String subject, Transport.Request request, Reader<T> reader)
            throws ErrorResponse, ConnectionFailure {
        requireNotInterrupted(subject);
        LOG.debug("Asking {} for {}", address, subject);
        // No URL or query is a tag of the timer, which keeps its cardinality low.
        MeterRegistry registry = settings.registry();
        long start = registry == null ? 0 : registry.config().clock().monotonicTime();
        String outcome = "failure";
        try {
            Transport.Request signed = signed(request);
            Secrets own =
                    settings.signer().isPresent() ? new Secrets(signed.headers(), address.queryValues()) : secrets;
            T result = read(subject, send(subject, signed, own), reader, own);
            outcome = "success";
            return result;
        } catch (ErrorResponse error) {
            outcome = "refused";
            throw error;
        } finally {
            if (registry != null) {
                registry.timer("gpuaas.reads", "request", request.kind(), "outcome", outcome)
                        .record(Duration.ofNanos(registry.config().clock().monotonicTime() - start));
            }
        }
    }

    private Transport.Request signed(Transport.Request request) {
        if (settings.signer().isEmpty()) {
            return request;
        }
        Map<String, String> all = new HashMap<>(request.headers());
        try {
            all.putAll(settings.signer()
                    .get()
                    .sign(request.body().length == 0 ? "GET" : "POST", request.uri(), request.body()));
        } catch (BadInputException | SourceException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new SourceException(
                    "There are no credentials for " + address + ": " + Texts.excerpt(String.valueOf(e.getMessage())),
                    e);
        }
        if (!all.values().stream().flatMapToInt(String::chars).allMatch(c -> c >= ' ' && c <= '~')) {
            throw new BadInputException("The credentials for " + address + " must be printable ASCII, on one line");
        }
        return new Transport.Request(request.kind(), request.uri(), all, request.body());
    }

    private Transport.Response send(String subject, Transport.Request request, Secrets secrets)
            throws ConnectionFailure {
        try {
            Transport.Response response = settings.transport().send(request);
            hasResponded = true;
            return response;
        } catch (IOException e) {
            throw connectionFailure(
                    subject, FailureMessages.onNoResponse(address, e, settings.timeout(), secrets), e, secrets);
        }
    }

    private <T> T read(String subject, Transport.Response response, Reader<T> reader, Secrets secrets)
            throws ErrorResponse, ConnectionFailure {
        try (InputStream body = response.body()) {
            if (response.status() != 200) {
                throw ErrorResponse.of(response, new String(body.readNBytes(MAX_ERROR_BYTES), UTF_8), secrets);
            }
            return reader.read(body, response.contentType());
        } catch (ErrorResponse error) {
            throw error.status == 200 ? error.withMessage(secrets.redact(String.valueOf(error.getMessage()))) : error;
        } catch (IOException e) {
            if (e instanceof ReportedFailure reported && ErrorResponse.namesALimit(reported.said())) {
                throw ErrorResponse.ofLateLimit(reported.said(), secrets);
            }
            throw connectionFailure(
                    subject,
                    FailureMessages.onBrokenResponse(address, subject, e, settings.timeout(), secrets),
                    e,
                    secrets);
        }
    }

    /** Throws if a retry is pointless: after a timeout, or after an error or warning that the server itself reported. */
    private ConnectionFailure connectionFailure(String subject, String message, IOException cause, Secrets secrets) {
        requireNotInterrupted(subject);
        SourceException failure = withoutSecrets(message, cause, secrets);
        if (FailureMessages.isTimeout(cause) || cause instanceof ReportedFailure) {
            throw failure;
        }
        return new ConnectionFailure(failure);
    }

    private void requireNotInterrupted(String subject) {
        if (Thread.currentThread().isInterrupted()) {
            throw new SourceException("Reading " + subject + " from " + address + " was interrupted.");
        }
    }

    SourceException failure(String subject, ErrorResponse error) {
        return new SourceException(FailureMessages.onErrorResponse(address, subject, error), error);
    }

    /** For a response that a parser rejected. The parser's message may quote secrets from it. */
    SourceException failure(BadInputException unreadable) {
        return withoutSecrets(secrets.redact(String.valueOf(unreadable.getMessage())), unreadable, secrets);
    }

    private static SourceException withoutSecrets(String message, Exception cause, Secrets secrets) {
        return secrets.appearIn(cause) ? new SourceException(message) : new SourceException(message, cause);
    }

    @Override
    public String toString() {
        return address.toString();
    }

    /** A failed connection, or a truncated or corrupt response. A retry may succeed. */
    private static final class ConnectionFailure extends Exception {
        private static final long serialVersionUID = 1L;

        /** What to throw if no retry succeeds. */
        final SourceException failure;

        ConnectionFailure(SourceException failure) {
            super(failure.getMessage());
            this.failure = failure;
        }
    }
}
