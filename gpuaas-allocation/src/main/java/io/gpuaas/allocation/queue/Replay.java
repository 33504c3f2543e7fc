package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.RowOrigin;
import io.gpuaas.metrics.exporter.CardResources;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A history of workloads, simulated under one set of queues until nothing more can finish. Queues start empty, an
 * admitted workload starts at once, and a victim releases its quota at once. Immutable.
 */
public final class Replay implements JsonResult {
    private final WorkloadHistory history;
    private final QueueSet queues;
    private final Map<QueuedWorkload, Outcome> outcomes = new LinkedHashMap<>();
    private final List<Finding> findings = new ArrayList<>();

    private Replay(WorkloadHistory history, QueueSet queues, long checkpointEvery) {
        QueueSet.requireModelled(history.notModelledWith(queues));
        if (history.submissions().isEmpty()) {
            throw WorkloadHistory.noneRan();
        }
        this.history = history;
        this.queues = queues;
        Map<String, CardModel> models =
                queues.flavors().stream().collect(Collectors.toMap(Flavor::name, Flavor::model));
        QueueSimulator simulator = new QueueSimulator(
                queues.inService(),
                history.window().start().toEpochMilli(),
                List.of(),
                history.optionalResources,
                (queued, now) -> ended(queued, now, checkpointEvery, models));
        simulator.retriesAcrossCohorts = true;
        for (Submission submission : history.submissions()) {
            simulator.advanceTo(submission.submitted().toEpochMilli());
            simulator.preemptions.clear();
            Workload workload = submission.workload();
            QueuedWorkload queued = simulator.submit(workload);
            queued.workLeft = submission.length().toMillis();
            Optional<String> clusterQueue =
                    simulator.quotas.queueOf(workload.queue()).map(it -> it.spec.name());
            outcomes.put(queued, new Outcome(submission, clusterQueue.orElseGet(workload.queue()::toString)));
        }
        simulator.advanceTo(QueuedWorkload.FOREVER);
        findings.addAll(history.findings());
        findings.addAll(queues.findings());
        simulator.loops.finding().ifPresent(findings::add);
        reportNeverAdmitted(PendingReasons.of(simulator));
        reportUnmatchedModels(simulator.quotas);
        reportUnusedRules();
        reportPassingStates();
    }

    /** Replays without checkpoints, so a preempted workload starts again from the beginning. */
    public static Replay of(WorkloadHistory history, QueueSet queues) {
        return new Replay(history, queues, QueuedWorkload.FOREVER);
    }

    /** Replays with checkpoints, from which a preempted workload resumes. With an interval of zero it loses nothing. */
    public static Replay of(WorkloadHistory history, QueueSet queues, Duration checkpointEvery) {
        return new Replay(
                history, queues, Math.max(1, QueueSimulator.millis("The time between checkpoints", checkpointEvery)));
    }

    private long ended(QueuedWorkload queued, long now, long checkpointEvery, Map<String, CardModel> models) {
        Outcome outcome = Objects.requireNonNull(outcomes.get(queued));
        long ran = now - queued.since;
        outcome.isFinished = ran >= queued.workLeft && !queued.isEvicted;
        outcome.isTimedOut = !outcome.isFinished && ran >= queued.timeLeft;
        outcome.preemptions += outcome.hasEnded() || ran == 0 ? 0 : 1;
        long kept = outcome.isFinished ? ran : ran - ran % checkpointEvery;
        outcome.lost += ran - kept;
        Optional<CardModel> ofFlavor = Objects.requireNonNull(queued.held).keySet().stream()
                .filter(it -> CardResources.includes(it.resource()))
                .findFirst()
                .map(it -> models.get(it.flavor()));
        outcome.runs.add(new Outcome.Run(
                queued.since - queued.waited,
                queued.since,
                now,
                queued.workload.model().or(() -> ofFlavor)));
        return kept;
    }

