package io.gpuaas.allocation.live;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the GPUs that Kueue records for each queue with those that the queue's Running pods request. */
record QueueUsageCheck(List<DoctorInput> inputs, List<Finding> findings) {
    private static final String CLUSTER_QUEUE_KEY = "kueue.x-k8s.io/cluster-queue-name";
    private static final List<String> LOCAL_QUEUE_LABELS =
            DcgmDialect.KUEUE_KEYS.stream().map(KubeMetrics::labelFor).toList();

    /** What the check reads, beside pods' requests and phases. */
    static final List<Selector> SELECTORS = Stream.concat(
                    Stream.of(KubeMetrics.KUEUE_USAGE, KubeMetrics.KUEUE_LOCAL_USAGE)
                            .map(Selector::of),
                    Stream.concat(LOCAL_QUEUE_LABELS.stream(), Stream.of(KubeMetrics.labelFor(CLUSTER_QUEUE_KEY)))
                            .map(label -> Selector.of(
                                    KubeMetrics.POD_LABELS,
                                    LabelMatcher.of(label, LabelMatcher.Operator.NOT_EQUAL, ""))))
            .toList();

    /** The resource is spelt as in kube-state-metrics. */
    private record Key(String cluster, String queue, String resource) {}

    private record Held(double recorded, double running) {
        double excess() {
            return Math.signum(recorded - running);
        }
    }

