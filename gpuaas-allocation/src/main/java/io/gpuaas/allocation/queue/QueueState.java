package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.UsableCapacity;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which workloads Kueue would admit and which would wait. Immutable: each step returns the state in which Kueue has
 * nothing left to do and all victims have released their quota.
 *
 * <pre>{@code
 * QueueState next = state.submit(Workload.of("train", "team-a", 8).withPriority(100));
 * next.waiting("train");  // empty if it starts
 * next.preempted();
 * }</pre>
 */
public final class QueueState implements JsonResult {
    private final QueueSet queues;
    private final long now;

    /** Whether {@code now} is a real timestamp, as opposed to the time since the first step. */
    private final boolean isDated;

    /** Whether no step has been taken, so that the nodes' pods are still those of the admitted workloads. */
    private final boolean isObserved;

    private final List<QueuedWorkload> entries;
    private final List<Preemption> preempted;
    private final SortedSet<String> deactivated;
    private final List<Finding> findings;

    /** Computed lazily. A race is harmless, since both threads get the same result. */
    private volatile @Nullable Map<String, Waiting> reasons;

    private QueueState(
            QueueSet queues, QueueSimulator simulator, Set<String> deactivated, boolean isDated, boolean isObserved) {
        this.isObserved = isObserved;
        this.isDated = isDated;
        this.queues = queues;
        this.now = simulator.now;
        this.entries = simulator.freeze();
        this.preempted = simulator.preemptions.stream()
                .distinct()
                .sorted(Comparator.comparing(Preemption::workload).thenComparing(Preemption::by))
                .toList();
        this.deactivated = new TreeSet<>(deactivated);
        simulator.timedOut.forEach(it -> this.deactivated.add(it.name()));
        this.findings = Lists.concat(
                queues.findings(),
                simulator.loops.finding().stream().toList(),
                queues.notModelled().stream()
                        .map(it -> Finding.of(
                                Finding.Code.NOT_MODELLED,
                                "Not modelled: " + it + ".",
                                "Workloads may wait for reasons that are not shown, and no change can be tried."))
                        .toList());
    }

    /** Empty queues. */
    public static QueueState of(QueueSet queues) {
        return of(queues, Instant.EPOCH, List.of(), List.of());
    }

    /** An observed state, with no scheduling applied yet. List workloads oldest first; those with no admission are pending. */
    public static QueueState of(QueueSet queues, Instant now, List<Workload> workloads, List<Admission> admissions) {
        Map<String, QueuedWorkload> entries = new LinkedHashMap<>();
        for (Workload workload : workloads) {
            if (entries.put(workload.name(), new QueuedWorkload(workload, entries.size(), now.toEpochMilli()))
                    != null) {
                throw duplicate(workload.name());
            }
        }
        long admitOrder = 0;
        for (Admission admission : admissions.stream()
                .sorted(Comparator.comparing(Admission::since))
                .toList()) {
            QueuedWorkload queued = Optional.ofNullable(entries.get(admission.workload()))
                    .orElseThrow(() -> unknown(admission.workload()));
            Map<FlavorResource, Long> held = new LinkedHashMap<>();
            admission
                    .usage()
                    .forEach((flavor, amounts) -> amounts.forEach((resource, amount) ->
                            held.put(new FlavorResource(flavor, resource), Amounts.units(resource, amount))));
            queued.held = held;
            queued.placed = admission.assignment();
            queued.clusterQueue = admission.clusterQueue();
            queued.since = admission.since().toEpochMilli();
            queued.isEvicted = admission.isEvicted();
            queued.admitOrder = admitOrder++;
        }
        return new QueueState(
                queues,
                simulator(queues, now.toEpochMilli(), List.copyOf(entries.values())),
                Set.of(),
                !now.equals(Instant.EPOCH),
                true);
    }

    private static QueueSimulator simulator(QueueSet queues, long now, List<QueuedWorkload> entries) {
        return new QueueSimulator(queues, now, entries, Set.of(), (queued, end) -> 0);
    }

    private static BadInputException duplicate(String name) {
        return new BadInputException("There is a workload " + Texts.excerpt(name) + " already");
    }

    private static BadInputException unknown(String name) {
        return new BadInputException("There is no workload " + Texts.excerpt(name));
    }

    /** Applies a change, then schedules until nothing more happens. */
    private QueueState step(QueueSet next, Set<String> stillDeactivated, Consumer<QueueSimulator> change) {
        QueueSimulator simulator = simulator(next, now, entries);
        change.accept(simulator);
        simulator.advanceTo(simulator.now);
        return new QueueState(next, simulator, stillDeactivated, isDated, false);
    }

