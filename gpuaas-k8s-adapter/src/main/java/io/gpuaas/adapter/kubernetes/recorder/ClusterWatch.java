package io.gpuaas.adapter.kubernetes.recorder;

import io.fabric8.kubernetes.api.model.APIGroup;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.gpuaas.adapter.kubernetes.objects.ApiCalls;
import io.gpuaas.adapter.kubernetes.objects.ObjectFields;
import io.gpuaas.adapter.kubernetes.objects.ObjectHistory;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.metrics.stream.Workers;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.time.Span;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps an {@link ObjectHistory} up to date from an API server, and tracks the periods for which it is complete. Only
 * the recorder's thread drives it, but events arrive on the client's threads.
 *
 * <p>It uses no informer, since informers recover from a broken watch silently, which loses the times of deletions.
 */
public final class ClusterWatch implements ObjectWatch.Listener {
    /** Named after the public class, so that one logger setting covers the whole recorder. */
    static final Logger LOG = LoggerFactory.getLogger("io.gpuaas.adapter.kubernetes.Recorder");

    private static final String DRA = "resource.k8s.io";

    /** How late a renewal may be. Events are timestamped on arrival, so this also bounds the error in their times. */
    private static final long GRACE_MILLIS = Duration.ofSeconds(10).toMillis();

    private final long maxDelayMillis;
    private final KubernetesClient client;
    private final Clock clock;
    private final Exporters exporters;
    private final Runnable onBreak;
    private final ObjectHistory history = new ObjectHistory();
    private final List<Span> watched = new ArrayList<>();
    private List<ObjectWatch<?>> watches = List.of();
    private boolean isBroken = true;
    private long renewedAt;

    public ClusterWatch(
            KubernetesClient client, Clock clock, Duration interval, Exporters exporters, Runnable onBreak) {
        this.maxDelayMillis = interval.toMillis() + GRACE_MILLIS;
        this.client = client.newClient(
                        new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
                                .withWatchReconnectLimit(0)
                                .withRequestRetryBackoffLimit(0)
                                .build())
                .adapt(KubernetesClient.class);
        this.clock = clock;
        this.exporters = exporters;
        this.onBreak = onBreak;
    }

    /**
     * Renews the watches, after listing everything again if one broke. A server may reject a watch just after opening
     * it, so a renewal counts as confirmed only at the next call.
     */
    public void confirm() {
        try {
            boolean mustList = settle();
            if (mustList) {
                list();
            }
            long time = clock.millis();
            renewInTime();
            synchronized (this) {
                if (mustList) {
                    watched.add(new Span(time, time));
                }
                breakIfStalled(clock.millis());
                renewedAt = time;
            }
        } catch (RuntimeException e) {
            synchronized (this) {
                isBroken = true;
            }
            throw e instanceof KubernetesClientException refusal ? failure("", refusal) : e;
        }
    }

