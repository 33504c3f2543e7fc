package io.gpuaas.allocation.meter.samples;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.TargetLabels;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Futures;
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
    private final boolean hasUp;
    private final boolean hasRequests;
    private final Lookup renamingTargets = new Lookup(this::targetsThatRenamedPods);
    private final Lookup namespacesOfDaemons = new Lookup(() -> ofDaemons("namespace", ".+"));
    private final Lookup daemons = new Lookup(() -> ofDaemons("pod", DAEMON_POD));
    private final Map<String, Map<String, JobLabel>> labelsByJob = new ConcurrentHashMap<>();
    private final Map<List<String>, Lookup> answers = new ConcurrentHashMap<>();

    ScrapeTargets(SampleReader reader, SourceIndex sourceIndex, Span indexed, Span far) {
        this.reader = reader;
        this.sourceIndex = sourceIndex;
        this.indexed = indexed.toWindow();
        this.around = far.toWindow();
        this.hasUp = sourceIndex.metrics().contains(UP);
        this.hasRequests = sourceIndex.metrics().containsAll(List.of(KubeMetrics.POD_INFO, KubeMetrics.REQUESTS));
    }

    /** A lookup that is made when it is first needed, and only once. */
    private static final class Lookup extends FutureTask<Set<String>> {
        Lookup(Callable<Set<String>> lookup) {
            super(lookup);
        }

        Set<String> answer() {
            run();
            return Futures.await(this);
        }
    }

    /** The lookups about one label of one job. Every series asks them, so they are found together. */
    private final class JobLabel {
        final boolean mayBeOnCapacity;
        final Lookup ofNoPod;
        final Lookup targetsWithout;
        final Lookup onUp;
        final Lookup onCapacity;
        final Lookup onGauges;
        final Lookup gaugesWith;

        JobLabel(String job, String name) {
            mayBeOnCapacity = sourceIndex.metrics().contains(KubeMetrics.CAPACITY) && TargetLabels.namesAPayer(name);
            ofNoPod = new Lookup(() -> reader.labelValues(name, ofNoPod(job, name), around));
            targetsWithout = new Lookup(() -> targetsWithout(job, name));
            onUp = new Lookup(() -> reader.labelValues(name, List.of(Selector.of(UP, ofJob(job))), around));
            onCapacity = shared(
                    List.of("capacity", name),
                    () -> reader.labelValues(name, List.of(Selector.of(KubeMetrics.CAPACITY)), around));
            onGauges = shared(
                    List.of("gauges", name), () -> reader.labelValues(name, sourceIndex.bestOfEachKind(), around));
            gaugesWith = shared(
                    List.of("stored", name),
                    () -> reader.labelValues(
                            Selector.NAME_LABEL, sourceIndex.selectors(List.of(present(name))), around));
        }
    }

    private Lookup shared(List<String> question, Callable<Set<String>> answer) {
        return answers.computeIfAbsent(question, key -> new Lookup(answer));
    }

    private JobLabel jobLabel(Labels series, String name) {
        String job = series.getOrEmpty("job");
        Map<String, JobLabel> ofJob = labelsByJob.computeIfAbsent(job, key -> new ConcurrentHashMap<>());
        JobLabel known = ofJob.get(name);
        return known != null ? known : ofJob.computeIfAbsent(name, key -> new JobLabel(job, name));
    }

    /** A target label is also on free cards, or has made Prometheus rename a pod's label, or is on {@code up}. */
    @Override
    public boolean includes(Labels series, String name) {
        JobLabel label = jobLabel(series, name);
        String value = series.getOrEmpty(name);
        return (label.ofNoPod.answer().contains(value)
                        && !label.targetsWithout.answer().contains(series.getOrEmpty("instance")))
                || (hasUp && isOnUp(label, series, name))
                || isOnEveryTarget(label, value)
                || isExternal(label, name, value);
    }

    /** Selects the series on which a label of this name cannot come from a pod. */
    private List<Selector> ofNoPod(String job, String name) {
        List<List<LabelMatcher>> conditions = new ArrayList<>(DcgmDialect.namingNoHolder());
        conditions.add(List.of(present(ExportedLabels.renamed(name))));
        return sourceIndex.bestOfEachKind().stream()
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
    private static boolean isOnEveryTarget(JobLabel label, String value) {
        return label.mayBeOnCapacity
                && label.onCapacity.answer().contains(value)
                && label.onGauges.answer().equals(Set.of(value));
    }

    /** A store that does not report its external labels still leaves them out of its index. */
    private boolean isExternal(JobLabel label, String name, String value) {
        return value.equals(reader.externalLabels().get(name))
                || label.gaugesWith.answer().isEmpty();
    }

    /** The same job may scrape the workloads too, so the target's address must match this series. */
    private boolean isOnUp(JobLabel label, Labels series, String name) {
        String value = series.getOrEmpty(name);
        if (!label.onUp.answer().contains(value)) {
            return false;
        }
        String job = series.getOrEmpty("job");
        Set<String> addresses = shared(
                        List.of(UP, job, name, value),
                        () -> reader.labelValues(
                                "instance", List.of(Selector.of(UP, ofJob(job), equal(name, value))), around))
                .answer();
        return addresses.isEmpty() || addresses.contains(series.get("instance"));
    }

    /** Whether a series' {@code pod} label names the exporter's own pod. */
    boolean isTarget(Labels series) {
        String pod = series.getOrEmpty(DcgmDialect.POD_LABEL);
        return renamingTargets.answer().contains(pod)
                || (hasUp && isOnUp(jobLabel(series, DcgmDialect.POD_LABEL), series, DcgmDialect.POD_LABEL))
                || (hasRequests
                        && series.get(DcgmDialect.CLAIM_LABEL) == null
                        && mayBeDaemon(series)
                        && isDaemonWithoutGpus(pod));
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
        return daemons.answer().contains(pod)
                && shared(List.of("devices", pod), () -> deviceMetricsOf(pod))
                        .answer()
                        .isEmpty();
    }

    /** Listing pods makes Prometheus walk the name of every pod, and the namespaces of workloads seldom have a daemon. */
    private boolean mayBeDaemon(Labels series) {
        String namespace = series.get("namespace");
        return namespace == null
                || namespacesOfDaemons.answer().contains(namespace)
                || isExternal(jobLabel(series, "namespace"), "namespace", namespace);
    }

    private Set<String> ofDaemons(String name, String pattern) {
        LabelMatcher kind = LabelMatcher.of("created_by_kind", LabelMatcher.Operator.MATCHES, "DaemonSet|");
        Set<String> values = new HashSet<>();
        for (String label : KubeMetrics.placesOf(name)) {
            LabelMatcher value = LabelMatcher.of(label, LabelMatcher.Operator.MATCHES, pattern);
            values.addAll(reader.labelValues(label, List.of(Selector.of(KubeMetrics.POD_INFO, kind, value)), around));
        }
        return values;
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
