package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.metrics.stream.Workers;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One open reader of a {@link Prometheus}. It owns the worker threads, and chooses the read path. */
final class PrometheusReader implements SampleReader {
    private static final Logger LOG = LoggerFactory.getLogger(Prometheus.class);

    private final Server server;
    private final QueryApi queries;
    private final RemoteRead remote;
    private final List<LabelMatcher> givenMatchers;
    private final List<LabelMatcher> matchers = new ArrayList<>();
    private final Prometheus.ReadPath path;
    private final int parallelism;
    private final Instant now;
    private final Workers threads;
    private final WindowSplitter splitter = new WindowSplitter();
    private final LetterCase letterCase = new LetterCase(this::mayIgnoreCase);
    private final LabelIndex index;
    private final RangeQueries ranges;
    private volatile boolean mayBeThanos = true;
    private volatile boolean lacksIndex;
    private final AtomicBoolean fellBack = new AtomicBoolean();
    private volatile boolean lacksExport;
    private volatile boolean hasExported;
    private @Nullable ServerConfig configuration;

    PrometheusReader(
            Server server,
            List<LabelMatcher> matchers,
            Prometheus.ReadPath path,
            int parallelism,
            Optional<Executor> executor,
            Instant now) {
        this.server = server;
        this.queries = new QueryApi(server);
        this.remote = new RemoteRead(server);
        this.givenMatchers = matchers;
        this.path = path;
        this.parallelism = parallelism;
        this.now = now;
        this.index = new LabelIndex(server, splitter, letterCase, now);
        this.ranges = new RangeQueries(queries, splitter, letterCase);
        matchers.forEach(
                matcher -> this.matchers.addAll(configuration().externalLabels().onStoredLabels(matcher)));
        this.threads = new Workers("gpuaas-prometheus", parallelism, executor);
    }

    @Override
    public void read(Selector selector, Window window, SeriesSink sink) {
        String subject = selector.metric() + " for " + window;
        Selector narrowed = selector.and(matchers);
        readInParts(subject, narrowed, window, part -> {
            if (!readRemotely(subject, narrowed, part, sink)) {
                probe(part);
                if (!export(subject, narrowed, part, sink)) {
                    ranges.read(subject, narrowed, part, configuration(), sink);
                    requireStoresUp(part);
                }
            }
        });
    }

    /** This must come before the first request with parameters. */
    private void probe(Window window) {
        lacksIndex = index.support(window) == LabelIndex.Support.REFUSES;
    }

    /** No store is known that ignores case and also lists labels. */
    private boolean mayIgnoreCase() {
        return lacksIndex;
    }

    /** Asks after each read, since a store may go down at any time and Thanos then leaves it out in silence. */
    private void requireStoresUp(Window window) {
        if (mayBeThanos && !configuration().hidesStaleMarkers()) {
            Optional<ThanosStores> stores = queries.stores();
            mayBeThanos = stores.isPresent();
            stores.ifPresent(it -> it.requireUpFor(window, server));
        }
    }

    @Override
    public void readForInstants(Selector selector, Window window, List<Instant> instants, SeriesSink sink) {
        String subject = selector.metric() + " for " + window;
        Selector narrowed = selector.and(matchers);
        AtomicBoolean isRead = new AtomicBoolean(true);
        readInParts(
                subject,
                narrowed,
                window,
                part -> isRead.set(isRead.get() && readRemotely(subject, narrowed, part, sink)));
        if (!isRead.get()) {
            probe(window);
            try {
                ranges.readCurrent(subject, narrowed, instants, configuration(), sink);
            } catch (ErrorResponse error) {
                throw server.failure(subject, error);
            }
            requireStoresUp(window);
        }
    }

    private void readInParts(String subject, Object requestKey, Window window, WindowSplitter.Read read) {
        try {
            splitter.read(requestKey, window, read);
        } catch (ErrorResponse error) {
            throw server.failure(subject, error);
        }
    }

    @Override
    public Labels externalLabels() {
        return configuration().externalLabels().labels();
    }

    @Override
    public Optional<Duration> retention() {
        return queries.retention();
    }

