package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the quarter hours in which a device's profiling gauge stayed at one value that a fallback gauge contradicts, and
 * substitutes the fallback's readings. Doing this in the ledger keeps bills, reviews and gauges in agreement.
 */
final class StuckGauges {
    private static final int MIN_PROFILING_RANK = 2;

    private final CardTimeline timeline;
    /** By MIG instance, or "" for the whole card: the steady times not yet compared with a fallback gauge. */
    private final Map<String, List<Span>> unchecked = new TreeMap<>();

    private final List<Span> stuck = new ArrayList<>(0);

    /** Devices with no holder and no work are checked only {@code withFreeDevices}: lifecycle records may name a holder. */
    StuckGauges(CardTimeline timeline, Span read, boolean withFreeDevices) {
        this.timeline = timeline;
        Function<String, List<Span>> steadyTimes = instance -> steadyTimes(instance, read, withFreeDevices);
        for (CardTimeline.Run run : timeline.runs()) {
            for (Device device : run.layout.devices()) {
                unchecked.computeIfAbsent(device.instance(), steadyTimes);
            }
        }
    }

    /** The times for which this fallback gauge must be read. */
    List<Span> unchecked(DcgmGauge fallback) {
        return Span.joined(
                unchecked.entrySet().stream()
                        .filter(it -> it.getKey().isEmpty() || fallback != DcgmGauge.GPU_UTIL)
                        .flatMap(it -> it.getValue().stream())
                        .toList(),
                0);
    }

    List<Span> stuck() {
        return Span.joined(stuck, 0);
    }

    /** The whole quarter hours of a read in which a device's profiling gauge had one constant value. */
    private List<Span> steadyTimes(String instance, Span read, boolean withFreeDevices) {
        List<Span> steady = new ArrayList<>(0);
        List<Span> held = new ArrayList<>();
        int value = PackedActivity.NONE;
        long since = read.start();
        long previous = read.start() - 1;
        for (CardTimeline.Run run : timeline.runs()) {
            int device = run.layout.indexOf(instance);
            int devices = run.layout.devices().size();
            if (device >= 0 && !run.layout.devices().get(device).holders().isEmpty()) {
                held.add(new Span(run.time(run.from), run.time(run.to - 1) + 1));
            }
            long[] times = run.times;
            int[] readings = run.readings;
            int at = run.readingsOf(run.from) + device;
            for (int i = run.from + run.shift, end = run.to + run.shift; i < end; i++, at += devices) {
                int reading = device >= 0 ? readings[at] : PackedActivity.NONE;
                long time = times[i];
                if (reading != value) {
                    if (time - since >= ActivityCells.CELL_MILLIS) {
                        add(steady, value, new Span(since, time), withFreeDevices ? null : held);
                    }
                    value = reading;
                    since = previous + 1;
                }
                previous = time;
            }
        }
        add(steady, value, new Span(since, read.end()), withFreeDevices ? null : held);
        return Span.joined(steady, 0);
    }

    private static void add(List<Span> steady, int reading, Span time, @Nullable List<Span> held) {
        Span cells = new Span(
                ActivityCells.cellStart(time.start() + ActivityCells.CELL_MILLIS - 1),
                ActivityCells.cellStart(time.end()));
        if (PackedActivity.rank(reading) < MIN_PROFILING_RANK || cells.isEmpty()) {
            return;
        }
        if (held == null || PackedActivity.activity(reading) > 0) {
            steady.add(cells);
            return;
        }
        for (int i = held.size() - 1; i >= 0 && held.get(i).end() > cells.start(); i--) {
            if (held.get(i).overlaps(cells)) {
                steady.add(ActivityCells.cellsOf(held.get(i).within(cells)));
            }
        }
    }

    /** Replaces the readings of the steady times in which the fallback gauge shows that the profiling gauge was stuck. */
    void correct(CardTimeline fallback) {
        unchecked.replaceAll((instance, steady) -> {
            List<Span> left = new ArrayList<>(0);
            for (Span span : steady) {
                for (long start = span.start(); start < span.end(); start += ActivityCells.CELL_MILLIS) {
                    Span cell = new Span(start, start + ActivityCells.CELL_MILLIS);
                    NavigableMap<Long, Integer> readings = readingsIn(fallback, instance, cell);
                    if (readings.size() < DcgmGauge.MIN_STEADY_SCRAPES) {
                        left.add(cell);
                    } else {
                        correct(instance, cell, readings);
                    }
                }
            }
            return Span.joined(left, 0);
        });
    }

    private void correct(String instance, Span cell, NavigableMap<Long, Integer> fallback) {
        int from = timeline.times().indexOf(cell.start());
        int to = timeline.times().indexOf(cell.end());
        if (to - from < DcgmGauge.MIN_STEADY_SCRAPES
                || !isStuck(activity(timeline.runOf(from).reading(from, instance)), fallback.values())) {
            return;
        }
        for (int scrape = from; scrape < to; scrape++) {
            CardTimeline.Run run = timeline.runOf(scrape);
            run.readings[run.readingsOf(scrape) + run.layout.indexOf(instance)] = Objects.requireNonNullElseGet(
                            fallback.floorEntry(run.time(scrape)), fallback::firstEntry)
                    .getValue();
        }
        stuck.add(cell);
    }

    /** SMs are active only while a kernel runs, so a profiling gauge that stays above a falling fallback is stuck. */
    private static boolean isStuck(double profiling, Collection<Integer> readings) {
        DoubleSummaryStatistics fallback =
                readings.stream().mapToDouble(StuckGauges::activity).summaryStatistics();
        boolean movesOrIsZero = fallback.getMin() < fallback.getMax() || fallback.getMax() == 0;
        return DcgmGauge.isStuck(profiling, fallback.getAverage())
                || (movesOrIsZero && fallback.getMin() < profiling - ActivityCells.IDLE);
    }

    private static NavigableMap<Long, Integer> readingsIn(CardTimeline timeline, String instance, Span cell) {
        NavigableMap<Long, Integer> readings = new TreeMap<>();
        int to = timeline.times().indexOf(cell.end());
        for (int scrape = timeline.times().indexOf(cell.start()); scrape < to; scrape++) {
            CardTimeline.Run run = timeline.runOf(scrape);
            int reading = run.reading(scrape, instance);
            if (reading != PackedActivity.NONE) {
                readings.put(run.time(scrape), reading);
            }
        }
        return readings;
    }

    private static double activity(int reading) {
        return (double) PackedActivity.activity(reading) / ActivityCells.FULL_ACTIVITY;
    }
}
