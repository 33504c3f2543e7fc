package io.gpuaas.adapter.kubernetes.objects;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeFacts;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.ValueHistory;
import io.gpuaas.metrics.dialect.KubeDialect;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The history of one node name. A node may be deleted and created again under the same name. */
final class NodeEntry {
    private final List<Span> periods = new ArrayList<>();
    private NodeFacts own = NodeFacts.NONE;
    private @Nullable ValueHistory<NodeFacts> facts;
    private @Nullable ValueHistory<Labels> poolLabels;

    void observe(Node node, long time) {
        NodeStatus status = Objects.requireNonNullElseGet(node.getStatus(), NodeStatus::new);
        // A failed card is removed from allocatable but stays in capacity.
        Map<String, Long> capacity = new TreeMap<>(ObjectFields.extendedResources(status.getAllocatable()));
        capacity.putAll(ObjectFields.extendedResources(status.getCapacity()));
        own = NodeFacts.of(
                ObjectFields.labels(node),
                ObjectFields.annotations(node, Schedulers.NODE_ANNOTATIONS),
                capacity,
                false);
        Labels labels = KubeDialect.poolLabels(ObjectFields.labels(node));
        poolLabels = poolLabels == null ? ValueHistory.since(time, labels) : poolLabels;
        poolLabels.change(time, labels);
        existsSince(Math.min(ObjectFields.createdAt(node), time));
    }

    void existsSince(long time) {
        if (!exists()) {
            periods.add(new Span(
                    periods.isEmpty()
                            ? time
                            : Math.max(time, periods.get(periods.size() - 1).end()),
                    ObjectFields.FOREVER));
        }
    }

    boolean exists() {
        return !periods.isEmpty() && periods.get(periods.size() - 1).end() == ObjectFields.FOREVER;
    }

    void markDeleted(long time) {
        if (exists()) {
            periods.add(new Span(periods.remove(periods.size() - 1).start(), time));
        }
    }

    void update(List<NodeFacts.KnownCard> draCards, long time) {
        NodeFacts now =
                own.cards().isEmpty() ? new NodeFacts(own.labels(), own.capacity(), draCards, own.hasHami()) : own;
        facts = facts == null ? ValueHistory.since(time, now) : facts;
        facts.change(time, now);
    }

    /** Drops older history, and returns true if the whole entry can be dropped. */
    boolean forgetBefore(long time) {
        // Keep a day more: if the device plugin is down, the node's earlier resources are needed to size its pods.
        Optional.ofNullable(facts).ifPresent(it -> it.forgetBefore(time - Span.DAY));
        Optional.ofNullable(poolLabels).ifPresent(it -> it.forgetBefore(time));
        periods.removeIf(period -> period.end() < time);
        return periods.isEmpty();
    }

    NodeHistory history(String name, List<Span> watched, List<Lifetime> lifetimes) {
        List<Span> seen = new ArrayList<>();
        List<Span> unseen = new ArrayList<>();
        for (Span period : periods) {
            seen.addAll(period.within(watched));
            unseen.addAll(period.without(watched));
        }
        ValueHistory<NodeFacts> copy = facts == null ? ValueHistory.of(NodeFacts.NONE) : facts.copy();
        return new NodeHistory(
                "",
                name,
                Optional.of(copy),
                seen,
                unseen,
                watched,
                lifetimes,
                poolLabels == null ? ValueHistory.of(Labels.of()) : poolLabels.copy());
    }
}
