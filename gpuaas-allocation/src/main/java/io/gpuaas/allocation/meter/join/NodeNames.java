package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.model.hardware.Card;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the node for an exporter's host name, which may be fully qualified or be the name of the exporter's pod. */
final class NodeNames<T> {
    private record Entry<T>(String cluster, T node) {}

    private final Map<String, List<Entry<T>>> byName = new HashMap<>();
    private final Map<String, List<Entry<T>>> byShortName = new HashMap<>();
    private final Map<String, String> nodesOfExporters;

    NodeNames(Map<String, String> nodesOfExporters) {
        this.nodesOfExporters = nodesOfExporters;
    }

    void add(String cluster, String name, T node) {
        String plain = name.toLowerCase(Locale.ROOT);
        byName.computeIfAbsent(plain, key -> new ArrayList<>()).add(new Entry<>(cluster, node));
        byShortName.computeIfAbsent(shortOf(plain), key -> new ArrayList<>()).add(new Entry<>(cluster, node));
    }

    boolean isEmpty() {
        return byName.isEmpty();
    }

    /** Whether any cluster has a node that this host may be. */
    boolean has(String host) {
        String name = nodesOfExporters.getOrDefault(host, host).toLowerCase(Locale.ROOT);
        return byName.containsKey(name) || byName.containsKey(shortOf(name)) || byShortName.containsKey(name);
    }

    Optional<T> find(Card card) {
        return card.node().flatMap(host -> find(card.cluster().orElse(""), host));
    }

    Optional<T> find(String cluster, String host) {
        String name = nodesOfExporters.getOrDefault(host, host).toLowerCase(Locale.ROOT);
        return only(byName.get(name), cluster)
                .or(() -> only(byName.get(shortOf(name)), cluster))
                .or(() -> only(byShortName.get(name), cluster));
    }

    private Optional<T> only(@Nullable List<Entry<T>> named, String cluster) {
        List<Entry<T>> possible = new ArrayList<>(Objects.requireNonNullElse(named, List.of()));
        boolean hasSame = possible.stream().anyMatch(it -> it.cluster().equals(cluster));
        possible.removeIf(
                it -> !(hasSame ? it.cluster().equals(cluster) : MeteredPeriod.mayBeOneCluster(it.cluster(), cluster)));
        return possible.size() == 1 ? Optional.of(possible.get(0).node()) : Optional.empty();
    }

    private static String shortOf(String name) {
        int dot = name.indexOf('.');
        return dot < 1 ? name : name.substring(0, dot);
    }
}
