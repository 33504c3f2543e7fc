package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.dcgm.DcgmDialect;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One job's reads: it owns their threads, and picks the read path. */
final class PrometheusReader implements SampleReader {
    private static final Logger LOG = LoggerFactory.getLogger(Prometheus.class);

    private final Server server;
    private final QueryApi queries;
    private final RemoteRead remote;
    private final List<LabelMatcher> typedMatchers;
    private final List<LabelMatcher> matchers = new ArrayList<>();
    private final Prometheus.ReadPath path;
    private final int parallelism;
    private final Instant now;
    private final ExecutorService threads;
    private final AtomicBoolean fellBack = new AtomicBoolean();
    private @Nullable Configuration configuration;

    PrometheusReader(
            Server server, List<LabelMatcher> matchers, Prometheus.ReadPath path, int parallelism, Instant now) {
        this.server = server;
        this.queries = new QueryApi(server);
        this.remote = new RemoteRead(server);
        this.typedMatchers = matchers;
        this.path = path;
        this.parallelism = parallelism;
        this.now = now;
        matchers.forEach(
                matcher -> this.matchers.addAll(configuration().externalLabels().onStoredLabels(matcher)));
        this.threads = Executors.newFixedThreadPool(parallelism, task -> {
            Thread thread = new Thread(task, "gpuaas-prometheus");
            thread.setDaemon(true);
            return thread;
        });
    }

    @Override
    public void read(Selector selector, Window window, SeriesSink sink) {
        String subject = selector.metric() + " for " + window;
        Selector narrowed = selector.and(matchers);
        if (!readRemotely(subject, narrowed, window, sink)) {
            queries.read(subject, narrowed, window, configuration(), sink);
        }
    }

    @Override
    public void readForInstants(Selector selector, Window window, List<Instant> instants, SeriesSink sink) {
        String subject = selector.metric() + " for " + window;
        Selector narrowed = selector.and(matchers);
        if (!readRemotely(subject, narrowed, window, sink)) {
            queries.readCurrent(subject, narrowed, instants, configuration(), sink);
        }
    }

    @Override
    public Optional<Duration> retention() {
        return queries.retention();
    }

    /** Returns false if the samples still have to be read. Any that the sink already has will only be repeated. */
    private boolean readRemotely(String subject, Selector selector, Window window, SeriesSink sink) {
        if (path == Prometheus.ReadPath.RANGE_SELECTORS || fellBack.get()) {
            return false;
        }
        try {
            return remote.read(subject, selector, window, sink);
        } catch (Refusal refusal) {
            // A server that has streamed and now fails is in trouble, and the heavier path would not help it.
            if (remote.hasWorked() && refusal.status != 200) {
                throw server.failure(subject, refusal);
            }
            if (path == Prometheus.ReadPath.REMOTE_READ) {
                throw new SourceException(
                        server + " cannot be read by remote read: " + refusal.getMessage()
                                + ". Let it use range selectors, with --read auto (Prometheus.Builder.readPath).",
                        refusal);
            }
            if (!fellBack.getAndSet(true)) {
                LOG.info("Reading {} by range selectors, as remote read fails: {}", server, refusal.getMessage());
            }
            return false;
        }
    }

    private synchronized Configuration configuration() {
        if (configuration == null) {
            configuration = queries.configuration();
        }
        return configuration;
    }

    @Override
    public Set<String> labelValues(String label, List<Selector> selectors, Window window) {
        return queries.labelValues(
                label,
                selectors.stream().map(selector -> selector.and(matchers)).toList(),
                window);
    }

    @Override
    public Set<String> hiddenLabelValues(String label, List<Selector> selectors, Window window) {
        List<Selector> hidden = matchers.stream()
                // A matcher on a scraper's label picks among copies, and hides nothing.
                .filter(matcher -> !DcgmDialect.SCRAPER_LABELS.contains(matcher.name()))
                .flatMap(matcher -> selectors.stream().map(selector -> selector.and(List.of(matcher.negated()))))
                .toList();
        return hidden.isEmpty() ? Set.of() : queries.labelValues(label, hidden, window);
    }

    @Override
    public Instant now() {
        return now;
    }

    @Override
    public int parallelism() {
        return parallelism;
    }

    @Override
    public Executor executor() {
        return threads;
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    @Override
    public String toString() {
        return server + (typedMatchers.isEmpty() ? "" : " matching " + typedMatchers);
    }
}
