package io.gpuaas.allocation.meter.kube;

import io.gpuaas.allocation.meter.lifecycle.Container;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.ValueHistory;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.SampleRun;
import io.gpuaas.metrics.stream.SampleRuns;
import io.gpuaas.metrics.stream.ScrapedPeriod;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** The kube-state-metrics series of one pod, and the lifetimes derived from them. */
final class PodSeries {

    /** The memory or the cores that a scheduler's own series show for a container. */
    record Granted(String container, Container.Grant grant) {}

    record OtherRequest(String container, boolean isCpu, double amount) {}

    /** What applies to all pods of a cluster. */
    record Setting(
            Gaps gaps,
            long defaultInterval,
            List<Span> watched,
            boolean hasPhases,
            boolean hasReservations,
            ClusterSeries.Context context) {
        /** Whether something seen on both sides of a gap is assumed present throughout. A long gap must be a source outage. */
        boolean canBridge(Span gap) {
            return gap.length() <= gaps.maxSilence()
                    || (gap.length() <= gaps.maxOutage() && Span.totalLength(gap.within(watched)) <= gaps.maxGap());
        }

        List<ScrapedPeriod> scraped(Collection<? extends SampleRun<?>> runs) {
            return ScrapedPeriod.of(runs, gaps, defaultInterval);
        }
    }

    final ListedPod listing;
    final SampleRuns<Boolean> isFinished;
    final SampleRuns<Long> scheduledAt;
    final SampleRuns<Long> startedAt;
    final SampleRuns<Long> completedAt;
    final SampleRuns<Labels> labels;
    final Set<String> sidecars = new HashSet<>();
    final SampleRuns<Labels> jobDetails;
    final SampleRuns<Long> deletedAt;
    final SampleRuns<OtherRequest> cpuAndMemory;

    boolean hasFailed;
    boolean wasPreempted;
    private final ListedPod.Key key;
    private final Setting setting;

    PodSeries(ListedPod listing, Setting setting) {
        this.listing = listing;
        this.key = listing.key();
        this.setting = setting;
        this.isFinished = new SampleRuns<>(setting.gaps());
        this.scheduledAt = new SampleRuns<>(setting.gaps());
        this.startedAt = new SampleRuns<>(setting.gaps());
        this.completedAt = new SampleRuns<>(setting.gaps());
        this.labels = new SampleRuns<>(setting.gaps());
        this.jobDetails = new SampleRuns<>(setting.gaps());
        this.cpuAndMemory = new SampleRuns<>(setting.gaps());
        this.deletedAt = new SampleRuns<>(setting.gaps());
    }

    /** Without a UID these may be the series of several pods, of which only some have that time. */
    boolean lacksScheduledTime() {
        boolean lacks = key.uid().isEmpty();
        for (SampleRun<?> run : listing.requests()) {
            lacks |= latest(scheduledAt, run.span()).isEmpty();
        }
        return lacks;
    }

    /** A pod that has succeeded never fails, but another with its name may. */
    boolean mayHaveFailed() {
        return key.uid().isEmpty() || finishedRuns().isEmpty();
    }

    boolean hasNotSucceeded() {
        return hasFailed || finishedRuns().isEmpty();
    }

    boolean mayHaveFinished() {
        return !setting.hasPhases() || !finishedRuns().isEmpty();
    }

    boolean hasInitRequests() {
        return listing.requests().stream().anyMatch(run -> run.value().isInit());
    }

    /** Passes each lifetime to {@code out}, with its node's name. */
    void lifetimes(
            PodDemands demands,
            ValueHistory<Labels> namespaceLabels,
            List<SampleRun<Granted>> grants,
            BiConsumer<String, Lifetime> out) {
        List<SampleRun<ListedPod.Request>> rest = listing.requests();
        while (!rest.isEmpty()) {
            String node = rest.get(0).value().node();
            List<SampleRun<ListedPod.Request>> runs = new ArrayList<>(1);
            List<SampleRun<ListedPod.Request>> elsewhere = new ArrayList<>(0);
            for (SampleRun<ListedPod.Request> run : rest) {
                (run.value().node().equals(node) ? runs : elsewhere).add(run);
            }
            long earliest = Long.MIN_VALUE;
            for (List<ScrapedPeriod> life : lives(setting.scraped(runs))) {
                out.accept(node, lifetime(life, earliest, runs, demands, namespaceLabels, grants));
                earliest = life.get(life.size() - 1).until();
            }
            rest = elsewhere;
        }
    }

