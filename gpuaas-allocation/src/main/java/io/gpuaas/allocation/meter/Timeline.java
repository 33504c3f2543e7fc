package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.store.Span;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** One card's scrapes in one slice, by every scraper, in order and with copies counted once. */
final class Timeline {
    /**
     * Consecutive scrapes with one layout.
     *
     * @param from the index of the first scrape
     * @param to the index after the last
     * @param firstReading where the readings start: one for each device, scrape after scrape
     */
    record Run(Layout layout, int from, int to, int firstReading) {
        int readingsOf(int scrape) {
            return firstReading + (scrape - from) * layout.devices().size();
        }
    }

    /** The array may be longer than the last run. */
    final long[] times;

    final int[] readings;
    final List<Run> runs;
    final Map<String, Cadence> scrapers;

    /** The times of the scrapes that had an impossible value. */
    final long[] impossible;

    /** How many samples it was made from, copies included. */
    final int samples;

    /** Whether every reading is there, which saves looking for those that are not. */
    final boolean isFullyMeasured;

    /** The longest time between two scrapes, which mostly saves looking for gaps. */
    final long longestStep;

    Timeline(
            long[] times,
            int[] readings,
            List<Run> runs,
            Map<String, Cadence> scrapers,
            long[] impossible,
            int samples,
            boolean isFullyMeasured) {
        this.isFullyMeasured = isFullyMeasured;
        this.samples = samples;
        this.times = times;
        this.readings = readings;
        this.runs = runs;
        this.scrapers = scrapers;
        this.impossible = impossible;
        long longest = 0;
        for (int i = 1, size = size(); i < size; i++) {
            if (times[i] - times[i - 1] > longest) {
                longest = times[i] - times[i - 1];
            }
        }
        this.longestStep = longest;
    }

    int size() {
        return runs.get(runs.size() - 1).to();
    }

    /** The index of the first scrape at or after this time, which is the size if there is none. */
    int indexOf(long time) {
        int found = Arrays.binarySearch(times, 0, size(), time);
        return found >= 0 ? found : -found - 1;
    }

    boolean hasScrapeIn(Span span) {
        return indexOf(span.start()) < indexOf(span.end());
    }
}
