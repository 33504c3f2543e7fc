package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Reads {@code up}, which a scraper writes for each of its targets, even when a scrape fails. */
final class TargetHistory {
    private static final Selector UP = Selector.of(ScrapeTargets.UP);

    private final SeriesReader reader;
    private final Span far;
    private final long maxGap;
    private final Map<List<Object>, List<Span>> scraping = new HashMap<>();
    private final Map<List<Object>, List<Span>> failing = new HashMap<>();

    TargetHistory(SeriesReader reader, Span far) {
        this.reader = reader;
        this.far = far;
        this.maxGap = reader.gaps().maxGap();
    }

    /** When a machine had any scrape target, its exporter or another. Empty if the store has no {@code up} for its exporter. */
    Optional<List<Span>> ofMachine(Card card, Set<String> addresses, Span span) {
        if (addresses.isEmpty() || listedIn(upOf(addresses), far).isEmpty()) {
            return Optional.empty();
        }
        Set<String> hosts = new TreeSet<>(card.node().stream().toList());
        addresses.forEach(address -> hosts.add(address.replaceFirst(":\\d+$", "")));
        List<LabelMatcher> ways = new ArrayList<>(List.of(LabelMatcher.of(
                "instance",
                LabelMatcher.Operator.MATCHES,
                "(" + LabelMatcher.anyOf("instance", hosts).value() + ")(:[0-9]+)?")));
        card.node().ifPresent(node -> ways.add(LabelMatcher.of("node", LabelMatcher.Operator.EQUAL, node)));
        return Optional.of(
                scraped(card, ways.stream().map(way -> UP.and(List.of(way))).toList(), span));
    }

    /** When the scraper of a card's cluster had any target at all. */
    List<Span> ofScraper(Card card, Span span) {
        return scraping.computeIfAbsent(List.of(card.cluster(), span), key -> scraped(card, List.of(UP), span));
    }

    /** When scrapes of these targets failed, from the start of the span until the first success. */
    List<Span> failuresSince(Card card, Set<String> addresses, Span span) {
        if (addresses.isEmpty()) {
            return List.of();
        }
        return failing.computeIfAbsent(List.of(card.cluster(), addresses, span), key -> {
            List<Span> failed = new ArrayList<>();
            long[] firstSuccess = {span.end()};
            reader.samples(List.of(upOf(addresses)), span).forEach((labels, samples) -> {
                for (int i = 0; i < samples.size() && isIn(labels, card); i++) {
                    long time = samples.time(i);
                    if (samples.value(i) == 0) {
                        long interval = i > 0 ? Math.min(maxGap, time - samples.time(i - 1)) : Gaps.DEFAULT_INTERVAL;
                        failed.add(new Span(time, time + interval));
                    } else if (samples.value(i) == 1 && time > span.start() + maxGap) {
                        firstSuccess[0] = Math.min(firstSuccess[0], time);
                    }
                }
            });
            return new Span(span.start(), firstSuccess[0]).within(Span.joined(failed, maxGap));
        });
    }

    /** The addresses whose target had a failed scrape in the span. */
    Set<String> failedIn(Set<String> addresses, Span span) {
        Set<String> failed = new TreeSet<>();
        Set<String> listed = new TreeSet<>(addresses);
        listed.retainAll(listed.isEmpty() ? Set.of() : listedIn(UP, span));
        for (LabelMatcher some : SeriesReader.anyOf("instance", listed)) {
            reader.runs(UP.and(List.of(some)), span, (labels, run) -> {
                if (run.value() == 0) {
                    failed.add(labels.getOrEmpty("instance"));
                }
            });
        }
        return failed;
    }

    private static Selector upOf(Set<String> addresses) {
        return Selector.of(ScrapeTargets.UP, LabelMatcher.anyOf("instance", addresses));
    }

    private static boolean isIn(Labels series, Card card) {
        return MeteredPeriod.mayBeOneCluster(
                series.getOrEmpty("cluster"), card.cluster().orElse(""));
    }

    private Set<String> listedIn(Selector up, Span span) {
        return reader.has(ScrapeTargets.UP)
                ? reader.store().labelValues("instance", List.of(up), span.toWindow())
                : Set.of();
    }

    private List<Span> scraped(Card card, List<Selector> targets, Span span) {
        return reader.scraped(targets, span, labels -> Optional.of(card).filter(it -> isIn(labels, it)))
                .getOrDefault(card, List.of());
    }
}
