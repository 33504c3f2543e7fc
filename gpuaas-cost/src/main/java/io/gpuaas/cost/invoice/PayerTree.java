package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.text.LabelNames;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Finds a payer's parent at any level, from its holdings' labels or else from the ledger's ownership maps. Thread-safe. */
final class PayerTree {
    private final Ledger ledger;

    /** By two levels, and then by a name at the first, its GPU time under each name at the second. */
    private final Map<List<String>, Map<String, SortedMap<String, GpuTime>>> times = new ConcurrentHashMap<>();

    PayerTree(Ledger ledger) {
        this.ledger = ledger;
    }

    /** The payer's GPU time under each value of a dimension. A missing value is "". */
    SortedMap<String, GpuTime> timesOf(Payer payer, String level) {
        if (LabelNames.areAlike(level, payer.level())) {
            return Collections.emptySortedMap();
        }
        return times.computeIfAbsent(List.of(payer.level(), level), levels -> {
                    Map<String, SortedMap<String, GpuTime>> all = new HashMap<>();
                    ledger.by(payer.level(), level).forEach((key, usage) -> {
                        if (!usage.allocated().isZero()) {
                            all.computeIfAbsent(key.get(payer.level()).orElse(""), it -> new TreeMap<>())
                                    .put(key.get(level).orElse(""), usage.allocated());
                        }
                    });
                    return all;
                })
                .getOrDefault(payer.name(), Collections.emptySortedMap());
    }

    /** A payer that moved in the period counts where it held the most. It is "" if there is none. */
    String parentOf(Payer payer, String level) {
        if (LabelNames.areAlike(level, payer.level())) {
            return payer.name();
        }
        return timesOf(payer, level).entrySet().stream()
                .filter(it -> !it.getKey().isEmpty())
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .or(() -> ledger.ownersOf(payer.level(), payer.name()).asMap().entrySet().stream()
                        .filter(it -> LabelNames.areAlike(it.getKey(), level))
                        .map(Map.Entry::getValue)
                        .findFirst())
                .orElse("");
    }

    /** The nearest first, which in a tree is the one with the most names. Of two with as many, an organisation is the farther. */
    List<String> inOrder(List<String> levels) {
        Map<String, Integer> sizes = new HashMap<>();
        return levels.stream()
                .sorted(Comparator.comparing((String it) -> sizes.computeIfAbsent(
                                it, level -> ledger.by(level).size()))
                        .reversed()
                        .thenComparing(it -> it.matches("org.*|company"))
                        .thenComparing(Comparator.naturalOrder()))
                .toList();
    }
}
