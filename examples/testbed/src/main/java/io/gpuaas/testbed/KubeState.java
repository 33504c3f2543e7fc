package io.gpuaas.testbed;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongToDoubleFunction;

/** The series of kube-state-metrics for hosts of whole cards. Each GPU pod has ten CPU pods beside it, in its namespace. */
final class KubeState {
    static final int CPU_PODS_A_GPU_POD = 10;

    private static final long FIRST_SCRAPE = Cluster.START.toEpochMilli() - Cluster.MARGIN + 17_500;
    private static final long IMAGE_PULL = 20_000;
    private static final long KEPT_WHEN_DONE = Duration.ofMinutes(5).toMillis();
    private static final long MAX_CPU_POD_DELAY = Duration.ofHours(3).toMillis();
    private static final List<String> PHASES = List.of("Pending", "Running", "Succeeded", "Failed", "Unknown");

    private final long from;
    private final long to;
    private final Consumer<Series> out;

    /** Gives the samples from {@code from} up to {@code to}. */
    KubeState(long from, long to, Consumer<Series> out) {
        this.from = from;
        this.to = to;
        this.out = out;
    }

    /** Kubernetes records times in whole seconds. */
    static long recorded(long time) {
        return time - time % 1000;
    }

    void add(Host host) {
        String cpuNode = "cpu-" + host.name();
        addNode(cpuNode, Map.of(), 0);
        int cards = host.gpus().size();
        addNode(
                host.name(),
                Map.of(
                        "label_nvidia_com_gpu_product",
                                host.gpus().get(0).model().fullName.replace(' ', '-'),
                        "label_nvidia_com_gpu_count", Integer.toString(cards),
                        "label_nvidia_com_gpu_replicas", "1"),
                cards);
        for (Gpu gpu : host.gpus()) {
            for (PodRun run : gpu.wholeCardRuns()) {
                SplittableRandom random = new SplittableRandom(run.pod().hashCode() ^ run.start());
                addPod(run, run.pod(), new UUID(random.nextLong(), random.nextLong()), host.name(), 0, true);
                for (int i = 0; i < CPU_PODS_A_GPU_POD; i++) {
                    UUID uid = new UUID(random.nextLong(), random.nextLong());
                    String name = run.pod().replace("job-", "task-" + i + "-");
                    addPod(run, name, uid, i < 2 ? host.name() : cpuNode, random.nextLong(MAX_CPU_POD_DELAY), false);
                }
            }
        }
    }

    private void addNode(String name, Map<String, String> labels, int cards) {
        Map<String, String> id = Map.of("node", name);
        add("kube_node_labels", id, labels, 0, to, time -> 1);
        for (String metric : List.of("kube_node_status_capacity", "kube_node_status_allocatable")) {
            add(metric, id, Map.of("resource", "cpu", "unit", "core"), 0, to, time -> 128);
            add(metric, id, Map.of("resource", "memory", "unit", "byte"), 0, to, time -> 0x1p40);
            if (cards > 0) {
                add(metric, id, Map.of("resource", "nvidia_com_gpu", "unit", "integer"), 0, to, time -> cards);
            }
        }
    }

    private void addPod(PodRun run, String name, UUID uid, String node, long delay, boolean hasGpu) {
        long bound = recorded(run.start() + delay);
        long ended = recorded(run.end() + delay);
        long deleted = ended + KEPT_WHEN_DONE;
        if (bound >= to || deleted + 2 * Cluster.INTERVAL < from) {
            return;
        }
        Map<String, String> id = Map.of("namespace", run.namespace(), "pod", name, "uid", uid.toString());
        add("kube_pod_info", id, Map.of("node", node, "created_by_kind", "Job"), bound, deleted, time -> 1);
        Map<String, String> team = run.team().isEmpty() ? Map.of() : Map.of("label_team", run.team());
        add("kube_pod_labels", id, team, bound, deleted, time -> 1);
        addRequest(id, node, "cpu", "core", 4, bound, deleted);
        addRequest(id, node, "memory", "byte", 0x1p34, bound, deleted);
        if (hasGpu) {
            addRequest(id, node, "nvidia_com_gpu", "integer", 1, bound, deleted);
        }
        for (int phase = 0; phase < PHASES.size(); phase++) {
            int own = phase;
            add(
                    "kube_pod_status_phase",
                    id,
                    Map.of("phase", PHASES.get(phase)),
                    bound,
                    deleted,
                    time -> own == (time >= ended ? 2 : time >= bound + IMAGE_PULL ? 1 : 0) ? 1 : 0);
        }
        add("kube_pod_status_scheduled_time", id, Map.of(), bound, deleted, time -> (double) bound / 1000);
        add("kube_pod_start_time", id, Map.of(), bound, deleted, time -> (double) bound / 1000);
        add("kube_pod_completion_time", id, Map.of(), ended, deleted, time -> (double) ended / 1000);
    }

    private void addRequest(
            Map<String, String> id, String node, String resource, String unit, double amount, long start, long end) {
        Map<String, String> labels = Map.of("container", "main", "node", node, "resource", resource, "unit", unit);
        add("kube_pod_container_resource_requests", id, labels, start, end, time -> amount);
    }

    /** A sample at each scrape from the start up to the end, and a stale marker at the next. */
    private void add(
            String metric,
            Map<String, String> id,
            Map<String, String> more,
            long start,
            long end,
            LongToDoubleFunction value) {
        Map<String, String> labels = new HashMap<>(id);
        labels.putAll(more);
        labels.putAll(Map.of("__name__", metric, "job", "kube-state-metrics", "instance", "10.0.0.9:8080"));
        Series series = new Series(labels);
        long tick = firstTickFrom(Math.max(start, from));
        for (; scrapeTime(tick) < Math.min(end, to); tick++) {
            series.add(scrapeTime(tick), Double.doubleToLongBits(value.applyAsDouble(scrapeTime(tick))));
        }
        if (scrapeTime(tick) < to && tick == firstTickFrom(end) && tick > firstTickFrom(start)) {
            series.add(scrapeTime(tick), Series.STALE_MARKER);
        }
        if (series.size() > 0) {
            out.accept(series);
        }
    }

    private static long firstTickFrom(long time) {
        long tick = Math.max(0, (time - FIRST_SCRAPE) / Cluster.INTERVAL);
        return scrapeTime(tick) < time ? tick + 1 : tick;
    }

    /** Now and then a scrape is late, as real ones are. */
    private static long scrapeTime(long tick) {
        return FIRST_SCRAPE + tick * Cluster.INTERVAL + (tick % 97 == 0 ? 7 : 0);
    }
}
