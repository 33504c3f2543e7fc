package io.gpuaas.cost.pipeline.metrics;

import io.gpuaas.cost.pipeline.metrics.FiveMinuteSums.Cell;
import io.gpuaas.metrics.dialect.DcgmGauge;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Accumulates the load on one stage's containers and cards, one five-minute cell at a time. */
public final class StageLoad {
    /** A throttled period has used its whole quota, so this share of throttled periods proves that much use of the limit. */
    private static final double FULL_THROTTLING = 0.8;

    /** With one worker per core, a container fills its CPU limit but is seldom throttled. */
    private static final double FULL_USE = 0.9;

    /** Throttling in this share of the periods shows that a limit is within reach. */
    private static final double MIN_THROTTLING = 0.01;

    private static final double FULL_ACTIVITY = 0.9;

    /** The kubelet's CFS period is 100 ms. The kernel counts only those in which a container ran. */
    private static final double PERIODS_PER_SECOND = 10;

    /** A container with a smaller share of the stage's CPU time is a sidecar, so it may lack a limit. */
    private static final double MAX_SIDECAR_SHARE = 0.1;

    /** A shorter time is only a burst, unless it is half of the observed time. */
    private static final long MIN_SUSTAINED_SECONDS = 900;

    record Container(String cluster, String namespace, String pod, String name) {}

    /** A card's mean activity in a cell, from 0 to 1. */
    record Activity(String gauge, double mean, int seconds) {}

    private final Optional<Double> coresPerPod;
    private final Map<String, Double> throttledByName = new HashMap<>();
    private final Map<String, Double> periodsByName = new HashMap<>();
    private final Map<String, Double> usedByName = new HashMap<>();
    private final Set<String> fullNames = new TreeSet<>();
    private final Set<String> gauges = new TreeSet<>();
    private double coreSeconds;
    private double unlimitedCoreSeconds;
    private long cpuSeconds;
    private long throttlingSeconds;
    private long throttledSeconds;
    private long oneCoreSeconds;
    private long allCoresSeconds;
    private long podSeconds;
    private double activeCardSeconds;
    private long cardSeconds;
    private long gpuSeconds;
    private long busySeconds;
    private int impossible;

    StageLoad(Optional<Double> coresPerPod) {
        this.coresPerPod = coresPerPod;
    }

    void addCpu(Map<Container, Cell> usage, Map<Container, Cell> periods, Map<Container, Cell> throttled) {
        Map<String, Double> hit = new HashMap<>();
        Map<String, Double> possible = new HashMap<>();
        Set<Container> limited = new HashSet<>();
        periods.forEach((container, all) -> {
            Cell some = throttled.get(container);
            if (some != null && some.seconds() > 0 && all.amount > 0) {
                double count = Math.min(all.amount, some.amount * all.seconds() / some.seconds());
                limited.add(container);
                throttledByName.merge(container.name(), count, Double::sum);
                periodsByName.merge(container.name(), all.amount, Double::sum);
                hit.merge(container.name(), count, Double::sum);
            }
            possible.merge(container.name(), Math.max(all.amount, PERIODS_PER_SECOND * all.seconds()), Double::sum);
        });
        throttlingSeconds += seconds(periods.values());
        boolean usesAllCores = addPods(usage);
        List<String> full = hit.entrySet().stream()
                .filter(it -> it.getValue()
                        >= (usesAllCores && it.getKey().equals(busiest(usage)) ? MIN_THROTTLING : FULL_THROTTLING)
                                * possible.getOrDefault(it.getKey(), 0.0))
                .map(Map.Entry::getKey)
                .toList();
        fullNames.addAll(full);
        if (!full.isEmpty()) {
            throttledSeconds += seconds(periods.values());
        }
        usage.forEach((container, used) -> {
            coreSeconds += used.amount;
            usedByName.merge(container.name(), used.amount, Double::sum);
            unlimitedCoreSeconds += limited.contains(container) ? 0 : used.amount;
        });
        cpuSeconds += seconds(usage.values());
        if (usage.values().stream().anyMatch(it -> Math.abs(it.amount - it.seconds()) < 0.05 * it.seconds())) {
            oneCoreSeconds += seconds(usage.values());
        }
    }