    /** Without a UID, a name that returns after finishing, or after being seen to be gone, is a new pod. */
    private List<List<ScrapedPeriod>> lives(List<ScrapedPeriod> scraped) {
        boolean hasUid = !key.uid().isEmpty();
        List<ScrapedPeriod> finishes = hasUid ? List.of() : setting.scraped(finishedRuns());
        List<List<ScrapedPeriod>> lives = new ArrayList<>();
        ScrapedPeriod previous = null;
        for (ScrapedPeriod next : scraped) {
            Span gap = previous == null ? null : new Span(previous.until(), next.first());
            if (gap == null
                    || !setting.canBridge(gap)
                    || (!hasUid && !gap.within(setting.watched()).isEmpty())) {
                lives.add(new ArrayList<>());
            }
            long first = next.first();
            for (ScrapedPeriod finish : finishes) {
                if (finish.until() > first && finish.until() <= next.last()) {
                    lives.get(lives.size() - 1).add(new ScrapedPeriod(first, finish.last(), finish.until()));
                    lives.add(new ArrayList<>());
                    first = finish.until();
                }
            }
            lives.get(lives.size() - 1).add(new ScrapedPeriod(first, next.last(), next.until()));
            previous = next;
        }
        return lives;
    }

    /** A completion time also appears when only some containers have ended, so it is used only if phases are missing. */
    private List<? extends SampleRun<?>> finishedRuns() {
        if (!setting.hasPhases()) {
            return completedAt.all();
        }
        List<SampleRun<Boolean>> finished = new ArrayList<>(isFinished.all());
        finished.removeIf(run -> !run.value());
        return finished;
    }

    private Lifetime lifetime(
            List<ScrapedPeriod> life,
            long earliest,
            List<SampleRun<ListedPod.Request>> runs,
            PodDemands demands,
            ValueHistory<Labels> namespaceLabels,
            List<SampleRun<Granted>> grants) {
        ScrapedPeriod last = life.get(life.size() - 1);
        Span listed = new Span(life.get(0).first(), last.until());
        long start = Math.max(earliest, startOf(listed));
        List<? extends SampleRun<?>> finished = runsIn(finishedRuns(), listed);
        OptionalLong seenFinished = finished.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(finished.get(0).first());
        long end = seenFinished.isPresent()
                ? Math.max(start, endOf(life, listed, seenFinished.getAsLong(), start))
                : listed.end();
        List<Span> unseen = new Span(start, end).without(ScrapedPeriod.spans(life));
        if (!unseen.isEmpty()
                && unseen.get(0).start() == start
                && listed.start() - start <= setting.gaps().maxGap()) {
            unseen.remove(0);
        }
        // A force-deleted pod may keep running, so only a finished pod is sure to have released its GPUs.
        long overrulesUntil = seenFinished.isPresent()
                ? listed.end() + setting.gaps().maxSilence()
                : end + setting.gaps().maxGap();
        List<SampleRun<Labels>> ownLabels = runsIn(labels.all(), listed);
        return new Lifetime(
                demands.identity(key),
                new Span(start, end),
                seenFinished.isEmpty()
                        ? last.last()
                        : latest(completedAt, listed).isPresent() ? end : seenRunning(seenFinished.getAsLong(), start),
                List.copyOf(unseen),
                Lifetime.overrulesExporter(
                        new Span(start, listed.end()),
                        new Span(start - setting.gaps().maxGap(), overrulesUntil),
                        setting.watched()),
                demands.labels(
                        ownLabels,
                        LabelNames.orElse(firstValues(jobDetails.all(), listed), requested(listed)),
                        namespaceLabels),
                demands.of(
                        key,
                        new PodDemands.Spec(
                                valuesIn(runs, listed),
                                sidecars,
                                valuesIn(grants, listed),
                                firstValues(ownLabels, listed),
                                firstValues(listing.annotations(), listed),
                                listing.hasClaim())),
                Map.of(),
                outcome(listed, seenFinished).map(it -> new Lifetime.Ending(end, it)));
    }

