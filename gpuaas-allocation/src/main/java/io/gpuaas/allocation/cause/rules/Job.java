package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.ledger.table.ExactSum;
import io.gpuaas.allocation.ledger.tokens.ServedModels;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pods that work together: the ranks of a job, or one team's replicas of a model. */
public final class Job {
    /** One rank's step times. Its pod is empty where its series do not name one. */
    record Rank(String name, Optional<Pod> pod, QuarterHourMeans seconds) {}

    /** A time in which one rank held the others back. The cards are those on which it may have run. */
    public record Straggling(String rank, String pod, Span span, double slowdown, List<CardOccupancy> cards) {}

    final List<Pod> pods = new ArrayList<>(1);
    final List<CardOccupancy> occupancies = new ArrayList<>(1);
    final List<Rank> ranks = new ArrayList<>(0);

    final QuarterHourMeans waitRatio = new QuarterHourMeans();
    final QuarterHourMeans checkpointSeconds = new QuarterHourMeans();

    final List<Straggling> stragglers = new ArrayList<>(0);
    private final JobName name;
    private final String cluster;
    private final Optional<String> model;

    /** Few jobs need these two, so they are summed on first use. Threads that race get the same values. */
    private volatile @Nullable QuarterHourMeans activity;

    private volatile @Nullable StepFunction cards;

    QuarterHourMeans tokens = QuarterHourMeans.NONE;
    QuarterHourMeans engines = QuarterHourMeans.NONE;
    StepFunction straggled = StepFunction.ZERO;

    List<Span> hangs = List.of();
    List<Span> checkpoints = List.of();

    double offPeakBelow = Double.NaN;
    double offPeakBelowGpuUtil = Double.NaN;
    boolean reportsTraining;
    boolean startedWithOthers;
    boolean isDeployment;
    boolean followsTheDay;
    boolean hasDuplicate;
    boolean hasPrefillPool;
    boolean talksOverPcie;

    Job(JobName name, String cluster, Optional<String> model) {
        this.name = name;
        this.cluster = cluster;
        this.model = model;
    }

    /** A service is named after its workload if it has just one, and otherwise after its model. */
    public JobName name() {
        return model.isPresent() && workloads().size() == 1
                ? name.named("", workloads().get(0))
                : name;
    }

    /** The Deployments, StatefulSets or LeaderWorkerSets that its pods' names suggest. */
    public List<String> workloads() {
        return pods.stream()
                .map(pod -> pod.labels.getOrEmpty("pod"))
                .map(pod -> ServedModels.deploymentOf(pod).orElseGet(() -> JobName.stemOf(JobName.stemOf(pod))))
                .distinct()
                .sorted()
                .toList();
    }

    public Optional<String> label(String label) {
        for (Pod pod : pods) {
            String value = pod.labels.get(label);
            if (value != null) {
                return Optional.of(value);
            }
        }
        return Optional.empty();
    }

    public String cluster() {
        return cluster;
    }

    /** The model that it serves, if any. */
    public Optional<String> model() {
        return model;
    }

    public Stream<CardOccupancy> occupancies() {
        return occupancies.stream();
    }

    public GpuTime gpuTime() {
        ExactSum sum = new ExactSum();
        for (CardOccupancy occupancy : occupancies) {
            for (long part : occupancy.millis) {
                sum.addProduct(
                        TimeByReason.millisOf(part), occupancy.cardShare().parts());
            }
        }
        return GpuTime.ofPartMillis(sum.value());
    }

    public double gpuHours(Predicate<Reason> reasons) {
        return occupancies.size() == 1
                ? occupancies.get(0).gpuHours(reasons)
                : occupancies().mapToDouble(it -> it.gpuHours(reasons)).sum();
    }

    /** The mean number of cards that it held in the span. */
    public double cards(Span span) {
        return cards().integral(span) / Share.PARTS_PER_CARD / (double) span.length();
    }

    /** The card parts that it held over time. */
    StepFunction cards() {
        StepFunction known = cards;
        if (known == null) {
            StepFunction.Sum sum = new StepFunction.Sum();
            occupancies.forEach(it -> sum.add(it.span, it.cardShare().parts()));
            known = sum.build();
            cards = known;
        }
        return known;
    }

    boolean isSingleCard() {
        return occupancies.size() == 1 ? occupancies.get(0).cards() <= 1 : cards().most() <= Share.PARTS_PER_CARD;
    }

