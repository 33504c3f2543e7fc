package io.gpuaas.adapter.kubernetes;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuaas.adapter.kubernetes.recorder.ClusterWatch;
import io.gpuaas.adapter.kubernetes.recorder.Exporters;
import io.gpuaas.adapter.kubernetes.recorder.FolderLock;
import io.gpuaas.adapter.kubernetes.recorder.RecorderMeter;
import io.gpuaas.adapter.prometheus.Scraper;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.metrics.stream.Workers;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.store.FolderStore;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.text.Texts;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a folder of ledgers without a Prometheus. It watches the API server, scrapes the exporters, and writes to the
 * ledgers at each interval. Time that it missed, such as its own downtime, is recorded as estimated or unobserved.
 * Thread-safe.
 *
 * <pre>{@code
 * try (Recorder recorder = Recorder.builder(client, Path.of("ledgers")).start()) {
 *     ...
 * }
 * }</pre>
 */
public final class Recorder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Recorder.class);
    private static final Duration MIN_INTERVAL = Duration.ofMillis(100);
    private static final Duration MAX_INTERVAL = Duration.ofMinutes(2);

    /** Time for a watch to deliver its pending events, and the pause before a broken watch is retried. */
    private static final Duration SETTLE_TIME = Duration.ofMillis(500);

    /** Ledgers stay this far behind, since Kubernetes truncates times to seconds and so may backdate a new event. */
    private static final Duration LAG = Duration.ofMillis(1500);

    private final Clock clock;
    private final Duration interval;
    private final Optional<FolderLock> lock;
    private final Exporters exporters;
    private final ClusterWatch watch;
    private final RecorderMeter meter;
    private final Semaphore wakeUps = new Semaphore(0);
    private final Thread thread = new Thread(this::run, "gpuaas-recorder");
    private volatile boolean isClosing;
    private volatile @Nullable Throwable writeFailure;
    private volatile @Nullable RuntimeException watchFailure;

    private Recorder(Builder builder) {
        this.clock = builder.clock;
        this.interval = builder.interval;
        this.lock = builder.store instanceof FolderStore folder
                ? Optional.of(new FolderLock(folder.path(), builder.cluster))
                : Optional.empty();
        this.exporters = new Exporters(
                builder.scraper, builder.meter, builder.clock, builder.exporterNamespace, builder.exporters);
        this.watch = new ClusterWatch(builder.client, builder.clock, interval, exporters, wakeUps::release);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((dead, cause) -> writeFailure = cause);
        try {
            LOG.info("Listing the cluster at {}", builder.client.getMasterUrl());
            watch.confirm();
            this.meter = new RecorderMeter(builder.store, builder.cluster, builder.meter, watch, exporters);
        } catch (RuntimeException e) {
            release();
            throw e;
        }
        LOG.info("Recording to {}, with {}.", builder.store, Texts.count(exporters.count(), "exporter"));
    }

    /** The caller closes the client. It needs only list and watch permissions. */
    public static Builder builder(KubernetesClient client, Path folder) {
        return builder(client, FolderStore.at(folder));
    }

    /** Records into any store. Only a folder keeps a second recorder of the cluster out, so elsewhere run one replica. */
    public static Builder builder(KubernetesClient client, Store store) {
        return new Builder(client, store);
    }

    /** The time up to which the folder is complete. It is one or two intervals behind, unless something fails. */
    public Instant recordedUntil() {
        return Instant.ofEpochMilli(meter.writtenUntil());
    }

    /** Why the recorder cannot watch or write at present, if it cannot. It keeps retrying. */
    public Optional<String> problem() {
        return failure()
                .map(it -> it instanceof SourceException || it instanceof BadInputException
                        ? it.getMessage()
                        : it.toString());
    }

    private Optional<Throwable> failure() {
        return Optional.ofNullable(writeFailure).or(() -> Optional.ofNullable(watchFailure));
    }

    /** Waits until the recorder is closed or dies of an error, such as running out of memory, or until the timeout. */
    public void awaitStop(Duration timeout) throws InterruptedException {
        thread.join(Math.max(1, timeout.toMillis()));
    }

    private void run() {
        try {
            exporters.scrape();
            for (boolean isLast = false; !isLast; ) {
                if (wakeUps.tryAcquire(interval.toMillis(), TimeUnit.MILLISECONDS) && !isClosing) {
                    Thread.sleep(Math.min(SETTLE_TIME.toMillis(), interval.toMillis()));
                }
                isLast = isClosing;
                confirm();
                exporters.scrape();
                write(clock.millis() - LAG.toMillis());
            }
            Thread.sleep(SETTLE_TIME.toMillis());
            if (watch.settle() && watchFailure == null) {
                watchFailure = new SourceException("The cluster cannot be watched, as a watch broke at the end.");
            }
            write(Long.MAX_VALUE);
        } catch (InterruptedException e) {
            writeFailure = new SourceException("It was interrupted.", e);
            Thread.currentThread().interrupt();
        } finally {
            release();
        }
    }

    private void confirm() {
        try {
            watch.confirm();
            if (watchFailure != null) {
                LOG.info("The API server is watched again.");
            }
            watchFailure = null;
        } catch (RuntimeException e) {
            if (!e.toString().equals(String.valueOf(watchFailure))) {
                LOG.warn("{} It is tried again every {}.", e.getMessage(), Texts.duration(interval));
            }
            watchFailure = e;
        }
    }

    /** If the write fails, the data stays in memory for the next attempt. */
    private void write(long limit) {
        try {
            meter.write(limit);
            writeFailure = null;
        } catch (RuntimeException e) {
            if (writeFailure == null) {
                LOG.error("Nothing is booked since {}: {}", recordedUntil(), e.getMessage());
                LOG.debug("The cause", e);
            }
            writeFailure = e;
        }
    }

    private void release() {
        watch.stop();
        exporters.close();
        lock.ifPresent(FolderLock::close);
    }

    /**
     * Writes everything up to now, and stops every thread and watch.
     *
     * @throws SourceException if the last period could not be watched or written, or the call is interrupted before
     *     that
     */
    @Override
    public void close() {
        isClosing = true;
        wakeUps.release();
        try {
            thread.join();
        } catch (InterruptedException e) {
            thread.interrupt();
            Workers.awaitEnd(List.of(thread));
            Thread.currentThread().interrupt();
        }
        failure().ifPresent(cause -> {
            throw new SourceException(
                    "Nothing was booked after " + recordedUntil() + ": "
                            + problem().orElse(""),
                    cause);
        });
    }

    /** Says what to record, and how often. */
    public static final class Builder {
        private final KubernetesClient client;
        private final Store store;
        private final List<String> exporters = new ArrayList<>();
        private String exporterNamespace = "gpu-operator";
        private String cluster = "";
        private Duration interval = Duration.ofSeconds(30);
        private Scraper scraper = Scraper.standard();
        private Meter meter = Meter.standard();
        private Clock clock = Clock.systemUTC();

        private Builder(KubernetesClient client, Store store) {
            this.client = client;
            this.store = store;
        }

        /** Names the cluster in the ledgers. Clusters that share a folder need a name each. */
        public Builder cluster(String name) {
            this.cluster = name.strip();
            return this;
        }

        /** How often the recorder scrapes, renews its watches and writes. The default is 30 seconds, and the limit 2 minutes. */
        public Builder interval(Duration interval) {
            if (interval.compareTo(MIN_INTERVAL) < 0 || interval.compareTo(MAX_INTERVAL) > 0) {
                throw new BadInputException("The interval must be from 100ms to 2m, not " + Texts.duration(interval));
            }
            this.interval = interval;
            return this;
        }

        /** The namespace of dcgm-exporter's pods, by default {@code gpu-operator}. Keep tenants out of it. */
        public Builder exporterNamespace(String namespace) {
            this.exporterNamespace = namespace;
            return this;
        }

        /** Adds an exporter to scrape. This turns off the discovery of exporter pods. */
        public Builder exporter(String url) {
            exporters.add(url);
            return this;
        }

        /** How to reach the exporters, where they need credentials or a CA. */
        public Builder scraper(Scraper scraper) {
            this.scraper = scraper;
            return this;
        }

        /** The meter whose settings apply, such as MIG slices and exporter pods. */
        public Builder meter(Meter meter) {
            this.meter = meter;
            return this;
        }

        /** The clock that timestamps deletions and scrapes. It must agree with the cluster's clocks. */
        public Builder clock(Clock clock) {
            this.clock = clock;
            return this;
        }

        /**
         * Lists the cluster once, and then records in a daemon thread.
         *
         * @throws SourceException if the API server cannot be watched
         * @throws BadInputException if another recorder keeps this cluster in this folder
         */
        public Recorder start() {
            Recorder recorder = new Recorder(this);

            recorder.thread.start();
            return recorder;
        }
    }
}
