package io.gpuaas.adapter.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A Prometheus, Thanos, Mimir or VictoriaMetrics to meter from. Immutable and thread-safe; nothing is sent until it is
 * read.
 *
 * <pre>{@code
 * Prometheus.at("http://localhost:9090");
 * Prometheus.builder("https://mimir.example.com/prometheus").header("X-Scope-OrgID", "gpu").build();
 * }</pre>
 */
public final class Prometheus implements SampleSource {
    /** How raw samples are fetched. Every way gives the same figures. */
    public enum ReadPath {
        /** Remote read, and range selectors if it is not offered or sends chunks in another encoding. */
        AUTO,
        /** Streamed remote read, which is many times faster. It is an error if the server cannot do that. */
        REMOTE_READ,
        /** Queries of the form {@code metric[range]}, which every store answers. */
        RANGE_SELECTORS
    }

    private final Server server;
    private final List<LabelMatcher> matchers;
    private final ReadPath readPath;
    private final int parallelism;
    private final Clock clock;

    private Prometheus(Builder builder) {
        this.server = new Server(builder.address, builder.headers, builder.transport(), builder.timeout);
        this.matchers = List.copyOf(builder.matchers);
        this.readPath = builder.readPath;
        this.parallelism = builder.parallelism;
        this.clock = builder.clock;
    }

    /** Takes the URL up to {@code /api/v1}, with any path prefix. A user and password in it are sent as basic auth. */
    public static Prometheus at(String url) {
        return builder(url).build();
    }

    /** Takes the URL as {@link #at} does. */
    public static Builder builder(String url) {
        return new Builder(Address.parse(url));
    }

    @Override
    public SampleReader open() {
        return new PrometheusReader(server, matchers, readPath, parallelism, clock.instant());
    }

    /** Returns the URL, with no credentials. */
    @Override
    public String toString() {
        return server.toString();
    }

    /** Says how to reach the server, and which of its series to read. */
    public static final class Builder {
        private static final int MOST_PARALLEL = 64;
        private static final String AUTHORIZATION = "Authorization";

        /** Ours to set, or ones that Java would refuse or drop. */
        private static final String RESERVED_HEADERS =
                "(?i)content-.*|sec-.*|access-control-.*|accept-encoding|connection|expect|host|keep-alive|origin|trailer|transfer-encoding|upgrade|via";

        private static final String WORKLOAD_LABELS =
                "(exported_)*(pod|namespace|container)|pod_.*|container_name|hpc_job|vgpu|GPU_I_.*";

        private final Address address;
        private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        private final List<LabelMatcher> matchers = new ArrayList<>();
        private @Nullable SSLContext trust;
        private @Nullable HttpClient client;
        private ReadPath readPath = ReadPath.AUTO;
        private Duration timeout = Duration.ofMinutes(3);
        private int parallelism = 2;
        private Clock clock = Clock.systemUTC();

        private Builder(Address address) {
            this.address = address;
            address.credentials().ifPresent(this::basicAuth);
        }

        /** White space around the token, such as a file's last newline, is dropped. */
        public Builder bearerToken(String token) {
            if (token.isBlank()) {
                throw new BadInputException("The bearer token is empty");
            }
            return header(AUTHORIZATION, "Bearer " + token.strip());
        }

        public Builder basicAuth(String user, String password) {
            if (user.contains(":")) {
                throw new BadInputException("In basic auth a user's name cannot hold a colon");
            }
            return basicAuth(user + ":" + password);
        }

        private Builder basicAuth(String userAndPassword) {
            return header(
                    AUTHORIZATION, "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8)));
        }

        /** Sends a header with every request, such as Mimir's {@code X-Scope-OrgID}. Each name may be given once. */
        public Builder header(String name, String value) {
            // No message repeats the value, which may be a secret.
            if (!value.chars().allMatch(c -> c >= ' ' && c <= '~')) {
                throw new BadInputException(
                        "The value of the header " + Texts.excerpt(name) + " must be printable ASCII, on one line");
            }
            if (!name.matches("[\\w!#$%&'*+.^`|~-]+") || name.matches(RESERVED_HEADERS)) {
                throw new BadInputException("'" + Texts.excerpt(name) + "' is no name of a header that can be set");
            }
            if (headers.putIfAbsent(name, value) != null) {
                throw new BadInputException("The header " + name + " is given twice"
                        + (name.equalsIgnoreCase(AUTHORIZATION) ? "; use one of a token, basic auth or a header" : ""));
            }
            return this;
        }

        /** Trusts the certificates in this PEM file, in place of the JVM's. */
        public Builder caFile(Path certificates) {
            this.trust = Trust.in(certificates);
            return this;
        }

        /** Sends requests through the caller's client, as for a proxy or a client certificate. It is never closed. */
        public Builder httpClient(HttpClient client) {
            this.client = client;
            return this;
        }

        /** Reads only the series that meet a matcher, such as {@code cluster=prod}. Call it again to narrow further. */
        public Builder match(String matcher) {
            return match(LabelMatcher.parse(matcher));
        }

        public Builder match(LabelMatcher matcher) {
            if (matcher.name().matches(WORKLOAD_LABELS)) {
                throw new BadInputException("A matcher must pick whole cards, as cluster, job or Hostname do. With "
                        + matcher.name() + " it would hide a card's other holders and free time, and the bill would be"
                        + " wrong. Narrow the result instead, with --where (Ledger.where).");
            }
            matchers.add(matcher);
            return this;
        }

        public Builder readPath(ReadPath readPath) {
            this.readPath = readPath;
            return this;
        }

        /** How long the server may send nothing. The default of 3 minutes outlasts Prometheus's own limit. */
        public Builder timeout(Duration timeout) {
            if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(1)) > 0) {
                throw new BadInputException(
                        "A timeout must be above 0 and at most 24h, not " + Texts.duration(timeout));
            }
            this.timeout = timeout;
            return this;
        }

        /** How many slices of time are read at once. The default is 2. */
        public Builder parallelism(int reads) {
            if (reads < 1 || reads > MOST_PARALLEL) {
                throw new BadInputException("From 1 to " + MOST_PARALLEL + " reads may run at once, not " + reads);
            }
            this.parallelism = reads;
            return this;
        }

        /** The clock that tells a gap which is still open from a card that has gone. */
        public Builder clock(Clock clock) {
            this.clock = clock;
            return this;
        }

        public Prometheus build() {
            if (trust != null && client != null) {
                throw new BadInputException("Give a CA file or an HttpClient, not both: a client has its own trust");
            }
            if (trust != null && !address.isSecure()) {
                throw new BadInputException("A CA file is given, but " + address + " is not https");
            }
            return new Prometheus(this);
        }

        private Transport transport() {
            return client == null ? new BlockingTransport(trust, timeout) : new ClientTransport(client, timeout);
        }
    }
}