    private void requireKnown(String name) {
        if (!has(name)) {
            throw unknown(name);
        }
    }

    private boolean has(String name) {
        return deactivated.contains(name)
                || entries.stream().anyMatch(it -> it.name().equals(name));
    }

    /** Submits a workload. An observed state is scheduled first, so that {@link #preempted} has only this step's victims. */
    public QueueState submit(Workload workload) {
        if (has(workload.name())) {
            throw duplicate(workload.name());
        }
        return step(queues, deactivated, simulator -> {
            simulator.advanceTo(now);
            simulator.preemptions.clear();
            simulator.submit(workload);
        });
    }

    /** Ends a workload, whether it runs, waits or was deactivated. */
    public QueueState finish(String name) {
        requireKnown(name);
        Set<String> others = new TreeSet<>(deactivated);
        others.remove(name);
        return step(queues, others, simulator -> simulator.find(name).ifPresent(simulator::finish));
    }

    /** Applies other queues. Lowering a quota evicts nothing by itself, but may let other queues reclaim. */
    public QueueState withQueues(QueueSet next) {
        Set<ClusterQueue> before = Set.copyOf(queues.queues());
        boolean isOnlyQueues = withoutClusterQueues(queues).equals(withoutClusterQueues(next));
        Set<Optional<String>> left = queues.queues().stream()
                .filter(it -> !next.queues().contains(it))
                .map(ClusterQueue::cohort)
                .filter(Optional::isPresent)
                .collect(Collectors.toSet());
        return step(
                next,
                deactivated,
                simulator -> simulator.wake(
                        queue -> !isOnlyQueues || !before.contains(queue.spec) || left.contains(queue.spec.cohort())));
    }

    private static QueueSet withoutClusterQueues(QueueSet set) {
        return QueueSet.builder()
                .from(set)
                .queues(List.of())
                .findings(List.of())
                .build();
    }

    /** Lets time pass, in which time limits run out. */
    public QueueState after(Duration time) {
        long end = now + QueueSimulator.millis("The time to wait", time);
        return step(queues, deactivated, simulator -> simulator.advanceTo(end));
    }

    /** Advances an observed state to a later time. A dump is dated by its newest event, which lags in a quiet cluster. */
    public QueueState at(Instant time) {
        return isDated && time.toEpochMilli() > now
                ? step(queues, deactivated, simulator -> simulator.advanceTo(time.toEpochMilli()))
                : this;
    }

    /** Returns the part of this state that bears on one queue: its cohort tree, and the trees that share its nodes. */
    @Internal
    public QueueState around(Queue queue) {
        if (queues.notModelled().isEmpty()) {
            return this;
        }
        QuotaTrees quotas = simulator(queues, now, entries).quotas;
        Set<String> near = quotas.competing().stream()
                .map(trees -> trees.stream().flatMap(it -> it.queues.stream()).toList())
                .filter(some -> quotas.queueOf(queue).filter(some::contains).isPresent())
                .flatMap(List::stream)
                .map(it -> it.spec.name())
                .collect(Collectors.toSet());
        Predicate<Queue> isNear = it -> Stream.concat(
                        quotas.queueOf(it).stream().map(own -> own.spec.name()),
                        Stream.of(it.name()).filter(any -> it.namespace().isEmpty()))
                .anyMatch(near::contains);
        QueueSet part = QueueSet.builder()
                .from(queues)
                .queuesOfNotModelled(Map.of())
                .queues(queues.queues().stream()
                        .filter(it -> near.contains(it.name()))
                        .toList())
                .notModelled(queues.notModelled().stream()
                        .filter(it -> Optional.ofNullable(
                                        queues.queuesOfNotModelled().get(it))
                                .map(some -> some.stream().anyMatch(isNear))
                                .orElse(true))
                        .toList())
                .build();
        List<QueuedWorkload> own = entries.stream()
                .filter(it -> it.held == null ? isNear.test(it.workload.queue()) : near.contains(it.clusterQueue))
                .toList();
        return new QueueState(part, simulator(part, now, own), deactivated, isDated, isObserved);
    }

    /** The quotas and rules that are in force in this state. */
    public QueueSet queues() {
        return queues;
    }

    /** The admitted workloads, by name. */
    public SortedMap<String, Admission> admitted() {
        SortedMap<String, Admission> admitted = new TreeMap<>();
        for (QueuedWorkload queued : entries) {
            if (queued.held != null) {
                Map<String, Map<String, BigDecimal>> usage = new TreeMap<>();
                queued.held.forEach((key, units) -> usage.computeIfAbsent(key.flavor(), it -> new TreeMap<>())
                        .put(key.resource(), Amounts.amount(key.resource(), units)));
                Instant since = Instant.ofEpochMilli(queued.since);
                admitted.put(
                        queued.name(),
                        Admission.of(queued.name(), queued.clusterQueue, usage, since, queued.isEvicted)
                                .withAssignment(queued.placed()));
            }
        }
        return Collections.unmodifiableSortedMap(admitted);
    }

