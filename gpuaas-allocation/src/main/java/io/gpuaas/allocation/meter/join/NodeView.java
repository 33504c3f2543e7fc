package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.RowOrigin;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeFacts;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.ValueHistory;
import io.gpuaas.metrics.dialect.GpuLabels;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the lifecycles say about one node at any given time. */
final class NodeView {
    enum Presence {
        SEEN,
        UNSEEN,
        /** The cluster was watched, and the node was not in it. */
        GONE,
        UNKNOWN
    }

    final NodeHistory node;
    final RowOrigin origin;

    /** Whether anything shows that the node has a GPU. If not, its pods cannot have held one. */
    final boolean mayHaveGpus;

    private final NavigableMap<Long, NodeInventory> inventories = new TreeMap<>();
    private final @Nullable NodeInventory onlyInventory;
    private final NodeDevices devices = new NodeDevices();
    private final Map<String, Card> cards = new HashMap<>();

    NodeView(NodeHistory node, List<SampledRow> rows, List<SampledRow> nearestRows, LifecycleJoin.Settings settings) {
        this.node = node;
        this.origin = node.facts().isEmpty() && rows.isEmpty() ? RowOrigin.UNLISTED : RowOrigin.FLEET;
        List<Span> hamiPods = node.lifetimes().stream()
                .filter(lifetime -> !Collections.disjoint(lifetime.demand().resources(), Schedulers.HAMI.sizes()))
                .map(Lifetime::held)
                .toList();
        Set<String> reporting = rows.stream().map(SampledRow::cardId).collect(Collectors.toSet());
        ObservedCards once = ObservedCards.of(
                nearestRows.stream().anyMatch(row -> reporting.contains(row.cardId())) ? nearestRows : List.of(),
                new Span(Long.MIN_VALUE, Long.MAX_VALUE));
        Map<Span, NodeFacts> periods =
                node.facts().orElseGet(() -> ValueHistory.of(NodeFacts.NONE)).periods();
        periods.forEach((span, facts) -> {
            ObservedCards seen =
                    ObservedCards.of(rows.isEmpty() ? nearestRows : rows, span).withSilentCards(once, facts);
            boolean hasHami = hamiPods.stream().anyMatch(span::overlaps);
            inventories.put(
                    span.start(),
                    new NodeInventory(
                            node,
                            labelled(facts, periods.values()),
                            DialectOffers.labelsIn(node.poolLabels(), span, settings.window()),
                            seen,
                            hasHami,
                            settings));
        });
        if (rows.stream().anyMatch(row -> row.profile() != null) && node.hasJobs()) {
            rows.forEach(row -> devices.add(row.cardShare(), row.span()));
        }
        this.onlyInventory = inventories.size() == 1 ? inventories.firstEntry().getValue() : null;
        this.mayHaveGpus = node.facts().isEmpty()
                || node.showsGpus()
                || !rows.isEmpty()
                || inventories.values().stream().anyMatch(it -> it.model.isPresent());
    }

    /** Labels vanish while GPU Feature Discovery restarts, so they are taken from a time with the same capacity. */
    private static NodeFacts labelled(NodeFacts facts, Collection<NodeFacts> all) {
        return all.stream()
                .filter(other -> !new GpuLabels(facts.labels()).isDiscovered()
                        && other.labels().size() > facts.labels().size())
                .filter(other -> !facts.capacity().isEmpty() && other.capacity().equals(facts.capacity()))
                .findFirst()
                .map(other -> new NodeFacts(other.labels(), facts.capacity(), facts.cards(), facts.hasHami()))
                .orElse(facts);
    }

    /** The times at which the node's facts or its presence change. */
    static List<Long> edgesOf(NodeHistory node) {
        List<Long> edges = new ArrayList<>();
        node.facts().ifPresent(facts -> edges.addAll(facts.changes()));
        Stream.of(node.seen(), node.unseen(), node.watched())
                .flatMap(List::stream)
                .forEach(span -> Collections.addAll(edges, span.start(), span.end()));
        return edges;
    }

