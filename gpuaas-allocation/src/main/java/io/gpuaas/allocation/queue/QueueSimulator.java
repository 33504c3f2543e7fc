package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.placement.Assignment;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The mutable simulation behind {@link QueueState} and {@link Replay}. Not thread-safe. */
final class QueueSimulator {
    private static final Duration MAX_DURATION = Duration.ofDays(3660);

    /** Is told when a run ends, and returns how many milliseconds of its work are kept. */
    interface RunListener {
        long ended(QueuedWorkload queued, long now);
    }

    final QuotaTrees quotas;

    /** All pending and admitted workloads, oldest first. */
    final Set<QueuedWorkload> entries = new LinkedHashSet<>();

    final List<Preemption> preemptions = new ArrayList<>();
    final List<QueuedWorkload> timedOut = new ArrayList<>();
    final PreemptionLoops loops = new PreemptionLoops();

    /**
     * Kueue retries only the cohort tree in which a workload ended, although its nodes may serve others. Those are retried at the next change
     * of any node or pod. A live cluster has such changes all the time, so over longer times they are retried at once.
     */
    boolean retriesAcrossCohorts;

    long now;

    private final RunListener listener;
    private final Map<QueueWorkloads, Scheduler> schedulers = new LinkedHashMap<>();
    private final Set<Scheduler> unsettled = new LinkedHashSet<>();
    private final NavigableSet<QueuedWorkload> byEnd =
            new TreeSet<>(Comparator.comparingLong(QueuedWorkload::endsAt).thenComparingLong(it -> it.submitOrder));
    private long submitted;
    private long admissions;

    QueueSimulator(
            QueueSet set, long now, List<QueuedWorkload> present, Set<String> optionalResources, RunListener listener) {
        this.quotas = new QuotaTrees(
                set,
                present.stream().flatMap(it -> it.held == null ? Stream.empty() : it.held.keySet().stream()),
                optionalResources);
        this.now = now;
        this.listener = listener;
        for (List<CohortTree> trees : quotas.competing()) {
            Scheduler scheduler = new Scheduler(trees, this);
            trees.forEach(tree -> tree.queues.forEach(queue -> schedulers.put(queue, scheduler)));
        }
        present.stream().map(QueuedWorkload::copy).forEach(this::restore);
    }

    static long millis(String what, Duration duration) {
        if (duration.isNegative() || duration.compareTo(MAX_DURATION) > 0) {
            throw new BadInputException(what + " must be from zero to ten years");
        }
        return duration.toMillis();
    }

    private void restore(QueuedWorkload queued) {
        entries.add(queued);
        submitted = Math.max(submitted, queued.submitOrder + 1);
        admissions = Math.max(admissions, queued.admitOrder + 1);
        if (queued.held == null) {
            enqueue(queued);
            return;
        }
        QueueWorkloads queue = admittingQueue(queued);
        queued.assignments = quotas.nodes.assignmentsOf(queued.workload, queued.placed());
        hold(queued, queue, quotas.usageOf(queued.held));
        if (queued.isEvicted || queue.spec.stopPolicy() == ClusterQueue.StopPolicy.HOLD_AND_DRAIN) {
            markUnsettled(queue).evict(queued, queue);
        }
    }

    private QueueWorkloads admittingQueue(QueuedWorkload queued) {
        return quotas.queue(queued.clusterQueue)
                .orElseThrow(
                        () -> new BadInputException(Texts.excerpt(queued.name()) + " holds quota of the ClusterQueue "
                                + Texts.excerpt(queued.clusterQueue) + ", which is not among the queues"));
    }

    /** Empty if the workload is gated, or its queue does not exist or is a stopped LocalQueue. */
    Optional<QueueWorkloads> pendingQueue(QueuedWorkload queued) {
        return quotas.queueOf(queued.workload.queue())
                .filter(queue -> !queued.workload.isGated() && !quotas.isHeld(queued.workload.queue()));
    }