    /** Oldest first, each with why it waits. */
    public List<Waiting> pending() {
        return List.copyOf(reasons().values());
    }

    private Map<String, Waiting> reasons() {
        Map<String, Waiting> known = reasons;
        if (known == null) {
            known = PendingReasons.of(simulator(queues, now, entries)).stream()
                    .collect(Collectors.toMap(
                            it -> it.workload().name(), it -> it, (one, other) -> one, LinkedHashMap::new));
            reasons = known;
        }
        return known;
    }

    /** Why a workload waits. Empty if it does not. */
    public Optional<Waiting> waiting(String name) {
        Optional<Waiting> why = Optional.ofNullable(reasons().get(name));
        if (why.isEmpty() && !has(name)) {
            throw unknown(name);
        }
        return why;
    }

    /** The wait until admission, if all workloads run to their time limits and no new ones arrive. Empty if it never ends. */
    @Internal
    public Optional<Duration> timeUntilAdmitted(String name) {
        requireKnown(name);
        List<Long> starts = new ArrayList<>();
        QueueSimulator simulator = new QueueSimulator(queues, now, entries, Set.of(), (queued, end) -> {
            if (queued.name().equals(name) && end > queued.since) {
                starts.add(queued.since);
            }
            return 0;
        });
        simulator.retriesAcrossCohorts = true;
        simulator.advanceTo(now + QueuedWorkload.FOREVER / 2);
        simulator.find(name).filter(it -> it.held != null).ifPresent(it -> starts.add(it.since));
        return starts.stream().findFirst().map(start -> Duration.ofMillis(Math.max(0, start - now)));
    }

    /** The victims of the step that gave this state, by name. One may have been admitted again. */
    public List<Preemption> preempted() {
        return preempted;
    }

    /** The workloads whose time limit ran out. */
    public SortedSet<String> deactivated() {
        return Collections.unmodifiableSortedSet(deactivated);
    }

    /** What a ClusterQueue's workloads hold, in devices, cores or bytes. */
    public BigDecimal usage(String clusterQueue, String flavor, String resource) {
        if (queues.queues().stream().noneMatch(it -> it.name().equals(clusterQueue))) {
            throw new BadInputException("There is no ClusterQueue " + Texts.excerpt(clusterQueue));
        }
        FlavorResource key = new FlavorResource(flavor, resource);
        return Amounts.amount(
                resource,
                entries.stream()
                        .filter(it -> it.clusterQueue.equals(clusterQueue))
                        .mapToLong(it -> it.held == null ? 0 : it.held.getOrDefault(key, 0L))
                        .reduce(0, Amounts::sum));
    }

    /**
     * The largest job that fits now at each level of each flavor, the narrowest level first. A flavor with no topology has only the level of
     * hosts, by its nodes' pods, and only until a step is taken.
     */
    public List<UsableCapacity> usableCapacity() {
        return queues.nodes().isEmpty()
                ? List.of()
                : Lists.concat(
                        UsableCapacities.of(simulator(queues, now, entries).quotas.nodes, queues),
                        isObserved ? UsableCapacities.withNoTopology(queues) : List.of());
    }

    /** Each ClusterQueue's share, before its weight: the largest fraction that it borrows of any resource in its cohort. */
    public SortedMap<String, Double> borrowedShares() {
        QuotaTrees quotas = simulator(queues, now, entries).quotas;
        SortedMap<String, Double> shares = new TreeMap<>();
        queues.queues()
                .forEach(it -> shares.put(
                        it.name(),
                        quotas.shares
                                        .of(quotas.queue(it.name()).orElseThrow().node)
                                        .borrowed()
                                / 1000));
        return Collections.unmodifiableSortedMap(shares);
    }

    /** The findings of the queues, and any preemption loop. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns each quota with its use, and each pending workload with its reason. */
    public String toTable() {
        return StateFormats.table(this);
    }

    /** Returns the quotas, the admitted, pending and preempted workloads, and the findings. */
    @Override
    public String toJson() {
        return StateFormats.json(this);
    }

    /** Returns the pending workloads. */
    public String toCsv() {
        return StateFormats.csv(this);
    }

    @Override
    public String toString() {
        long running = entries.stream().filter(it -> it.held != null).count();
        return "QueueState: " + running + " admitted, " + (entries.size() - running) + " pending, " + preempted.size()
                + " just preempted";
    }
}
