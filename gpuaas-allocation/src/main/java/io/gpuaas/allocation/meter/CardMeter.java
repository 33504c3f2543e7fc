package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Follows one card from scrape to scrape, and decides how long each one holds.
 *
 * <p>Why the books balance, and add up over windows: each moment between two scrapes is settled by those two scrapes
 * alone, exactly once, for the whole card. Slices only say when the scrapes arrive here, and the window only cuts what
 * is written.
 */
final class CardMeter {
    /** A scrape that waits for the next, kept apart from its timeline so that the slice can be dropped. */
    @SuppressWarnings("ArrayRecordComponent") // never compared, and never handed out
    private record Scrape(long time, Layout layout, int[] readings, Map<String, OptionalLong> scrapers) {}

    private final String uuid;
    private final Span window;
    private final Rules rules;
    private final ScrapeIntervals intervals;
    private final Doubts doubts;
    private final CardBook book;

    /** The times in which the card was scraped without a gap, each up to the end of its last scrape's interval. */
    private final List<Span> heard = new ArrayList<>();

    private long heardSince;
    private @Nullable Scrape last;

    CardMeter(String uuid, Span window, Rules rules, ScrapeIntervals intervals, Doubts doubts, CardBook book) {
        this.uuid = uuid;
        this.window = window;
        this.rules = rules;
        this.intervals = intervals;
        this.doubts = doubts;
        this.book = book;
    }

    /** Takes the scrapes in a slice. Slices come in order, and none between two that hold scrapes may be left out. */
    void accept(Timeline timeline, Span slice) {
        int from = timeline.indexOf(slice.start());
        int to = timeline.indexOf(slice.end());
        if (from == to) {
            return;
        }
        long[] times = timeline.times;
        long maxGap = rules.maxGap();
        long start = window.start();

        List<Timeline.Run> runs = timeline.runs;
        for (int r = 0; r < runs.size(); r++) {
            Timeline.Run run = runs.get(r);
            int scrape = Math.max(from, run.from());
            int stop = Math.min(to, run.to());
            if (scrape == from && scrape < stop) {
                arriveAt(times[from], run.layout());
            }
            while (scrape < stop) {
                int plain = scrape;
                long end = Math.min(window.end(), book.cutAfter(times[scrape], run.layout()));
                int limit = times[scrape] < start ? scrape : Math.min(stop, to - 1);
                if (timeline.longestStep <= maxGap && times[limit] <= end) {
                    plain = Math.max(scrape, limit);
                }
                while (plain < limit && times[plain + 1] - times[plain] <= maxGap && times[plain + 1] <= end) {
                    plain++;
                }
                if (plain > scrape) {
                    book.observe(timeline, run, scrape, plain);
                    scrape = plain;
                } else {
                    last = detach(timeline, run, scrape++);
                    if (scrape < to) {
                        arriveAt(
                                times[scrape],
                                runs.get(scrape < run.to() ? r : r + 1).layout());
                    }
                }
            }
        }
        Span counted = slice.within(window);
        for (long time : timeline.impossible) {
            if (counted.contains(time)) {
                doubts.note(Finding.Code.IMPOSSIBLE_VALUE, runs.get(0).layout().card(), new Span(time, time + 1), "");
            }
        }
    }

    private Scrape detach(Timeline timeline, Timeline.Run run, int scrape) {
        long time = timeline.times[scrape];
        Map<String, OptionalLong> scrapers = new HashMap<>();
        timeline.scrapers.forEach((scraper, cadence) -> {
            if (cadence.scrapedAt(time)) {
                scrapers.put(scraper, cadence.intervalAt(time, rules.lookback()));
            }
        });
        int[] readings = Arrays.copyOfRange(timeline.readings, run.readingsOf(scrape), run.readingsOf(scrape + 1));
        return new Scrape(time, run.layout(), readings, scrapers);
    }

    /** Settles the time from the waiting scrape up to the next. */
    private void arriveAt(long time, Layout layout) {
        Scrape previous = last;
        if (previous == null) {
            noteAbsence(layout, new Span(window.start(), time));
        } else if (time - previous.time() <= rules.maxGap()) {
            observe(previous, time);
            return;
        } else {
            Span gap = new Span(holdOneInterval(previous, time), time).within(window);
            if (time - previous.time() > rules.maxSilence()) {
                noteAbsence(previous.layout(), gap);
            } else if (!gap.isEmpty()) {
                book.bridge(previous.layout(), layout, gap);
                doubts.note(Finding.Code.SCRAPE_GAP, previous.layout().card(), gap, duration(rules.maxGap()));
            }
        }
        heardSince = time;
    }

    /** Whether no scrape has come yet at or after the window's end. */
    boolean endsInAGap() {
        return last == null || last.time() < window.end();
    }

    /** Settles the time after the card's last scrape, and returns the times in which it was heard. */
    List<Span> finish(long now) {
        Scrape previous = last;
        if (previous != null) {
            Span gap = new Span(holdOneInterval(previous, Long.MAX_VALUE), window.end()).within(window);
            if (now - previous.time() > rules.maxSilence()) {
                noteAbsence(previous.layout(), gap);
            } else if (previous.time() < window.end()) {
                Span past = new Span(gap.start(), Math.min(gap.end(), now));
                if (!past.isEmpty()) {
                    book.bridge(previous.layout(), null, past);
                }
                doubts.note(
                        Finding.Code.PROVISIONAL,
                        previous.layout().card(),
                        new Span(previous.time(), window.end()),
                        duration(rules.maxSilence()));
            }
        }
        book.close();
        return heard;
    }

    private long holdOneInterval(Scrape scrape, long next) {
        long until = scrape.time() >= window.end()
                ? scrape.time() + 1
                : Math.min(next, scrape.time() + intervals.after(uuid, scrape.time(), scrape.scrapers()));
        observe(scrape, until);
        heard.add(new Span(heardSince, until));
        return until;
    }

    private void observe(Scrape scrape, long until) {
        Span held = new Span(scrape.time(), until).within(window);
        if (!held.isEmpty()) {
            book.observe(scrape.layout(), scrape.readings(), 0, held.start(), held.end());
        }
    }

    /** A card that is first scraped moments into the window, as scrapes do not fall on the hour, is not worth a word. */
    private void noteAbsence(Layout layout, Span absent) {
        Span inWindow = absent.within(window);
        if (inWindow.length() > 2 * Cadence.USUAL_INTERVAL) {
            doubts.note(Finding.Code.CARD_ABSENT, layout.card(), inWindow, duration(rules.maxSilence()));
        }
    }

    private static String duration(long millis) {
        return Texts.duration(Duration.ofMillis(millis));
    }
}
