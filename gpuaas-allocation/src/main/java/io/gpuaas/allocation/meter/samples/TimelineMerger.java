package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.meter.join.MigShares;
import io.gpuaas.metrics.dialect.DcgmGauge;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Merges a card's series into its timeline. A scrape is all the samples with one timestamp. Consecutive scrapes made of the
 * same series are handled in bulk, and those of a single series are used in place, without copying.
 */
final class TimelineMerger {
    private static final Comparator<SeriesSlice> BY_FIRST_SAMPLE =
            (one, other) -> Long.compare(one.first(), other.first());

    private final MigShares migShares;
    private final long maxGap;

    /** The series that have begun, and the next one to begin. Leaving out the later ones keeps the queue short. */
    private final PriorityQueue<SliceCursor> waiting = new PriorityQueue<>();

    private final Deque<SliceCursor> later;
    private final Map<String, CardScraper> scrapers = new HashMap<>();
    private final List<CardTimeline.Run> runs = new ArrayList<>();

    /** The series that have started and still have samples left. */
    private final List<SliceCursor> begun = new ArrayList<>();

    /** The series with a sample in the current scrape. Spanning series have samples only before and after it. */
    private final List<SliceCursor> members = new ArrayList<>();

    private final List<SliceCursor> spanningSeries = new ArrayList<>();

    private boolean hasSeriesInBetween;
    private int samples;
    private int scrapeCount;

    /** Stores the scrapes that are made of several series, or that fall between another series' samples. */
    private final ReadBuffers.Page out;

    private final int likelyScrapes;
    private int timesOut;
    private int readingsOut;

    /** The last run, if it is stored in {@link #out}. */
    private CardTimeline.@Nullable Run growing;

    private TimelineMerger(
            String card, List<SeriesSlice> slices, MigShares migShares, long maxGap, ReadBuffers buffers) {
        this.out = buffers.pageOf(card);
        this.migShares = migShares;
        this.maxGap = maxGap;
        this.later = new ArrayDeque<>(slices.size());
        long end = Long.MIN_VALUE;
        int sideBySide = 1;
        DuplicateSeries copies = new DuplicateSeries(slices, maxGap);
        Function<String, CardScraper> newScraper = name -> new CardScraper(buffers.pageOf(List.of(card, name)));
        for (SeriesSlice slice : slices) {
            samples += slice.size();
            sideBySide += slice.first() == end ? 1 : 0;
            end = slice.first();
            CardScraper scraper = scrapers.computeIfAbsent(copies.scraperOf(slice.series), newScraper);
            later.add(new SliceCursor(slice, scraper, later.size()));
        }
        waiting.add(later.remove());
        this.likelyScrapes = samples / sideBySide;
    }

    /** Takes one card's series, at least one, and sorts that list in place. */
    static CardTimeline merge(
            String card, List<SeriesSlice> slices, MigShares migShares, long maxGap, ReadBuffers buffers) {
        slices.sort(BY_FIRST_SAMPLE);
        TimelineMerger merger = new TimelineMerger(card, slices, migShares, maxGap, buffers);
        while (!merger.waiting.isEmpty()) {
            merger.takeNextScrapes();
        }
        ScrapeTimes times = new ScrapeTimes(merger.runs);
        Map<String, Cadence> cadences = new HashMap<>();
        merger.scrapers.forEach((name, scraper) ->
                cadences.put(name, new Cadence(merger.scrapers.size() == 1 ? times : scraper.times())));
        LongStream.Builder impossible = LongStream.builder();
        boolean isFullyMeasured = true;
        for (SeriesSlice slice : slices) {
            isFullyMeasured &= slice.gauge == DcgmGauge.SM_ACTIVE && slice.impossible.length == 0;
            for (long time : slice.impossible) {
                impossible.add(time);
            }
        }
        return new CardTimeline(
                times,
                merger.runs,
                cadences,
                impossible.build().sorted().distinct().toArray(),
                merger.samples,
                isFullyMeasured,
                List.of());
    }