    /** A pod that is deleted while it runs may pass through Failed. One that vanishes with its source may still run. */
    private Optional<JobDetails.Outcome> outcome(Span listed, OptionalLong seenFinished) {
        Span after = new Span(listed.end(), listed.end() + 2 * setting.defaultInterval());
        if (!setting.context().readsJobDetails()
                || !setting.hasPhases()
                || key.uid().isEmpty()
                || (seenFinished.isEmpty() && !after.without(setting.watched()).isEmpty())) {
            return Optional.empty();
        }
        if (!hasNotSucceeded()) {
            return Optional.of(JobDetails.Outcome.SUCCEEDED);
        }
        boolean wasDeleted = seenFinished.isEmpty()
                || deletedAt.all().stream().anyMatch(run -> run.first() <= seenFinished.getAsLong());
        return Optional.of(
                wasPreempted
                        ? JobDetails.Outcome.PREEMPTED
                        : wasDeleted ? JobDetails.Outcome.CANCELLED : JobDetails.Outcome.FAILED);
    }

    /** What its containers first requested. With no such series it may have requested nothing, or they may be dropped. */
    private Labels requested(Span listed) {
        Map<List<Object>, OtherRequest> first = new HashMap<>();
        valuesIn(cpuAndMemory.all(), listed).forEach(it -> first.putIfAbsent(List.of(it.container, it.isCpu), it));
        Map<Boolean, Double> sums = first.values().stream()
                .collect(
                        Collectors.partitioningBy(OtherRequest::isCpu, Collectors.summingDouble(OtherRequest::amount)));
        return first.isEmpty()
                ? Labels.of()
                : JobDetails.ofRequests(sums.getOrDefault(true, 0.0), sums.getOrDefault(false, 0.0));
    }

    private static <R extends SampleRun<?>> List<R> runsIn(List<R> runs, Span listed) {
        List<R> within = new ArrayList<>(runs.size());
        for (R run : runs) {
            if (run.isIn(listed)) {
                within.add(run);
            }
        }
        return within;
    }

    private static <T> List<T> valuesIn(List<SampleRun<T>> runs, Span listed) {
        List<T> values = new ArrayList<>(runs.size());
        for (SampleRun<T> run : runsIn(runs, listed)) {
            values.add(run.value());
        }
        return values;
    }

    /** The first value of each name. An owner can edit a running pod, but that does not change its allocation. */
    private static Labels firstValues(List<SampleRun<Labels>> runs, Span listed) {
        Labels first = Labels.of();
        for (Labels labels : valuesIn(runs, listed)) {
            first = LabelNames.orElse(first, labels);
        }
        return first;
    }

    /** The time of binding, but not before kube-state-metrics first ran, since other pods are unknown until then too. */
    private long startOf(Span listed) {
        long bound =
                latest(scheduledAt, listed).or(() -> latest(startedAt, listed)).orElse(listed.start());
        long watchedSince = listed.start();
        long earliest = listed.start() - setting.gaps().maxSilence();
        List<Span> watched = setting.watched();
        for (int i = watched.size() - 1; i >= 0; i--) {
            Span span = watched.get(i);
            if (span.start() <= listed.start()
                    && watchedSince - span.end() <= setting.gaps().maxOutage()) {
                // A pod that appears as an outage ends may have been bound at any time during it.
                earliest = listed.start() - watchedSince <= setting.gaps().maxGap()
                        ? Math.min(earliest, span.end())
                        : earliest;
                watchedSince = span.start();
            }
        }
        return Math.min(listed.start(), Math.max(bound, Math.max(watchedSince, earliest)));
    }

    private long endOf(List<ScrapedPeriod> life, Span listed, long seenFinished, long start) {
        Optional<Long> completed = latest(completedAt, listed);
        if (completed.isEmpty()) {
            return life.stream()
                    .filter(scraped -> scraped.first() < seenFinished)
                    .mapToLong(scraped -> Math.min(scraped.until(), seenFinished))
                    .max()
                    .orElse(start);
        }
        // The scheduler keeps the GPUs until the phase changes, which may be a little after the containers end.
        return Math.min(seenFinished, Math.max(completed.get(), seenRunning(seenFinished, start)));
    }

    private long seenRunning(long seenFinished, long start) {
        long last = Long.MIN_VALUE;
        for (SampleRun<Boolean> run : isFinished.all()) {
            last = !run.value() && run.last() < seenFinished ? Math.max(last, run.last()) : last;
        }
        return last == Long.MIN_VALUE ? start : last;
    }

    private static Optional<Long> latest(SampleRuns<Long> times, Span listed) {
        List<Long> values = valuesIn(times.all(), listed);
        return values.isEmpty() ? Optional.empty() : Optional.of(Collections.max(values));
    }
}
