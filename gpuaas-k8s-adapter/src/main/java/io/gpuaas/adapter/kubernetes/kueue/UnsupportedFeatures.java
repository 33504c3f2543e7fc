package io.gpuaas.adapter.kubernetes.kueue;

import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.text.Texts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Collects the Kueue features that objects use and that the model lacks. */
public final class UnsupportedFeatures {
    private final Map<String, SortedSet<String>> owners = new TreeMap<>();

    /** By feature, the LocalQueues and ClusterQueues that it bears on. One that has no entry bears on all. */
    private final Map<String, Set<Queue>> queues = new HashMap<>();

    void add(String feature, ManifestNode where) {
        owners.computeIfAbsent(feature, it -> new TreeSet<>()).add(where.owner());
    }

    /** A queue with no namespace is a ClusterQueue. */
    void add(String feature, ManifestNode where, Queue queue) {
        add(feature, where);
        queues.computeIfAbsent(feature, it -> new HashSet<>()).add(queue);
    }

    void addIfPresent(String feature, ManifestNode field) {
        if (isSet(field)) {
            add(feature, field);
        }
    }

    void addIfPresent(String feature, ManifestNode field, Queue queue) {
        if (isSet(field)) {
            add(feature, field, queue);
        }
    }

    private static boolean isSet(ManifestNode field) {
        return field.isPresent() && !(field.node().isArray() && field.node().isEmpty());
    }

    private String describe(String feature) {
        return feature + ", in " + Texts.some(Objects.requireNonNull(owners.get(feature)));
    }

    /** Each feature, with the objects that use it. */
    public List<String> all() {
        return owners.keySet().stream().map(this::describe).toList();
    }

    public QueueSet.Builder addTo(QueueSet.Builder set) {
        queues.forEach((feature, some) -> set.putQueuesOfNotModelled(describe(feature), some));
        return set.addAllNotModelled(all());
    }
}
