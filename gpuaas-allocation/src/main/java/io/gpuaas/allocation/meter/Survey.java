package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.store.Futures;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.metrics.dcgm.DcgmDialect;
import io.gpuaas.metrics.dcgm.DcgmGauge;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a source's index says that it holds. This takes milliseconds, and proves no coverage: it only rules out reads.
 *
 * @param metrics the names that exist, of dcgm-exporter's gauges and of what tells lifecycles
 * @param gauges those that exist, best first, each with the names that it goes by
 * @param cardLabels the labels that name cards here
 */
record Survey(
        Set<String> metrics, Map<DcgmGauge, List<Selector>> gauges, List<String> cardLabels, SortedSet<String> cards) {

    private static final long TARGETS_WITHIN = 31 * Span.DAY;

    static Survey of(SampleReader reader, Window window, List<String> otherMetrics) {
        List<Selector> wanted = Stream.of(DcgmGauge.allNames(), KubeMetrics.LIFECYCLES, otherMetrics)
                .flatMap(List::stream)
                .map(Selector::of)
                .toList();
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
            return new Survey(names, gauges, List.of(), new TreeSet<>());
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
        return new Survey(names, gauges, cardLabels, cards);
    }

    /**
     * Whether a pod is known to be a scrape target. That shows only while its node has a workload, so it is looked for well
     * beyond the window: a few idle days must come out as they do within their month. It waits until it is needed.
     */
    Predicate<String> scrapeTargets(SampleReader reader, Window window) {
        List<LabelMatcher> renamed =
                List.of(LabelMatcher.of(DcgmDialect.EXPORTED_POD_LABEL, LabelMatcher.Operator.NOT_EQUAL, ""));
        List<Selector> selectors = selectors(gauges).stream()
                .map(selector -> selector.and(renamed))
                .toList();
        FutureTask<Set<String>> targets = new FutureTask<>(() -> {
            Set<String> pods = new HashSet<>();
            Window around =
                    Span.of(window).widened(TARGETS_WITHIN, TARGETS_WITHIN).toWindow();
            if (!reader.labelValues(Selector.NAME_LABEL, selectors, around).isEmpty()) {
                pods.addAll(reader.labelValues(DcgmDialect.POD_LABEL, selectors, around));
                // Relabelling may have copied a workload's name from exported_pod to pod.
                pods.removeAll(reader.labelValues(DcgmDialect.EXPORTED_POD_LABEL, selectors(gauges), window));
            }
            return pods;
        });
        return pod -> {
            targets.run();
            return Futures.await(targets).contains(pod);
        };
    }

    private static List<Selector> selectors(Map<DcgmGauge, List<Selector>> gauges) {
        return gauges.values().stream().flatMap(List::stream).toList();
    }

    /** Warns if the reader's filter leaves only some series of a card, as a matcher on a pod's label does. */
    Optional<Finding> partlyHiddenCards(SampleReader reader, Window window) {
        Set<String> both = new TreeSet<>();
        cardLabels.forEach(label -> both.addAll(reader.hiddenLabelValues(label, selectors(gauges), window)));
        both.retainAll(cards);
        return both.stream()
                .findFirst()
                .map(first -> Finding.of(
                        Finding.Code.PARTLY_MATCHED,
                        "The label matchers hide some series of " + Texts.count(both.size(), "card") + ", such as "
                                + first
                                + ". Its other holders and free time are unseen, so these costs may be too high or too low.",
                        "Match only on labels that pick whole cards. To bill one team, use --where (Ledger.where)."));
    }

    /** The cards that may have samples in a part of the surveyed window. */
    Set<String> cardsIn(SampleReader reader, Span span) {
        Set<String> found = new TreeSet<>();
        cardLabels.forEach(label -> found.addAll(reader.labelValues(label, selectors(gauges), span.toWindow())));
        return found;
    }
}
