package io.gpuaas.allocation.meter.samples;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.metrics.stream.SeriesSearch;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Asks the store which exporters name the pods on their cards, and when those exporters were down. */
record PodMapping(SeriesReader series, SourceIndex sourceIndex, NearestScrapes nearest, Span far) {
    /** Whether a machine's exporter never names a holder. */
    boolean namesNoHolder(Set<String> cards) {
        return sourceIndex.cardLabels().stream().allMatch(label -> namesNoHolder(LabelMatcher.anyOf(label, cards)));
    }

    /** The index cannot tell a workload from an exporter's pod that has an unusual name, so such pods are looked up. */
    private boolean namesNoHolder(LabelMatcher condition) {
        List<Selector> ofWorkloads = DcgmDialect.WORKLOAD_LABELS.stream()
                .map(label -> List.of(condition, LabelMatcher.of(label, LabelMatcher.Operator.NOT_EQUAL, "")))
                .flatMap(conditions -> sourceIndex.selectors(conditions).stream())
                .toList();
        if (!valuesOf(Selector.NAME_LABEL, ofWorkloads, far).isEmpty()) {
            return false;
        }
        List<Selector> gauges = sourceIndex.selectors(List.of(condition));
        Set<String> pods = valuesOf(DcgmDialect.POD_LABEL, gauges, far);
        Set<String> addresses = pods.isEmpty() ? Set.of() : valuesOf("instance", gauges, far);
        if (!addresses.isEmpty()) {
            Selector up = Selector.of(ScrapeTargets.UP, LabelMatcher.anyOf("instance", addresses));
            pods.removeAll(valuesOf(DcgmDialect.POD_LABEL, List.of(up), far));
        }
        return pods.stream()
                .map(pod -> List.of(condition, equal(DcgmDialect.POD_LABEL, pod)))
                .flatMap(ofPod -> nearest
                        .last(sourceIndex.cardsIn(series.store(), sourceIndex.selectors(ofPod), far), far, ofPod)
                        .values()
                        .stream())
                .flatMap(scrape -> scrape.layout().devices().stream())
                .allMatch(device -> device.holders().isEmpty());
    }

    /**
     * By card, when the scrape job that names its holders did not report it. This is only for cards that another job, which
     * names none, scrapes at the same time: that job goes on showing them as free.
     */
    Map<String, List<Span>> outages(Span metered, long maxGap) {
        Set<String> jobs = valuesOf("job", sourceIndex.selectors(), far);
        Set<String> unmapped = jobs.size() > 1 ? valuesOf("job", sourceIndex.selectors(), metered) : new TreeSet<>();
        unmapped.removeIf(job -> !namesNoHolder(equal("job", job)));
        jobs.removeAll(unmapped);
        Map<String, List<Span>> scraped = new HashMap<>();
        for (String job : unmapped.isEmpty() ? Set.<String>of() : jobs) {
            Set<String> cards = new HashSet<>();
            unmapped.forEach(other -> cards.addAll(scrapedByBoth(job, other, metered, maxGap)));
            if (!cards.isEmpty() && !namesNoHolder(equal("job", job))) {
                scrapedTimes(job, cards, metered.widened(2 * maxGap, maxGap))
                        .forEach((card, spans) -> scraped.computeIfAbsent(card, key -> new ArrayList<>())
                                .addAll(spans));
            }
        }
        scraped.replaceAll((card, spans) -> metered.without(Span.joined(spans, 0)));
        return scraped;
    }

    /** A job that was renamed, or a node that moved from one job to another, never has both at once. */
    private Set<String> scrapedByBoth(String job, String other, Span metered, long maxGap) {
        Set<String> both = new HashSet<>();
        for (String label : sourceIndex.cardLabels()) {
            SeriesSearch own = new SeriesSearch(series, label, oneGaugeOf(job));
            SeriesSearch others = new SeriesSearch(series, label, oneGaugeOf(other));
            Set<String> cards = new TreeSet<>(others.listedIn(metered, false));
            cards.retainAll(own.listedIn(far, false));
            Map<String, Long> othersFirst = others.first(cards, far);
            Map<String, Long> othersLast = others.last(cards, far);
            Map<String, Long> ownFirst = own.first(cards, far);
            own.last(cards, far).forEach((card, last) -> {
                if (othersFirst.getOrDefault(card, last) < last - maxGap
                        && ownFirst.getOrDefault(card, last) < othersLast.getOrDefault(card, 0L) - maxGap) {
                    both.add(card);
                }
            });
        }
        return both;
    }

    private Map<String, List<Span>> scrapedTimes(String job, Set<String> cards, Span span) {
        Map<String, List<Span>> scraped = series.scraped(
                oneGaugeOf(job),
                span,
                labels -> sourceIndex.cardLabels().stream()
                        .map(labels::getOrEmpty)
                        .filter(cards::contains)
                        .findFirst());
        cards.forEach(card -> scraped.putIfAbsent(card, List.of()));
        return scraped;
    }

    /** The job's gauge that has the most cards. MIG instances, for one, have no GPU_UTIL. */
    private List<Selector> oneGaugeOf(String job) {
        return sourceIndex.gauges().values().stream()
                .map(names -> names.stream()
                        .map(it -> it.and(List.of(equal("job", job))))
                        .toList())
                .max(Comparator.comparingInt(
                        names -> sourceIndex.cardsIn(series.store(), names, far).size()))
                .orElseThrow();
    }

    private static LabelMatcher equal(String label, String value) {
        return LabelMatcher.of(label, LabelMatcher.Operator.EQUAL, value);
    }

    private Set<String> valuesOf(String label, List<Selector> selectors, Span span) {
        return new TreeSet<>(series.store().labelValues(label, selectors, span.toWindow()));
    }
}
