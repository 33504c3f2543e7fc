package io.gpuaas.allocation.meter;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Merges a card's series into its timeline. A scrape is all the samples with one timestamp. Consecutive scrapes that
 * are made of the same series are copied in one go, so the work for each sample is little more than the copy.
 */
final class TimelineMerger {
    private static final class Cursor implements Comparable<Cursor> {
        final Track track;
        final int order;
        final Cadence cadence;
        final List<Track> twins;
        int at;

        @Nullable
        ScrapePlan planAlone;

        Cursor(Track track, int order, Cadence cadence, List<Track> twins) {
            this.track = track;
            this.order = order;
            this.cadence = cadence;
            this.twins = twins;
        }

        long time() {
            return track.times[at];
        }

        @Override
        public int compareTo(Cursor other) {
            return time() == other.time() ? Integer.compare(order, other.order) : Long.compare(time(), other.time());
        }
    }

    /** The series in a scrape, and their twins that run through it. */
    private record Cast(List<Track> members, List<Track> twins) {}

    private final MigShares migShares;
    private final long maxGap;
    private final PriorityQueue<Cursor> waiting = new PriorityQueue<>();
    private final Map<String, Cadence> scrapers = new HashMap<>();
    private final Map<Cast, ScrapePlan> plans = new HashMap<>();
    private final List<Timeline.Run> runs = new ArrayList<>();
    private long[] times;
    private int[] readings;
    private int scrapeCount;
    private int readingCount;

    private TimelineMerger(List<Track> tracks, MigShares migShares, long maxGap) {
        this.migShares = migShares;
        this.maxGap = maxGap;
        // Where series run one after another, as they mostly do, this is the exact number of scrapes.
        int samples = 0;
        long end = Long.MIN_VALUE;
        int sideBySide = 1;
        for (Track track : tracks) {
            samples += track.times.length;
            sideBySide += track.first() == end ? 1 : 0;
            end = track.first();
        }
        times = new long[samples / sideBySide];
        readings = new int[samples];
        Copies copies = new Copies(tracks, maxGap);
        for (Track track : tracks) {
            Cadence cadence = scrapers.computeIfAbsent(copies.scraperOf(track.series), key -> new Cadence());
            waiting.add(new Cursor(track, waiting.size(), cadence, copies.twinsOf(track)));
        }
    }

    /** Takes one card's tracks, at least one. */
    static Timeline merge(List<Track> tracks, MigShares migShares, long maxGap) {
        List<Track> inOrder = new ArrayList<>(tracks);
        inOrder.sort(Comparator.comparingLong(Track::first));
        TimelineMerger merger = new TimelineMerger(inOrder, migShares, maxGap);
        List<Cursor> members = new ArrayList<>();
        while (!merger.waiting.isEmpty()) {
            merger.copyNextScrapes(members);
        }
        if (merger.scrapers.size() == 1) {
            merger.scrapers.replaceAll((scraper, empty) -> new Cadence(merger.times, merger.scrapeCount));
        }
        LongStream.Builder impossible = LongStream.builder();
        for (Track track : tracks) {
            for (long time : track.impossible) {
                impossible.add(time);
            }
        }
        return new Timeline(
                merger.times,
                merger.readings,
                merger.runs,
                merger.scrapers,
                impossible.build().sorted().distinct().toArray(),
                merger.readings.length);
    }

    private void copyNextScrapes(List<Cursor> members) {
        members.clear();
        Cursor lead = waiting.remove();
        members.add(lead);
        while (!waiting.isEmpty() && waiting.element().time() == lead.time()) {
            members.add(waiting.remove());
        }
        int count = scrapesAlike(members);
        ScrapePlan plan = plan(members, lead.time());
        int devices = plan.layout.devices().size();
        if (scrapeCount + count > times.length) {
            times = Arrays.copyOf(times, 2 * (scrapeCount + count));
        }
        System.arraycopy(lead.track.times, lead.at, times, scrapeCount, count);
        for (int i = 0; i < members.size(); i++) {
            Cursor member = members.get(i);
            if (scrapers.size() > 1) {
                member.cadence.add(times, scrapeCount, count);
            }
            if (members.size() == 1) {
                System.arraycopy(member.track.readings, member.at, readings, readingCount, count);
            } else if (plan.deviceOf[i] != ScrapePlan.NO_DEVICE) {
                keepBetter(member, count, readingCount + plan.deviceOf[i], devices);
            }
            member.at += count;
            if (member.at < member.track.times.length) {
                waiting.add(member);
            }
        }
        addToRuns(plan.layout, count);
        scrapeCount += count;
        readingCount += count * devices;
    }

    private void keepBetter(Cursor member, int count, int first, int stride) {
        for (int i = 0, to = first; i < count; i++, to += stride) {
            readings[to] = Reading.better(readings[to], member.track.readings[member.at + i]);
        }
    }

    /** How many scrapes in a row are made of exactly these series. */
    private int scrapesAlike(List<Cursor> members) {
        Cursor lead = members.get(0);
        long[] leadTimes = lead.track.times;
        int end = leadTimes.length;
        if (!waiting.isEmpty()) {
            long nextOther = waiting.element().time();
            // With two scrapers taking turns, the very next sample is too late and no search is needed.
            int found = lead.at + 1 < end && leadTimes[lead.at + 1] >= nextOther
                    ? lead.at + 1
                    : Arrays.binarySearch(leadTimes, lead.at, end, nextOther);
            end = found >= 0 ? found : -found - 1;
        }
        int count = end - lead.at;
        for (Cursor member : members) {
            count = member.twins.isEmpty() ? Math.min(count, member.track.times.length - member.at) : 1;
            if (member != lead) {
                int differ = Arrays.mismatch(
                        leadTimes, lead.at, lead.at + count, member.track.times, member.at, member.at + count);
                count = differ < 0 ? count : differ;
            }
        }
        return count;
    }

    private ScrapePlan plan(List<Cursor> members, long time) {
        Cursor lead = members.get(0);
        if (members.size() == 1 && lead.twins.isEmpty()) {
            if (lead.planAlone == null) {
                lead.planAlone = new ScrapePlan(List.of(lead.track), List.of(), migShares);
            }
            return lead.planAlone;
        }
        Cast cast = new Cast(new ArrayList<>(members.size()), new ArrayList<>(0));
        for (Cursor member : members) {
            cast.members().add(member.track);
            for (Track twin : member.twins) {
                if (twin.runsThrough(time, maxGap)) {
                    cast.twins().add(twin);
                }
            }
        }
        ScrapePlan plan = plans.get(cast);
        if (plan == null) {
            plan = new ScrapePlan(cast.members(), cast.twins(), migShares);
            plans.put(cast, plan);
        }
        return plan;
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
