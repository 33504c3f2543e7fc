package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.cause.Threshold;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.TrainMetrics;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Reads jobs' training metrics, and finds their slow ranks and hangs. */
record TrainingSignals(Signals reader, Holders holders, Thresholds thresholds) {
    private static final int MIN_HANG_STEPS = 5;
    private static final double MIN_WORKING_ACTIVITY = 0.1;

    /** A rank with no pod is identified by its name alone. */
    private record RankKey(Job job, Optional<Pod> pod, String rank) {}

    /**
     * Groups pods by the {@code job} label of their training metrics. Only series with a rank count, since elsewhere
     * that label may be the scrape job.
     */
    void nameJobs() {
        reader.follow(
                TrainMetrics.ANY_STEP,
                List.of(),
                series -> {
                    if (series.get(TrainMetrics.RANK_LABEL) != null) {
                        holders.podOf(series)
                                .ifPresent(pod -> pod.reportedJob = ExportedLabels.ownValue(series, "job"));
                    }
                    return Optional.<Pod>empty();
                },
                pod -> (from, to, value, next) -> {});
    }

    void read() {
        readStepTimes();
        follow(
                List.of(TrainMetrics.WAIT_RATIO),
                key -> (from, to, value, next) -> key.job().waitRatio.add(from, to, value));
        readCheckpointTimes();
        readHangs();
        holders.jobs.forEach(this::findStragglers);
    }

    private Optional<RankKey> keyOf(Labels series) {
        return holders.jobOf(series).map(job -> {
            job.reportsTraining = true;
            return new RankKey(job, holders.podOf(series), series.getOrEmpty(TrainMetrics.RANK_LABEL));
        });
    }

    private void follow(List<String> names, Function<RankKey, SeriesReader.Listener> listenerOf) {
        reader.follow(names, List.of(), this::keyOf, listenerOf);
    }

    /** Step time is a gauge, or else a histogram's sum over its count. */
    private void readStepTimes() {
        Map<RankKey, QuarterHourMeans> seconds = new LinkedHashMap<>();
        follow(List.of(TrainMetrics.STEP_SECONDS), key -> {
            QuarterHourMeans own = seconds.computeIfAbsent(key, it -> new QuarterHourMeans());
            return (from, to, value, next) -> own.add(from, to, value > 0 ? value : Double.NaN);
        });
        Map<RankKey, QuarterHourMeans> sums = rates(TrainMetrics.STEP_SECONDS + "_sum");
        rates(TrainMetrics.STEP_SECONDS + "_count")
                .forEach((key, counts) -> seconds.computeIfAbsent(key, it -> {
                    QuarterHourMeans own = new QuarterHourMeans();
                    QuarterHourMeans sum = sums.getOrDefault(key, new QuarterHourMeans());
                    counts.cells()
                            .filter(cell -> counts.mean(cell) > 0)
                            .forEach(
                                    cell -> own.add(QuarterHourMeans.spanOf(cell), sum.mean(cell) / counts.mean(cell)));
                    return own;
                }));
        seconds.forEach((key, own) -> key.job().ranks.add(new Job.Rank(key.rank(), key.pod(), own)));
    }

    private Map<RankKey, QuarterHourMeans> rates(String counter) {
        Map<RankKey, QuarterHourMeans> rates = new LinkedHashMap<>();
        follow(List.of(counter), key -> {
            QuarterHourMeans own = rates.computeIfAbsent(key, it -> new QuarterHourMeans());
            return (from, to, value, next) -> own.add(from, to, Signals.rate(from, to, value, next));
        });
        return rates;
    }

    /** Checkpoint phases are not distinguished. If a job reports any, even irregular dips count as checkpoints. */
    private void readCheckpointTimes() {
        follow(
                List.of(TrainMetrics.CHECKPOINT_SECONDS),
                key -> (from, to, value, next) ->
                        key.job().checkpointSeconds.add(from, to, value > 0 ? value : Double.NaN));
    }

