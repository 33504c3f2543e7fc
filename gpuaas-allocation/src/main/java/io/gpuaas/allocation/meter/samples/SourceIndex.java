package io.gpuaas.allocation.meter.samples;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What a source's index lists. The lookup takes milliseconds. It can rule out reads, but does not prove coverage.
 *
 * @param metrics which of the metric names that the meter uses exist
 * @param gauges the gauges that exist, best first, each with its metric names
 * @param cardLabels the labels that identify cards in this source
 * @param cards the cards that have series near the window
 */
record SourceIndex(
        Set<String> metrics, Map<DcgmGauge, List<Selector>> gauges, List<String> cardLabels, SortedSet<String> cards) {

    /** Metric names are looked up over {@code far}, the longest outage, since the whole window may lie inside one. */
    static SourceIndex of(SampleReader reader, Window near, Window far, List<String> otherMetrics) {
        List<Selector> wanted = Stream.of(
                        DcgmGauge.allNames(), KubeMetrics.LIFECYCLES, List.of(ScrapeTargets.UP), otherMetrics)
                .flatMap(List::stream)
                .map(Selector::of)
                .toList();
        Set<String> names = reader.labelValues(Selector.NAME_LABEL, wanted, far);
        Map<DcgmGauge, List<Selector>> gauges = new EnumMap<>(DcgmGauge.class);
        for (DcgmGauge gauge : DcgmGauge.values()) {
            List<Selector> present = gauge.names().stream()
                    .filter(names::contains)
                    .map(Selector::of)
                    .toList();
            if (!present.isEmpty()) {
                gauges.put(gauge, present);
            }
        }
        SourceIndex sourceIndex = new SourceIndex(names, gauges, new ArrayList<>(), new TreeSet<>());
        for (String label : gauges.isEmpty() ? List.<String>of() : DcgmDialect.CARD_LABELS) {
            Set<String> named = reader.labelValues(label, sourceIndex.selectors(), near);
            if (!named.isEmpty()
                    || (sourceIndex.cards.isEmpty()
                            && !reader.labelValues(label, sourceIndex.selectors(), far)
                                    .isEmpty())) {
                sourceIndex.cardLabels.add(label);
                sourceIndex.cards.addAll(named);
            }
        }
        return sourceIndex;
    }

    List<Selector> selectors() {
        return gauges.values().stream().flatMap(List::stream).toList();
    }

    List<Selector> selectors(List<LabelMatcher> conditions) {
        return selectors().stream().map(gauge -> gauge.and(conditions)).toList();
    }

    /** Matchers that between them select these cards, one for each request. */
    List<LabelMatcher> naming(Collection<String> some) {
        return cardLabels.stream()
                .flatMap(label -> SeriesReader.anyOf(label, some).stream())
                .toList();
    }

    List<Selector> bestGauge() {
        return gauges.values().stream().findFirst().orElse(List.of());
    }

    /** The best of DCGM's gauges and the best of the translated ones, which between them show nearly every scrape target. */
    List<Selector> bestOfEachKind() {
        List<Selector> all = selectors();
        Stream<Selector> ofDcgm = gauges.values().stream()
                .map(names -> names.stream()
                        .filter(it -> !Translated.includes(it.metric()))
                        .toList())
                .filter(names -> !names.isEmpty())
                .limit(1)
                .flatMap(List::stream);
        return Stream.concat(
                        ofDcgm,
                        all.stream()
                                .filter(it -> Translated.includes(it.metric()))
                                .limit(1))
                .toList();
    }

    /** Warns if the reader's matchers hide some but not all series of a card, as a matcher on a pod's label does. */
    Optional<Finding> partlyHiddenCards(SampleReader reader, Window window) {
        Set<String> both = new TreeSet<>();
        cardLabels.forEach(label -> both.addAll(reader.hiddenLabelValues(label, selectors(), window)));
        both.retainAll(cards);
        return both.stream()
                .findFirst()
                .map(
                        first -> Finding.of(
                                Finding.Code.PARTLY_MATCHED,
                                "The label matchers hide some series of " + Texts.count(both.size(), "card")
                                        + ", such as "
                                        + first
                                        + ". Its other holders and free time are unseen, so these costs may be too high or too low.",
                                "Match only on labels that pick whole cards. To bill one team, narrow the result (Ledger.where)."));
    }

    /** The cards that may have samples of these series in a span. */
    Set<String> cardsIn(SampleReader reader, List<Selector> selectors, Span span) {
        Set<String> found = new TreeSet<>();
        if (!span.isEmpty() && !selectors.isEmpty()) {
            cardLabels.forEach(label -> found.addAll(reader.labelValues(label, selectors, span.toWindow())));
        }
        return found;
    }

    /** The cards that these gauges may show with a holder in a span. */
    Set<String> cardsWithHolders(SampleReader reader, List<Selector> selectors, Span span) {
        return cardsIn(
                reader,
                selectors.stream()
                        .flatMap(gauge -> DcgmDialect.namingAHolder().stream().map(gauge::and))
                        .toList(),
                span);
    }
}
