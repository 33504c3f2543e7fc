package io.gpuaas.adapter.kubernetes.kueue;

import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Collects the Kueue features that objects use and that the model lacks. */
public final class UnsupportedFeatures {
    private final Map<String, SortedSet<String>> owners = new TreeMap<>();

    void add(String feature, ManifestNode where) {
        owners.computeIfAbsent(feature, it -> new TreeSet<>()).add(where.owner());
    }

    void addIfPresent(String feature, ManifestNode field) {
        if (field.isPresent() && !(field.node().isArray() && field.node().isEmpty())) {
            add(feature, field);
        }
    }

    /** Each feature, with the objects that use it. */
    public List<String> all() {
        return owners.entrySet().stream()
                .map(it -> it.getKey() + ", in " + Texts.some(it.getValue()))
                .toList();
    }
}
