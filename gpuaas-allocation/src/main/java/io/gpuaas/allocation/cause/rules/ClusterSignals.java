package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmSeries;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.KubeDialect;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.XidClass;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads waiting work and node health from Kueue and kube-state-metrics, and hardware faults from the exporters. */
final class ClusterSignals {
    /** Shorter waits are ignored, because every pod is unscheduled for a moment. */
    static final long MIN_WAIT_MILLIS = Duration.ofMinutes(2).toMillis();

    /** A key that matches no cluster, because cluster names are trimmed. */
    private static final String NO_CLUSTER = " ";

    /** A pod's request for some units of one resource, as kube-state-metrics spells it. */
    record PodRequest(String cluster, String resource, long count) {}

    final Map<String, StepFunction.Sum> queuedParts = new HashMap<>();
    final Map<String, StepFunction.Sum> queuedWorkloads = new HashMap<>();
    final Map<PodRequest, StepFunction.Sum> unscheduled = new HashMap<>();

    /** Keyed by cluster and node, like the next two. */
    final Map<List<String>, StepFunction.Sum> down = new HashMap<>();

    final Map<List<String>, StepFunction.Sum> capacity = new HashMap<>();

    /** The node's allocatable count plus one, so that 0 means unknown. */
    final Map<List<String>, StepFunction.Sum> allocatablePlusOne = new HashMap<>();

    /** By card, the times in which its gauge showed a hardware XID. */
    final Map<String, List<Span>> xids = new HashMap<>();

    /** By card, the times in which another exporter reported a fault. */
    final Map<String, List<Span>> faults = new HashMap<>();

    /** By cluster and name, the resource of each node whose cards are not NVIDIA's. */
    final Map<List<String>, String> otherResources = new HashMap<>();

    boolean knowsWaiting;
    private final Set<String> clusters;

    ClusterSignals(Set<String> clusters) {
        this.clusters = clusters;
    }

    /** If the ledger has several clusters, a series counts only if its label names one of them. */
    private Optional<String> clusterOf(Labels series) {
        String named = series.getOrEmpty("cluster");
        return clusters.stream()
                .filter(it -> clusters.size() == 1 ? MeteredPeriod.mayBeOneCluster(it, named) : it.equals(named))
                .findFirst();
    }

    /** Reads a metric's runs of equal values. Each key is the cluster, followed by the values of the labels. */
    private Map<List<String>, ValueRuns> runs(
            Signals reader,
            String metric,
            List<LabelMatcher> matchers,
            Function<Labels, Optional<List<String>>> labels,
            Supplier<ValueRuns> runs) {
        Map<List<String>, ValueRuns> all = new HashMap<>();
        reader.follow(List.of(metric), matchers, keyOf(labels), key -> all.computeIfAbsent(key, it -> runs.get()));
        return all;
    }

    private Function<Labels, Optional<List<String>>> keyOf(Function<Labels, Optional<List<String>>> labels) {
        return series -> clusterOf(series)
                .flatMap(cluster -> labels.apply(series).map(values -> Lists.concat(List.of(cluster), values)));
    }

    private static Function<Labels, Optional<List<String>>> by(String... labels) {
        return series -> Optional.of(Stream.of(labels)
                .map(label -> ExportedLabels.ownValue(series, label))
                .toList());
    }

    private static <K> void add(Map<K, StepFunction.Sum> sums, K key, ValueRuns runs, DoubleUnaryOperator amount) {
        StepFunction.Sum sum = sums.computeIfAbsent(key, it -> new StepFunction.Sum());
        runs.all().forEach(run -> sum.add(run.span(), Math.round(amount.applyAsDouble(run.value()))));
    }

