package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Span;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Reads the gauges of holders' cards and pods. A gauge that matters for only some holders is read only for those. */
record HolderSignals(Signals reader, CardGauges gauges, Holders holders) {
    private static final double BUSY_PCIE_BYTES_PER_SECOND = 1e9;
    private static final LabelMatcher PENDING = LabelMatcher.of("phase", LabelMatcher.Operator.EQUAL, "Pending");

    void read(HoldingTable table) {
        gauges.read(
                DcgmGauge.GPU_UTIL.names(),
                holders.occupancies,
                (occupancy, from, to, value) -> occupancy.util.add(from, to, value / 100));
        // Profiling gauges get stuck together, so none is trusted where the ledger fell back to GPU_UTIL.
        gauges.read(DcgmField.DRAM_ACTIVE.names(), holders.occupancies, (occupancy, from, to, value) -> {
            if (!occupancy.isFromGpuUtil(QuarterHourMeans.cellAt(from))) {
                occupancy.dram.add(from, to, value);
            }
        });
        for (DcgmGauge gauge : DcgmGauge.values()) {
            gauges.read(
                    gauge.names(),
                    holders.occupancies.stream()
                            .filter(occupancy -> occupancy.pod.job().model().isEmpty()
                                    && mainGauge(table, occupancy).equals(Optional.of(gauge)))
                            .toList(),
                    (occupancy, from, to, value) -> {
                        if (gauge.compareTo(DcgmGauge.GPU_UTIL) >= 0
                                || !occupancy.isFromGpuUtil(QuarterHourMeans.cellAt(from))) {
                            occupancy.dips.hold(from, to, Math.min(1, value / gauge.fullScale()));
                        }
                    });
        }
        readCounter(KubeMetrics.THROTTLED_PERIODS, pod -> pod.throttledPeriods);
        readCounter(KubeMetrics.CPU_PERIODS, pod -> pod.periods);
        readReadyTimes();
        readPhases();
    }

    private static Optional<DcgmGauge> mainGauge(HoldingTable table, CardOccupancy occupancy) {
        return Optional.ofNullable(table.cardShareOf(Collections.max(
                                occupancy.rows,
                                Comparator.comparingLong(row -> table.span(row).length())))
                        .activityMetric())
                .map(DcgmGauge::shownAs);
    }

    /** The time in which each pod's name held cards. It is empty if the store lacks the metric. */
    private Map<String, Span> podsFor(String metric, Predicate<Pod> wanted) {
        Map<String, Span> spans = new HashMap<>();
        for (CardOccupancy occupancy : reader.has(List.of(metric)) ? holders.occupancies : List.<CardOccupancy>of()) {
            if (!occupancy.podName().isEmpty() && wanted.test(occupancy.pod)) {
                spans.merge(occupancy.podName(), occupancy.span, Span::hull);
            }
        }
        return spans;
    }

    /** Duplicate series and the pod's own cgroup inflate both counters equally, so their ratio is unaffected. */
    private void readCounter(String metric, Function<Pod, QuarterHourMeans> cellsOf) {
        reader.followPods(
                Selector.of(metric),
                podsFor(metric, pod -> true),
                series -> holders.podOf(series).map(pod -> Map.entry(pod, series)),
                key -> (from, to, value, next) ->
                        cellsOf.apply(key.getKey()).add(from, to, Signals.rate(from, to, value, next)));
    }

    private void readPhases() {
        Map<Map.Entry<Pod, String>, ValueRuns> lives = new HashMap<>();
        reader.followPods(
                Selector.of(KubeMetrics.PHASE, PENDING),
                podsFor(KubeMetrics.PHASE, pod -> true),
                series -> holders.podOf(series).map(pod -> Map.entry(pod, ExportedLabels.ownValue(series, "uid"))),
                life -> lives.computeIfAbsent(life, it -> new ValueRuns(any -> true, 0)));
        lives.forEach((life, runs) -> life.getKey().phases.addAll(runs.all()));
    }

    /** Only for model servers, because a training pod is ready long before its gang is. */
    private void readReadyTimes() {
        Predicate<Pod> servesAModel = pod -> pod.job().model().isPresent();
        reader.followPods(
                Selector.of(KubeMetrics.READY_AT),
                podsFor(KubeMetrics.READY_AT, servesAModel),
                series -> holders.podOf(series).filter(servesAModel),
                pod -> (from, to, seconds, next) -> pod.readyTimes.add(Math.round(seconds * 1000)));
    }

    /** Finds jobs that communicate over PCIe, among those that could use NVLink: with several cards on one node. */
    void readLinks() {
        List<CardOccupancy> waiting = holders.jobs.stream()
                .filter(job -> job.gpuHours(it -> it.cause() == Cause.COMMUNICATION) > 0)
                .filter(HolderSignals::hasCardsOnOneNode)
                .flatMap(Job::occupancies)
                .toList();
        Map<Job, QuarterHourMeans> nvlink = traffic(DcgmField.NVLINK_SENT, waiting);
        traffic(DcgmField.PCIE_SENT, nvlink.isEmpty() ? List.of() : waiting)
                .forEach((job, pcie) -> job.talksOverPcie = pcie.mean() >= BUSY_PCIE_BYTES_PER_SECOND
                        && nvlink.getOrDefault(job, new QuarterHourMeans()).mean() < pcie.mean() / 10);
    }

    private static boolean hasCardsOnOneNode(Job job) {
        Set<Card> cards = job.occupancies().map(it -> it.cardShare().card()).collect(Collectors.toSet());
        return cards.stream().map(Card::node).distinct().count() < cards.size();
    }

    private Map<Job, QuarterHourMeans> traffic(DcgmField field, List<CardOccupancy> occupancies) {
        Map<Job, QuarterHourMeans> bytes = new HashMap<>();
        gauges.readBytes(
                field.names(),
                occupancies,
                (occupancy, from, to, value) -> bytes.computeIfAbsent(occupancy.pod.job(), it -> new QuarterHourMeans())
                        .add(from, to, value));
        return bytes;
    }

    /** Where no gauge gives it, a card's total memory is its lowest used memory plus its highest free memory. */
    void readMemory() {
        List<CardOccupancy> occupancies =
                holders.occupancies.stream().filter(CardOccupancy::mightShare).toList();
        Map<CardOccupancy, DoubleSummaryStatistics> used = new HashMap<>();
        Map<CardOccupancy, Double> mostFree = new HashMap<>();
        gauges.read(
                DcgmGauge.FB_USED.names(),
                occupancies,
                (occupancy, from, to, value) -> used.computeIfAbsent(occupancy, it -> new DoubleSummaryStatistics())
                        .accept(value));
        gauges.read(
                DcgmField.FB_FREE.names(),
                occupancies,
                (occupancy, from, to, value) -> mostFree.merge(occupancy, value, Math::max));
        Map<CardOccupancy, Double> totals = new HashMap<>();
        gauges.read(
                DcgmField.FB_TOTAL.names(),
                occupancies,
                (occupancy, from, to, value) -> totals.merge(occupancy, value, Math::max));
        used.forEach((occupancy, own) -> {
            occupancy.maxMebibytes = own.getMax();
            occupancy.cardMebibytes = mostFree.containsKey(occupancy)
                    ? own.getMin() + mostFree.get(occupancy)
                    : totals.getOrDefault(occupancy, Double.NaN);
        });
    }
}
