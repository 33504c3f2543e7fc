package io.gpuaas.metrics.stream;

import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * A period in which something was scraped without a gap.
 *
 * @param last the time of its last sample
 * @param until when the next scrape was due
 */
public record ScrapedPeriod(long first, long last, long until) {
    /** The periods in which any of the runs was scraped. Each lasts until the next scrape was due from any scraper. */
    public static List<ScrapedPeriod> of(Collection<? extends SampleRun<?>> runs, Gaps gaps, long defaultInterval) {
        List<ScrapedPeriod> scraped = new ArrayList<>(1);
        List<SampleRun<?>> sorted = new ArrayList<>(runs);
        sorted.sort(Comparator.comparingLong(SampleRun::first));
        for (int from = 0, to = 0; from < sorted.size(); from = to) {
            long last = sorted.get(from).last();
            while (to < sorted.size() && sorted.get(to).first() <= last + gaps.maxGap()) {
                last = Math.max(last, sorted.get(to++).last());
            }
            long until = Long.MAX_VALUE;
            for (SampleRun<?> run : sorted.subList(from, to)) {
                until = run.until(defaultInterval) > last ? Math.min(until, run.until(defaultInterval)) : until;
            }
            scraped.add(new ScrapedPeriod(sorted.get(from).first(), last, until));
        }
        return scraped;
    }

    public static List<Span> spans(List<ScrapedPeriod> scraped) {
        List<Span> spans = new ArrayList<>(scraped.size());
        scraped.forEach(period -> spans.add(new Span(period.first, period.until)));
        return Span.joined(spans, 0);
    }
}
