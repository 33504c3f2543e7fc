package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Workloads as they were submitted, to {@link Replay} under other quotas. Immutable. */
public final class WorkloadHistory {
    final Set<String> optionalResources;

    private final List<Submission> submissions;
    private final List<Finding> findings;
    private final Window window;

    private final List<Submission> pending;

    /** The features of its workloads that the model lacks. */
    private final List<String> notModelled;

    private WorkloadHistory(
            List<Submission> submissions,
            List<Finding> findings,
            Set<String> optionalResources,
            List<Submission> pending,
            List<String> notModelled) {
        this.pending = List.copyOf(pending);
        this.notModelled = List.copyOf(notModelled);
        this.submissions = submissions.stream()
                .sorted(Comparator.comparing(Submission::submitted))
                .toList();
        this.findings = List.copyOf(findings);
        this.optionalResources = optionalResources;
        List<Submission> dated = submissions.isEmpty() ? pending : submissions;
        Instant end = dated.stream()
                .map(it -> it.start().orElse(it.submitted()).plus(it.length()))
                .max(Comparator.naturalOrder())
                .orElseThrow(WorkloadHistory::noneRan);
        Instant start =
                Collections.min(dated.stream().map(Submission::submitted).toList());
        QueueSimulator.millis("The time that a history covers", Duration.between(start, end));
        this.window = Window.of(start, Collections.max(List.of(end, start.plusMillis(1))));
    }

    static BadInputException noneRan() {
        return new BadInputException("The history has no workload that ran.");
    }

    /** Workloads that were submitted at one moment keep their order. */
    public static WorkloadHistory of(List<Submission> submissions) {
        return of(submissions, 0, 0);
    }

    /**
     * As {@link #of(List)}, for a history that was exported while jobs were active. Each count above zero adds a
     * finding.
     *
     * @param neverRan how many more workloads there were, which had not run
     * @param stillRunning how many of the submissions had not ended
     */
    public static WorkloadHistory of(List<Submission> submissions, int neverRan, int stillRunning) {
        return of(submissions, neverRan, stillRunning, List.of());
    }

    /** The same with the workloads that still wait, each as if it started when the history ends. They are not replayed. */
    @Internal
    public static WorkloadHistory of(
            List<Submission> submissions, int neverRan, int stillRunning, List<Submission> pending) {
        List<Finding> findings = new ArrayList<>();
        if (neverRan > 0) {
            findings.add(Finding.of(
                    Finding.Code.PARTIAL_HISTORY,
                    "Left out of replays: " + Texts.count(neverRan, "workload")
                            + " that had not run, and whose length is not known.",
                    "Real demand was higher, so waits may be too short."));
        }
        if (stillRunning > 0) {
            findings.add(Finding.of(
                    Finding.Code.PARTIAL_HISTORY,
                    "Replayed for only as long as they had run: " + Texts.count(stillRunning, "workload")
                            + " that had not ended.",
                    "Waits near the history's end may be too short."));
        }
        return new WorkloadHistory(submissions, findings, Set.of(), pending, List.of());
    }

    /** Returns a copy with other submissions, for example filtered ones, and with the same findings. */
    @Internal
    public WorkloadHistory withSubmissions(List<Submission> others) {
        return new WorkloadHistory(others, findings, optionalResources, pending, notModelled);
    }

    /** Returns a copy in which every workload asks for this topology for its GPU pods, to see what that would cost in waits. */
    public WorkloadHistory withTopology(TopologyRequest request) {
        return withTopology(request, any -> true);
    }

    /** Returns a copy in which the chosen workloads ask for this topology for their GPU pods. */
    public WorkloadHistory withTopology(TopologyRequest request, Predicate<Workload> which) {
        return withSubmissions(submissions.stream()
                .<Submission>map(it -> which.test(it.workload())
                        ? ImmutableSubmission.builder()
                                .from(it)
                                .workload(it.workload().withTopology(request))
                                .build()
                        : it)
                .toList());
    }

    /** Names features of the workloads that the model lacks, so that a replay is refused. */
    @Internal
    public WorkloadHistory withNotModelled(List<String> features) {
        return new WorkloadHistory(submissions, findings, optionalResources, pending, features);
    }

    /** The workloads whose wait was recorded, those that still wait included. Each has a start. */
    @Internal
    public List<Submission> waits() {
        return Stream.concat(submissions.stream(), pending.stream())
                .filter(it -> it.start().isPresent())
                .toList();
    }

    /** What keeps its waits in a window from being known in full. */
    @Internal
    public List<Finding> findingsOnWaits(Window period) {
        List<Finding> all = new ArrayList<>();
        String advice = "Stranded time, time lost to quota and the queueing cost may be too low.";
        pending.stream()
                .flatMap(it -> it.start().stream())
                .findFirst()
                .filter(period.end()::isAfter)
                .ifPresent(last -> all.add(Finding.of(
                        Finding.Code.PARTIAL_HISTORY,
                        "The wait of " + Texts.count(pending.size(), "pending workload") + " is counted only until "
                                + last + ", the last time in Kueue's objects and nodes.",
                        advice)));
        long unknown = submissions.stream()
                .filter(it -> it.start().isEmpty()
                        && !it.submitted().isBefore(period.start())
                        && it.submitted().isBefore(period.end()))
                .count();
        if (unknown > 0) {
            all.add(Finding.of(
                    Finding.Code.PARTIAL_HISTORY,
                    "The waits of " + Texts.count(unknown, "workload") + " are not known, as after an eviction.",
                    advice));
        }
        notModelled.stream()
                .filter(it -> it.contains("topologyRequest"))
                .forEach(it -> all.add(Finding.of(
                        Finding.Code.NOT_MODELLED,
                        "Not modelled: " + it + ".",
                        "Time that is stranded for those may pass for quota.")));
        return all;
    }

    /** The settings of these queues and the features of this history that the model lacks. With any, a replay is refused. */
    @Internal
    public List<String> notModelledWith(QueueSet queues) {
        return Stream.concat(queues.notModelled().stream(), notModelled.stream())
                .distinct()
                .toList();
    }

    /**
     * Reads the GPU jobs of {@code sacct --parsable2}, which must list {@code Submit}. A column such as {@code partition}
     * or {@code account} names each job's queue.
     */
    public static WorkloadHistory readSacct(Path file, ZoneId zone, String queueColumn) {
        return SacctHistory.read(file, zone, columnOf(queueColumn)).notFromKueue();
    }

    /** Reads a usage file that has a {@code submit} column. It may have {@code name}, {@code priority}, {@code pods}, {@code topology}, {@code cpus} and {@code memory_gib}. */
    public static WorkloadHistory readUsage(Path file, ZoneId zone, String queueColumn) {
        return UsageHistory.read(file, zone, columnOf(queueColumn)).notFromKueue();
    }

    private static String columnOf(String typed) {
        return typed.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", "_");
    }

    /** Kueue never admits a request for a resource with no quota, but these jobs were not written with Kueue in mind. */
    private WorkloadHistory notFromKueue() {
        return new WorkloadHistory(submissions, findings, Set.of("cpu", "memory"), pending, notModelled);
    }

    /** Oldest first. */
    public List<Submission> submissions() {
        return submissions;
    }

    /** From the first submission to the last recorded end. */
    public Window window() {
        return window;
    }

    /** What the history leaves out, or knows only in part. */
    public List<Finding> findings() {
        return findings;
    }

    @Override
    public String toString() {
        return "WorkloadHistory " + window + ": " + Texts.count(submissions.size(), "workload");
    }
}
