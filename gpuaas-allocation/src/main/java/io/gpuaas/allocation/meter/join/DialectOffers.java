package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.meter.lifecycle.NodeFacts;
import io.gpuaas.allocation.meter.lifecycle.ValueHistory;
import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.CardPart;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** What one unit is of each resource that a node offers, for the makes that a dialect describes. */
final class DialectOffers {
    /** No machine has more cards, and none whose cards can be partitioned has over half as many. */
    private static final int MAX_CARDS = 16;

    private final String node;
    private final NodeFacts facts;
    private final Labels labels;
    private final ObservedCards seen;
    private final Dialects dialects;

    /** Empty if the node offers no such make, or several, whose cards could then not be told apart. */
    private final Optional<AcceleratorDialect> dialect;

    /** How many cards the node has, if its exporter may show more, as with ids that vary or cores that are grouped wrongly. Otherwise 0. */
    final long cardLimit;

    DialectOffers(String node, NodeFacts facts, Labels labels, ObservedCards seen, Dialects dialects) {
        this.node = node;
        this.facts = facts;
        this.labels = labels;
        this.seen = seen;
        this.dialects = dialects;
        List<AcceleratorDialect> makes = facts.capacity().keySet().stream()
                .flatMap(it -> dialects.ofResource(it).stream())
                .distinct()
                .toList();
        this.dialect = makes.stream()
                .findFirst()
                .filter(it ->
                        makes.size() == 1 && facts.capacity().keySet().stream().noneMatch(GpuResources::isDevice));
        this.cardLimit = dialect.filter(it -> it.idsVary() || it.seriesPerCore())
                .map(this::offeredCards)
                .orElse(0L);
    }

    /** The labels that a node had for longest in a period. A label may change a scrape before the capacity does. */
    static Labels labelsIn(ValueHistory<Labels> history, Span period, Span window) {
        Span span = period.overlaps(window) ? period.within(window) : period;
        return history.periods().entrySet().stream()
                .filter(it -> it.getKey().overlaps(span))
                .max(Comparator.comparingLong(
                        it -> it.getKey().within(span).within(window).length()))
                .map(Map.Entry::getValue)
                .orElse(Labels.of());
    }

    Optional<CardModel> model() {
        return dialect.flatMap(it -> label(it.nodeModelLabels()).map(it::modelNamed))
                .filter(name -> name.chars().anyMatch(Character::isLetterOrDigit))
                .map(CardModel::of);
    }

    private Optional<String> label(List<String> keys) {
        return keys.stream()
                .flatMap(key -> IntStream.range(0, labels.size())
                        .filter(i -> LabelNames.areAlike(labels.name(i), key))
                        .mapToObj(labels::value))
                .findFirst();
    }

    boolean includes(String resource) {
        return dialects.ofResource(resource).isPresent();
    }

    /** Whether the resource is a form of the node's own make, such as a scheduler's share of it, that the dialect cannot size. */
    boolean isOfItsMaker(String resource) {
        return dialects.accelerators().stream()
                .filter(it -> dialect.isEmpty()
                        ? facts.capacity().isEmpty() && seen.cards() > 0
                        : dialect.get().equals(it))
                .flatMap(it -> it.allResources().stream())
                .anyMatch(it -> Wildcards.namesResource(List.of(it.substring(0, it.indexOf('/') + 1) + "*"), resource));
    }

    /** Whether a node that offers it counts the same cards under another name too, or may. Partitions are added up instead. */
    boolean overlapsOthers(String resource) {
        return dialect.filter(it -> includes(resource)
                        && partOf(it.partitions(), resource, Optional.empty()).isEmpty())
                .isPresent();
    }

    /** Empty if the size of a unit is not known, or varies. */
    Optional<NodeInventory.Offer> offerOf(String resource, Optional<CardModel> model, Set<String> assumptions) {
        return (facts.capacity().isEmpty() ? dialects.ofResource(resource) : dialect)
                .flatMap(own -> Wildcards.namesResource(own.resources(), resource)
                        ? deviceOf(own, resource, model, assumptions)
                        : partOf(own.partitions(), resource, model)
                                .map(it -> partition(it.perCard()))
                                .or(() -> coreOf(own, resource, model)));
    }