    void read(Signals reader, CardGauges gauges) {
        knowsWaiting |= reader.has(List.of(KubeMetrics.KUEUE_PENDING, KubeMetrics.KUEUE_ASKED));
        readQueues(reader);
        if (reader.has(List.of(KubeMetrics.REQUESTS))) {
            readUnscheduled(reader);
        }
        readNodes(reader);
        Map<String, ValueRuns> codes = new HashMap<>();
        reader.follow(
                DcgmField.XID.names(),
                List.of(),
                series -> gauges.interpret(series).map(DcgmSeries::uuid),
                card -> codes.computeIfAbsent(
                        card,
                        it -> new ValueRuns(code -> XidClass.of((int) code).needsRepair(), 0)));
        codes.forEach((card, runs) ->
                xids.put(card, runs.all().stream().map(ValueRuns.Run::span).toList()));
        Map<String, ValueRuns> reported = new HashMap<>();
        reader.follow(
                DcgmField.FAULT.names(),
                List.of(),
                series -> gauges.interpret(series).map(DcgmSeries::uuid),
                card -> reported.computeIfAbsent(card, it -> ValueRuns.aboveZero()));
        reported.forEach((card, runs) -> runs.all()
                .forEach(run ->
                        faults.computeIfAbsent(card, it -> new ArrayList<>()).add(run.span())));
    }

    private void readQueues(Signals reader) {
        List<LabelMatcher> gpus = List.of(reader.queuedCards());
        runs(reader, KubeMetrics.KUEUE_ASKED, gpus, by("cluster_queue", "resource"), ValueRuns::aboveZero)
                .forEach((key, runs) -> add(queuedParts, key.get(0), runs, cards -> cards * Share.PARTS_PER_CARD));
        Map<List<String>, ValueRuns> withGpus =
                runs(reader, KubeMetrics.KUEUE_QUOTA, gpus, by("cluster_queue"), () -> new ValueRuns(any -> false, 0));
        runs(reader, KubeMetrics.KUEUE_PENDING, List.of(), by("cluster_queue", "status"), ValueRuns::aboveZero)
                .forEach((key, runs) -> {
                    if (withGpus.isEmpty() || withGpus.containsKey(key.subList(0, 2))) {
                        add(queuedWorkloads, key.get(0), runs, count -> count);
                    }
                });
    }

    /** A pod that ended before it was scheduled keeps its series until it is deleted. */
    private void readUnscheduled(Signals reader) {
        KubeDialect dialect = reader.kubeDialect();
        Map<List<String>, ValueRuns> requests = runs(
                reader,
                KubeMetrics.REQUESTS,
                Lists.concat(
                        List.of(LabelMatcher.of(
                                "resource",
                                LabelMatcher.Operator.MATCHES,
                                KubeMetrics.GPUS.value() + "|" + reader.otherCards())),
                        dialect.onNoNode()),
                series -> by("namespace", "pod", "resource", "container")
                        .apply(series)
                        .filter(it -> dialect.node(series).isEmpty()),
                () -> new ValueRuns(count -> count > 0, MIN_WAIT_MILLIS));
        requests.values().removeIf(runs -> runs.all().isEmpty());
        if (requests.isEmpty()) {
            return;
        }
        Map<List<String>, StepFunction.Sum> asked = new HashMap<>();
        requests.forEach((key, runs) -> add(asked, key.subList(0, 4), runs, count -> count));
        Map<String, Span> pods = new HashMap<>();
        requests.forEach((key, runs) -> runs.all().forEach(run -> pods.merge(key.get(2), run.span(), Span::hull)));
        Map<List<String>, ValueRuns> finished = new HashMap<>();
        reader.followPods(
                Selector.of(KubeMetrics.PHASE, KubeMetrics.FINISHED),
                pods,
                keyOf(by("namespace", "pod")),
                key -> finished.computeIfAbsent(key, it -> ValueRuns.aboveZero()));
        Map<List<String>, StepFunction.Sum> ended = new HashMap<>();
        finished.forEach((key, runs) -> add(ended, key, runs, phase -> 1));
        asked.forEach((key, sum) -> {
            StepFunction count = StepFunction.combine(
                    List.of(sum.build(), built(ended, key.subList(0, 3))), at -> at[1] > 0 ? 0 : at[0]);
            for (Span span : count.spans()) {
                PodRequest request = new PodRequest(key.get(0), key.get(3), Math.round(count.at(span.start())));
                unscheduled
                        .computeIfAbsent(request, it -> new StepFunction.Sum())
                        .add(span, 1);
            }
        });
    }

