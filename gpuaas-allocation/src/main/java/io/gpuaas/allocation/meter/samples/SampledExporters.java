package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.meter.join.HostTables;
import io.gpuaas.allocation.meter.join.LifecycleJoin;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rows metered from the exporters, and access to the store for the join's further queries. */
record SampledExporters(
        HostTables tables,
        List<Span> silences,
        Map<Card, List<Span>> stops,
        SeriesReader series,
        SourceIndex sourceIndex,
        NearestScrapes nearest,
        Span metered,
        Span far)
        implements LifecycleJoin.Exporters {
    @Override
    public <T, R> void inOrder(List<T> tasks, Function<T, R> work, Consumer<R> use) {
        series.inOrder(tasks.iterator(), work, use);
    }

    @Override
    public Set<Set<String>> workWithoutHolders(Set<Set<String>> machines) {
        if (machines.isEmpty()) {
            return Set.of();
        }
        Set<String> named = new HashSet<>(sourceIndex.cardsWithHolders(series.store(), sourceIndex.selectors(), far));
        List<Set<String>> neverHeld = machines.stream()
                .filter(cards -> Collections.disjoint(named, cards)
                        || new PodMapping(series, sourceIndex, nearest, far).namesNoHolder(cards))
                .toList();
        neverHeld.forEach(named::removeAll);
        return new WorkSearch(series, sourceIndex, !named.isEmpty()).among(neverHeld, metered);
    }

    @Override
    public Set<String> cardsWithUnknownHolders() {
        LabelMatcher knowsHolders = LabelMatcher.of(Translated.NO_HOLDERS_LABEL, LabelMatcher.Operator.EQUAL, "");
        Set<String> cards = sourceIndex.cardsIn(
                series.store(),
                sourceIndex.selectors(List.of(knowsHolders.negated())).stream()
                        .filter(it -> Translated.includes(it.metric()))
                        .toList(),
                far);
        if (!cards.isEmpty()) {
            cards.removeAll(sourceIndex.cardsIn(series.store(), sourceIndex.selectors(List.of(knowsHolders)), far));
        }
        return cards;
    }

    @Override
    public Map<String, List<Span>> mappingOutages(long maxGap) {
        return new PodMapping(series, sourceIndex, nearest, far).outages(metered, maxGap);
    }

    @Override
    public HostTables nearestScrapes(Predicate<String> hosts, Set<String> scraped) {
        HostTables found = new HostTables(false);
        for (String label : sourceIndex.gauges().isEmpty()
                ? List.<String>of()
                : Stream.concat(DcgmDialect.HOST_LABELS.stream(), DcgmDialect.NODE_LABELS.stream())
                        .toList()) {
            List<String> wanted = series.store().labelValues(label, sourceIndex.selectors(), far.toWindow()).stream()
                    .filter(hosts)
                    .toList();
            if (!wanted.isEmpty()) {
                scrapesOf(List.of(LabelMatcher.anyOf(label, wanted)), scraped)
                        .forEach(scrape -> SnapshotMeter.write(
                                scrape.layout(),
                                new int[scrape.layout().devices().size()],
                                scrape.span(),
                                found,
                                new FindingCollector(new Span(0, 0))));
                break;
            }
        }
        return found;
    }

    private List<NearestScrapes.Found> scrapesOf(List<LabelMatcher> onHosts, Set<String> scraped) {
        Map<Boolean, Set<String>> isScraped =
                sourceIndex.cardsIn(series.store(), sourceIndex.selectors(onHosts), far).stream()
                        .collect(Collectors.partitioningBy(scraped::contains, Collectors.toCollection(TreeSet::new)));
        Set<String> silent = Objects.requireNonNull(isScraped.get(false));
        Map<String, NearestScrapes.Found> nearer =
                new TreeMap<>(nearest.last(silent, new Span(far.start(), metered.start()), onHosts));
        silent.removeAll(nearer.keySet());
        nearer.putAll(nearest.first(silent, new Span(metered.end(), far.end()), onHosts));
        List<NearestScrapes.Found> scrapes = new ArrayList<>(nearer.values());
        Set<String> siblings = Objects.requireNonNull(isScraped.get(true));
        if (!siblings.isEmpty()) {
            nearer.values().stream()
                    .map(NearestScrapes.Found::span)
                    .distinct()
                    .forEach(span -> scrapes.addAll(
                            nearest.first(siblings, span, onHosts).values()));
        }
        return scrapes;
    }
}