    private Scheduler markUnsettled(QueueWorkloads queue) {
        Scheduler scheduler = Objects.requireNonNull(schedulers.get(queue));
        unsettled.add(scheduler);
        return scheduler;
    }

    private void enqueue(QueuedWorkload queued) {
        pendingQueue(queued).ifPresent(queue -> {
            queue.add(queued);
            markUnsettled(queue);
        });
    }

    QueuedWorkload submit(Workload workload) {
        QueuedWorkload queued = new QueuedWorkload(workload, submitted++, now);
        entries.add(queued);
        enqueue(queued);
        return queued;
    }

    Optional<QueuedWorkload> find(String name) {
        return entries.stream().filter(it -> it.name().equals(name)).findFirst();
    }

    void finish(QueuedWorkload queued) {
        entries.remove(queued);
        if (queued.held != null) {
            vacate(queued);
        } else {
            pendingQueue(queued).ifPresent(queue -> {
                queue.remove(queued);
                markUnsettled(queue).wakeSoon(queue);
            });
        }
    }

    void wake(Predicate<QueueWorkloads> which) {
        schedulers.keySet().stream()
                .filter(which)
                .forEach(queue -> markUnsettled(queue).wakeSoon(queue));
    }

    void admit(QueuedWorkload queued, QueueWorkloads queue, ResourceUsage usage, List<Assignment> assignments) {
        queue.remove(queued);
        queued.assignments = assignments;
        queued.placed = null;
        queued.held = quotas.amountsOf(usage);
        queued.clusterQueue = queue.spec.name();
        queued.admitOrder = admissions++;
        queued.waited = now - queued.since;
        queued.since = now;
        hold(queued, queue, usage);
    }

    private void hold(QueuedWorkload queued, QueueWorkloads queue, ResourceUsage usage) {
        queued.usage = usage;
        queue.hold(queued);
        byEnd.add(queued);
    }

    void preempted(Victim victim, QueuedWorkload by) {
        preemptions.add(ImmutablePreemption.builder()
                .workload(victim.queued().name())
                .by(by.name())
                .reason(victim.reason())
                .build());
    }

    private void vacate(QueuedWorkload queued) {
        QueueWorkloads queue = admittingQueue(queued);
        queue.vacate(queued);
        byEnd.remove(queued);
        markUnsettled(queue).forget(queued);
        markUnsettled(queue).wakeSoon(queue);
        queued.workLeft -= listener.ended(queued, now);
        queued.timeLeft -= now - queued.since;
        queued.since = now;
        queued.held = null;
        queued.assignments = List.of();
        queued.placed = List.of();
        queued.isEvicted = false;
    }

    /** Releases an evicted workload's quota, and requeues it unless its time limit has run out. */
    void release(QueuedWorkload queued) {
        vacate(queued);
        if (queued.timeLeft > 0) {
            enqueue(queued);
        } else {
            entries.remove(queued);
            timedOut.add(queued);
        }
    }

    void settle() {
        while (!unsettled.isEmpty()) {
            Scheduler next = unsettled.iterator().next();
            next.settle();
            unsettled.remove(next);
        }
    }

    /** Ends, in order, each run that finishes or hits its time limit by this time. */
    void advanceTo(long time) {
        QueueSet.requireModelled(quotas.set.notModelled());
        settle();
        while (!byEnd.isEmpty() && byEnd.first().endsAt() <= time) {
            now = Math.max(now, byEnd.first().endsAt());
            while (!byEnd.isEmpty() && byEnd.first().endsAt() <= now) {
                QueuedWorkload queued = Objects.requireNonNull(byEnd.pollFirst());
                if (queued.workLeft <= queued.timeLeft) {
                    finish(queued);
                } else {
                    markUnsettled(admittingQueue(queued)).evict(queued, admittingQueue(queued));
                }
            }
            settle();
        }
        now = time;
    }

    List<QueuedWorkload> freeze() {
        schedulers.keySet().forEach(QueueWorkloads::markParked);
        return entries.stream().map(QueuedWorkload::frozen).toList();
    }
}
