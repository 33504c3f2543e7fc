package io.gpuaas.allocation.meter.samples;

import io.gpuaas.metrics.stream.Futures;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.TargetLabels;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.function.Function;

/**
 * Asks the store's index which labels and pods belong to the exporters' scrape targets and not to workloads. It looks well
 * beyond the window, so that a few days give the same result alone as within their month. Queries are lazy and cached.
 * Thread-safe.
 */
final class ScrapeTargets implements TargetLabels {
    static final String UP = "up";

    /** Kubernetes ends the name of a DaemonSet's pod with five random letters and digits. */
    private static final String DAEMON_POD = ".+-[a-z0-9]{5}";

    private final SampleReader reader;
    private final SourceIndex sourceIndex;
    private final Window indexed;
    private final Window around;
    private final Map<List<String>, FutureTask<Set<String>>> answers = new ConcurrentHashMap<>();

    ScrapeTargets(SampleReader reader, SourceIndex sourceIndex, Span indexed, Span far) {
        this.reader = reader;
        this.sourceIndex = sourceIndex;
        this.indexed = indexed.toWindow();
        this.around = far.toWindow();
    }

    private Set<String> cached(List<String> question, Callable<Set<String>> answer) {
        FutureTask<Set<String>> task = answers.computeIfAbsent(question, key -> new FutureTask<>(answer));
        task.run();
        return Futures.await(task);
    }

    /** A target label is also on free cards, or has made Prometheus rename a pod's label, or is on {@code up}. */
    @Override
    public boolean includes(Labels series, String name) {
        String job = series.getOrEmpty("job");
        boolean isSomeTargets = cached(
                        List.of("values", job, name), () -> reader.labelValues(name, ofNoPod(job, name), around))
                .contains(series.get(name));
        return (isSomeTargets
                        && !cached(List.of("without", job, name), () -> targetsWithout(job, name))
                                .contains(series.getOrEmpty("instance")))
                || isOnUp(series, name)
                || isOnEveryTarget(series, name)
                || isExternal(series, name);
    }

    /** Selects the series on which a label of this name cannot come from a pod. */
    private List<Selector> ofNoPod(String job, String name) {
        List<List<LabelMatcher>> conditions = new ArrayList<>(DcgmDialect.namingNoHolder());
        conditions.add(List.of(present(ExportedLabels.renamed(name))));
        return sourceIndex.bestGauge().stream()
                .flatMap(gauge ->
                        conditions.stream().map(sign -> gauge.and(sign).and(List.of(ofJob(job)))))
                .toList();
    }

    /** The job's targets that lack the label, as when only one team's nodes have it. On those it comes from the pod. */
    private Set<String> targetsWithout(String job, String name) {
        Function<LabelMatcher, List<Selector>> where = matcher ->
                ofNoPod(job, name).stream().map(it -> it.and(List.of(matcher))).toList();
        Set<String> without = new HashSet<>(reader.labelValues("instance", where.apply(equal(name, "")), around));
        if (!without.isEmpty()) {
            without.removeAll(reader.labelValues("instance", where.apply(present(name)), around));
        }
        return without;
    }

    /** Node capacity series have no pod labels, so a value that is there and on all gauges comes from the scraper. */
    private boolean isOnEveryTarget(Labels series, String name) {
        return sourceIndex.metrics().contains(KubeMetrics.CAPACITY)
                && TargetLabels.namesAPayer(name)
                && cached(
                                List.of("capacity", name),
                                () -> reader.labelValues(name, List.of(Selector.of(KubeMetrics.CAPACITY)), around))
                        .contains(series.get(name))
                && cached(List.of("gauges", name), () -> reader.labelValues(name, sourceIndex.bestGauge(), around))
                        .equals(Set.of(series.getOrEmpty(name)));
    }

    /** A store that does not report its external labels still leaves them out of its index. */
    private boolean isExternal(Labels series, String name) {
        return series.getOrEmpty(name).equals(reader.externalLabels().get(name))
                || cached(
                                List.of("stored", name),
                                () -> reader.labelValues(
                                        Selector.NAME_LABEL, sourceIndex.selectors(List.of(present(name))), around))
                        .isEmpty();
    }

