package io.gpuaas.allocation.slo;

import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.Stretch;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.party.Slo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Makes a load point of each replica's quarter hour, and drops its buckets once all of them have been read. */
final class LoadHistory {
    private record Cell(String model, Labels process) {}

    private final Slo slo;
    private final Span window;
    private final long slice;
    private final NavigableMap<Long, Map<Cell, ScrapedLatencies.Pair>> open = new TreeMap<>();
    private final Map<String, List<LoadPoint>> points = new HashMap<>();

    /** Times come in order, but for those less than a slice apart. */
    LoadHistory(Slo slo, Span window, long slice) {
        this.slo = slo;
        this.window = window;
        this.slice = slice;
    }

    ScrapedLatencies.Pair at(String model, Labels process, long time) {
        closeBefore(time - slice - Stretch.CELL_MILLIS);
        return open.computeIfAbsent(Stretch.cellStart(time), key -> new HashMap<>())
                .computeIfAbsent(new Cell(model, process), key -> new ScrapedLatencies.Pair());
    }

    private void closeBefore(long time) {
        while (!open.isEmpty() && open.firstKey() < time) {
            long start = open.firstKey();
            open.pollFirstEntry().getValue().forEach((cell, pair) -> {
                double first = pair.first().estimate(slo.quantile());
                double perToken = pair.perToken().estimate(slo.quantile());
                if (!Double.isNaN(first + perToken)
                        && start >= window.start()
                        && start + Stretch.CELL_MILLIS <= window.end()) {
                    points.computeIfAbsent(cell.model(), model -> new ArrayList<>())
                            .add(LoadPoint.of(
                                    1000 * (double) pair.first().count() / Stretch.CELL_MILLIS,
                                    Duration.ofNanos(Math.round(first * 1e9)),
                                    Duration.ofNanos(Math.round(perToken * 1e9))));
                }
            });
        }
    }

    /** By model. */
    Map<String, List<LoadPoint>> finish() {
        closeBefore(Long.MAX_VALUE);
        return points;
    }
}
