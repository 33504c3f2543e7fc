package io.gpuaas.allocation.meter.counters;

import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads counters, and reports how much each grew at each scrape. Unlike {@code increase()} it does not extrapolate and it
 * counts a series' first value, so sums are exact and add up across windows. Growth is dated just before the scrape that
 * shows it.
 */
public final class Counters {
    /** Receives each change of a counter. After a restart it grows from 0. */
    public interface Growth {
        void grew(long time, double from, double to);

        /** Called for each time at which the counter was scraped, also outside the window. */
        default void scraped(long time) {}

        /** Called when the counter's first value is left out, because nothing shows when it accumulated. */
        default void leftOut(long time) {}
    }

    /** One quantity under its alternative metric names, best first. At each time, the first that a process has is used. */
    public record Family(List<Selector> names, Function<Labels, Growth> growthOf) {}

    /**
     * When the source as a whole had samples. Growth at other times is left out, as is the GPU time that produced it.
     *
     * @param covered parts of the window, in order
     * @param beginnings when the samples begin, and begin again after a long silence
     */
    public record SourceCoverage(List<Span> covered, List<Long> beginnings) {
        boolean beginsIn(long from, long to) {
            for (long beginning : beginnings) {
                if (beginning >= from && beginning <= to) {
                    return true;
                }
            }
            return false;
        }
    }

    public record Setting(Span window, long slice, SourceCoverage scraped, List<String> partLabels) {}

    public static final String START_TIME = Processes.START_TIME;

    /** How far past the window's end counters are read. */
    static final long LOOK_AHEAD = Duration.ofHours(2).toMillis();

    private static final long DEFAULT_INTERVAL = Duration.ofMinutes(1).toMillis();

    /** How far back to look for a process that seems new, since counting its first value again would bill it twice. */
    private static final long LOOK_BACK = Duration.ofDays(35).toMillis();

    /** Loading a model takes less than this. */
    private static final long MAX_STARTUP_MILLIS = Duration.ofHours(1).toMillis();

    private record State(Counter counter, Growth growth) {}

    private final SeriesReader reader;
    private final Gaps gaps;
    private final Setting setting;
    private final Span reach;
    private final Processes processes;
    private final Map<List<Object>, State> states = new HashMap<>();
    private final CounterFindings findings = new CounterFindings();

    public Counters(SeriesReader reader, Setting setting) {
        this.reader = reader;
        this.gaps = reader.gaps();
        this.setting = setting;
        this.reach = setting.window().widened(gaps.maxSilence(), LOOK_AHEAD);
        this.processes = new Processes(reader);
    }

    public List<DatedFinding> read(List<Family> families) {
        for (long start = reach.start(); start < reach.end(); start += setting.slice()) {
            Span slice = new Span(start, Math.min(reach.end(), start + setting.slice()));
            for (Family family : families) {
                Map<Labels, List<Span>> underBetterNames = new HashMap<>();
                family.names().stream()
                        .filter(selector -> reader.has(selector.metric()))
                        .forEach(selector -> read(family, selector, slice, underBetterNames));
            }
        }
        return findings.notes();
    }

