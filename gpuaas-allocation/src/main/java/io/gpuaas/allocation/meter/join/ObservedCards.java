package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.meter.lifecycle.NodeFacts;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.metrics.dialect.GpuLabels;
import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.time.Span;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The cards and MIG instances that an exporter showed on a node for most of a period. They replace missing labels. */
record ObservedCards(
        Optional<CardModel> model,
        int cards,
        int wholeCards,
        Map<MigProfile, Integer> instances,
        boolean lacksInstances) {

    /** Zero if the exporter may not show all instances, as when one is silent or has no profile. */
    int countOf(MigProfile profile) {
        return lacksInstances ? 0 : instances.getOrDefault(MigProfiles.canonical(model, profile), 0);
    }

    /** Whether only the exporter can count a node's cards, and the node offers more GPUs than are reporting. */
    static boolean mayHaveSilentCards(NodeHistory node, int reporting) {
        return node.allFacts().anyMatch(facts -> {
            GpuLabels labels = new GpuLabels(facts.labels());
            return facts.cards().isEmpty()
                    && labels.count() == 0
                    && labels.machineCards() == 0
                    && gpusOf(facts) > reporting;
        });
    }

    private static long gpusOf(NodeFacts facts) {
        return facts.capacity().entrySet().stream()
                .filter(it -> GpuResources.isDevice(it.getKey())
                        && GpuResources.profileOf(it.getKey()).isEmpty())
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    /** Counts a silent card if it once reported alongside these and is still offered, so it is not mistaken for replicas. */
    ObservedCards withSilentCards(ObservedCards once, NodeFacts facts) {
        long gpus = gpusOf(facts);
        return once.cards > cards
                        && instances.isEmpty()
                        && once.instances.isEmpty()
                        && gpus > 0
                        && gpus % once.cards == 0
                ? new ObservedCards(model, once.cards, once.cards, instances, lacksInstances)
                : this;
    }

    private static final class ObservedCard {
        Span scraped;
        double observed;
        final Map<MigProfile, Double> instances = new HashMap<>();

        ObservedCard(Span scraped) {
            this.scraped = scraped;
        }
    }

    /** Uses all the rows if none lies in the span. */
    static ObservedCards of(List<SampledRow> rows, Span span) {
        Span used = rows.stream().anyMatch(row -> row.isObserved() && row.span().overlaps(span))
                ? span
                : new Span(Long.MIN_VALUE, Long.MAX_VALUE);
        Map<String, ObservedCard> cards = new HashMap<>();
        for (SampledRow row : rows) {
            Span part = row.span().within(used);
            // Rows with no host name were matched through pods, so they may not show all of the node's cards.
            if (!part.isEmpty() && row.card().node().isPresent()) {
                ObservedCard card = cards.computeIfAbsent(row.cardId(), id -> new ObservedCard(part));
                card.scraped = card.scraped.hull(part);
                double millis = row.isObserved() ? (double) part.length() : 0;
                card.observed += millis * (double) row.cardShare().parts();
                if (row.profile() != null) {
                    card.instances.merge(
                            row.profile(), millis * (double) row.cardShare().deviceParts(), Double::sum);
                }
            }
        }
        List<ObservedCard> together = largestConcurrentSet(cards.values());
        Map<MigProfile, Integer> instances = new HashMap<>();
        int whole = 0;
        for (ObservedCard card : together) {
            Map<MigProfile, Integer> own = new HashMap<>();
            card.instances.forEach((profile, time) -> own.put(profile, (int) Math.round(time / card.observed)));
            own.values().removeIf(count -> count == 0);
            own.forEach((profile, count) -> instances.merge(profile, count, Integer::sum));
            whole += own.isEmpty() ? 1 : 0;
        }
        Optional<CardModel> model = rows.stream()
                .filter(row -> row.span().overlaps(used))
                .flatMap(row -> row.card().model().stream())
                .min(Comparator.comparing(CardModel::name));
        return new ObservedCards(
                model, together.size(), whole, instances, !instances.isEmpty() && lacksInstances(rows, used));
    }

    private static boolean lacksInstances(List<SampledRow> rows, Span span) {
        for (List<SampledRow> card : rows.stream()
                .filter(row -> row.span().overlaps(span))
                .collect(Collectors.groupingBy(SampledRow::cardId))
                .values()) {
            List<Span> scraped =
                    Span.union(card.stream().filter(SampledRow::isObserved).map(SampledRow::span));
            List<Span> partly = Span.union(card.stream()
                    .filter(row -> row.isUnsized() || !row.isObserved())
                    .map(SampledRow::span));
            long missing = partly.stream()
                    .mapToLong(it -> Span.totalLength(it.within(scraped)))
                    .sum();
            // An instance that is missing for under a quarter of the time is still counted.
            if (4 * missing > Span.totalLength(scraped)) {
                return true;
            }
        }
        return false;
    }

    /** A card that replaced another must not count as a second card. */
    private static List<ObservedCard> largestConcurrentSet(Collection<ObservedCard> cards) {
        return cards.stream()
                .map(card -> cards.stream()
                        .filter(other -> other.scraped.contains(card.scraped.start()))
                        .toList())
                .max(Comparator.comparingInt(List::size))
                .orElse(List.of());
    }
}
