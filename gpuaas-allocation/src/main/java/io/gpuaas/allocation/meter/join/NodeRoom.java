package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.time.Span;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Slurm node's devices as its exporter shows them, and how many of each kind its jobs have taken over time. */
final class NodeRoom {
    /** It is far from overflowing when those of all nodes are summed. */
    static final long UNLIMITED = Integer.MAX_VALUE;

    final Set<Card> cards = new HashSet<>();

    /** It stays empty if all the cards are whole. */
    final NodeDevices devices = new NodeDevices();

    /** By the kinds that they may be, the number of GPUs taken from each time on. */
    private final Map<Set<NodeDevices.Kind>, NavigableMap<Long, Long>> taken = new HashMap<>();

    /** A job's middle is furthest from a change of layout before or after it. */
    private Map<NodeDevices.Kind, Long> devicesIn(Span held) {
        Map<NodeDevices.Kind, Long> shown = devices.at(held.start() + held.length() / 2);
        return shown.isEmpty() ? Map.of(NodeDevices.Kind.WHOLE_CARD, (long) cards.size()) : shown;
    }

    Set<NodeDevices.Kind> kinds(Span held) {
        return devicesIn(held).keySet();
    }

    Stream<CardModel> models() {
        return cards.stream().flatMap(card -> card.model().stream());
    }

    /** How many devices of these kinds are free throughout a span. With no kinds, or no exporter, there is no limit. */
    long free(Set<NodeDevices.Kind> kinds, Span held) {
        if (cards.isEmpty() || kinds.isEmpty()) {
            return UNLIMITED;
        }
        Map<NodeDevices.Kind, Long> all = devicesIn(held);
        return kinds.stream().mapToLong(kind -> all.getOrDefault(kind, 0L)).sum()
                - taken.keySet().stream()
                        .filter(it -> !it.isEmpty() && kinds.containsAll(it))
                        .mapToLong(it -> stepsOf(it, held).values().stream().reduce(0L, Math::max))
                        .sum();
    }

    void take(List<DeviceUnit> units, Span held) {
        if (!cards.isEmpty()) {
            Set<NodeDevices.Kind> shown = kinds(held);
            units.stream()
                    .filter(DeviceUnit::isExclusive)
                    .collect(Collectors.groupingBy(
                            unit -> Set.copyOf(NodeDevices.possibleFor(unit, shown)), Collectors.counting()))
                    .forEach((kinds, count) -> stepsOf(kinds, held).replaceAll((time, before) -> before + count));
        }
    }

    private SortedMap<Long, Long> stepsOf(Set<NodeDevices.Kind> kinds, Span span) {
        NavigableMap<Long, Long> steps = taken.computeIfAbsent(kinds, key -> new TreeMap<>(Map.of(Long.MIN_VALUE, 0L)));
        for (long edge : List.of(span.start(), span.end())) {
            steps.put(edge, Objects.requireNonNull(steps.floorEntry(edge)).getValue());
        }
        return steps.subMap(span.start(), span.end());
    }
}