    /** Whether it reports training metrics, or has several cards or pods and does not look like a service. */
    public boolean isTraining() {
        return reportsTraining
                || (model.isEmpty() && !isDeployment && !followsTheDay && (startedWithOthers || !isSingleCard()));
    }

    /** Whether it is a single pod with no sign of a job or service controller. */
    public boolean mayBeANotebook() {
        return pods.size() == 1
                && model.isEmpty()
                && !isDeployment
                && !reportsTraining
                && name.label().isEmpty()
                && !JobName.isOfAJob(pods.get(0).labels.getOrEmpty("pod"))
                && !JobName.isGenerated(pods.get(0).labels.getOrEmpty("pod"));
    }

    public boolean reportsTraining() {
        return reportsTraining;
    }

    public QuarterHourMeans activity() {
        QuarterHourMeans known = activity;
        if (known == null) {
            QuarterHourMeans mean = new QuarterHourMeans();
            for (CardOccupancy occupancy : occupancies) {
                for (long cell = QuarterHourMeans.cellAt(occupancy.span.start());
                        cell < occupancy.span.end();
                        cell += QuarterHourMeans.MILLIS) {
                    occupancy.addTo(mean, cell);
                }
            }
            known = mean;
            activity = known;
        }
        return known;
    }

    /** The activity measured by GPU_UTIL, or by a profiling gauge. GPU_UTIL reads higher, so they do not compare. */
    QuarterHourMeans activityBy(boolean isGpuUtil) {
        if (occupancies().allMatch(occupancy -> occupancy.fromGpuUtil.isEmpty())) {
            return isGpuUtil ? new QuarterHourMeans() : activity();
        }
        QuarterHourMeans part = new QuarterHourMeans();
        occupancies()
                .forEach(occupancy -> occupancy
                        .activity
                        .cells()
                        .filter(cell -> occupancy.isFromGpuUtil(cell) == isGpuUtil)
                        .forEach(cell -> occupancy.addTo(part, cell)));
        return part;
    }

    /** Whether most of its activity comes from GPU_UTIL, which counts a waiting rank as busy. */
    public boolean isMostlyFromGpuUtil() {
        QuarterHourMeans gpuUtil = activityBy(true);
        return !gpuUtil.isEmpty()
                && 2 * gpuUtil.cells().count() > activity().cells().count();
    }

    /**
     * Whether GPU_UTIL contradicts its activity in the ledger for three quarter hours in a row. The current meter would
     * have corrected that.
     */
    public boolean isContradicted() {
        return occupancies().anyMatch(CardOccupancy::isContradicted);
    }

    static double peakOf(QuarterHourMeans activity) {
        return activity.quantileOfMeans(0.95);
    }

    public double peakActivity() {
        return peakOf(activity());
    }

    /** The p95 of its SM activity or of its DRAM activity, whichever is higher. */
    public double peakLoad() {
        DoubleStream dram = occupancies().flatMapToDouble(it -> it.dram.cells().mapToDouble(it.dram::mean));
        return DoubleStream.of(peakActivity(), QuarterHourMeans.quantile(dram, 0.95))
                .filter(Double::isFinite)
                .max()
                .orElse(Double.NaN);
    }

    /** Each cell's total is the output tokens per second. */
    public QuarterHourMeans tokens() {
        return tokens;
    }

    /** Each cell's total is the number of engines that were scraped. */
    public QuarterHourMeans engines() {
        return engines;
    }

    public boolean hasPrefillPool() {
        return hasPrefillPool;
    }

    /** NaN if the job does not report it, like the step time. */
    public double waitRatio() {
        return waitRatio.mean();
    }

    public double stepSeconds() {
        return QuarterHourMeans.quantile(
                ranks.stream().mapToDouble(rank -> rank.seconds().mean()), 0.5);
    }

    double medianStepSeconds(long cell) {
        return QuarterHourMeans.quantile(
                ranks.stream().mapToDouble(rank -> rank.seconds().mean(cell)), 0.5);
    }

    public boolean talksOverPcie() {
        return talksOverPcie;
    }

    public List<Span> hangs() {
        return hangs;
    }

    public List<Span> checkpoints() {
        return checkpoints;
    }

    public List<Straggling> stragglers() {
        return stragglers;
    }
}
