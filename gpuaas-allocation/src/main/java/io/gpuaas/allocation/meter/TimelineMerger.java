package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.join.MigShares;
import io.gpuaas.metrics.dcgm.DcgmGauge;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.LongStream;

/**
 * Merges a card's series into its timeline. A scrape is all the samples with one timestamp. Consecutive scrapes that
 * are made of the same series are copied in one go, so the work for each sample is little more than the copy.
 */
final class TimelineMerger {
    private final MigShares migShares;
    private final long maxGap;
    private final PriorityQueue<Cursor> waiting = new PriorityQueue<>();
    private final Map<String, Cadence> scrapers = new HashMap<>();
    private final List<Timeline.Run> runs = new ArrayList<>();

    /** The series that have had a sample, and have more to come. */
    private final List<Cursor> begun = new ArrayList<>();

    /** The series with a sample in the present scrape, and those that span it without one. */
    private final List<Cursor> members = new ArrayList<>();

    private final List<Cursor> bystanders = new ArrayList<>();

    private boolean hasSeriesInBetween;
    private final Scratch.Page out;
    private int samples;
    private int scrapeCount;
    private int readingCount;

    private TimelineMerger(List<Track> tracks, MigShares migShares, long maxGap, Scratch.Page out) {
        this.out = out;
        this.migShares = migShares;
        this.maxGap = maxGap;
        // Where series run one after another, as they mostly do, this is the exact number of scrapes.
        long end = Long.MIN_VALUE;
        int sideBySide = 1;
        for (Track track : tracks) {
            samples += track.size();
            sideBySide += track.first() == end ? 1 : 0;
            end = track.first();
        }
        out.makeRoom(samples / sideBySide, samples);
        Copies copies = new Copies(tracks, maxGap);
        for (Track track : tracks) {
            Cadence cadence = scrapers.computeIfAbsent(copies.scraperOf(track.series), key -> new Cadence());
            waiting.add(new Cursor(track, cadence, waiting.size()));
        }
    }

    /** Takes one card's tracks, at least one. */
    static Timeline merge(List<Track> tracks, MigShares migShares, long maxGap, Scratch.Page out) {
        List<Track> inOrder = new ArrayList<>(tracks);
        inOrder.sort(Comparator.comparingLong(Track::first));
        TimelineMerger merger = new TimelineMerger(inOrder, migShares, maxGap, out);
        while (!merger.waiting.isEmpty()) {
            merger.copyNextScrapes();
        }
        if (merger.scrapers.size() == 1) {
            merger.scrapers.replaceAll((scraper, empty) -> new Cadence(out.times, merger.scrapeCount));
        }
        LongStream.Builder impossible = LongStream.builder();
        boolean isFullyMeasured = true;
        for (Track track : tracks) {
            isFullyMeasured &= track.gauge == DcgmGauge.SM_ACTIVE && track.impossible.length == 0;
            for (long time : track.impossible) {
                impossible.add(time);
            }
        }
        return new Timeline(
                out.times,
                out.readings,
                merger.runs,
                merger.scrapers,
                impossible.build().sorted().distinct().toArray(),
                merger.samples,
                isFullyMeasured);
    }

    private void copyNextScrapes() {
        Cursor lead = gatherNextScrape();
        // Whether a bystander is near enough may differ from one scrape to the next.
        int count = hasSeriesInBetween ? 1 : scrapesAlike(lead);
        ScrapePlan plan = lead.lastPlan;
        if (plan == null || !plan.isFor(members, bystanders)) {
            plan = new ScrapePlan(members, bystanders, migShares);
            lead.lastPlan = plan;
        }
        int devices = plan.layout.devices().size();
        out.makeRoom(scrapeCount + count, readingCount + count * devices);
        System.arraycopy(lead.track.times, lead.at, out.times, scrapeCount, count);
        copyReadings(plan, count, devices);
        for (int i = 0; i < members.size(); i++) {
            advance(members.get(i), count);
        }
        addToRuns(plan.layout, count);
        scrapeCount += count;
        readingCount += count * devices;
    }

    private Cursor gatherNextScrape() {
        members.clear();
        bystanders.clear();
        hasSeriesInBetween = false;
        Cursor lead = waiting.remove();
        members.add(lead);
        while (!waiting.isEmpty() && waiting.element().time() == lead.time()) {
            members.add(waiting.remove());
        }
        for (int i = 0; i < begun.size(); i++) {
            Cursor other = begun.get(i);
            if (other.time() != lead.time() && other.track.isUnbrokenBefore(other.at, maxGap)) {
                hasSeriesInBetween = true;
                if (other.isPartOf(members)) {
                    bystanders.add(other);
                }
            }
        }
        return lead;
    }

    /** How many scrapes in a row are made of exactly these series. */
    private int scrapesAlike(Cursor lead) {
        long[] leadTimes = lead.track.times;
        int end = lead.track.to;
        if (!waiting.isEmpty()) {
            long nextOther = waiting.element().time();
            // With two scrapers taking turns, the very next sample is too late and no search is needed.
            int found = lead.at + 1 < end && leadTimes[lead.at + 1] >= nextOther
                    ? lead.at + 1
                    : Arrays.binarySearch(leadTimes, lead.at, end, nextOther);
            end = found >= 0 ? found : -found - 1;
        }
        int count = end - lead.at;
        for (int i = 1; i < members.size(); i++) {
            Cursor member = members.get(i);
            count = Math.min(count, member.track.to - member.at);
            int differ = Arrays.mismatch(
                    leadTimes, lead.at, lead.at + count, member.track.times, member.at, member.at + count);
            count = differ < 0 ? count : differ;
        }
        return count;
    }

    private void copyReadings(ScrapePlan plan, int count, int devices) {
        int[] readings = out.readings;
        boolean isAlone = members.size() == 1 && devices == 1 && plan.deviceOf[0] == 0;
        if (isAlone) {
            System.arraycopy(members.get(0).track.readings, members.get(0).at, readings, readingCount, count);
        } else {
            Arrays.fill(readings, readingCount, readingCount + count * devices, Reading.NONE);
        }
        for (int i = isAlone ? 1 : 0; i < plan.deviceOf.length; i++) {
            boolean isMember = i < members.size();
            Cursor series = isMember ? members.get(i) : bystanders.get(i - members.size());
            if (plan.deviceOf[i] != ScrapePlan.NO_DEVICE) {
                for (int scrape = 0, to = readingCount + plan.deviceOf[i]; scrape < count; scrape++, to += devices) {
                    readings[to] = Reading.better(
                            readings[to], series.track.readings[isMember ? series.at + scrape : series.at - 1]);
                }
            }
        }
    }

    private void advance(Cursor member, int count) {
        if (scrapers.size() > 1) {
            member.scraper.add(out.times, scrapeCount, count);
        }
        if (member.at == member.track.from) {
            begun.add(member);
        }
        member.at += count;
        if (member.at < member.track.to) {
            waiting.add(member);
        } else {
            begun.remove(member);
        }
    }

    private void addToRuns(Layout layout, int count) {
        int last = runs.size() - 1;
        if (last >= 0 && runs.get(last).layout().isSameAs(layout)) {
            Timeline.Run run = runs.get(last);
            runs.set(last, new Timeline.Run(run.layout(), run.from(), scrapeCount + count, run.firstReading()));
        } else {
            runs.add(new Timeline.Run(layout, scrapeCount, scrapeCount + count, readingCount));
        }
    }
}