    /** The client would wait for ever on a connection that has stalled. */
    private void renewInTime() {
        Workers thread = new Workers("gpuaas-recorder-watch", 1);
        try {
            thread.submit(() -> watches.forEach(this::renew)).get(GRACE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        } catch (InterruptedException | TimeoutException e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new SourceException("The API server at " + client.getMasterUrl() + " does not answer in time.", e);
        } finally {
            thread.stop();
        }
    }

    private void renew(ObjectWatch<?> watch) {
        try {
            watch.renew();
        } catch (KubernetesClientException e) {
            throw failure(" for " + watch.resource, e);
        }
    }

    /** After the process or the network has paused, events arrive late and their times are unknown. */
    private void breakIfStalled(long time) {
        if (time > renewedAt + maxDelayMillis) {
            onBroken();
        }
    }

    /** Marks the time up to the last renewal as watched, unless a watch has broken. Returns true if one has. */
    public synchronized boolean settle() {
        if (!isBroken) {
            watched.add(new Span(watched.remove(watched.size() - 1).start(), renewedAt));
            breakIfStalled(clock.millis());
        }
        return isBroken;
    }

    private void list() {
        stop();
        watches = watches();
        long confirmedUntil = watched.isEmpty() ? ObjectFields.EARLIEST : confirmedUntil();
        long start = clock.millis();
        Set<String> listed = new HashSet<>();
        for (ObjectWatch<?> watch : watches) {
            watch.list(object -> {
                listed.add(ObjectHistory.keyOf(object));
                // One timestamp makes a node and its slices one state, which also applies to earlier times.
                take(object, object instanceof Pod ? clock.millis() : start, confirmedUntil);
            });
        }
        synchronized (this) {
            history.keepOnly(listed, confirmedUntil, clock.millis());
            exporters.keepOnly(listed);
            isBroken = false;
            renewedAt = clock.millis();
        }
    }

    private List<ObjectWatch<?>> watches() {
        List<ObjectWatch<?>> all = new ArrayList<>();
        all.add(new ObjectWatch<>("nodes", client.nodes(), null, this));
        all.add(new ObjectWatch<>("namespaces", client.namespaces(), null, this));
        all.add(new ObjectWatch<>("pods", client.pods().inAnyNamespace(), "spec.nodeName!=", this));
        APIGroup dra = client.getApiGroup(DRA);
        for (String kind : dra == null ? List.<String>of() : List.of(ObjectHistory.SLICE, ObjectHistory.CLAIM)) {
            ResourceDefinitionContext type = new ResourceDefinitionContext.Builder()
                    .withGroup(DRA)
                    .withVersion(
                            Objects.requireNonNull(dra).getPreferredVersion().getVersion())
                    .withKind(kind)
                    .withPlural(kind.toLowerCase(Locale.ROOT) + "s")
                    .withNamespaced(kind.equals(ObjectHistory.CLAIM))
                    .build();
            all.add(new ObjectWatch<>(
                    type.getPlural(), client.genericKubernetesResources(type).inAnyNamespace(), null, this));
        }
        return all;
    }

    private synchronized void take(HasMetadata object, long time, long confirmedUntil) {
        try {
            history.observe(object, time, confirmedUntil);
        } catch (BadInputException e) {
            LOG.error("An object cannot be read, and is left out: {}", e.getMessage());
        }
        if (object instanceof Pod pod) {
            exporters.observe(pod);
        }
    }

    @Override
    public void changed(HasMetadata object, boolean isDeleted) {
        long time = clock.millis();
        synchronized (this) {
            breakIfStalled(time);
            if (isBroken) {
                return;
            }
            take(object, time, time);
            if (isDeleted) {
                history.deleted(object, time);
                exporters.deleted(object);
            }
        }
    }

    @Override
    public synchronized void onBroken() {
        if (!isBroken) {
            LOG.warn("A watch broke or stalled. The time until all is listed again is marked as not seen.");
            isBroken = true;
            onBreak.run();
        }
    }

    /** The end of the latest period in which no event was missed. */
    synchronized long confirmedUntil() {
        return watched.get(watched.size() - 1).end();
    }

    /** The start of the latest period in which no event was missed. */
    synchronized long watchedSince() {
        return watched.get(watched.size() - 1).start();
    }

    synchronized List<NodeHistory> nodes() {
        List<Span> complete = watched.stream().filter(span -> !span.isEmpty()).toList();
        return history.nodes(complete, complete);
    }

    synchronized void forgetBefore(long time) {
        history.forgetBefore(time);
        watched.subList(0, watched.size() - 1).removeIf(span -> span.end() < time - Span.DAY);
    }

    public void stop() {
        watches.forEach(ObjectWatch::stop);
    }

    private SourceException failure(String doing, KubernetesClientException e) {
        return new SourceException(
                "The API server at " + client.getMasterUrl() + " cannot be watched" + doing + ": "
                        + ApiCalls.causeOf(e)
                        + (e.getCode() == 403
                                ? " The recorder needs to list and watch nodes, namespaces, pods, resourceclaims and resourceslices."
                                : ""),
                e);
    }
}
