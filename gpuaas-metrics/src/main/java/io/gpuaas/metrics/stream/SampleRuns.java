package io.gpuaas.metrics.stream;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;

/** Collects the runs of some series. Those that repeat or continue one another are merged, in whatever order they come. */
public final class SampleRuns<T> {
    /** How many runs are tried for a merge. Pieces nearly always come in order; {@link #all} merges the others. */
    private static final int MAX_RUNS_TRIED = 16;

    private final long maxGap;
    private final List<SampleRun<T>> runs = new ArrayList<>(0);
    private boolean isMerged = true;

    public SampleRuns(Gaps gaps) {
        this.maxGap = gaps.maxGap();
    }

    public void add(SampleRun<T> run) {
        isMerged = runs.isEmpty();
        for (int i = runs.size() - 1; i >= Math.max(0, runs.size() - MAX_RUNS_TRIED); i--) {
            if (runs.get(i).meets(run, maxGap)) {
                runs.set(i, runs.get(i).with(run));
                return;
            }
        }
        runs.add(run);
    }

    /** In the order of their first samples. */
    public List<SampleRun<T>> all() {
        if (!isMerged && runs.size() > 1) {
            List<SampleRun<T>> bySeries = new ArrayList<>(runs);
            bySeries.sort(
                    Comparator.comparingInt((SampleRun<T> run) -> run.series()).thenComparingLong(SampleRun::first));
            runs.clear();
            bySeries.forEach(this::add);
            runs.sort(Comparator.comparingLong(SampleRun::first));
        }
        isMerged = true;
        return runs;
    }

    /** The median interval, which is used for a series with only one sample. */
    public static long defaultInterval(Collection<? extends SampleRun<?>> runs) {
        return defaultInterval(runs.stream().mapToLong(SampleRun::interval));
    }

    /** The same, from the runs' intervals. */
    public static long defaultInterval(LongStream intervals) {
        long[] known = intervals.filter(it -> it > 0).sorted().toArray();
        return known.length == 0 ? Gaps.DEFAULT_INTERVAL : known[known.length / 2];
    }
}
