package io.gpuaas.allocation.queue;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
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
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Workloads in queues as time passes. One thread uses it, and {@link QueueState} and {@link Replay} hide it. */
final class Engine {
    private static final Duration LONGEST = Duration.ofDays(3660);

    /** Hears of each run as it ends, and gives back how much of it was not lost. */
    interface Runs {
        long ended(Entry entry, long now);
    }

    final Quotas quotas;

    /** All that wait or run, oldest first. */
    final Set<Entry> entries = new LinkedHashSet<>();

    final List<Preemption> preemptions = new ArrayList<>();
    final List<Entry> timedOut = new ArrayList<>();
    final SortedSet<String> circling = new TreeSet<>();
    long now;

    private final Runs runs;
    private final Map<Lane, Scheduler> schedulers = new LinkedHashMap<>();
    private final Set<Scheduler> unsettled = new LinkedHashSet<>();
    private final NavigableSet<Entry> byEnd =
            new TreeSet<>(Comparator.comparingLong(Entry::endsAt).thenComparingLong(it -> it.age));
    private long ages;
    private long turns;

    Engine(QueueSet set, long now, List<Entry> present, Set<String> optionalResources, Runs runs) {
        this.quotas = new Quotas(
                set,
                present.stream().flatMap(it -> it.held == null ? Stream.empty() : it.held.keySet().stream()),
                optionalResources);
        this.now = now;
        this.runs = runs;
        for (List<Lane> tree : quotas.trees) {
            Scheduler scheduler = new Scheduler(tree, this);
            tree.forEach(lane -> schedulers.put(lane, scheduler));
        }
        present.stream().map(Entry::copy).forEach(this::restore);
    }

    static long millis(String what, Duration duration) {
        if (duration.isNegative() || duration.compareTo(LONGEST) > 0) {
            throw new BadInputException(what + " must be from zero to ten years");
        }
        return duration.toMillis();
    }

    private void restore(Entry entry) {
        entries.add(entry);
        ages = Math.max(ages, entry.age + 1);
        turns = Math.max(turns, entry.turn + 1);
        if (entry.held == null) {
            enqueue(entry);
            return;
        }
        Lane lane = laneHolding(entry);
        hold(entry, lane, quotas.useOf(entry.held));
        if (entry.isEvicted || lane.queue.stopPolicy() == ClusterQueue.StopPolicy.HOLD_AND_DRAIN) {
            touch(lane).evict(entry, lane);
        }
    }

    private Lane laneHolding(Entry entry) {
        return quotas.lane(entry.clusterQueue)
                .orElseThrow(
                        () -> new BadInputException(Texts.excerpt(entry.name()) + " holds quota of the ClusterQueue "
                                + Texts.excerpt(entry.clusterQueue) + ", which is not among the queues"));
    }

    /** Empty if it waits outside any queue. */
    Optional<Lane> laneAwaited(Entry entry) {
        return quotas.laneOf(entry.workload.queue()).filter(lane -> !quotas.isHeld(entry.workload.queue()));
    }

    private Scheduler touch(Lane lane) {
        Scheduler scheduler = Objects.requireNonNull(schedulers.get(lane));
        unsettled.add(scheduler);
        return scheduler;
    }

    private void enqueue(Entry entry) {
        laneAwaited(entry).ifPresent(lane -> {
            lane.add(entry);
            touch(lane);
        });
    }

    Entry submit(Workload workload) {
        Entry entry = new Entry(workload, ages++, now);
        entries.add(entry);
        enqueue(entry);
        return entry;
    }

    void finish(Entry entry) {
        entries.remove(entry);
        if (entry.held != null) {
            vacate(entry);
        } else {
            laneAwaited(entry).ifPresent(lane -> {
                lane.remove(entry);
                touch(lane).wakeSoon();
            });
        }
    }

    void wake(Predicate<Lane> which) {
        schedulers.keySet().stream().filter(which).forEach(lane -> touch(lane).wakeSoon());
    }

    void admit(Entry entry, Lane lane, Use use) {
        lane.remove(entry);
        entry.held = quotas.amountsOf(use);
        entry.clusterQueue = lane.queue.name();
        entry.turn = turns++;
        entry.waited = now - entry.since;
        entry.since = now;
        hold(entry, lane, use);
    }

    private void hold(Entry entry, Lane lane, Use use) {
        entry.use = use;
        lane.hold(entry);
        byEnd.add(entry);
    }

    void preempted(VictimSearch.Victim victim, Entry by) {
        preemptions.add(ImmutablePreemption.builder()
                .workload(victim.entry().name())
                .by(by.name())
                .reason(victim.reason())
                .build());
    }

    private void vacate(Entry entry) {
        Lane lane = laneHolding(entry);
        lane.vacate(entry);
        byEnd.remove(entry);
        touch(lane).forget(entry);
        touch(lane).wakeSoon();
        entry.workLeft -= runs.ended(entry, now);
        entry.timeLeft -= now - entry.since;
        entry.since = now;
        entry.held = null;
        entry.isEvicted = false;
    }

    /** A victim goes, and waits again unless its time is up. */
    void release(Entry entry) {
        vacate(entry);
        if (entry.timeLeft > 0) {
            enqueue(entry);
        } else {
            entries.remove(entry);
            timedOut.add(entry);
        }
    }

    void settle() {
        while (!unsettled.isEmpty()) {
            Scheduler next = unsettled.iterator().next();
            next.settle();
            unsettled.remove(next);
        }
    }

    /** Ends each run whose work is done or whose time is up by then, in order. */
    void advanceTo(long time) {
        settle();
        while (!byEnd.isEmpty() && byEnd.first().endsAt() <= time) {
            now = Math.max(now, byEnd.first().endsAt());
            while (!byEnd.isEmpty() && byEnd.first().endsAt() <= now) {
                Entry entry = Objects.requireNonNull(byEnd.pollFirst());
                if (entry.workLeft <= entry.timeLeft) {
                    finish(entry);
                } else {
                    touch(laneHolding(entry)).evict(entry, laneHolding(entry));
                }
            }
            settle();
        }
        now = time;
    }

    List<Entry> freeze() {
        schedulers.keySet().forEach(Lane::markParked);
        return entries.stream().map(Entry::frozen).toList();
    }

    Optional<Finding> circleFinding() {
        return Optional.of(circling)
                .filter(it -> !it.isEmpty())
                .map(
                        names -> Finding.of(
                                Finding.Code.PREEMPTION_LOOP,
                                "These preempt workloads that are then admitted again before them, without end: "
                                        + Texts.some(names.stream()
                                                .map(Texts::excerpt)
                                                .toList()) + ". The model stopped them.",
                                "Kueue may circle here too. It does when a StrictFIFO head borrows what a preemption has just freed, and the victim then reclaims it."));
    }
}