    /** Only a difference that lasts counts, since pods take a while to start and to stop. */
    void run() {
        List<Map<Key, Held>> times =
                inputs.stream().map(QueueUsageCheck::amounts).toList();
        List<String> differing = times.get(0).entrySet().stream()
                .filter(it -> it.getValue().excess() != 0
                        && times.stream()
                                .allMatch(then -> then.containsKey(it.getKey())
                                        && Objects.requireNonNull(then.get(it.getKey()))
                                                        .excess()
                                                == it.getValue().excess()))
                .map(it -> it.getKey().queue()
                        + (it.getKey().cluster().isEmpty()
                                ? ""
                                : " in " + it.getKey().cluster()) + " has "
                        + Math.round(it.getValue().recorded()) + " "
                        + GpuResources.spelled(it.getKey().resource()) + " against "
                        + Math.round(it.getValue().running()))
                .sorted()
                .toList();
        if (!differing.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.QUEUE_USAGE_DIFFERS,
                    "The usage that Kueue records is not what Running pods request: " + Texts.some(differing) + ".",
                    "Where Kueue has more, look for admitted Workloads whose pods are Pending or gone, since they keep others from that quota."
                            + " Where it has less, look for pods that outlived their Workload."));
        }
    }

    /** By LocalQueue if pods name theirs, or else by ClusterQueue. With neither, only all queues together can be compared. */
    private static Map<Key, Held> amounts(DoctorInput input) {
        if (!input.has(List.of(KubeMetrics.PHASE))
                || !input.has(List.of(KubeMetrics.KUEUE_USAGE, KubeMetrics.KUEUE_LOCAL_USAGE))) {
            return Map.of();
        }
        Map<List<String>, String> local =
                queuesOfPods(input, LOCAL_QUEUE_LABELS, pod -> ExportedLabels.ownValue(pod, "namespace") + "/");
        if (!local.isEmpty() && input.has(List.of(KubeMetrics.KUEUE_LOCAL_USAGE))) {
            return compare(
                    input,
                    KubeMetrics.KUEUE_LOCAL_USAGE,
                    it -> ExportedLabels.ownValue(it, "namespace") + "/" + it.getOrEmpty("name"),
                    local::get);
        }
        Map<List<String>, String> shared =
                queuesOfPods(input, List.of(KubeMetrics.labelFor(CLUSTER_QUEUE_KEY)), pod -> "");
        if (!shared.isEmpty() && input.has(List.of(KubeMetrics.KUEUE_USAGE))) {
            return compare(input, KubeMetrics.KUEUE_USAGE, it -> it.getOrEmpty("cluster_queue"), shared::get);
        }
        String all = "the sum of all queues";
        Map<Key, Held> totals = compare(
                input,
                input.has(List.of(KubeMetrics.KUEUE_USAGE)) ? KubeMetrics.KUEUE_USAGE : KubeMetrics.KUEUE_LOCAL_USAGE,
                it -> all,
                pod -> all);
        // Some pods may be in no queue.
        totals.values().removeIf(it -> it.excess() < 0);
        return totals;
    }

    private static List<String> podOf(Labels series) {
        return List.of(series.getOrEmpty("cluster"), KubeSnapshot.podOf(series));
    }

    private static Map<List<String>, String> queuesOfPods(
            DoctorInput input, List<String> labels, Function<Labels, String> prefix) {
        Map<List<String>, String> queues = new HashMap<>();
        input.series(KubeMetrics.POD_LABELS)
                .forEach(pod -> labels.stream()
                        .map(pod::getOrEmpty)
                        .filter(it -> !it.isEmpty())
                        .findFirst()
                        .ifPresent(name -> queues.put(podOf(pod), prefix.apply(pod) + name)));
        return queues;
    }

    /** A queue with no series is left out, since Kueue has none for a while after a restart. */
    private static Map<Key, Held> compare(
            DoctorInput input,
            String metric,
            Function<Labels, @Nullable String> queueOfSeries,
            Function<List<String>, @Nullable String> queueOfPod) {
        Set<List<String>> running = input.samples(List.of(KubeMetrics.PHASE))
                .filter(it -> it.value() == 1 && it.labels().getOrEmpty("phase").equals("Running"))
                .map(it -> podOf(it.labels()))
                .collect(Collectors.toSet());
        Map<Key, Double> requested = sums(
                input,
                KubeMetrics.REQUESTS,
                List.of("namespace", "pod", "container"),
                it -> running.contains(podOf(it)) ? queueOfPod.apply(podOf(it)) : null);
        // A pod whose queue label is not exposed may be of any queue in its reach.
        Map<Key, Double> unlabelled = sums(
                input,
                KubeMetrics.REQUESTS,
                List.of("namespace", "pod", "container"),
                it -> running.contains(podOf(it)) && queueOfPod.apply(podOf(it)) == null
                        ? metric.equals(KubeMetrics.KUEUE_USAGE) ? "" : ExportedLabels.ownValue(it, "namespace") + "/"
                        : null);
        Map<Key, Held> amounts = new HashMap<>();
        sums(input, metric, List.of("namespace", "name", "cluster_queue", "flavor"), queueOfSeries)
                .forEach((key, recorded) -> {
                    if (input.settings.dialects().ofResource(key.resource()).isPresent()
                            || GpuResources.isDevice(key.resource())) {
                        double own = requested.getOrDefault(key, 0.0);
                        double others = unlabelled.getOrDefault(
                                new Key(
                                        key.cluster(),
                                        key.queue().substring(0, key.queue().indexOf('/') + 1),
                                        key.resource()),
                                0.0);
                        amounts.put(key, new Held(recorded, Math.max(own, Math.min(recorded, own + others))));
                    }
                });
        return amounts;
    }

    /** Series that agree in these labels are copies. */
    private static Map<Key, Double> sums(
            DoctorInput input, String metric, List<String> labels, Function<Labels, @Nullable String> queueOf) {
        Map<Map.Entry<Key, List<String>>, Double> distinct = new HashMap<>();
        input.samples(List.of(metric)).forEach(it -> {
            String queue = queueOf.apply(it.labels());
            if (queue != null) {
                Key key = new Key(
                        it.labels().getOrEmpty("cluster"),
                        queue,
                        Wildcards.sanitized(it.labels().getOrEmpty("resource")));
                distinct.merge(
                        Map.entry(
                                key,
                                labels.stream()
                                        .map(label -> ExportedLabels.ownValue(it.labels(), label))
                                        .toList()),
                        it.value(),
                        Math::max);
            }
        });
        Map<Key, Double> sums = new HashMap<>();
        distinct.forEach((key, value) -> sums.merge(key.getKey(), value, Double::sum));
        return sums;
    }
}
