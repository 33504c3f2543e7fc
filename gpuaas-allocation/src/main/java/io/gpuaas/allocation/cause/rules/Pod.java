package io.gpuaas.allocation.cause.rules;

import io.gpuaas.model.label.Labels;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A holder: a pod, a Slurm job, or whatever else has one set of labels. */
final class Pod {
    final String cluster;
    final Labels labels;
    final List<CardOccupancy> occupancies = new ArrayList<>(1);
    final QuarterHourMeans periods = new QuarterHourMeans();
    final QuarterHourMeans throttledPeriods = new QuarterHourMeans();
    final NavigableSet<Long> readyTimes = new TreeSet<>();

    /** For each pod that had this name: 1 while it was Pending, and 0 in any other phase. */
    final List<ValueRuns.Run> phases = new ArrayList<>(0);

    /** The job that its training metrics name. */
    String reportedJob = "";

    private @Nullable Job job;

    Pod(String cluster, Labels labels) {
        this.cluster = cluster;
        this.labels = labels;
    }

    Job job() {
        return Objects.requireNonNull(job);
    }

    void join(Job joined) {
        job = joined;
        joined.pods.add(this);
        joined.occupancies.addAll(occupancies);
    }

    double throttled(long cell) {
        return throttledPeriods.total(cell) / periods.total(cell);
    }
}
