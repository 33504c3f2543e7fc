package io.gpuaas.benchmarks;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The series of kube-state-metrics for a {@link GeneratedFleet}, made as they are read. The fleet has ten CPU pods to each
 * GPU pod. A read that would select them fails the benchmark, so they are never made.
 */
final class GeneratedKubeState {
    private static final String CAPACITY = "kube_node_status_capacity";
    private static final String NODE_LABELS = "kube_node_labels";
    private static final String REQUESTS = "kube_pod_container_resource_requests";
    private static final String PHASE = "kube_pod_status_phase";
    private static final String SCHEDULED = "kube_pod_status_scheduled_time";
    private static final String COMPLETED = "kube_pod_completion_time";
    private static final String POD_LABELS = "kube_pod_labels";
    static final Set<String> METRICS = Set.of(CAPACITY, NODE_LABELS, REQUESTS, PHASE, SCHEDULED, COMPLETED, POD_LABELS);

    private static final long INTERVAL = 30_000;
    private static final long SCRAPE_OFFSET = 7_000;
    private static final long KEPT_WHEN_DONE = Duration.ofMinutes(5).toMillis();

    private final GeneratedFleet fleet;
    private final Selector selector;
    private final long from;
    private final long to;
    private final SeriesSink sink;
    private final List<String> resources;
    private final List<String> phases;
    private final long[] times;
    private final double[] values;

    GeneratedKubeState(GeneratedFleet fleet, Selector selector, Window window, SeriesSink sink) {
        this.fleet = fleet;
        this.selector = selector;
        this.from = window.start().toEpochMilli();
        this.to = window.end().toEpochMilli();
        this.sink = sink;
        this.resources = Stream.of("nvidia_com_gpu", "cpu", "memory")
                .filter(it -> selects("resource", it))
                .toList();
        this.phases = Stream.of("Failed", "Succeeded")
                .filter(it -> selects("phase", it))
                .toList();
        this.times = new long[(int) ((to - from) / INTERVAL) + 2];
        this.values = new double[times.length];
    }

    void send() {
        switch (selector.metric()) {
            case CAPACITY -> sendNodes(Labels.of("resource", "nvidia_com_gpu"), GeneratedFleet.CARDS_A_NODE);
            case NODE_LABELS ->
                sendNodes(
                        Labels.of(
                                "label_nvidia_com_gpu_count",
                                "" + GeneratedFleet.CARDS_A_NODE,
                                "label_nvidia_com_gpu_product",
                                GeneratedFleet.MODEL.replace(' ', '-'),
                                "label_nvidia_com_gpu_replicas",
                                "1"),
                        1);
            default -> pods().forEach(this::sendPod);
        }
    }

    private Stream<GeneratedFleet.Pod> pods() {
        Optional<LabelMatcher> names = selector.matchers().stream()
                .filter(it -> it.name().equals("pod") && it.operator() == LabelMatcher.Operator.MATCHES)
                .findFirst();
        if (names.isPresent()) {
            return Stream.of(names.get().value().split("\\|", -1)).map(fleet::podNamed);
        }
        if (!selector.metric().equals(REQUESTS) || selects("resource", "cpu")) {
            throw new IllegalStateException(selector + " selects the CPU pods");
        }
        return IntStream.range(0, fleet.cards)
                .boxed()
                .flatMap(card -> fleet.podsOf(card, from - KEPT_WHEN_DONE, to).stream());
    }

    private boolean selects(String label, String value) {
        return selector.matchers().stream()
                .filter(it -> it.name().equals(label))
                .allMatch(it -> it.accepts(Labels.of(label, value)));
    }

    private void sendNodes(Labels labels, int value) {
        for (int card = 0; card < fleet.cards; card += GeneratedFleet.CARDS_A_NODE) {
            send(labels.with("node", GeneratedFleet.nodeOf(card)), from, to, to, value);
        }
    }

    private void sendPod(GeneratedFleet.Pod pod) {
        Labels id = Labels.of(
                "namespace", pod.team(), "pod", pod.name(), "uid", new UUID(pod.card(), pod.start()).toString());
        long deleted = pod.end() + KEPT_WHEN_DONE;
        switch (selector.metric()) {
            case REQUESTS ->
                resources.forEach(resource -> send(
                        id.with("container", "main")
                                .with("node", GeneratedFleet.nodeOf(pod.card()))
                                .with("resource", resource),
                        pod.start(),
                        deleted,
                        deleted,
                        1));
            case PHASE ->
                phases.forEach(phase -> send(
                        id.with("phase", phase),
                        pod.start(),
                        phase.equals("Failed") ? deleted : pod.end(),
                        deleted,
                        0));
            case SCHEDULED -> send(id, pod.start(), deleted, deleted, (double) pod.start() / 1000);
            case COMPLETED -> send(id, pod.end(), deleted, deleted, (double) pod.end() / 1000);
            default -> send(id.with("label_team", pod.team()), pod.start(), deleted, deleted, 1);
        }
    }

    /** The value is 1 from {@code oneFrom} on. */
    private void send(Labels labels, long start, long oneFrom, long end, double value) {
        long first = Math.max(start, from);
        int count = 0;
        for (long time = first + Math.floorMod(SCRAPE_OFFSET - first, INTERVAL);
                time < Math.min(end, to);
                time += INTERVAL) {
            times[count] = time;
            values[count++] = time < oneFrom ? value : 1;
        }
        if (count > 0) {
            sink.accept(labels.with(Selector.NAME_LABEL, selector.metric()), times, values, count);
        }
    }
}