    /** A job is hung while no scraped rank's step count changes. Before its first step it is starting, not hung. */
    private void readHangs() {
        long minMillis = thresholds.millis(Threshold.HANG_MINUTES);
        Map<Job, List<ValueRuns>> still = new LinkedHashMap<>();
        Map<Job, StepFunction.Sum> scraped = new HashMap<>();
        for (String metric : List.of(TrainMetrics.STEPS, TrainMetrics.LAST_STEP)) {
            follow(List.of(metric), key -> {
                ValueRuns runs = new ValueRuns(value -> value > 0, minMillis);
                still.computeIfAbsent(key.job(), it -> new ArrayList<>()).add(runs);
                StepFunction.Sum ranks = scraped.computeIfAbsent(key.job(), it -> new StepFunction.Sum());
                return (from, to, value, next) -> {
                    runs.hold(from, to, value, next);
                    ranks.add(from, to, 1);
                };
            });
        }
        still.forEach((job, all) -> {
            // Leaving out one millisecond separates the runs, so that a changing count does not look constant.
            StepFunction.Sum standing = new StepFunction.Sum();
            all.forEach(runs -> runs.all()
                    .forEach(run ->
                            standing.add(run.span().start() + 1, run.span().end(), 1)));
            double stepMillis = 1000 * job.stepSeconds();
            StepFunction ranks = Objects.requireNonNull(scraped.get(job)).build();
            StepFunction allStand = StepFunction.combine(
                    List.of(standing.build(), ranks, job.cards()),
                    at -> at[0] > 0 && at[0] == at[1] && at[2] > 0 ? 1 : 0);
            job.hangs = allStand.spans().stream()
                    .map(it -> it.widened(1, 0))
                    .filter(it -> it.length() >= minMillis
                            && !((double) it.length() < MIN_HANG_STEPS * stepMillis)
                            && !workedOn(job, it))
                    .toList();
        });
    }

    /** Whether the job kept most of its activity, as it does when it evaluates or seldom reports its steps. */
    private static boolean workedOn(Job job, Span span) {
        double profiledPeak = Job.peakOf(job.activityBy(false));
        double peak = profiledPeak >= MIN_WORKING_ACTIVITY ? profiledPeak : job.peakActivity();
        List<Span> spinning = profiledPeak >= MIN_WORKING_ACTIVITY ? gpuUtilWithin(job, span) : List.of();
        double lost = QuarterHourMeans.in(span)
                .mapToDouble(cell -> (peak
                                - (Span.anyContains(spinning, cell)
                                        ? 0
                                        : job.activity().mean(cell)))
                        * QuarterHourMeans.MILLIS)
                .sum();
        return peak >= MIN_WORKING_ACTIVITY && lost < peak * (double) span.length() / 2;
    }

    /** If the ledger used GPU_UTIL only while the steps had stopped, that activity shows waiting ranks and not work. */
    private static List<Span> gpuUtilWithin(Job job, Span standstill) {
        Span around = standstill.widened(QuarterHourMeans.MILLIS, QuarterHourMeans.MILLIS);
        return job.activityBy(true).spans().stream().filter(around::covers).toList();
    }

    /** Compares each rank with the median, because p95 would miss one slow rank among more than twenty. */
    private void findStragglers(Job job) {
        Map<Long, Double> medians = new HashMap<>();
        for (Job.Rank rank : job.ranks.size() < 2 ? List.<Job.Rank>of() : job.ranks) {
            QuarterHourMeans slowdown = new QuarterHourMeans();
            rank.seconds().cells().forEach(cell -> {
                double times = rank.seconds().mean(cell) / medians.computeIfAbsent(cell, job::medianStepSeconds);
                if (times > thresholds.of(Threshold.SLOW_RANK)) {
                    slowdown.add(QuarterHourMeans.spanOf(cell), times);
                }
            });
            // One slow quarter hour may be a rank that started late, or one that saved a checkpoint.
            slowdown.spans().stream()
                    .filter(span -> span.length() > QuarterHourMeans.MILLIS)
                    .forEach(span -> job.stragglers.add(new Job.Straggling(
                            rank.name(),
                            rank.pod().map(pod -> pod.labels.getOrEmpty("pod")).orElse(""),
                            span,
                            slowdown.medianIn(span),
                            rank.pod()
                                    .map(pod -> pod.occupancies.stream())
                                    .orElseGet(job::occupancies)
                                    .filter(occupancy -> occupancy.span.overlaps(span))
                                    .toList())));
        }
        job.stragglers.sort(Comparator.comparing(Job.Straggling::span, Span.BY_START));
        job.straggled = StepFunction.during(
                job.stragglers.stream().map(Job.Straggling::span).toList());
    }
}
