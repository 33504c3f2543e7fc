package io.gpuaas.allocation.join;

import io.gpuaas.allocation.lifecycle.Demand;
import io.gpuaas.allocation.lifecycle.History;
import io.gpuaas.allocation.lifecycle.NodeFacts;
import io.gpuaas.allocation.lifecycle.NodeHistory;
import io.gpuaas.allocation.lifecycle.Resources;
import io.gpuaas.allocation.store.Origin;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.hardware.CardModel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the lifecycles say of a node at any time. */
final class NodeView {
    enum Presence {
        SEEN,
        DARK,
        /** The cluster was watched, and the node was not in it. */
        GONE,
        UNKNOWN
    }

    final NodeHistory node;
    final Origin origin;

    /** Whether anything shows that the node has a GPU. A pod on one that has none cannot have held it. */
    final boolean mayHaveGpus;

    private final NavigableMap<Long, Inventory> inventories = new TreeMap<>();

    NodeView(NodeHistory node, List<Sampled> rows, MigShares migShares) {
        this.node = node;
        this.origin = node.facts().isEmpty() && rows.isEmpty() ? Origin.UNLISTED : Origin.FLEET;
        boolean hasHamiPods = node.tenures().stream()
                .anyMatch(tenure -> !Collections.disjoint(tenure.demand().resources(), Resources.HAMI));
        node.facts()
                .orElseGet(() -> History.of(NodeFacts.NONE))
                .periods()
                .forEach((span, facts) -> inventories.put(
                        span.start(), new Inventory(node, facts, Hardware.of(rows, span), hasHamiPods, migShares)));
        this.mayHaveGpus = node.facts().isEmpty()
                || node.showsGpus()
                || !rows.isEmpty()
                || inventories.values().stream().anyMatch(it -> it.model.isPresent());
    }

    /** The times at which what is known of a node changes. */
    static List<Long> edgesOf(NodeHistory node) {
        List<Long> edges = new ArrayList<>();
        node.facts().ifPresent(facts -> edges.addAll(facts.changes()));
        Stream.of(node.seen(), node.dark(), node.watched())
                .flatMap(List::stream)
                .forEach(span -> Collections.addAll(edges, span.start(), span.end()));
        return edges;
    }

    Presence presenceAt(long time) {
        if (Span.anyContains(node.seen(), time)) {
            return Presence.SEEN;
        }
        if (Span.anyContains(node.dark(), time)) {
            return Presence.DARK;
        }
        return !node.seen().isEmpty() && Span.anyContains(node.watched(), time) ? Presence.GONE : Presence.UNKNOWN;
    }

    boolean isListedAt(long time) {
        return Span.anyContains(node.seen(), time) || Span.anyContains(node.dark(), time);
    }

    Inventory inventoryAt(long time) {
        return Objects.requireNonNull(inventories.floorEntry(time)).getValue();
    }

    /** While a device plugin restarts its node offers nothing, and the pods keep the share that they had. */
    Inventory inventoryFor(Demand demand, long time) {
        if (inventories.size() == 1) {
            return inventoryAt(time);
        }
        return Stream.concat(
                        inventories.headMap(time, true).descendingMap().values().stream(),
                        inventories.tailMap(time, false).values().stream())
                .filter(inventory -> inventory.offersAll(demand))
                .findFirst()
                .orElseGet(() -> inventoryAt(time));
    }

    Optional<CardModel> modelAt(long time) {
        return inventoryAt(time)
                .model
                .or(() -> inventories.values().stream()
                        .flatMap(it -> it.model.stream())
                        .findFirst());
    }
}
