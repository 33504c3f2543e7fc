package io.gpuaas.metrics.measure;

import static io.gpuaas.metrics.measure.Devices.DEVICE;
import static io.gpuaas.metrics.measure.Devices.HOLDER;
import static io.gpuaas.metrics.measure.Selections.ALL;
import static io.gpuaas.metrics.measure.Selections.plus;

import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Operator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.SortedMap;

/** Allocation and utilization for the fleet, by team and by queue. */
final class FleetMeasures {
    final Measure<OptionalDouble> allocatable;
    final Measure<OptionalDouble> requested;
    final Measure<OptionalDouble> requestedRatio;
    final Measure<OptionalDouble> cards;
    final Measure<OptionalDouble> allocation;
    final Measure<OptionalDouble> utilization;
    final Measure<OptionalDouble> effective;
    final Measure<SortedMap<String, Double>> cardsByTeam;
    final Measure<SortedMap<String, Double>> cardsByQueue;
    final Measure<SortedMap<String, Double>> utilizationByTeam;
    final Measure<SortedMap<String, Double>> utilizationByQueue;
    final Measure<SortedMap<String, Double>> cardsByGauge;
    final Alert idle;

    private final RuleList rules;
    private final Devices devices;
    private final Expr holderCards;
    private final Expr holderWork;
    private final Expr holderMeasured;

    FleetMeasures(MeasureSettings settings, RuleList rules, Devices devices, KubeState kube) {
        this.rules = rules;
        this.devices = devices;
        allocatable = rules.single(
                "platform:gpu_allocatable:count", kube.allocatable.sum(ALL).orZero());
        requested = rules.single(
                "platform:gpu_allocated:count", kube.requested.sum(ALL).orZero());
        requestedRatio =
                rules.single("platform:gpu_allocated_ratio", ratioOrZero(requested.expr(), allocatable.expr()));

        Expr held = devices.share.andOn(DEVICE, devices.holders).recordedAs("gpuaas:held_share:ratio");
        Expr heldCards = held.sum(ALL).orZero();
        cards = rules.single(
                "platform:gpu_cards:count", devices.cards.count(ALL).orZero());
        Expr observed = devices.observedCards.count(ALL);
        Expr noHolderIsKnown = devices.cards.count(ALL).unlessOn(ALL, observed);
        allocation = rules.single(
                "platform:gpu_allocated_ratio:dcgm",
                ratioOrZero(heldCards, observed.orZero()).unlessOn(ALL, noHolderIsKnown));
        // U is 0 if nothing is held, and absent if the held cards have no activity gauge.
        utilization = rules.single(
                "platform:gpu_sm_active:avg_allocated",
                Devices.mean(devices.activity, held, ALL)
                        .or(heldCards.apply(Operator.EQUAL, 0).unlessOn(ALL, noHolderIsKnown)));
        Expr unownedWork = devices.share
                .unlessOn(DEVICE, devices.holders)
                .apply(Operator.TIMES, devices.activity)
                .sum(ALL);
        effective = rules.single(
                "platform:gpu_sm_active:avg_all",
                ratioOrZero(
                        utilization
                                .expr()
                                .apply(Operator.TIMES, heldCards)
                                .or(heldCards.apply(Operator.EQUAL, 0))
                                .apply(Operator.PLUS, unownedWork.orZero()),
                        cards.expr()));

        holderCards = devices.holdings
                .sum(HOLDER)
                .orOn(ALL, kube.requested)
                .orOn(HOLDER, kube.ofOtherMakes)
                .recordedAs("gpuaas:holder_cards:sum");
        holderWork = devices.holdings
                .applyOn(DEVICE, Operator.TIMES, devices.activity)
                .sum(HOLDER)
                .recordedAs("gpuaas:holder_work:sum");
        holderMeasured =
                devices.holdings.andOn(DEVICE, devices.activity).sum(HOLDER).recordedAs("gpuaas:holder_measured:sum");
        Expr teams = membership(Devices.TEAM, kube.teams(settings.teamLabel()), kube);
        Expr queues = membership(Devices.QUEUE, kube.queues(settings.queueLabel()), kube);
        cardsByTeam = cardsBy(Devices.TEAM, teams);
        cardsByQueue = cardsBy(Devices.QUEUE, queues);
        utilizationByTeam = utilizationBy(Devices.TEAM, teams);
        utilizationByQueue = utilizationBy(Devices.QUEUE, queues);

        // When one profiling gauge of a card is stuck, all of them are.
        Expr profiled = held.unlessOn(DEVICE, devices.stuck);
        DcgmGauge util = DcgmGauge.GPU_UTIL;
        List<Expr> means = List.of(
                meanOf(util.name(), util.names(), util.fullScale(), held),
                meanOf(DcgmGauge.SM_ACTIVE.name(), DcgmGauge.SM_ACTIVE.names(), 1, profiled),
                meanOf(DcgmField.TENSOR_ACTIVE.name(), DcgmField.TENSOR_ACTIVE.names(), 1, profiled),
                meanOf(DcgmField.DRAM_ACTIVE.name(), DcgmField.DRAM_ACTIVE.names(), 1, profiled));
        List<String> byGauge = List.of(OtherDevices.GAUGE);
        Expr others = devices.translatedActivity;
        Expr ofOthers = others.applyOn(DEVICE, Operator.TIMES, held)
                .sum(byGauge)
                .apply(
                        Operator.OVER,
                        others.group(plus(DEVICE, OtherDevices.GAUGE))
                                .applyOn(DEVICE, Operator.TIMES, held)
                                .sum(byGauge));
        rules.add("platform:gpu_activity:avg_by_gauge", Expr.union(means).or(ofOthers));
        cardsByGauge = rules.by(
                "platform:gpu_allocated:count_by_gauge",
                OtherDevices.GAUGE,
                devices.gauges.applyOn(DEVICE, Operator.TIMES, held).sum(byGauge));
        rules.add(
                "platform:gpu_sm_active:by_holding",
                devices.occupants.applyOn(DEVICE, Operator.TIMES, devices.activity));
        idle = new Alert(
                "GpuAllocatedButIdle",
                holderWork
                        .apply(Operator.OVER, holderMeasured)
                        .apply(Operator.BELOW, settings.idleBelow())
                        .unlessOn(KubeState.POD, kube.notRunning),
                settings.idleFor(),
                settings.interval(),
                settings.recordSeverity(),
                "{{ if $labels.hpc_job }}Job {{ $labels.hpc_job }}{{ else }}Pod {{ $labels.namespace }}/{{ $labels.pod }}"
                        + "{{ end }} holds GPUs that do no work.");
    }

