package io.gpuaas.allocation.meter.kube;

import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.metrics.dialect.KubeDialect;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SampleRun;
import io.gpuaas.metrics.stream.SampleRuns;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Reads the phases, times and labels of the pods that were found. It asks for them by name, since most pods have no GPU. */
record PodStatusReader(KubeSeries series, String cluster, PodSeries.Setting setting) {
    /** Passes on the series of each pod that was bound, and keeps none of them. */
    void read(ListedPods pods, Consumer<PodSeries> use) {
        Iterator<List<ListedPod>> batches =
                SeriesReader.inBatches(inOrderOfTime(pods), pod -> pod.key().name(), this::samplesOf);
        series.reader.inOrder(batches, this::read, batch -> batch.forEach(use));
    }

    /** Pods that began in the same second come in the order in which they were found. */
    private Iterator<ListedPod> inOrderOfTime(ListedPods pods) {
        long earliest = setting.watched().get(0).start();
        long[] secondsAndPods = pods.all()
                .mapToLong(pod -> {
                    List<SampleRun<ListedPod.Request>> runs = pods.requests(pod);
                    return runs.isEmpty() ? -1 : (((runs.get(0).first() - earliest) / 1000) << Integer.SIZE) | pod;
                })
                .filter(it -> it >= 0)
                .sorted()
                .toArray();
        return Arrays.stream(secondsAndPods).mapToObj(it -> pods.get((int) it)).iterator();
    }

    private long samplesOf(ListedPod pod) {
        long millis = 0;
        for (SampleRun<?> run : pod.requests()) {
            millis += run.last() - run.first();
        }
        return millis / setting.defaultInterval();
    }

    private Collection<PodSeries> read(List<ListedPod> batch) {
        Map<ListedPod.Key, PodSeries> pods = new LinkedHashMap<>();
        batch.sort(Comparator.comparing(pod -> pod.key().name()));
        batch.forEach(pod -> pods.put(pod.key(), new PodSeries(pod, setting)));
        PodSink phase = (pod, labels, run) -> pod.isFinished.add(run.as(run.value() > 0));
        read(pods, pod -> true, Selector.of(KubeMetrics.PHASE, KubeMetrics.SUCCEEDED), phase);
        read(pods, PodSeries::mayHaveFailed, Selector.of(KubeMetrics.PHASE, KubeMetrics.FAILED), (pod, labels, run) -> {
            phase.accept(pod, labels, run);
            pod.hasFailed |= run.value() > 0;
        });
        readTimes(pods, pod -> true, KubeMetrics.SCHEDULED_AT, pod -> pod.scheduledAt);
        readTimes(pods, PodSeries::lacksScheduledTime, KubeMetrics.STARTED_AT, pod -> pod.startedAt);
        readTimes(pods, PodSeries::mayHaveFinished, KubeMetrics.COMPLETED_AT, pod -> pod.completedAt);
        read(
                pods,
                pod -> true,
                Selector.of(KubeMetrics.POD_LABELS),
                (pod, labels, run) -> pod.labels.add(run.as(KubeDialect.ownLabels(labels))));
        read(
                pods,
                PodSeries::hasInitRequests,
                Selector.of(KubeMetrics.INIT_INFO, KubeMetrics.SIDECARS),
                (pod, labels, run) -> pod.sidecars.add(series.dialect.get(labels, "container")));
        if (setting.context().readsJobDetails()) {
            readJobDetails(pods);
        }
        return pods.values();
    }

    private void readJobDetails(Map<ListedPod.Key, PodSeries> pods) {
        KubeDialect dialect = series.dialect;
        read(
                pods,
                pod -> true,
                Selector.of(KubeMetrics.POD_INFO),
                (pod, labels, run) -> pod.jobDetails.add(run.as(JobDetails.ofPod(
                        dialect.get(labels, "created_by_kind"),
                        dialect.get(labels, "created_by_name"),
                        dialect.get(labels, JobDetails.PRIORITY_CLASS)))));
        read(
                pods,
                pod -> true,
                Selector.of(KubeMetrics.REQUESTS, KubeMetrics.CPU_AND_MEMORY),
                (pod, labels, run) -> pod.cpuAndMemory.add(run.as(new PodSeries.OtherRequest(
                        dialect.get(labels, "container"),
                        labels.getOrEmpty("resource").equals("cpu"),
                        run.value()))));
        readTimes(pods, pod -> pod.hasFailed, KubeMetrics.DELETED_AT, pod -> pod.deletedAt);
        read(
                pods,
                PodSeries::hasNotSucceeded,
                Selector.of(KubeMetrics.REASON, KubeMetrics.PREEMPTED),
                (pod, labels, run) -> pod.wasPreempted |= run.value() > 0);
    }

    private void readTimes(
            Map<ListedPod.Key, PodSeries> pods,
            Predicate<PodSeries> which,
            String metric,
            Function<PodSeries, SampleRuns<Long>> times) {
        read(pods, which, Selector.of(metric), (pod, labels, run) -> {
            long millis = Math.round(run.value() * 1000);
            if (millis > 0) {
                times.apply(pod).add(run.as(millis));
            }
        });
    }

    private interface PodSink {
        void accept(PodSeries pod, Labels series, SampleRun<Double> run);
    }

    private void read(Map<ListedPod.Key, PodSeries> pods, Predicate<PodSeries> which, Selector selector, PodSink sink) {
        if (!series.reader.has(selector.metric())) {
            return;
        }
        List<String> names = new ArrayList<>();
        List<Span> listed = new ArrayList<>();
        long margin = setting.gaps().maxGap();
        for (PodSeries pod : pods.values()) {
            if (which.test(pod)) {
                names.add(pod.listing.key().name());
                for (SampleRun<?> run : pod.listing.requests()) {
                    listed.add(run.span().widened(margin, margin));
                }
            }
        }
        // A cluster's name may be an external label, which the index lacks.
        List<LabelMatcher> ofCluster = series.clusters.size() > 1
                ? List.of(LabelMatcher.anyOf("cluster", new TreeSet<>(List.of(cluster, ""))))
                : List.of();
        series.readNamed(selector.and(ofCluster), "pod", names, Span.joined(listed, Span.DAY), (labels, run) -> {
            PodSeries pod = pods.get(series.keyOf(labels));
            if (pod != null && labels.getOrEmpty("cluster").equals(cluster)) {
                sink.accept(pod, labels, run);
            }
        });
    }
}