    private void read(Family family, Selector selector, Span slice, Map<Labels, List<Span>> underBetterNames) {
        CounterSamples samples = new CounterSamples(reader, selector, slice);
        processes.readStarts(samples.series(), slice);
        Map<Labels, List<CounterSamples.Point>> counters = samples.byCounter(this::counterOf);
        counters.values()
                .forEach(points -> processes.scraped(
                        processes.of(points.get(0).copy()), points.get(0).time()));
        Map<Labels, Map<Labels, List<CounterSamples.Point>>> longAgo = new HashMap<>();
        counters.forEach((labels, points) -> {
            CounterSamples.Point first = points.get(0);
            Labels process = processes.of(first.copy());
            State state = states.computeIfAbsent(
                    List.of(family, labels),
                    key -> new State(new Counter(), family.growthOf().apply(labels)));
            boolean isRebased = reader.store().rebasesCounters();
            if (isRebased && state.counter().isNew() && isCovered(first.time())) {
                findings.add(CounterFindings.Kind.REBASED, process, first.time());
            }
            if (state.counter().isNew()
                    && first.value() > 0
                    && isCovered(first.time())
                    && !processes.wasScrapedBefore(process, first.time())) {
                List<CounterSamples.Point> earlier = longAgo.computeIfAbsent(
                                process, key -> earlier(selector, first.copy()))
                        .getOrDefault(labels, List.of());
                boolean isLeftOut = earlier.isEmpty() && !isRebased && isOld(process, first);
                if (isLeftOut) {
                    state.growth().leftOut(first.time() - 1);
                }
                (isLeftOut ? List.of(first) : earlier)
                        .forEach(it ->
                                state.counter().accept(it.copy(), it.time(), it.value(), Double.NaN, copy -> false));
            }
            count(state, process, points, samples, underBetterNames.getOrDefault(process, List.of()));
        });
        samples.series()
                .forEach(series -> underBetterNames
                        .computeIfAbsent(processes.of(series), key -> new ArrayList<>())
                        .addAll(samples.scraped(series)));
        underBetterNames.replaceAll((process, spans) -> Span.joined(spans, 0));
    }

    private void count(
            State state,
            Labels process,
            List<CounterSamples.Point> points,
            CounterSamples samples,
            List<Span> skipped) {
        for (CounterSamples.Point point : points) {
            long time = point.time();
            boolean endsASilence = setting.scraped().beginsIn(time - gaps.maxGap(), time + gaps.maxGap())
                    && state.counter().lastScraped() < time - gaps.maxSilence();
            double from = state.counter()
                    .accept(
                            point.copy(),
                            time,
                            point.value(),
                            processes.startAt(process, time),
                            copy -> samples.isStillScraped(copy, time));
            state.growth().scraped(time - 1);
            if (isCovered(time) && !Span.anyContains(skipped, time)) {
                state.growth().grew(time - 1, endsASilence ? point.value() : from, point.value());
                if (state.counter().copiesDisagree()) {
                    findings.add(CounterFindings.Kind.DISAGREE, process, time);
                }
            }
        }
    }

    private boolean isCovered(long scrape) {
        return Span.anyContains(setting.scraped().covered(), scrape - 1);
    }

    private Labels counterOf(Labels series) {
        Map<String, String> labels =
                new HashMap<>(LabelNames.only(series, setting.partLabels()).asMap());
        labels.putAll(processes.of(series).asMap());
        return Labels.of(labels);
    }

    private Map<Labels, List<CounterSamples.Point>> earlier(Selector selector, Labels series) {
        String own = Stream.of(ExportedLabels.renamed("pod"), "pod")
                .filter(name -> series.get(name) != null)
                .findFirst()
                .orElse("instance");
        return new CounterSamples(
                        reader,
                        selector.and(
                                List.of(LabelMatcher.of(own, LabelMatcher.Operator.EQUAL, series.getOrEmpty(own)))),
                        new Span(reach.start() - LOOK_BACK, reach.start()))
                .byCounter(this::counterOf);
    }

    /** Whether a counter's first value mostly accumulated before scraping began. */
    private boolean isOld(Labels process, CounterSamples.Point first) {
        double age = (double) first.time() - 1000 * processes.startAt(process, first.time());
        boolean isOld = Double.isNaN(age)
                ? setting.scraped()
                        .beginsIn(
                                Math.max(setting.window().start() + 1, first.time() - DEFAULT_INTERVAL),
                                first.time() + DEFAULT_INTERVAL)
                : age > (double) gaps.maxSilence();
        if (isOld || age > (double) MAX_STARTUP_MILLIS) {
            findings.add(
                    isOld ? CounterFindings.Kind.LEFT_OUT : CounterFindings.Kind.COUNTED_LATE, process, first.time());
        }
        return isOld;
    }
}