    private void reportPassingStates() {
        List<String> names = queues.nodes().stream()
                .filter(it -> !it.isSchedulable() || it.used().keySet().stream().anyMatch(CardResources::includes))
                .filter(it -> queues.flavors().stream()
                        .anyMatch(flavor -> flavor.topology().isPresent() && flavor.covers(it)))
                .map(it -> Texts.excerpt(it.name()))
                .toList();
        if (!names.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.PARTIAL_HISTORY,
                    "These nodes are out of service now, or have GPU pods that Kueue did not place, and the replay takes them to be free: "
                            + Texts.some(names) + ".",
                    "If they were so all the time, leave them out of the objects."));
        }
    }

    private void reportNeverAdmitted(List<Waiting> left) {
        Map<Waiting.Reason, List<Waiting>> byReason =
                left.stream().collect(Collectors.groupingBy(Waiting::reason, TreeMap::new, Collectors.toList()));
        byReason.values()
                .forEach(some -> findings.add(Finding.of(
                        Finding.Code.NEVER_ADMITTED,
                        "Never admitted, and in no wait: " + Texts.count(some.size(), "workload") + ", such as "
                                + some.get(0),
                        "The others wait less for it, so compare these quotas with care.")));
    }

    private void reportUnmatchedModels(QuotaTrees quotas) {
        List<String> unmatched = history.submissions().stream()
                .flatMap(it -> it.workload().model().stream())
                .distinct()
                .filter(model -> !quotas.hasFlavorOf(model))
                .map(it -> Texts.excerpt(it.name()))
                .sorted()
                .toList();
        if (!unmatched.isEmpty() && (queues.flavors().size() > 1 || unmatched.size() > 1)) {
            findings.add(Finding.of(
                    Finding.Code.UNMATCHED_RULE,
                    "No flavor is of " + Texts.some(unmatched) + ", so those workloads took any.",
                    "To hold them to one, give a flavor that name, or a label with that value."));
        }
    }

    /** Without this finding, a missing or misspelt column would look like a rule that never applies. */
    private void reportUnusedRules() {
        List<Workload> all =
                history.submissions().stream().map(Submission::workload).toList();
        List<String> lacking = Stream.of("cpu", "memory")
                .filter(resource -> queues.queues().stream()
                        .flatMap(it -> it.quotas().stream())
                        .anyMatch(it -> it.resource().equals(resource)))
                .filter(resource ->
                        all.stream().allMatch(it -> it.request(resource).signum() == 0))
                .collect(Collectors.toList());
        if (queues.queues().stream()
                        .anyMatch(it -> it.withinClusterQueue() == ClusterQueue.Victims.LOWER_PRIORITY
                                || it.reclaimWithinCohort() == ClusterQueue.Victims.LOWER_PRIORITY)
                && all.stream().allMatch(it -> it.priority() == 0)) {
            lacking.add("priority");
        }
        if (!lacking.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.UNMATCHED_RULE,
                    "The queues have rules for " + String.join(" and ", lacking) + ", and no workload has any.",
                    "In a usage file, the columns are cpus, memory_gib and priority."));
        }
    }

    /** The workloads as they were submitted, which a replay does not change. */
    public WorkloadHistory history() {
        return history;
    }

    /** The quotas and rules that it was run under. */
    public QueueSet queues() {
        return queues;
    }

    /** The figures over all workloads, of every queue. */
    public QueueFigures total() {
        return QueueFigures.of(List.copyOf(outcomes.values()));
    }

    /** The workloads that are still pending when all others have ended. They are left out of waits and costs. */
    public List<Submission> neverAdmitted() {
        return outcomes.values().stream()
                .filter(it -> !it.hasEnded())
                .map(it -> it.submission)
                .toList();
    }

    /** The figures of each ClusterQueue. */
    public SortedMap<String, QueueFigures> byQueue() {
        SortedMap<String, QueueFigures> figures = new TreeMap<>();
        outcomes.values().stream()
                .collect(Collectors.groupingBy(it -> it.queue))
                .forEach((queue, own) -> figures.put(queue, QueueFigures.of(own)));
        return Collections.unmodifiableSortedMap(figures);
    }

    /** Allocation (A): the GPU time held within the history's window, divided by the nominal quota. Empty with no quota. */
    public OptionalDouble allocation() {
        long end = history.window().end().toEpochMilli();
        BigDecimal held = QueueFigures.hours(
                List.copyOf(outcomes.values()),
                it -> it.runs.stream()
                        .mapToLong(run -> Math.max(0, Math.min(end, run.end()) - run.start()))
                        .sum());
        double capacity =
                queues.gpus().doubleValue() * history.window().duration().toMillis() / 3_600_000;
        return capacity == 0 ? OptionalDouble.empty() : OptionalDouble.of(held.doubleValue() / capacity);
    }

    /** When the last workload ends. */
    public Instant end() {
        return Instant.ofEpochMilli(outcomes.values().stream()
                .flatMap(it -> it.runs.stream())
                .mapToLong(Outcome.Run::end)
                .reduce(history.window().start().toEpochMilli(), Math::max));
    }

    /**
     * The waits as a ledger with the label {@code queue}, in which each workload holds what it asked for. Its bill is the
     * queueing cost. The model is the workload's own, or else its flavor's {@code nvidia.com/gpu.product} or name.
     */
    public Ledger waits() {
        return ledgerOf(run -> new Span(run.waitingSince(), run.start()));
    }

    /** The runs as a ledger like that of {@link #waits}, lost work included. Its bill is what each queue's GPU time would cost. */
    public Ledger runs() {
        return ledgerOf(run -> new Span(run.start(), run.end()));
    }

    private Ledger ledgerOf(Function<Outcome.Run, Span> timeOf) {
        HoldingTable table = new HoldingTable();
        for (Outcome outcome : outcomes.values()) {
            for (Outcome.Run run : outcome.runs) {
                Span time = timeOf.apply(run);
                if (outcome.hasEnded() && !time.isEmpty()) {
                    BigDecimal gpus = outcome.submission.workload().gpus();
                    long parts = CardShare.partsOf(gpus.min(BigDecimal.valueOf(CardShare.MAX_COUNT)));
                    Card card = Card.builder().model(run.model()).build();
                    Labels owner = Labels.of("queue", outcome.queue);
                    CardShare.ofParts(card, CardShare.State.HELD, parts, RowOrigin.USAGE)
                            .forEach(cardShare -> table.add(cardShare, owner, time.start(), time.end()));
                }
            }
        }
        Window window = Window.of(
                history.window().start(),
                Collections.max(List.of(end(), history.window().end())));
        return Ledger.of(LedgerData.of(
                table, window, MeteredPeriod.Kind.USAGE, new FindingCollector(Span.of(window)), List.of()));
    }

    /** The findings of the history, the queues and the replay itself, such as workloads that were never admitted. */
    public List<Finding> findings() {
        return List.copyOf(findings);
    }

    @Override
    public String toString() {
        QueueFigures total = total();
        return "Replay of " + Texts.count(total.workloads(), "workload") + ": mean wait "
                + total.meanWait().map(Texts::duration).orElse("unknown") + ", "
                + Texts.count(total.preemptions(), "preemption") + ", A " + Texts.percent(allocation());
    }
}