    private void readNodes(Signals reader) {
        runs(reader, KubeMetrics.CORDONED, List.of(), by("node"), ValueRuns::aboveZero)
                .forEach((key, runs) -> add(down, key, runs, it -> 1));
        Supplier<ValueRuns> notReady = () -> new ValueRuns(ready -> ready == 0, 0);
        runs(reader, KubeMetrics.NODE_CONDITION, KubeMetrics.READY, by("node"), notReady)
                .forEach((key, runs) -> add(down, key, runs, it -> 1));
        runs(
                        reader,
                        KubeMetrics.CAPACITY,
                        List.of(LabelMatcher.of("resource", LabelMatcher.Operator.MATCHES, reader.otherCards())),
                        by("node", "resource"),
                        ValueRuns::aboveZero)
                .forEach((key, runs) -> runs.all().stream()
                        .findAny()
                        .ifPresent(any -> otherResources.merge(
                                key.subList(0, 2), key.get(2), BinaryOperator.minBy(Comparator.naturalOrder()))));
        List<LabelMatcher> cards = List.of(LabelMatcher.anyOf(
                "resource", Lists.concat(KubeMetrics.CARD_RESOURCES, Set.copyOf(otherResources.values()))));
        runs(reader, KubeMetrics.CAPACITY, cards, by("node"), ValueRuns::aboveZero)
                .forEach((key, runs) -> add(capacity, key, runs, count -> count));
        runs(reader, KubeMetrics.ALLOCATABLE, cards, by("node"), () -> new ValueRuns(count -> true, 0))
                .forEach((key, runs) -> add(allocatablePlusOne, key, runs, count -> count + 1));
    }

    /**
     * Uses recorded waits if no metric counts the queued GPUs. A history has no cluster name, so it explains free time
     * only if there is one cluster.
     */
    void addWaits(WorkloadHistory history) {
        if (queuedParts.isEmpty()) {
            boolean isOne = clusters.size() == 1;
            knowsWaiting |= isOne;
            StepFunction.Sum sum = new StepFunction.Sum();
            queuedParts.put(isOne ? clusters.iterator().next() : NO_CLUSTER, sum);
            history.waits()
                    .forEach(it -> it.start()
                            .ifPresent(start -> sum.add(
                                    it.submitted().toEpochMilli(),
                                    start.toEpochMilli(),
                                    Math.round(it.workload().gpus().doubleValue() * Share.PARTS_PER_CARD))));
        }
    }

    /** By cluster and node, the values that it last had of these labels. A node that had others before is added to {@code moved}. */
    Map<List<String>, Map<String, String>> nodeLabels(Signals reader, List<String> keys, Set<String> moved) {
        Map<List<String>, Map<String, String>> labels = new HashMap<>();
        String[] names = Stream.concat(Stream.of("node"), keys.stream().map(KubeMetrics::labelFor))
                .toArray(String[]::new);
        runs(reader, KubeMetrics.NODE_LABELS, List.of(), by(names), ValueRuns::aboveZero).entrySet().stream()
                .sorted(Comparator.comparingLong(it -> it.getValue().all().stream()
                        .mapToLong(run -> run.span().end())
                        .max()
                        .orElse(0)))
                .forEach(it -> IntStream.range(0, keys.size())
                        .filter(i -> !it.getKey().get(2 + i).isEmpty())
                        .forEach(i -> {
                            String value = it.getKey().get(2 + i);
                            String before = labels.computeIfAbsent(it.getKey().subList(0, 2), node -> new HashMap<>())
                                    .put(keys.get(i), value);
                            if (before != null && !before.equals(value)) {
                                moved.add(it.getKey().get(1));
                            }
                        }));
        return labels;
    }

    /** Empty if the ledger has several, since a history does not say which it is of. */
    Optional<String> onlyCluster() {
        return clusters.stream().findFirst().filter(it -> clusters.size() == 1);
    }

    static <K> StepFunction built(Map<K, StepFunction.Sum> sums, K key) {
        StepFunction.Sum sum = sums.get(key);
        return sum == null ? StepFunction.ZERO : sum.build();
    }
}
