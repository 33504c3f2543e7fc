package io.gpuaas.adapter.kubernetes.recorder;

import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.gpuaas.adapter.kubernetes.objects.ObjectFields;
import io.gpuaas.adapter.kubernetes.objects.ObjectHistory;
import io.gpuaas.adapter.prometheus.Scraper;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.scrape.Sample;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.metrics.stream.Workers;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Finds and scrapes the dcgm-exporters, and keeps their samples until they are in a ledger. Thread-safe. */
public final class Exporters implements AutoCloseable {

    private static final int DEFAULT_PORT = 9400;
    private static final int THREADS = 16;

    /** Nothing is written while the API server is unreachable, so without this limit samples would pile up. */
    private static final long MAX_SAMPLE_AGE_MILLIS = Duration.ofHours(1).toMillis();

    /** The node is "" where only the URL is known. */
    private record Target(String url, String node) {}

    private record Reading(long time, List<Sample> samples) {}

    private final Scraper scraper;
    private final Meter meter;
    private final Clock clock;
    private final String namespace;
    private final List<Target> given;
    private final Map<String, Target> found = new HashMap<>();
    private final Map<Target, Deque<Reading>> readings = new HashMap<>();
    private final Map<Target, Future<?>> scrapes = new HashMap<>();
    private final Set<Target> failing = ConcurrentHashMap.newKeySet();
    private final Workers threads = new Workers("gpuaas-recorder-scrape", THREADS);

    public Exporters(Scraper scraper, Meter meter, Clock clock, String namespace, List<String> urls) {
        this.meter = meter;
        this.scraper = scraper;
        this.clock = clock;
        this.namespace = namespace;
        this.given = urls.stream().distinct().map(url -> new Target(url, "")).toList();
    }

    /** Only exporters in one namespace are trusted, since an exporter's labels decide who is billed. */
    synchronized void observe(Pod pod) {
        Labels labels = ObjectFields.labels(pod);
        boolean isExporter = given.isEmpty()
                && namespace.equals(ObjectFields.metadata(pod).getNamespace())
                && Stream.of("app", "app_kubernetes_io_name")
                        .anyMatch(name -> labels.getOrEmpty(name).endsWith("dcgm-exporter"));
        String address = isExporter
                        && pod.getStatus() != null
                        && "Running".equals(pod.getStatus().getPhase())
                ? pod.getStatus().getPodIP()
                : null;
        if (address == null) {
            deleted(pod);
            return;
        }
        int port = ObjectFields.list(pod.getSpec().getContainers()).stream()
                .flatMap(container -> ObjectFields.list(container.getPorts()).stream())
                .filter(it -> "metrics".equals(it.getName()))
                .mapToInt(ContainerPort::getContainerPort)
                .findFirst()
                .orElse(DEFAULT_PORT);
        String url = "http://" + (address.contains(":") ? "[" + address + "]" : address) + ":" + port;
        found.put(ObjectHistory.keyOf(pod), new Target(url, pod.getSpec().getNodeName()));
    }

    synchronized void deleted(HasMetadata object) {
        found.remove(ObjectHistory.keyOf(object));
    }

    synchronized void keepOnly(Set<String> keys) {
        found.keySet().retainAll(keys);
    }

    public synchronized int count() {
        return given.size() + found.size();
    }

    /** Starts a scrape of each exporter, unless its previous scrape is still running. */
    public synchronized void scrape() {
        scrapes.values().removeIf(Future::isDone);
        Stream.concat(given.stream(), found.values().stream())
                .forEach(target -> scrapes.computeIfAbsent(target, key -> threads.submit(() -> scrape(target))));
    }

    private void scrape(Target target) {
        try {
            Scrape page = scraper.scrape(target.url());
            List<Sample> samples =
                    Lists.concat(DcgmGauge.dcgmNames(), meter.dialects().metricsOfAccelerators()).stream()
                            .flatMap(name -> page.samples(name).stream())
                            .map(sample -> Sample.of(sample.metric(), labelsOf(sample, target), sample.value()))
                            .toList();
            if (samples.isEmpty()) {
                throw new SourceException(
                        page.source() + " has none of dcgm-exporter's gauges, nor those of another known exporter.");
            }
            // Reject a page that cannot be metered here, or it would later fail the ledger of all exporters.
            meter.project(
                    List.of(Scrape.of(page.source(), samples)), Window.of(Instant.EPOCH, Instant.ofEpochSecond(1)));
            keep(target, new Reading(clock.millis(), samples));
            failing.remove(target);
        } catch (SourceException | BadInputException e) {
            if (failing.add(target) && !threads.isStopped()) {
                ClusterWatch.LOG.warn("An exporter gives no activity for now: {}", e.getMessage());
            }
        }
    }

    private static Labels labelsOf(Sample sample, Target target) {
        return target.node().isEmpty()
                ? sample.labels()
                : sample.labels().with(DcgmDialect.HOST_LABELS.get(0), target.node());
    }

    private synchronized void keep(Target target, Reading reading) {
        Deque<Reading> own = readings.computeIfAbsent(target, key -> new ArrayDeque<>());
        own.add(reading);
        own.removeIf(old -> old.time() < reading.time() - MAX_SAMPLE_AGE_MILLIS);
    }

    synchronized SampleSource samples() {
        RecordedSamples samples = new RecordedSamples(clock);
        readings.values().stream().flatMap(Deque::stream).forEach(reading -> {
            Instant time = Instant.ofEpochMilli(reading.time());
            reading.samples().forEach(it -> samples.add(it.metric(), it.labels(), time, it.value()));
        });
        return samples;
    }

    /** Keeps each exporter's last scrape for a day, since only that shows the cards of a node with no GPU labels. */
    synchronized void forgetBefore(long time) {
        for (Deque<Reading> own : readings.values()) {
            while (!own.isEmpty() && own.element().time() < (own.size() == 1 ? time - Span.DAY : time)) {
                own.remove();
            }
        }
        readings.values().removeIf(Deque::isEmpty);
        failing.removeIf(target -> !given.contains(target) && !found.containsValue(target));
    }

    @Override
    public void close() {
        threads.stop();
    }
}
