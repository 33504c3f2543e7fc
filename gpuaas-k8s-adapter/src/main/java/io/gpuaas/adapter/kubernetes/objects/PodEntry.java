package io.gpuaas.adapter.kubernetes.objects;

import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.ValueHistory;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The history of one pod that may hold GPUs. */
final class PodEntry {
    /** Kubernetes truncates times to seconds, so the next pod may seem to be bound this long before this one ended. */
    private static final long ROUNDING_MILLIS = 2000;

    /** How long an exporter may keep reporting a pod after it finished, or after it was deleted while running. */
    private static final long AFTER_FINISH = Span.DAY;

    private static final long AFTER_DELETION = Duration.ofMinutes(5).toMillis();

    private final long boundAt;
    private final ValueHistory<Labels> labels;
    private PodState latest;
    private long seenAt;
    private long endedAt = ObjectFields.FOREVER;
    private long deletedAt = ObjectFields.FOREVER;

    /** It is dated no earlier than the pod was last known to run, as the time before that may be saved already. */
    private Optional<Lifetime.Ending> ending = Optional.empty();

    PodEntry(PodState first, long time) {
        this.boundAt = Math.min(first.boundAt(), time);
        this.labels = ValueHistory.since(time, first.labels());
        this.latest = first;
        this.seenAt = boundAt;
    }

    /** No event of this pod was missed up to {@code confirmedUntil}, which is now while the watch is unbroken. */
    void observe(PodState pod, long time, long confirmedUntil) {
        if (endedAt == ObjectFields.FOREVER) {
            labels.change(time, pod.labels());
            if (pod.isFinished()) {
                long end = pod.finishedAt()
                        .map(it -> Math.max(it, seenAt - ROUNDING_MILLIS))
                        .orElse(Math.max(seenAt, confirmedUntil));
                endedAt = Math.max(boundAt, Math.min(time, end));
                ending = Optional.of(new Lifetime.Ending(
                        seenAt == boundAt ? endedAt : Math.max(endedAt, Math.min(time, confirmedUntil)),
                        pod.outcome()));
            }
            // Keep the original fraction: editing a running pod's annotations does not change what it has on the card.
            GpuDemand before = latest.demand();
            boolean hasCard =
                    before.fraction().filter(it -> !it.groups().isEmpty()).isPresent();
            latest = hasCard ? pod.withDemand(before) : pod;
        }
        seenAt = time;
    }

    void markDeleted(long confirmedUntil) {
        deletedAt = Math.min(deletedAt, Math.max(seenAt, confirmedUntil));
        endedAt = Math.min(endedAt, deletedAt);
        ending = ending.or(() -> Optional.of(new Lifetime.Ending(endedAt, latest.outcome())));
    }

    PodState pod() {
        return latest;
    }

    /** Drops older history, and returns true if the whole entry can be dropped. */
    boolean forgetBefore(long time) {
        labels.forgetBefore(time);
        return deletedAt + AFTER_DELETION < time;
    }

    Lifetime lifetime(GpuDemand demand, ValueHistory<Labels> namespaceLabels, List<Span> watched) {
        Span held = new Span(boundAt, endedAt);
        long reportedUntil = latest.isFinished() ? deletedAt + AFTER_FINISH : endedAt + AFTER_DELETION;
        return new Lifetime(
                Lifetime.pod(latest.namespace(), latest.name(), latest.uid()),
                held,
                endedAt - ROUNDING_MILLIS,
                held.without(watched),
                Lifetime.overrulesExporter(
                        new Span(boundAt, deletedAt), new Span(boundAt - ROUNDING_MILLIS, reportedUntil), watched),
                new Lifetime.OwnerLabels(labels.copy(), namespaceLabels, true),
                demand,
                Map.of(),
                ending);
    }
}
