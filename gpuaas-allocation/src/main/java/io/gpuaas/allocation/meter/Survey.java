package io.gpuaas.allocation.meter;

import io.gpuaas.metrics.dcgm.DcgmDialect;
import io.gpuaas.metrics.dcgm.DcgmGauge;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * What a source's index says that it holds. This takes milliseconds, and proves no coverage: it only rules out reads.
 *
 * @param gauges those that exist, best first, each with the names that it goes by
 * @param cardLabels the labels that name cards here
 * @param exporterPods the pods that are known to be scrape targets
 */
record Survey(
        Map<DcgmGauge, List<Selector>> gauges,
        List<String> cardLabels,
        SortedSet<String> cards,
        Set<String> exporterPods) {

    static Survey of(SampleReader reader, Window window) {
        List<Selector> wanted = new ArrayList<>();
        for (DcgmGauge gauge : DcgmGauge.values()) {
            gauge.names().forEach(name -> wanted.add(Selector.of(name)));
        }
        Set<String> names = reader.labelValues(Selector.NAME_LABEL, wanted, window);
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
        List<Selector> all = selectors(gauges);
        if (all.isEmpty()) {
            return new Survey(gauges, List.of(), new TreeSet<>(), Set.of());
        }
        List<String> cardLabels = new ArrayList<>();
        SortedSet<String> cards = new TreeSet<>();
        for (String label : DcgmDialect.CARD_LABELS) {
            Set<String> named = reader.labelValues(label, all, window);
            if (!named.isEmpty()) {
                cardLabels.add(label);
                cards.addAll(named);
            }
        }
        return new Survey(gauges, cardLabels, cards, exporterPods(reader, all, window));
    }

    private static Set<String> exporterPods(SampleReader reader, List<Selector> all, Window window) {
        List<LabelMatcher> renamed =
                List.of(LabelMatcher.of(DcgmDialect.EXPORTED_POD_LABEL, LabelMatcher.Operator.NOT_EQUAL, ""));
        return reader.labelValues(
                DcgmDialect.POD_LABEL,
                all.stream().map(selector -> selector.and(renamed)).toList(),
                window);
    }

    private static List<Selector> selectors(Map<DcgmGauge, List<Selector>> gauges) {
        return gauges.values().stream().flatMap(List::stream).toList();
    }

    /** The cards that may have samples in a part of the surveyed window. */
    Set<String> cardsIn(SampleReader reader, Span span) {
        Set<String> found = new TreeSet<>();
        cardLabels.forEach(label -> found.addAll(reader.labelValues(label, selectors(gauges), span.toWindow())));
        return found;
    }
}
