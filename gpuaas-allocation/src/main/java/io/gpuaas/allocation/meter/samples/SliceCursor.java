package io.gpuaas.allocation.meter.samples;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A merge's position in one series. Cursors sort by the time of their next sample. */
final class SliceCursor implements Comparable<SliceCursor> {
    final SeriesSlice slice;
    final CardScraper scraper;
    private final int order;
    int at;

    /** The next sample's time, kept here because the merge compares it often and the arrays are not in the CPU cache. */
    private long time;

    /** The plan of the last scrape in which this series came first. It nearly always fits the next one too. */
    @Nullable
    ScrapePlan lastPlan;

    private @Nullable CardLayout wholeCard;

    SliceCursor(SeriesSlice slice, CardScraper scraper, int order) {
        this.slice = slice;
        this.scraper = scraper;
        this.order = order;
        this.at = slice.from;
        this.time = slice.first();
    }

    long time() {
        return time;
    }

    /** The layout of a scrape that has only this series, on a card without MIG. */
    CardLayout wholeCard() {
        if (wholeCard == null) {
            wholeCard = CardLayout.ofWholeCard(slice.series);
        }
        return wholeCard;
    }

    /** The index of the first sample at or after a later time. That is usually near, so the search gallops from here. */
    int indexOf(long later) {
        int reach = 1;
        while (reach < slice.to - at && slice.times[at + reach] < later) {
            reach *= 2;
        }
        int found = Arrays.binarySearch(slice.times, at + reach / 2, Math.min(slice.to, at + reach), later);
        return found >= 0 ? found : -found - 1;
    }

    /** Returns whether any sample is left. */
    boolean advance(int count) {
        at += count;
        if (at == slice.to) {
            return false;
        }
        time = slice.times[at];
        return true;
    }

    /**
     * Whether this series counts in a scrape that falls between two of its consecutive samples.
     *
     * <p>On a time-sliced card the exporter may name each pod in turn, and each pod then counts only in its own scrapes. So
     * if the scrape has the same scraper and device, this series counts only if its sample is very close in time.
     */
    boolean isPartOf(List<SliceCursor> scrape) {
        for (SliceCursor member : scrape) {
            if (member.scraper == scraper && member.slice.series.instance().equals(slice.series.instance())) {
                long before = member.time() - slice.times[at - 1];
                long after = time() - member.time();
                return 8 * Math.min(before, after) <= before + after;
            }
        }
        return true;
    }

    @Override
    public int compareTo(SliceCursor other) {
        return time() == other.time() ? Integer.compare(order, other.order) : Long.compare(time(), other.time());
    }
}
