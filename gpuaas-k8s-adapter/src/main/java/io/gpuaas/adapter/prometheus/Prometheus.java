package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * A Prometheus, Thanos, Mimir, VictoriaMetrics or managed store to meter from. Immutable and thread-safe; nothing is sent until it is
 * read.
 *
 * <pre>{@code
 * Prometheus.at("http://localhost:9090");
 * Prometheus.builder("https://mimir.example.com/prometheus").tenant("gpu").build();
 * }</pre>
 */
public final class Prometheus implements SampleSource {
    /**
     * How raw samples are fetched. Every path gives the same figures unless an exporter reports NaN. In JSON a NaN may
     * be a stale marker, so it is dropped for a store that shows no Prometheus configuration, such as VictoriaMetrics.
     * That changes activity slightly, and can move a scrape from one pod to the next.
     */
    public enum ReadPath {
        /**
         * Remote read. If the server lacks it or uses an unknown chunk encoding: VictoriaMetrics' export, then range
         * selectors.
         */
        AUTO,
        /** Streamed remote read, which is many times faster. It is an error if the server cannot do that. */
        REMOTE_READ,
        /** Queries of the form {@code metric[range]}, which every store answers. */
        RANGE_SELECTORS
    }

    /** The tenant headers of Mimir and Thanos. Each server ignores the other's. */
    static final List<String> TENANT_HEADERS = List.of("X-Scope-OrgID", "THANOS-TENANT");

    private final Server server;
    private final List<LabelMatcher> matchers;
    private final ReadPath readPath;
    private final int parallelism;
    private final Optional<Executor> executor;
    private final Clock clock;

    private Prometheus(Builder builder) {
        this.server = builder.connector(new Retries(builder.retries, builder.firstWait, builder.clock, builder.sleeper))
                .apply(builder.address);
        this.matchers = List.copyOf(builder.matchers);
        this.readPath = builder.readPath;
        this.parallelism = builder.parallelism;
        this.executor = builder.executor;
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
        return new PrometheusReader(server, matchers, readPath, parallelism, executor, clock.instant());
    }

    /** Returns the URL, with no credentials. */
    @Override
    public String toString() {
        return server.toString();
    }

    /** Says how to reach the server, and which of its series to read. */
    public static final class Builder extends ClientBuilder<Builder> {
        private static final int MAX_PARALLEL = 64;
        private static final int MAX_RETRIES = 20;
        private final Address address;
        private final List<LabelMatcher> matchers = new ArrayList<>();
        private ReadPath readPath = ReadPath.AUTO;
        private int parallelism = 2;
        private Optional<Executor> executor = Optional.empty();
        private Clock clock = Clock.systemUTC();
        private int retries = 4;
        private Duration firstWait = Duration.ofMillis(500);
        private Retries.Sleeper sleeper = wait -> Thread.sleep(wait.toMillis());

        private Builder(Address address) {
            // Longer than Prometheus's own query timeout.
            super(Duration.ofMinutes(3));
            this.address = address;
        }

        @Override
        Builder self() {
            return this;
        }

        /** Reads only the series that meet a matcher, such as {@code cluster=prod}. Call it again to narrow further. */
        public Builder match(String matcher) {
            return match(LabelMatcher.parse(matcher));
        }

        /** As {@link #match(String)}. A matcher must select whole cards, so labels such as {@code namespace} are refused. */
        public Builder match(LabelMatcher matcher) {
            DcgmDialect.requireWholeCards(matcher);
            matchers.add(matcher);
            return this;
        }

        /** Names the tenant to Mimir, as {@code X-Scope-OrgID}, and to Thanos, as {@code THANOS-TENANT}. */
        public Builder tenant(String tenant) {
            if (tenant.isBlank()) {
                throw new BadInputException("The tenant is empty");
            }
            TENANT_HEADERS.forEach(name -> header(name, tenant.strip()));
            return this;
        }

        /**
         * How often a request is retried after HTTP 408, 429 or 5xx, a lost connection, or a truncated or corrupt
         * response. The wait doubles each time up to 2 minutes, and is at least the server's {@code Retry-After}; a
         * longer {@code Retry-After} fails the read. The default is 4 retries, the first after half a second.
         */
        public Builder retries(int retries, Duration firstWait) {
            if (retries < 0 || retries > MAX_RETRIES) {
                throw new BadInputException("From 0 to " + MAX_RETRIES + " retries may be made, not " + retries);
            }
            if (firstWait.isNegative() || firstWait.compareTo(Retries.MAX_WAIT) > 0) {
                throw new BadInputException("The first wait must be from 0 to 2m, not " + Texts.duration(firstWait));
            }
            this.retries = retries;
            this.firstWait = firstWait;
            return this;
        }

        Builder sleeper(Retries.Sleeper sleeper) {
            this.sleeper = sleeper;
            return this;
        }

        /** How raw samples are fetched. The default is {@link ReadPath#AUTO}. */
        public Builder readPath(ReadPath readPath) {
            this.readPath = readPath;
            return this;
        }

        /** How many slices of time are read at once. The default is 2. */
        public Builder parallelism(int reads) {
            if (reads < 1 || reads > MAX_PARALLEL) {
                throw new BadInputException("From 1 to " + MAX_PARALLEL + " reads may run at once, not " + reads);
            }
            this.parallelism = reads;
            return this;
        }

        /**
         * Reads on the host's executor, where by default each read has threads of its own until it returns. If the executor has no thread to spare, the calling thread reads. */
        public Builder executor(Executor executor) {
            this.executor = Optional.of(executor);
            return this;
        }

        /** The current time, which decides whether a gap in recent samples may still be filled or the card is gone. */
        public Builder clock(Clock clock) {
            this.clock = clock;
            return this;
        }

        /** Sends no request. Refuses conflicting settings, such as a CA file without https. */
        public Prometheus build() {
            return new Prometheus(this);
        }
    }
}
