package io.gpuaas.allocation.meter;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far a merge has got in one track. Cursors sort by their next sample. */
final class Cursor implements Comparable<Cursor> {
    final Track track;
    final Cadence scraper;
    private final int order;
    int at;

    /** The plan of the last scrape that this series led, which nearly always fits the next. */
    @Nullable
    ScrapePlan lastPlan;

    Cursor(Track track, Cadence scraper, int order) {
        this.track = track;
        this.scraper = scraper;
        this.order = order;
        this.at = track.from;
    }

    long time() {
        return track.times[at];
    }

    /**
     * Whether this series counts in a scrape that falls between two of its consecutive samples.
     *
     * <p>On a time-sliced card the exporter may name each pod in turn, and each then has its own scrapes only. So
     * within one scraper, another series of the same device counts only if it is moments away.
     */
    boolean isPartOf(List<Cursor> scrape) {
        for (Cursor member : scrape) {
            if (member.scraper == scraper && member.track.series.instance().equals(track.series.instance())) {
                long before = member.time() - track.times[at - 1];
                long after = time() - member.time();
                return 8 * Math.min(before, after) <= before + after;
            }
        }
        return true;
    }

    @Override
    public int compareTo(Cursor other) {
        return time() == other.time() ? Integer.compare(order, other.order) : Long.compare(time(), other.time());
    }
}