    /**
     * The rows of no more cards than the node has. Of ids that vary, those with a recorded holder go first. Cores that make
     * too many cards are grouped wrongly, so none of their rows counts.
     */
    List<SampledRow> withinOffer(List<SampledRow> rows, List<ObservedWorkload> workloads, long time) {
        DialectOffers offers = inventoryAt(time).others;
        long limit = offers.cardLimit;
        if (limit == 0 || !isListedAt(time)) {
            return rows;
        }
        List<SampledRow> observed = rows.stream().filter(SampledRow::isObserved).toList();
        if (offers.averagesCores()
                && observed.stream().map(SampledRow::cardId).distinct().count() > limit) {
            return List.of();
        }
        Set<String> kept = rows.stream()
                .sorted(Comparator.comparing(
                                (SampledRow row) -> workloads.stream().noneMatch(it -> it.isNamedBy(row)))
                        .thenComparing(row -> !row.isObserved())
                        .thenComparing(row -> !row.isHeld())
                        .thenComparing(SampledRow::cardId))
                .map(SampledRow::cardId)
                .distinct()
                .limit(limit)
                .collect(Collectors.toSet());
        return rows.stream().filter(row -> kept.contains(row.cardId())).toList();
    }

    /** The kinds of device that the exporter shows at a time. A card that is silent then has those of its nearest scrapes. */
    Set<NodeDevices.Kind> deviceKindsAt(long time) {
        return devices.at(time).keySet();
    }

    Presence presenceAt(long time) {
        if (Span.anyContains(node.seen(), time)) {
            return Presence.SEEN;
        }
        if (Span.anyContains(node.unseen(), time)) {
            return Presence.UNSEEN;
        }
        return !node.seen().isEmpty() && Span.anyContains(node.watched(), time) ? Presence.GONE : Presence.UNKNOWN;
    }

    boolean isListedAt(long time) {
        return Span.anyContains(node.seen(), time) || Span.anyContains(node.unseen(), time);
    }

    /** Whether the records name every pod that holds one of its cards. */
    boolean isRecordedAt(long time) {
        return presenceAt(time) == Presence.SEEN && inventoryAt(time).offersGpus();
    }

    /** Whether its cards may have holders that neither the records nor the exporter name. */
    boolean hidesHoldersAt(long time) {
        Presence presence = presenceAt(time);
        return (presence == Presence.UNSEEN || presence == Presence.UNKNOWN)
                && inventoryAt(time).hidesHolders();
    }

    NodeInventory inventoryAt(long time) {
        return onlyInventory != null
                ? onlyInventory
                : Objects.requireNonNull(inventories.floorEntry(time)).getValue();
    }

    /** A node offers nothing while its device plugin restarts, so its pods are sized by the nearest inventory that fits. */
    NodeInventory inventoryFor(GpuDemand demand, long time) {
        if (onlyInventory != null) {
            return onlyInventory;
        }
        List<String> devices =
                demand.resources().stream().filter(inventoryAt(time)::isDevice).toList();
        return Stream.concat(
                        inventories.headMap(time, true).descendingMap().values().stream(),
                        inventories.tailMap(time, false).values().stream())
                .filter(inventory -> inventory.offersAll(devices))
                .findFirst()
                .orElseGet(() -> inventoryAt(time));
    }

    /** The share of one replica of a device, or the whole device if it is not shared. */
    Share replicaAt(long time, @Nullable MigProfile profile) {
        return DeviceUnit.fraction(
                1, presenceAt(time) == Presence.GONE ? 1 : inventoryAt(time).replicasOf(profile));
    }

    /** Reuses one object per card, since this is called for every span. */
    Card card(Card anyCard, String id, Optional<CardModel> model) {
        Card known = cards.get(id);
        Optional<CardModel> own = model.isPresent() ? model : anyCard.model();
        if (known == null || !known.model().equals(own)) {
            known = Card.builder().from(anyCard).id(id).model(own).build();
            cards.put(id, known);
        }
        return known;
    }

    Optional<CardModel> modelAt(long time) {
        return inventoryAt(time)
                .model
                .or(() -> inventories.values().stream()
                        .flatMap(it -> it.model.stream())
                        .findFirst());
    }
}