    /** Returns false if the samples must be read another way. The sink may then get some twice, which is harmless. */
    private boolean readRemotely(String subject, Selector selector, Window window, SeriesSink sink)
            throws ErrorResponse {
        if (path == Prometheus.ReadPath.RANGE_SELECTORS || fellBack.get()) {
            return false;
        }
        try {
            return remote.read(subject, selector, window, sink);
        } catch (ErrorResponse error) {
            if (rulesOutOtherPaths(error, remote.hasWorked() && error.status != 200)) {
                throw error;
            }
            if (path == Prometheus.ReadPath.REMOTE_READ) {
                throw new SourceException(
                        server + " cannot be read by remote read: " + error.getMessage()
                                + ". Let it use range selectors (Prometheus.Builder.readPath).",
                        error);
            }
            if (remote.hasWorked() && !configuration().hidesStaleMarkers()) {
                throw new SourceException(
                        "Remote read from " + server + " failed part-way: " + error.getMessage()
                                + ". It does not show its external labels, so the rest cannot be read another way."
                                + " Try again, or read by range selectors (Prometheus.Builder.readPath).",
                        error);
            }
            if (!fellBack.getAndSet(true)) {
                LOG.info("Reading {} without remote read, as that fails: {}", server, error.getMessage());
            }
            return false;
        }
    }

    /** Reads VictoriaMetrics' export, and returns false like {@link #readRemotely}. A real Prometheus has no export. */
    private boolean export(String subject, Selector selector, Window window, SeriesSink sink) throws ErrorResponse {
        if (!fellBack.get() || lacksExport || configuration().hidesStaleMarkers()) {
            return false;
        }
        try {
            queries.export(subject, selector, window, sink);
            hasExported = true;
            return true;
        } catch (ErrorResponse error) {
            if (rulesOutOtherPaths(error, hasExported)) {
                throw error;
            }
            lacksExport = true;
            LOG.debug("Reading {} by range selectors, as export fails: {}", server, error.getMessage());
            return false;
        }
    }

    /** If a path has worked and now fails, the server is in trouble, and a heavier path would make that worse. */
    private static boolean rulesOutOtherPaths(ErrorResponse error, boolean hasWorked) {
        return hasWorked || error.isTooLarge() || error.asksToBackOff();
    }

    private synchronized ServerConfig configuration() {
        if (configuration == null) {
            configuration = queries.configuration()
                    .or(this::configurationAfterHealthCheck)
                    .orElse(ServerConfig.UNKNOWN);
        }
        return configuration;
    }

    /** Asks again after a request that succeeds, so that a transient error is not mistaken for having no external labels. */
    private Optional<ServerConfig> configurationAfterHealthCheck() {
        valuesOf(Selector.NAME_LABEL, List.of(Selector.of("up")), Window.of(now.minusSeconds(1), now));
        return queries.configuration();
    }

    @Override
    public Set<String> labelValues(String label, List<Selector> selectors, Window window) {
        Set<String> values = valuesOf(
                label,
                selectors.stream().map(selector -> selector.and(matchers)).toList(),
                window);
        if (values.isEmpty() && !remote.hasWorked()) {
            requireStoresUp(window);
        }
        return values;
    }

    private Set<String> valuesOf(String label, List<Selector> selectors, Window window) {
        probe(window);
        return index.values(label, selectors, window);
    }

    @Override
    public boolean rebasesCounters() {
        return server.isGoogle();
    }

    @Override
    public Set<String> hiddenLabelValues(String label, List<Selector> selectors, Window window) {
        List<Selector> hidden = matchers.stream()
                // A matcher on a scraper's label only chooses among copies of a series, so it hides nothing.
                .filter(matcher -> !DcgmDialect.SCRAPER_LABELS.contains(matcher.name()))
                .flatMap(matcher -> selectors.stream().map(selector -> selector.and(List.of(matcher.negated()))))
                .toList();
        return hidden.isEmpty() ? Set.of() : valuesOf(label, hidden, window);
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
        threads.stop();
    }

    @Override
    public String toString() {
        return server + (givenMatchers.isEmpty() ? "" : " matching " + givenMatchers);
    }
}
