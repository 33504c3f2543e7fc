package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.hardware.Card;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the gauges of holders' cards and pods. A gauge that matters for only some holders is read only for those. */
record HolderSignals(SlicedReader reader, CardGauges gauges, Holders holders) {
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
                                    && gauge.name().equals(mainGauge(table, occupancy)))
                            .toList(),
                    (occupancy, from, to, value) -> {
                        if (gauge == DcgmGauge.GPU_UTIL || !occupancy.isFromGpuUtil(QuarterHourMeans.cellAt(from))) {
                            occupancy.dips.hold(from, to, Math.min(1, value / gauge.fullScale()));
                        }
                    });
        }
        List<LabelMatcher> namespaces = naming("namespace", holders.namespacesOf(pod -> true));
        readCounter(KubeMetrics.THROTTLED_PERIODS, namespaces, pod -> pod.throttledPeriods);
        readCounter(KubeMetrics.CPU_PERIODS, namespaces, pod -> pod.periods);
        readReadyTimes();
        readPhases();
    }

    private static @Nullable String mainGauge(HoldingTable table, CardOccupancy occupancy) {
        return table.cardShareOf(Collections.max(
                        occupancy.rows,
                        Comparator.comparingLong(row -> table.span(row).length())))
                .activityMetric();
    }

    private static List<LabelMatcher> naming(String label, Set<String> values) {
        return values.isEmpty() || values.size() > CardGauges.MAX_MATCHER_VALUES || values.contains("")
                ? List.of()
                : List.of(LabelMatcher.anyOf(label, values));
    }

    /** Duplicate series and the pod's own cgroup inflate both counters equally, so their ratio is unaffected. */
    private void readCounter(String metric, List<LabelMatcher> matchers, Function<Pod, QuarterHourMeans> cellsOf) {
        reader.follow(
                List.of(metric),
                matchers,
                series -> holders.podOf(series).map(pod -> Map.entry(pod, series)),
                key -> (from, to, value, next) ->
                        cellsOf.apply(key.getKey()).add(from, to, SlicedReader.rate(from, to, value, next)));
    }

    private void readPhases() {
        Set<String> namespaces = holders.namespacesOf(pod -> pod.labels.get("pod") != null);
        if (!namespaces.isEmpty() && reader.has(List.of(KubeMetrics.PHASE))) {
            List<LabelMatcher> matchers =
                    new ArrayList<>(naming(reader.kubeDialect().namespaceLabel(), namespaces));
            matchers.add(PENDING);
            Map<Map.Entry<Pod, String>, ValueRuns> lives = new HashMap<>();
            reader.follow(
                    List.of(KubeMetrics.PHASE),
                    matchers,
                    series -> holders.podOf(series).map(pod -> Map.entry(pod, ExportedLabels.ownValue(series, "uid"))),
                    life -> lives.computeIfAbsent(life, it -> new ValueRuns(any -> true, 0)));
            lives.forEach((life, runs) -> life.getKey().phases.addAll(runs.all()));
        }
    }

    /** Only for model servers, because a training pod is ready long before its gang is. */
    private void readReadyTimes() {
        Set<String> namespaces = holders.namespacesOf(pod -> pod.job().model().isPresent());
        if (!namespaces.isEmpty() && reader.has(List.of(KubeMetrics.READY_AT))) {
            reader.follow(
                    List.of(KubeMetrics.READY_AT),
                    naming(reader.kubeDialect().namespaceLabel(), namespaces),
                    series -> holders.podOf(series)
                            .filter(pod -> pod.job().model().isPresent()),
                    pod -> (from, to, seconds, next) -> pod.readyTimes.add(Math.round(seconds * 1000)));
        }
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

    /** A card's total memory is its lowest used memory plus its highest free memory. */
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
        used.forEach((occupancy, own) -> {
            occupancy.maxMebibytes = own.getMax();
            occupancy.cardMebibytes = own.getMin() + mostFree.getOrDefault(occupancy, Double.NaN);
        });
    }
}