    private static Optional<CardPart> partOf(List<CardPart> parts, String resource, Optional<CardModel> model) {
        return parts.stream()
                .filter(it -> Wildcards.namesResource(it.resources(), resource)
                        && it.isOf(model.map(CardModel::name).orElse("")))
                .findFirst();
    }

    private static NodeInventory.Offer partition(int perCard) {
        return new NodeInventory.Offer(perCard == 1 ? null : MigProfiles.ofPartition(perCard), 1);
    }

    /** A node that offers its cards too shows how many cores each has, however they are configured. */
    private Optional<NodeInventory.Offer> coreOf(AcceleratorDialect own, String resource, Optional<CardModel> model) {
        long cards = offeredCards(own);
        return cards > 0 && units(resource) > 0 && units(resource) % cards == 0
                ? Optional.of(new NodeInventory.Offer(null, units(resource) / cards))
                : partOf(own.cores(), resource, model).map(it -> new NodeInventory.Offer(null, it.perCard()));
    }

    private long offeredCards(AcceleratorDialect own) {
        return facts.capacity().keySet().stream()
                .filter(it -> Wildcards.namesResource(own.resources(), it))
                .mapToLong(this::units)
                .max()
                .orElse(0);
    }

    /** Whether a card's activity is the mean of its cores, which says nothing of some of them. */
    boolean averagesCores() {
        return dialect.filter(AcceleratorDialect::seriesPerCore).isPresent();
    }

    private long units(String resource) {
        return facts.capacity().getOrDefault(resource, 0L);
    }

    /** A unit is a card, unless the exporter or a label shows that the node is partitioned. */
    private Optional<NodeInventory.Offer> deviceOf(
            AcceleratorDialect own, String resource, Optional<CardModel> model, Set<String> assumptions) {
        boolean mayBePartition =
                own.partitions().stream().anyMatch(it -> !it.modes().isEmpty());
        if (mayBePartition && !seen.instances().isEmpty()) {
            return seen.instances().keySet().stream()
                    .findFirst()
                    .filter(it -> seen.instances().size() == 1 && seen.wholeCards() == 0)
                    .map(it -> new NodeInventory.Offer(it, 1));
        }
        Optional<String> mode = label(own.nodeModeLabels()).map(it -> it.split("[-_.]", -1)[0]);
        long units = units(resource);
        Optional<Integer> perCard = mode.flatMap(
                it -> own.partitionsPerCard(it, model.map(CardModel::name).orElse("")));
        // A label may outlast its mode, so the exporter and the number of units go first.
        if (mode.isPresent()
                && seen.wholeCards() == 0
                && perCard.map(it -> units % it == 0 && units / it <= MAX_CARDS / 2)
                        .orElse(true)) {
            return perCard.map(DialectOffers::partition);
        }
        if (units <= (mayBePartition ? MAX_CARDS / 2 : MAX_CARDS) || units <= seen.cards()) {
            if (mayBePartition && seen.cards() == 0 && units > 1) {
                assumptions.add("no unit of " + GpuResources.spelled(resource) + " is a partition");
            }
            return Optional.of(partition(1));
        }
        if (seen.cards() > 0 && units % seen.cards() == 0) {
            assumptions.add(units + " of " + GpuResources.spelled(resource) + " are parts of the exporter's "
                    + Texts.count(seen.cards(), "card"));
            return Optional.of(new NodeInventory.Offer(null, units / seen.cards()));
        }
        throw new BadInputException(
                "The node " + Texts.excerpt(node) + " offers " + units + " of " + GpuResources.spelled(resource)
                        + ", which are too many for whole cards, and nothing says what part of a card each is. Scrape its exporter"
                        + own.nodeModeLabels().stream()
                                .findFirst()
                                .map(it -> ", have kube-state-metrics expose its label " + it)
                                .orElse("")
                        + ", or say so in a resource map (Meter.Builder.resources).");
    }
}
