package io.gpuaas.cost.pipeline.traces;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Measures how a stage processed delayed requests, to tell a full stage from one that waits for something else.
 *
 * <p>A full stage starts a request as soon as it ends another, which is called a handover here. Sampling thins out open
 * spans and handovers alike, so the share of handovers says how few open spans a full stage may show.
 */
public final class StageConcurrency {
    /** One request's visit to the stage, in seconds: when it arrived, when work began and ended, and whether it was delayed. */
    record Visit(double arrival, double start, double end, boolean isDelayed) {}

    private static final double BUSY = 0.8;
    private static final double FULL = 0.9;
    private static final int MIN_CASES = 10;
    private static final int MAX_PAUSES = 50;

    private final List<Visit> all;
    private final List<Visit> delayed;
    private final double[] starts;
    private final double[] ends;

    /** Times closer than this count as simultaneous: the gap is too short for work, and too short for chance. */
    private final double moment;

    /** The median working time of a visit. */
    private final double work;

    StageConcurrency(List<Visit> visits) {
        this.all =
                visits.stream().sorted(Comparator.comparingDouble(Visit::start)).toList();
        this.delayed = all.stream().filter(Visit::isDelayed).toList();
        this.starts = all.stream().mapToDouble(Visit::start).toArray();
        this.ends = all.stream().mapToDouble(Visit::end).sorted().toArray();
        this.work = Backlog.quantile(lengths(all), 0.5);
        this.moment = Math.min(work / 50, (starts[starts.length - 1] - starts[0]) / starts.length / 20);
    }

    static double[] lengths(List<Visit> visits) {
        return visits.stream().mapToDouble(it -> it.end() - it.start()).toArray();
    }

    /** The share of starts that came just as another request ended, beyond chance. It is 0 if chance explains them. */
    public double promptHandovers() {
        return promptHandoversFrom(this);
    }

    /** As {@link #promptHandovers}, but counts starts that came just as a request ended at another stage. */
    public double promptHandoversFrom(StageConcurrency other) {
        long met = startsAfter(other.ends, 0);
        long byChance = startsAfter(other.ends, -2 * moment);
        return met > 2 * byChance + MIN_CASES ? (double) (met - byChance) / delayed.size() : 0;
    }

    /** As {@link #promptHandovers}, also allowing a steady pause of up to a tenth of the work, as for fetching a job. */
    public double handovers() {
        int pauses = moment > 0 ? (int) Math.min(MAX_PAUSES, Math.ceil(work / 10 / moment)) : 0;
        // The median is the chance level: all matches just after a start are chance, and so are most before it.
        double[] met = IntStream.rangeClosed(-pauses, pauses)
                .mapToDouble(i -> startsAfter(ends, i * 1.1 * moment))
                .toArray();
        double byChance = Backlog.quantile(met, 0.5);
        double peak = Arrays.stream(met, 0, pauses + 1).max().orElseThrow();
        // A pause that varies spreads over several windows.
        double inAll =
                Arrays.stream(met, 0, pauses + 1).map(it -> it - byChance).sum();
        double paused = peak > 2 * byChance + MIN_CASES ? Math.max(peak - byChance, inAll) / delayed.size() : 0;
        return Math.max(promptHandovers(), Math.min(1, paused));
    }

    private long startsAfter(double[] times, double shift) {
        return delayed.stream()
                .mapToDouble(it -> it.start() + shift)
                .filter(time -> upTo(times, time + moment / 10) > upTo(times, time - moment))
                .count();
    }

    /** Whether this many replicas were busy while requests waited for them. */
    public boolean keptWorking(int replicas) {
        double busy = batchesAtWork() / replicas;
        double handovers = handovers();
        return busy >= BUSY || (handovers > 0 && busy >= handovers * BUSY * BUSY);
    }

    /** Whether this many workers were always busy. More concurrent spans than replicas mean that a replica has several workers. */
    public boolean fills(int replicas) {
        return !delayed.isEmpty()
                && batchesAtWork() >= FULL * replicas
                && Backlog.quantile(openAtStarts(batches()), 0.99) <= replicas;
    }

    /** The sampling rate of the traces, given the requests a second that were served. */
    public double shareOf(double served) {
        return Math.min(1, all.size() / (ends[ends.length - 1] - starts[0]) / served);
    }

    /** Requests that start together are one batch, which takes one replica. */
    private List<Visit> batches() {
        return IntStream.range(0, all.size())
                .filter(i -> !joinsABatch(i))
                .mapToObj(all::get)
                .toList();
    }

    /** The mean number of batches in progress while requests waited. */
    private double batchesAtWork() {
        List<Visit> batches = batches();
        Elapsed begun = new Elapsed(batches.stream().mapToDouble(Visit::start).toArray());
        Elapsed ended =
                new Elapsed(batches.stream().mapToDouble(Visit::end).sorted().toArray());
        return delayed.stream()
                        .mapToDouble(it -> begun.during(it) - ended.during(it))
                        .sum()
                / delayed.stream().mapToDouble(it -> it.start() - it.arrival()).sum();
    }

    private boolean joinsABatch(int index) {
        return index > 0 && starts[index] - starts[index - 1] <= moment;
    }

    public boolean startsInBatches() {
        return 4 * IntStream.range(0, all.size()).filter(this::joinsABatch).count() >= all.size();
    }

    public double meanLength() {
        return Arrays.stream(lengths(delayed)).average().orElse(0);
    }

    List<Visit> all() {
        return all;
    }

    List<Visit> delayed() {
        return delayed;
    }

    /**
     * How much the time to finish {@code run} requests varies between runs: 1 for random times, and near 0 for a full
     * stage with steady work. Sampling raises it to at least the share left out. It is 1 if there are too few runs to
     * tell.
     */
    public double unevenness(int run) {
        double[] lengths = IntStream.range(0, (ends.length - 1) / run)
                .mapToDouble(i -> ends[(i + 1) * run] - ends[i * run])
                .toArray();
        DoubleStream changes = IntStream.range(1, lengths.length)
                .mapToDouble(i -> Math.pow((lengths[i] - lengths[i - 1]) / (lengths[i] + lengths[i - 1]), 2));
        return lengths.length < 2 * MIN_CASES
                ? 1
                : 2.0 * run * changes.average().orElseThrow();
    }

    /** How many of these visits are open as each delayed request starts, including its own. */
    double[] openAtStarts(List<Visit> visits) {
        double[] begun = visits.stream().mapToDouble(Visit::start).toArray();
        double[] ended = visits.stream().mapToDouble(Visit::end).sorted().toArray();
        return delayed.stream()
                .mapToDouble(it -> upTo(begun, it.start()) - upTo(ended, it.start()))
                .toArray();
    }

    /** How many of the sorted times are not after this one. */
    private static int upTo(double[] sorted, double time) {
        int low = 0;
        int high = sorted.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (sorted[middle] <= time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Integrates over time how many of some sorted times have passed. */
    private static final class Elapsed {
        private final double[] times;
        private final double[] sums;

        Elapsed(double[] times) {
            this.times = times;
            this.sums = times.clone();
            for (int i = 1; i < sums.length; i++) {
                sums[i] += sums[i - 1];
            }
        }

        double during(Visit wait) {
            return until(wait.start()) - until(wait.arrival());
        }

        private double until(double time) {
            int passed = upTo(times, time);
            return passed == 0 ? 0 : passed * time - sums[passed - 1];
        }
    }
}