    /** A ratio that is 0, rather than absent, for an empty cluster. */
    private static Expr ratioOrZero(Expr part, Expr whole) {
        return whole.apply(Operator.EQUAL, 0).or(part.apply(Operator.OVER, whole));
    }

    private Expr meanOf(String gauge, List<String> names, int fullScale, Expr held) {
        Expr ratio = devices.ratio(names, fullScale)
                .recordedAs("gpuaas:device_" + gauge.toLowerCase(Locale.ROOT) + ":ratio");
        return Devices.mean(ratio, held, ALL).withLabel("gauge", gauge);
    }

    /**
     * Each holder's share in each team or queue: by the exporter's label, else by that of kube-state-metrics, else
     * unlabelled. Duplicate series that disagree split the holder, whereas a plain join would fail the rule.
     */
    private Expr membership(String label, Expr fromKube, KubeState kube) {
        List<String> member = plus(HOLDER, label);
        Expr everyone = devices.holders.or(kube.requested).group(HOLDER);
        Expr named = devices.holders
                .having(label)
                .orOn(HOLDER, fromKube.having(label).andOn(HOLDER, everyone))
                .group(member)
                .orOn(HOLDER, everyone)
                .recordedAs("gpuaas:holder_" + label + ":group");
        return named.applyOn(HOLDER, Operator.OVER, named.count(HOLDER))
                .recordedAs("gpuaas:holder_" + label + ":ratio");
    }

    private Measure<SortedMap<String, Double>> cardsBy(String label, Expr membership) {
        return rules.by("platform:gpu_allocated:count_by_" + label, label, total(label, membership, holderCards));
    }

    private Measure<SortedMap<String, Double>> utilizationBy(String label, Expr membership) {
        return rules.by(
                "platform:gpu_sm_active:avg_by_" + label,
                label,
                total(label, membership, holderWork).apply(Operator.OVER, total(label, membership, holderMeasured)));
    }

    private static Expr total(String label, Expr membership, Expr ofEachHolder) {
        return membership.applyOn(HOLDER, Operator.TIMES, ofEachHolder).sum(List.of(label));
    }
}
