package io.gpuaas.cost.pipeline;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a stage took the requests that met a backlog, which tells a full stage from one that waits for something else.
 *
 * <p>A full stage starts on a request as it ends another. A sample of the traces thins out the open spans and these
 * handovers alike, so the share of handovers says how few open spans a full stage may show.
 */
final class Turns {
    /** One request at the stage, in seconds: when it began to wait, when work began and ended, and whether it met the backlog. */
    record Turn(double arrival, double start, double end, boolean isHeldUp) {}

    private static final double BUSY = 0.8;
    private static final int FEWEST_CASES = 10;

    private final List<Turn> all;
    private final List<Turn> heldUp;
    private final double[] starts;
    private final double[] ends;

    /** Times this close are one moment: too short for work, and for requests to meet by chance. */
    private final double moment;

    Turns(List<Turn> turns) {
        this.all =
                turns.stream().sorted(Comparator.comparingDouble(Turn::start)).toList();
        this.heldUp = all.stream().filter(Turn::isHeldUp).toList();
        this.starts = all.stream().mapToDouble(Turn::start).toArray();
        this.ends = all.stream().mapToDouble(Turn::end).sorted().toArray();
        double work = Backlog.quantile(
                all.stream().mapToDouble(it -> it.end() - it.start()).toArray(), 0.5);
        this.moment = Math.min(work / 50, (starts[starts.length - 1] - starts[0]) / starts.length / 20);
    }

    /** The share of the starts that came just as another request ended, beyond chance. It is 0 where chance explains them. */
    double handovers() {
        long met = startsAfterAnEnd(0);
        long byChance = startsAfterAnEnd(-2 * moment);
        return met > 2 * byChance + FEWEST_CASES ? (double) (met - byChance) / heldUp.size() : 0;
    }

    private long startsAfterAnEnd(double shift) {
        return heldUp.stream()
                .mapToDouble(it -> it.start() + shift)
                .filter(time -> upTo(ends, time + moment / 10) > upTo(ends, time - moment))
                .count();
    }

    /** Whether so many replicas were at work while requests waited for them. */
    boolean keptWorking(int replicas) {
        double busy = batchesAtWork() / replicas;
        return busy >= BUSY || (handovers() > 0 && busy >= handovers() * BUSY * BUSY);
    }

    /** As a mean over all waits. Requests that start together are one batch, which takes one replica. */
    private double batchesAtWork() {
        List<Turn> batches = IntStream.range(0, all.size())
                .filter(i -> !joinsABatch(i))
                .mapToObj(all::get)
                .toList();
        Elapsed begun = new Elapsed(batches.stream().mapToDouble(Turn::start).toArray());
        Elapsed ended =
                new Elapsed(batches.stream().mapToDouble(Turn::end).sorted().toArray());
        return heldUp.stream()
                        .mapToDouble(it -> begun.during(it) - ended.during(it))
                        .sum()
                / heldUp.stream().mapToDouble(it -> it.start() - it.arrival()).sum();
    }

    private boolean joinsABatch(int index) {
        return index > 0 && starts[index] - starts[index - 1] <= moment;
    }

    boolean startsInBatches() {
        return 4 * IntStream.range(0, all.size()).filter(this::joinsABatch).count() >= all.size();
    }

    /**
     * Whether its spans may hide a queue of steady length, as when a fixed number of callers wait for it: as many are
     * open all the time, or, which a sample keeps too, none overtakes another.
     */
    boolean mayHideAQueue() {
        return !heldUp.isEmpty() && (isFlat() || keepsOrder());
    }

    private boolean isFlat() {
        double[] open = heldUp.stream()
                .mapToDouble(it -> upTo(starts, it.start()) - upTo(ends, it.start()))
                .toArray();
        double median = Backlog.quantile(open, 0.5);
        return median > 1 && Backlog.quantile(open, 0.9) - Backlog.quantile(open, 0.1) <= Math.max(1, median / 10);
    }

    private boolean keepsOrder() {
        int overlaps = 0;
        int overtaken = 0;
        for (int i = 1; i < heldUp.size(); i++) {
            overlaps += heldUp.get(i).start() < heldUp.get(i - 1).end() ? 1 : 0;
            overtaken += heldUp.get(i).end() < heldUp.get(i - 1).end() ? 1 : 0;
        }
        return overlaps >= FEWEST_CASES && 20 * overtaken < overlaps;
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

        double during(Turn wait) {
            return until(wait.start()) - until(wait.arrival());
        }

        private double until(double time) {
            int passed = upTo(times, time);
            return passed == 0 ? 0 : passed * time - sums[passed - 1];
        }
    }
}