    /** The same job may scrape the workloads too, so the target's address must match this series. */
    private boolean isOnUp(Labels series, String name) {
        String job = series.getOrEmpty("job");
        String value = series.getOrEmpty(name);
        Selector up = Selector.of(UP, ofJob(job));
        if (!sourceIndex.metrics().contains(UP)
                || !cached(List.of(UP, job, name), () -> reader.labelValues(name, List.of(up), around))
                        .contains(value)) {
            return false;
        }
        Set<String> addresses = cached(
                List.of(UP, job, name, value),
                () -> reader.labelValues("instance", List.of(up.and(List.of(equal(name, value)))), around));
        return addresses.isEmpty() || addresses.contains(series.get("instance"));
    }

    /** Whether a series' {@code pod} label names the exporter's own pod. */
    boolean isTarget(Labels series) {
        String pod = series.getOrEmpty(DcgmDialect.POD_LABEL);
        return cached(List.of("renamed"), this::targetsThatRenamedPods).contains(pod)
                || isOnUp(series, DcgmDialect.POD_LABEL)
                || (series.get(DcgmDialect.CLAIM_LABEL) == null && isDaemonWithoutGpus(pod));
    }

    /** Where the workload's name was moved to {@code exported_pod}, {@code pod} names the exporter. */
    private Set<String> targetsThatRenamedPods() {
        List<Selector> renamed = sourceIndex.selectors(List.of(present(DcgmDialect.EXPORTED_POD_LABEL)));
        Set<String> pods = new HashSet<>();
        if (!reader.labelValues(Selector.NAME_LABEL, renamed, around).isEmpty()) {
            pods.addAll(reader.labelValues(DcgmDialect.POD_LABEL, renamed, around));
            // Relabelling may have copied a workload's name from exported_pod to pod.
            pods.removeAll(reader.labelValues(DcgmDialect.EXPORTED_POD_LABEL, sourceIndex.selectors(), indexed));
        }
        return pods;
    }

    /** The kubelet only maps a card to a pod that requested one, so a daemon with no request is the exporter. */
    private boolean isDaemonWithoutGpus(String pod) {
        if (!sourceIndex.metrics().containsAll(List.of(KubeMetrics.POD_INFO, KubeMetrics.REQUESTS))) {
            return false;
        }
        return cached(List.of("daemons"), this::daemonPods).contains(pod)
                && cached(List.of("devices", pod), () -> deviceMetricsOf(pod)).isEmpty();
    }

    private Set<String> daemonPods() {
        LabelMatcher kind = LabelMatcher.of("created_by_kind", LabelMatcher.Operator.MATCHES, "DaemonSet|");
        Set<String> pods = new HashSet<>();
        for (String label : KubeMetrics.placesOf("pod")) {
            LabelMatcher name = LabelMatcher.of(label, LabelMatcher.Operator.MATCHES, DAEMON_POD);
            pods.addAll(reader.labelValues(label, List.of(Selector.of(KubeMetrics.POD_INFO, kind, name)), around));
        }
        return pods;
    }

    private Set<String> deviceMetricsOf(String pod) {
        List<Selector> devices = new ArrayList<>();
        for (String label : KubeMetrics.placesOf("pod")) {
            devices.add(Selector.of(KubeMetrics.REQUESTS, equal(label, pod), KubeMetrics.EXTENDED));
            devices.add(Selector.of(KubeMetrics.INIT_REQUESTS, equal(label, pod), KubeMetrics.EXTENDED));
            devices.add(Selector.of(KubeMetrics.CLAIM_INFO, equal(label, pod)));
        }
        return reader.labelValues(Selector.NAME_LABEL, devices, around);
    }

    private LabelMatcher ofJob(String job) {
        return job.equals(reader.externalLabels().get("job"))
                ? LabelMatcher.anyOf("job", List.of(job, ""))
                : equal("job", job);
    }

    private static LabelMatcher equal(String label, String value) {
        return LabelMatcher.of(label, LabelMatcher.Operator.EQUAL, value);
    }

    private static LabelMatcher present(String label) {
        return LabelMatcher.of(label, LabelMatcher.Operator.NOT_EQUAL, "");
    }
}
