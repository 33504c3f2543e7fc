package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.cause.Threshold;
import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds how long each of a job's cards was held before its pod could work. */
record Startups(Span window, Thresholds thresholds) {
    void find(Job job) {
        for (Pod pod : job.pods) {
            if (!pod.phases.isEmpty()) {
                List<Span> pending = pendingTimes(pod);
                pod.occupancies.forEach(occupancy -> occupancy.pending = occupancy.span.within(pending));
            }
        }
        boolean isGang = job.pods.size() > 1 && job.isTraining();
        List<Span> ofJob =
                isGang ? Span.union(job.occupancies().flatMap(occupancy -> occupancy.pending.stream())) : List.of();
        job.occupancies.forEach(occupancy -> {
            occupancy.runningSince =
                    runningSince(occupancy, isGang ? during(occupancy.span, ofJob) : occupancy.pending);
            Optional<Long> ready = readyTime(occupancy);
            occupancy.hasReadyTime = ready.isPresent();
            occupancy.startupEnd = Math.max(
                    occupancy.runningSince,
                    ready.orElseGet(() -> endOfStartup(occupancy, job.reportsTraining || isGang)));
        });
    }

    /** A job may have thousands of pods, and each was Pending once. */
    private static List<Span> during(Span span, List<Span> waits) {
        List<Span> near = HeldTime.overlapping(waits, it -> it, span.start(), span.end());
        return near.isEmpty() ? near : span.within(near);
    }

    /** Pending is a pod's first phase, so it is extended back over time in which kube-state-metrics was not scraped. */
    private List<Span> pendingTimes(Pod pod) {
        List<Span> times = new ArrayList<>();
        long since = window.start();
        for (ValueRuns.Run run : pod.phases.stream()
                .sorted(Comparator.comparing(ValueRuns.Run::span, Span.BY_START))
                .toList()) {
            if (run.value() > 0) {
                since = Math.min(since, run.span().start());
                times.add(new Span(since, run.span().end()));
            } else {
                since = Long.MAX_VALUE;
            }
        }
        return Span.joined(times, 0);
    }

    /** The ranks of a gang are bound one after another, and none can work while one is Pending. */
    private long runningSince(CardOccupancy occupancy, List<Span> waits) {
        long since = occupancy.span.start();
        for (Span wait : waits) {
            if (wait.start() <= occupancy.firstActivity
                    && wait.start() - since < thresholds.millis(Threshold.PARKED_MINUTES)) {
                // A rank that works beside a Pending peer does not wait for it.
                since = Math.min(wait.end(), occupancy.firstActivity);
            }
        }
        // The pod's own init containers may use the card while it is Pending.
        return !occupancy.pending.isEmpty() && occupancy.pending.get(0).start() <= since
                ? Math.max(since, occupancy.pending.get(0).end())
                : since;
    }

    /**
     * The pod's ready time. Its name may have been used before, so earlier occupancies' ready times are skipped. A pod
     * that was ready before this occupancy has no start-up in it.
     */
    private static Optional<Long> readyTime(CardOccupancy occupancy) {
        if (occupancy.pod.readyTimes.isEmpty()) {
            return Optional.empty();
        }
        long nameFreeSince = occupancy.pod.occupancies.stream()
                .mapToLong(other -> other.span.end())
                .filter(end -> end <= occupancy.span.start())
                .max()
                .orElse(Long.MIN_VALUE);
        return Optional.ofNullable(occupancy.pod.readyTimes.higher(nameFreeSince))
                .filter(time -> time <= occupancy.span.end());
    }

    /** Hours of running before any activity are parked time, unless the pod waited for the rest of its gang. */
    private long endOfStartup(CardOccupancy occupancy, boolean waitsForPeers) {
        long end = Math.min(occupancy.firstActivity, occupancy.span.end());
        boolean isShort = end - occupancy.runningSince < thresholds.millis(Threshold.PARKED_MINUTES);
        boolean isStarting = occupancy.firstActivity == ActivityCells.NEVER
                ? isShort && occupancy.runningSince > window.start()
                : isShort || waitsForPeers;
        return isStarting ? end : occupancy.runningSince;
    }
}
