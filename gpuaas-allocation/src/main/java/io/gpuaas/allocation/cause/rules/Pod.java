package io.gpuaas.allocation.cause.rules;

import io.gpuaas.model.label.Labels;
import java.util.ArrayList;
import java.util.Collections;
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
    QuarterHourMeans periods = QuarterHourMeans.NONE;
    QuarterHourMeans throttledPeriods = QuarterHourMeans.NONE;
    NavigableSet<Long> readyTimes = Collections.emptyNavigableSet();

    /** For each pod that had this name: 1 while it was Pending, and 0 in any other phase. */
    List<ValueRuns.Run> phases = List.of();

    /** The job that its training metrics name. */
    String reportedJob = "";

    private @Nullable Job job;

    Pod(String cluster, Labels labels) {
        this.cluster = cluster;
        this.labels = labels;
    }

    /** Makes room for what {@link HolderSignals} reads. Until then, a pod has only shared empty values. */
    void beforeSignals() {
        periods = new QuarterHourMeans();
        throttledPeriods = new QuarterHourMeans();
        readyTimes = job().model().isPresent() ? new TreeSet<>() : readyTimes;
        phases = new ArrayList<>(0);
        occupancies.forEach(CardOccupancy::beforeSignals);
    }

    /** Gives back the room that stayed empty. */
    void afterSignals() {
        periods = periods.orNone();
        throttledPeriods = throttledPeriods.orNone();
        phases = List.copyOf(phases);
        occupancies.forEach(CardOccupancy::afterSignals);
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