    /** Returns whether the main containers used about the stated cores. Using more shows that those are not a limit. */
    private boolean addPods(Map<Container, Cell> usage) {
        Map<List<String>, List<Cell>> pods = new HashMap<>();
        usage.forEach((container, used) -> pods.computeIfAbsent(
                        List.of(container.cluster(), container.namespace(), container.pod()), it -> new ArrayList<>())
                .add(used));
        podSeconds += pods.values().stream().mapToLong(StageLoad::seconds).sum();
        if (usage.isEmpty()) {
            return false;
        }
        String name = busiest(usage);
        List<Cell> main = usage.entrySet().stream()
                .filter(it -> it.getKey().name().equals(name))
                .map(Map.Entry::getValue)
                .toList();
        double used = main.stream().mapToDouble(it -> it.amount).sum()
                / main.stream().mapToDouble(Cell::seconds).sum();
        boolean usesAll = coresPerPod
                .filter(cores -> Math.abs(used / cores - 1) <= 1 - FULL_USE)
                .isPresent();
        allCoresSeconds += usesAll ? seconds(usage.values()) : 0;
        return usesAll;
    }

    private static String busiest(Map<Container, Cell> usage) {
        Map<String, Double> used = new TreeMap<>();
        usage.forEach((container, cell) -> used.merge(container.name(), cell.amount, Double::sum));
        return Collections.max(used.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    void addGpu(Collection<Activity> cards) {
        double active =
                cards.stream().mapToDouble(it -> it.mean() * it.seconds()).sum();
        long all = cards.stream().mapToLong(Activity::seconds).sum();
        int seconds = cards.stream().mapToInt(Activity::seconds).max().orElse(0);
        cards.forEach(it -> gauges.add(it.gauge()));
        activeCardSeconds += active;
        cardSeconds += all;
        gpuSeconds += seconds;
        busySeconds += active >= FULL_ACTIVITY * all ? seconds : 0;
    }

    void addImpossible(int samples) {
        impossible += samples;
    }

    private static int seconds(Collection<Cell> cells) {
        BitSet seen = new BitSet();
        cells.forEach(it -> seen.or(it.seen));
        return seen.cardinality();
    }

    private static boolean isSustained(long seconds, long of) {
        return seconds > 0 && seconds >= Math.min(MIN_SUSTAINED_SECONDS, of / 2);
    }

    private static Optional<Double> ratio(double part, long whole) {
        return whole > 0 ? Optional.of(part / whole) : Optional.empty();
    }

    public Optional<Double> cores() {
        return ratio(coreSeconds, cpuSeconds);
    }

    /** The mean number of pods running at once. */
    public Optional<Double> pods() {
        return ratio((double) podSeconds, cpuSeconds);
    }

    /** The throttled share of the most throttled container, so that quiet sidecars do not dilute it. */
    public Optional<Double> throttling() {
        return periodsByName.entrySet().stream()
                .map(it -> throttledByName.getOrDefault(it.getKey(), 0.0) / it.getValue())
                .max(Double::compare);
    }

    public Optional<Double> activity() {
        return ratio(activeCardSeconds, cardSeconds);
    }

    public Optional<String> gauge() {
        return gauges.size() > 1 ? Optional.of("mixed") : gauges.stream().findFirst();
    }

    public boolean hasOnlySmActive() {
        return gauges.equals(Set.of(DcgmGauge.SM_ACTIVE.name()));
    }

    public boolean isThrottled() {
        return isSustained(throttledSeconds, throttlingSeconds);
    }

    /** A container that ran at its limit, other than the one that does most of the stage's work. */
    public Optional<String> fullSidecar() {
        double most = usedByName.values().stream().max(Double::compare).orElse(0.0);
        return fullNames.stream()
                .filter(it -> usedByName.getOrDefault(it, 0.0) < most)
                .findFirst();
    }

    public boolean isBusy() {
        return isSustained(busySeconds, gpuSeconds);
    }

    public boolean staysAtOneCore() {
        return isSustained(oneCoreSeconds, cpuSeconds);
    }

    public boolean staysAtItsCores() {
        return isSustained(allCoresSeconds, cpuSeconds);
    }

    /** Whether a shortage of CPU would have shown as throttling. */
    public boolean showsThrottling() {
        return !periodsByName.isEmpty() && unlimitedCoreSeconds <= MAX_SIDECAR_SHARE * coreSeconds;
    }

    public long throttledSeconds() {
        return throttledSeconds;
    }

    public long busySeconds() {
        return busySeconds;
    }

    public long cpuSeconds() {
        return cpuSeconds;
    }

    public long seenSeconds() {
        return Math.max(Math.max(cpuSeconds, throttlingSeconds), gpuSeconds);
    }

    public int impossible() {
        return impossible;
    }
}
