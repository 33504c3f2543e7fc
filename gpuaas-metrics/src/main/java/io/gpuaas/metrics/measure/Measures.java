package io.gpuaas.metrics.measure;

import io.gpuaas.metrics.promql.Recorded;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;

/**
 * The recording rules and alerts of a GPU platform. Pass one to a {@link Calculator} to get its value.
 *
 * <p>GPUs are counted in physical cards: a MIG instance is a share of one, and pods on the same device split it.
 * Duplicate series count once. The fleet's figures are 0 for an empty cluster, which {@link #cards} distinguishes from
 * an idle one.
 */
public final class Measures {
    private final MeasureSettings settings;
    private final RuleList defined = new RuleList();
    private final FleetMeasures fleet;
    private final HealthMeasures health;
    private final QueueMeasures queues;
    private final ServingMeasures serving;

    private Measures(MeasureSettings settings) {
        LabelNumbers numbers = new LabelNumbers(settings.migSlices(), settings.dialects());
        OtherDevices others = new OtherDevices(settings, numbers);
        Devices devices = new Devices(settings, numbers, others);
        this.settings = settings;
        this.fleet = new FleetMeasures(settings, defined, devices, new KubeState(settings, numbers, others));
        this.health = new HealthMeasures(settings, defined, devices, others);
        this.queues = new QueueMeasures(settings, defined);
        this.serving = new ServingMeasures(settings, defined);
    }

    /** With every setting at its default. */
    public static Measures standard() {
        return of(MeasureSettings.builder().build());
    }

    /** With these label names and thresholds. */
    public static Measures of(MeasureSettings settings) {
        return new Measures(settings);
    }

    /** The label names and thresholds that these rules were made with. */
    public MeasureSettings settings() {
        return settings;
    }

    /** The allocatable cards, according to kube-state-metrics. */
    public Measure<OptionalDouble> allocatableCards() {
        return fleet.allocatable;
    }

    /** The cards that the containers of Running pods request, according to kube-state-metrics. */
    public Measure<OptionalDouble> requestedCards() {
        return fleet.requested;
    }

    /** Requested over allocatable cards. */
    public Measure<OptionalDouble> requestedRatio() {
        return fleet.requestedRatio;
    }

    /** The cards that the exporters report. */
    public Measure<OptionalDouble> cards() {
        return fleet.cards;
    }

    /** Allocation (A): the fraction of the {@link #cards} that workloads hold. */
    public Measure<OptionalDouble> allocation() {
        return fleet.allocation;
    }

    /** Utilization (U): the mean activity of held cards. It is 0 if none is held, and empty if none has a gauge. */
    public Measure<OptionalDouble> utilization() {
        return fleet.utilization;
    }

    /** Effective utilization (E): A x U, plus any work on cards that nobody holds. */
    public Measure<OptionalDouble> effective() {
        return fleet.effective;
    }

    /** The cards that each team holds: by dcgm-exporter, or by kube-state-metrics if the exporter names no holder. */
    public Measure<SortedMap<String, Double>> cardsByTeam() {
        return fleet.cardsByTeam;
    }

    /** As {@link #cardsByTeam}. Kueue's queues are named {@code namespace/name}. */
    public Measure<SortedMap<String, Double>> cardsByQueue() {
        return fleet.cardsByQueue;
    }

    /** Utilization (U) for each team: the mean activity of its measured cards, from 0 to 1. */
    public Measure<SortedMap<String, Double>> utilizationByTeam() {
        return fleet.utilizationByTeam;
    }

    /** As {@link #utilizationByTeam}. Kueue's queues are named {@code namespace/name}. */
    public Measure<SortedMap<String, Double>> utilizationByQueue() {
        return fleet.utilizationByQueue;
    }

    /** The held cards by the gauge that measures them. With several, {@link #utilization} is a mix of unlike figures. */
    public Measure<SortedMap<String, Double>> cardsByGauge() {
        return fleet.cardsByGauge;
    }

    /** Usage over nominal quota, by cluster queue and then resource. It is over 1 for a queue that borrows. */
    public Measure<SortedMap<String, SortedMap<String, Double>>> quotaUsage() {
        return queues.quotaUsage;
    }

    /** In seconds, by model, over 5 minutes. A model with no requests is absent. */
    public Measure<SortedMap<String, Double>> timeToFirstTokenP95() {
        return serving.timeToFirstToken;
    }

    /** Output tokens per second, by model, over 5 minutes. */
    public Measure<SortedMap<String, Double>> tokenRate() {
        return serving.tokenRate;
    }

    /** {@code GpuXidError} for a new XID that pages. It clears by itself, although the gauge keeps the code. */
    public Alert pagedXid() {
        return health.pagedXid;
    }

    /** {@code GpuXidError} for any other new XID. */
    public Alert otherXid() {
        return health.otherXid;
    }

    /** {@code KueueQueueDepthHigh}. */
    public Alert queueDepthHigh() {
        return queues.depthHigh;
    }

    /** {@code InferenceTTFTP95High}. */
    public Alert timeToFirstTokenHigh() {
        return serving.slowFirstToken;
    }

    /** {@code GatewayBypassed}. It never fires without both a gateway and an engine. */
    public Alert gatewayBypassed() {
        return serving.bypassed;
    }

    /** {@code GpuAllocatedButIdle}, by the mean activity of all the cards that a pod or Slurm job holds. */
    public Alert allocatedButIdle() {
        return fleet.idle;
    }

    /** Every alert. Two of them are named {@code GpuXidError}. */
    public List<Alert> alerts() {
        return List.of(
                pagedXid(),
                otherXid(),
                queueDepthHigh(),
                timeToFirstTokenHigh(),
                gatewayBypassed(),
                allocatedButIdle());
    }

    /**
     * Every recording rule, in dependency order. Those named {@code platform:} are for people and dashboards. Those
     * named {@code gpuaas:} are intermediate results, and may change in any release.
     */
    public List<Measure<Map<Labels, Double>>> recordingRules() {
        Set<Recorded> rules = new LinkedHashSet<>();
        defined.all.forEach(rule -> rule.addRecordedParts(rules));
        alerts().forEach(alert -> alert.condition.addRecordedParts(rules));
        return rules.stream().map(Measure::of).toList();
    }

    /** The recording rule of this name, such as one that only the dashboard shows. */
    public Measure<Map<Labels, Double>> named(String name) {
        List<Measure<Map<Labels, Double>>> rules = recordingRules();
        return rules.stream()
                .filter(rule -> rule.name().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        new BadInputException("No recording rule is named '" + Texts.excerpt(name) + "'. There are: "
                                + rules.stream()
                                        .map(Measure::name)
                                        .filter(it -> it.startsWith("platform:"))
                                        .collect(Collectors.joining(", "))));
    }

    @Override
    public String toString() {
        return "Measures: " + recordingRules().size() + " recording rules and " + alerts().size() + " alerts";
    }
}
