package io.gpuaas.allocation.meter.kube;

import io.gpuaas.allocation.meter.lifecycle.ValueHistory;
import io.gpuaas.metrics.stream.SampleRun;
import io.gpuaas.model.label.Labels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Turns runs of labels into a history. */
final class LabelRuns {
    private LabelRuns() {}

    /** The union of the runs' labels at each time, where a later run wins. Labels stay as they are during a gap. */
    static ValueHistory<Labels> history(List<SampleRun<Labels>> runs, PodSeries.Setting setting) {
        if (runs.size() <= 1) {
            return ValueHistory.of(runs.isEmpty() ? Labels.of() : runs.get(0).value());
        }
        long maxGap = setting.gaps().maxGap();
        long defaultInterval = setting.defaultInterval();
        NavigableSet<Long> times = new TreeSet<>();
        runs.forEach(run -> Collections.addAll(times, run.first(), run.until(defaultInterval)));
        ValueHistory<Labels> history =
                ValueHistory.since(times.first(), runs.get(0).value());
        List<SampleRun<Labels>> active = new ArrayList<>();
        int next = 0;
        for (long time : times) {
            int before = next;
            while (next < runs.size() && runs.get(next).first() <= time) {
                active.add(runs.get(next++));
            }
            active.removeIf(run -> run.until(defaultInterval) <= time);
            // If all series end moments apart, scraping has stopped. That does not mean that a label was removed.
            if (next > before || active.stream().anyMatch(run -> run.last() > time + maxGap)) {
                Map<String, String> all = new TreeMap<>();
                active.forEach(run -> all.putAll(run.value().asMap()));
                history.change(time, Labels.of(all));
            }
        }
        return history;
    }
}