    private void takeNextScrapes() {
        SliceCursor lead = gatherNextScrape();
        // Whether a spanning series is near enough to count may differ from one scrape to the next.
        int count = hasSeriesInBetween ? 1 : scrapesAlike(lead);
        if (members.size() == 1
                && !hasSeriesInBetween
                && lead.slice.series.instance().isEmpty()) {
            useInPlace(lead, lead.wholeCard(), count);
        } else {
            ScrapePlan plan = lead.lastPlan;
            if (plan == null || !plan.isFor(members, spanningSeries)) {
                plan = new ScrapePlan(members, spanningSeries, migShares);
                lead.lastPlan = plan;
            }
            if (members.size() == 1 && !hasSeriesInBetween) {
                useInPlace(lead, plan.layout, count);
            } else {
                copy(plan, count);
            }
        }
        for (int i = 0; i < members.size(); i++) {
            advance(members.get(i), count);
        }
        scrapeCount += count;
    }

    private SliceCursor gatherNextScrape() {
        members.clear();
        spanningSeries.clear();
        hasSeriesInBetween = false;
        SliceCursor lead = takeEarliest();
        members.add(lead);
        while (!waiting.isEmpty() && waiting.element().time() == lead.time()) {
            members.add(takeEarliest());
        }
        for (int i = 0; i < begun.size(); i++) {
            SliceCursor other = begun.get(i);
            if (other.time() != lead.time() && other.slice.isUnbrokenBefore(other.at, maxGap)) {
                hasSeriesInBetween = true;
                if (other.isPartOf(members)) {
                    spanningSeries.add(other);
                }
            }
        }
        return lead;
    }

    private SliceCursor takeEarliest() {
        SliceCursor earliest = waiting.remove();
        if (earliest.at == earliest.slice.from && !later.isEmpty()) {
            waiting.add(later.remove());
        }
        return earliest;
    }

    /** How many consecutive scrapes are made of exactly the current members. */
    private int scrapesAlike(SliceCursor lead) {
        long[] leadTimes = lead.slice.times;
        int end = lead.slice.to;
        if (!waiting.isEmpty() && waiting.element().time() <= lead.slice.last()) {
            end = lead.indexOf(waiting.element().time());
        }
        int count = end - lead.at;
        for (int i = 1; i < members.size(); i++) {
            SliceCursor member = members.get(i);
            count = Math.min(count, member.slice.to - member.at);
            int differ = Arrays.mismatch(
                    leadTimes, lead.at, lead.at + count, member.slice.times, member.at, member.at + count);
            count = differ < 0 ? count : differ;
        }
        return count;
    }

    private void useInPlace(SliceCursor only, CardLayout layout, int count) {
        SeriesSlice slice = only.slice;
        runs.add(new CardTimeline.Run(
                layout, slice.times, only.at, slice.readings, only.at, scrapeCount, scrapeCount + count));
        growing = null;
    }

    private void copy(ScrapePlan plan, int count) {
        int devices = plan.layout.devices().size();
        out.makeRoom(Math.max(likelyScrapes, timesOut + count), Math.max(samples, readingsOut + count * devices));
        System.arraycopy(members.get(0).slice.times, members.get(0).at, out.times, timesOut, count);
        copyReadings(plan, count, devices);
        if (growing == null || !growing.layout.isSameAs(plan.layout)) {
            growing = new CardTimeline.Run(
                    plan.layout, out.times, timesOut, out.readings, readingsOut, scrapeCount, scrapeCount);
            runs.add(growing);
        }
        growing.to += count;
        growing.times = out.times;
        growing.readings = out.readings;
        timesOut += count;
        readingsOut += count * devices;
    }

    private void copyReadings(ScrapePlan plan, int count, int devices) {
        int[] readings = out.readings;
        Arrays.fill(readings, readingsOut, readingsOut + count * devices, PackedActivity.NONE);
        for (int i = 0; i < plan.deviceOf.length; i++) {
            boolean isMember = i < members.size();
            SliceCursor series = isMember ? members.get(i) : spanningSeries.get(i - members.size());
            if (plan.deviceOf[i] != ScrapePlan.NO_DEVICE) {
                for (int scrape = 0, to = readingsOut + plan.deviceOf[i]; scrape < count; scrape++, to += devices) {
                    readings[to] = PackedActivity.better(
                            readings[to], series.slice.readings[isMember ? series.at + scrape : series.at - 1]);
                }
            }
        }
    }

    private void advance(SliceCursor member, int count) {
        if (scrapers.size() > 1) {
            member.scraper.add(member.slice.times, member.at, count);
        }
        boolean isFirst = member.at == member.slice.from;
        if (member.advance(count)) {
            waiting.add(member);
            if (isFirst) {
                begun.add(member);
            }
        } else if (!isFirst) {
            begun.remove(member);
        }
    }
}
