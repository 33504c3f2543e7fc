package io.gpuaas.allocation.counter;

import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.Stretch;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.label.Labels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads counters, and says how much each grew at each scrape. Unlike {@code increase()} it extrapolates nothing and
 * counts a series' first value, so the sums are whole and add up over windows. What a scrape shows happened before it.
 */
public final class Counters {
    /** Hears a counter go from one value to another. After a restart it goes from 0. */
    public interface Growth {
        void grew(long time, double from, double to);
    }

    /** One quantity under its names, best first. Each process counts under the first that it has. */
    public record Family(List<Selector> names, Function<Labels, Growth> growthOf) {}

    /** The store's {@code history} is when its samples begin, as far as that is known. */
    public record Setting(Span window, long maxSilence, long slice, long history, List<String> partLabels) {}

    public static final String START_TIME = Processes.START_TIME;

    private static final long USUAL_SCRAPE = Duration.ofMinutes(1).toMillis();

    /** How far back a process that seems new is looked for, since counting its first value twice would bill it twice. */
    private static final long LONG_AGO = Duration.ofDays(35).toMillis();

    private record Point(long time, int copy, double value) {}

    private record State(Counter counter, Growth growth) {}

    private final SampleReader reader;
    private final Set<String> metrics;
    private final Setting setting;
    private final Span reach;
    private final List<String> identity;
    private final Processes processes;
    private final Map<List<Object>, State> states = new HashMap<>();
    private final Map<List<Object>, Integer> ranks = new HashMap<>();
    private final SortedMap<String, Long> undated = new TreeMap<>();

    /** The metrics are the names that the store has. */
    public Counters(SampleReader reader, Set<String> metrics, Setting setting) {
        this.reader = reader;
        this.metrics = metrics;
        this.setting = setting;
        this.reach = setting.window().widened(setting.maxSilence(), 1);
        this.identity = Stream.concat(VllmMetric.PROCESS_LABELS.stream(), setting.partLabels().stream())
                .toList();
        this.processes = new Processes(reader, metrics.contains(START_TIME));
    }

    public List<Note> read(List<Family> families) {
        for (long start = reach.start(); start < reach.end(); start += setting.slice()) {
            Span slice = new Span(start, Math.min(reach.end(), start + setting.slice()));
            for (int family = 0; family < families.size(); family++) {
                for (int rank = 0; rank < families.get(family).names().size(); rank++) {
                    read(families.get(family), family, rank, slice);
                }
            }
        }
        return undated.entrySet().stream()
                .min(Map.Entry.comparingByValue())
                .map(first -> Note.of(
                        new Span(first.getValue() - 1, first.getValue()),
                        Finding.Code.UNDATED_TOKENS,
                        "Some servers had run for long when they were first scraped, so what they had counted by then is left out: "
                                + Texts.some(undated.keySet()) + ".",
                        "Their tokens since the window's start are missing. Bill that time from access logs."))
                .stream()
                .toList();
    }

    private void read(Family family, int number, int rank, Span slice) {
        Selector selector = family.names().get(rank);
        Map<Labels, List<Point>> series = metrics.contains(selector.metric()) ? points(selector, slice) : Map.of();
        processes.readStarts(series.keySet().stream().map(Processes::of).collect(Collectors.toSet()), slice);
        series.forEach((labels, points) ->
                processes.heard(Processes.of(labels), points.get(0).time()));
        Map<Labels, Map<Labels, List<Point>>> longAgo = new HashMap<>();
        series.forEach((labels, points) -> {
            Labels process = Processes.of(labels);
            if (ranks.computeIfAbsent(List.of(number, process), key -> rank) != rank) {
                return;
            }
            State state = states.computeIfAbsent(
                    List.of(number, labels),
                    key -> new State(new Counter(), family.growthOf().apply(labels)));
            Point first = points.get(0);
            if (state.counter().isNew()
                    && first.value() > 0
                    && first.time() > setting.window().start()
                    && !processes.wasHeardBefore(process, first.time())) {
                List<Point> earlier = longAgo.computeIfAbsent(process, key -> earlier(selector, key))
                        .getOrDefault(labels, List.of());
                (earlier.isEmpty() && isOld(process, first) ? List.of(first) : earlier)
                        .forEach(
                                point -> state.counter().accept(point.copy(), point.time(), point.value(), Double.NaN));
            }
            for (Point point : points) {
                double from = state.counter()
                        .accept(point.copy(), point.time(), point.value(), processes.startAt(process, point.time()));
                if (setting.window().contains(point.time() - 1)) {
                    state.growth().grew(point.time() - 1, from, point.value());
                }
            }
        });
    }

    private Map<Labels, List<Point>> earlier(Selector selector, Labels process) {
        List<LabelMatcher> own = Stream.of("instance", "pod")
                .map(name -> LabelMatcher.of(name, LabelMatcher.Operator.EQUAL, process.getOrEmpty(name)))
                .toList();
        return points(selector.and(own), new Span(reach.start() - LONG_AGO, reach.start()));
    }

    /** Whether a first value is mostly from before anything was scraped. */
    private boolean isOld(Labels process, Point first) {
        double start = 1000 * processes.startAt(process, first.time());
        boolean isOld = Double.isNaN(start)
                ? setting.history() > setting.window().start() && first.time() - setting.history() <= USUAL_SCRAPE
                : start < (double) (first.time() - setting.maxSilence());
        if (isOld) {
            undated.merge(Texts.excerpt(process.toString()), first.time(), Math::min);
        }
        return isOld;
    }

    /** Keeps each change, and one sample a quarter hour to show that the series was there. */
    private Map<Labels, List<Point>> points(Selector selector, Span span) {
        Map<Labels, List<Point>> series = new TreeMap<>(Comparator.comparing(Labels::toString));
        Map<Labels, List<Point>> byCopy = new HashMap<>();
        reader.read(selector, span.toWindow(), (labels, times, values, count) -> {
            List<Point> points = byCopy.computeIfAbsent(
                    labels, key -> series.computeIfAbsent(Processes.only(key, identity), it -> new ArrayList<>()));
            for (int i = 0; i < count; i++) {
                boolean isNews = i == 0
                        || i == count - 1
                        || values[i] != values[i - 1]
                        || Stretch.cellStart(times[i] - 1) != Stretch.cellStart(times[i - 1] - 1);
                if (isNews && values[i] >= 0 && values[i] < 0x1p53) {
                    points.add(new Point(times[i], labels.hashCode(), values[i]));
                }
            }
        });
        series.values().removeIf(List::isEmpty);
        series.values()
                .forEach(points ->
                        points.sort(Comparator.comparingLong(Point::time).thenComparingDouble(Point::value)));
        return series;
    }
}
