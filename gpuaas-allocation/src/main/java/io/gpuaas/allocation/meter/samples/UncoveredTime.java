package io.gpuaas.allocation.meter.samples;

import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongPredicate;

/**
 * The times on one card that the gauges read so far do not cover. Only samples inside them are kept, so a read that returns
 * more than was needed changes no figure.
 *
 * @param spans in order and disjoint
 * @param knownInstances if not empty, the card was scraped and only other MIG instances could be missing
 * @param admits which times within the spans to keep
 */
record UncoveredTime(String uuid, List<Span> spans, Set<String> knownInstances, LongPredicate admits) {

    static UncoveredTime ofWholeCard(String uuid, Span span) {
        return new UncoveredTime(uuid, List.of(span), Set.of(), time -> true);
    }

    /** Returns what a fallback gauge could add to a timeline that was read over this span. */
    static List<UncoveredTime> of(
            String uuid, CardTimeline timeline, Span read, DcgmGauge fallback, MeterSettings settings) {
        List<Span> uncovered = missingScrapes(timeline, read, settings);
        Map<Set<String>, List<Span>> roomForInstances = new HashMap<>();
        if (fallback.showsActivity() && !timeline.isFullyMeasured()) {
            addMissingActivity(timeline, uncovered);
        }
        for (CardTimeline.Run run : timeline.runs()) {
            if (!run.layout.rest().equals(Share.NONE)) {
                // The empty id is the parent card, which adds nothing to its instances.
                Set<String> known = new TreeSet<>(Set.of(""));
                run.layout.devices().forEach(device -> known.add(device.instance()));
                roomForInstances
                        .computeIfAbsent(known, key -> new ArrayList<>())
                        .add(new Span(run.time(run.from), run.time(run.to - 1) + 1));
            }
        }
        List<UncoveredTime> uncoveredTimes = new ArrayList<>();
        if (!uncovered.isEmpty()) {
            uncoveredTimes.add(new UncoveredTime(uuid, Span.joined(uncovered, 0), Set.of(), time -> true));
        }
        // An instance may only be added to an existing scrape. Alone, it would imply that its siblings had gone.
        roomForInstances.forEach((known, spans) ->
                uncoveredTimes.add(new UncoveredTime(uuid, spans, known, timeline.times()::contains)));
        return uncoveredTimes;
    }

    private static List<Span> missingScrapes(CardTimeline timeline, Span read, MeterSettings settings) {
        ScrapeTimes times = timeline.times();
        List<Span> holes = new ArrayList<>();
        // A read is padded by more than maxGap, so a shorter hole at its edge does no harm.
        if (times.first() - read.start() > settings.maxGap()) {
            holes.add(new Span(read.start(), times.first()));
        }
        if (read.end() - times.last() > settings.maxGap()) {
            holes.add(new Span(times.last() + 1, read.end()));
        }
        long shortest = settings.maxGap();
        for (Cadence cadence : timeline.scrapers().values()) {
            shortest = Math.min(shortest, cadence.shortestStep());
        }
        long longestUsual = Math.min(settings.maxGap(), Cadence.longestUsualStep(shortest));
        times.visitStepsLongerThan(longestUsual, (from, to) -> {
            if (isHole(timeline, from, to - from, settings)) {
                holes.add(new Span(from + 1, to));
            }
        });
        return holes;
    }

    /** Uses only nearby scrapes, so that the answer is the same in any slice. */
    private static boolean isHole(CardTimeline timeline, long time, long step, MeterSettings settings) {
        for (Cadence cadence : timeline.scrapers().values()) {
            if (cadence.scrapedAt(time)
                    && Cadence.missesAScrape(
                            step,
                            cadence.shortestStepNear(time, settings.lookback(), settings.maxGap())
                                    .orElse(step))) {
                return true;
            }
        }
        return step > settings.maxGap();
    }

    private static void addMissingActivity(CardTimeline timeline, List<Span> uncovered) {
        CardLayout layout = timeline.runs().get(0).layout;
        boolean goesOn = false;
        for (CardTimeline.Run run : timeline.runs()) {
            goesOn = goesOn && layout.isSameAs(run.layout);
            layout = run.layout;
            int scrape = run.from;
            while (scrape < run.to) {
                int first = scrape;
                while (scrape < run.to && lacksAReading(run, scrape)) {
                    scrape++;
                }
                if (scrape > first) {
                    long start = goesOn ? uncovered.remove(uncovered.size() - 1).start() : run.time(first);
                    uncovered.add(new Span(start, run.time(scrape - 1) + 1));
                }
                goesOn = scrape++ == run.to;
            }
        }
    }

    private static boolean lacksAReading(CardTimeline.Run run, int scrape) {
        for (int i = run.readingsOf(scrape), end = run.readingsOf(scrape + 1); i < end; i++) {
            if (run.readings[i] == PackedActivity.NONE) {
                return true;
            }
        }
        return false;
    }

    /** Copies the wanted samples to the start of {@code keptTimes} and {@code keptValues}, and returns their count. */
    int keep(long[] times, double[] values, int count, long[] keptTimes, double[] keptValues) {
        int kept = 0;
        for (int span = firstSpanEndingAfter(times[0]);
                span < spans.size() && spans.get(span).start() <= times[count - 1];
                span++) {
            int found = Arrays.binarySearch(times, 0, count, spans.get(span).start());
            long end = spans.get(span).end();
            for (int i = found >= 0 ? found : -found - 1; i < count && times[i] < end; i++) {
                if (admits.test(times[i])) {
                    keptTimes[kept] = times[i];
                    keptValues[kept++] = values[i];
                }
            }
        }
        return kept;
    }

    boolean overlaps(Span other) {
        int span = firstSpanEndingAfter(other.start());
        return span < spans.size() && spans.get(span).start() < other.end();
    }

    private int firstSpanEndingAfter(long time) {
        int found = Collections.binarySearch(spans, new Span(time, time + 1), Comparator.comparingLong(Span::end));
        return found >= 0 ? found : -found - 1;
    }
}
