package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The whole cards, MIG instances and partitions that an exporter shows on one node over time. Slurm counts each as one GPU. */
final class NodeDevices {
    /** @param profile null for a whole card */
    record Kind(@Nullable MigProfile profile) {
        static final Kind WHOLE_CARD = new Kind(null);
    }

    /** By card and time, the change in the parts of devices of each kind. */
    private final Map<Card, NavigableMap<Long, Map<Kind, Long>>> changes = new HashMap<>();

    /** When each card was in the fleet but not scraped. */
    private final Map<Card, List<Span>> silences = new HashMap<>();

    private final Map<Card, NavigableMap<Long, Layout>> layouts = new HashMap<>();

    private record Layout(long end, Map<Kind, Long> counts) {}

    /** Takes a row of the exporter. Call it before {@link #at}. */
    void add(CardShare shown, Span span) {
        // The rest of a divided card is no device, though it has no profile.
        boolean isDevice = shown.profile() != null || shown.isHeld() || shown.parts() == Share.PARTS_PER_CARD;
        if (shown.state() == CardShare.State.UNOBSERVED) {
            silences.computeIfAbsent(shown.card(), card -> new ArrayList<>()).add(span);
        } else if (isDevice) {
            NavigableMap<Long, Map<Kind, Long>> own = changes.computeIfAbsent(shown.card(), card -> new TreeMap<>());
            Kind kind = new Kind(shown.profile());
            own.computeIfAbsent(span.start(), time -> new HashMap<>()).merge(kind, shown.deviceParts(), Long::sum);
            own.computeIfAbsent(span.end(), time -> new HashMap<>()).merge(kind, -shown.deviceParts(), Long::sum);
        }
    }

    /** How many there are of each kind. A card that is silent at that time has the kinds of both its nearest scrapes. */
    Map<Kind, Long> at(long time) {
        if (layouts.isEmpty()) {
            changes.forEach((card, own) -> layouts.put(card, layoutsOf(own)));
        }
        // A card that was replaced is gone, which shows only while another is scraped.
        boolean isNodeScraped = layouts.values().stream().anyMatch(it -> isScraped(it, time));
        Map<Kind, Long> all = new HashMap<>();
        layouts.forEach((card, own) -> {
            boolean isScraped = isScraped(own, time);
            if (isScraped
                    || !isNodeScraped
                    || silences.getOrDefault(card, List.of()).stream().anyMatch(it -> it.contains(time))) {
                Map<Kind, Long> counts = new HashMap<>();
                Stream.of(own.floorEntry(time), isScraped ? null : own.higherEntry(time))
                        .filter(Objects::nonNull)
                        .forEach(it ->
                                it.getValue().counts().forEach((kind, count) -> counts.merge(kind, count, Math::max)));
                counts.forEach((kind, count) -> all.merge(kind, count, Long::sum));
            }
        });
        return all;
    }

    private static boolean isScraped(NavigableMap<Long, Layout> card, long time) {
        Map.Entry<Long, Layout> before = card.floorEntry(time);
        return before != null && time < before.getValue().end();
    }

    private static NavigableMap<Long, Layout> layoutsOf(NavigableMap<Long, Map<Kind, Long>> changes) {
        NavigableMap<Long, Layout> layouts = new TreeMap<>();
        Map<Kind, Long> parts = new HashMap<>();
        changes.forEach((time, change) -> {
            change.forEach((kind, more) -> parts.merge(kind, more, Long::sum));
            parts.values().removeIf(it -> it == 0);
            if (!parts.isEmpty()) {
                Map<Kind, Long> counts = new HashMap<>(parts);
                counts.replaceAll((kind, it) -> Math.max(1, Math.round((double) it / Share.PARTS_PER_CARD)));
                layouts.put(time, new Layout(Objects.requireNonNull(changes.higherKey(time)), counts));
            }
        });
        return layouts;
    }

    /** Which of a node's kinds one of a job's GPUs may be. A type that names a model means a whole card, if the node has any. */
    static Set<Kind> possibleFor(DeviceUnit unit, Set<Kind> kinds) {
        MigProfile recorded = unit.profile();
        if (recorded != null) {
            return kinds.stream()
                    .filter(it -> AssignedCard.areAlike(recorded, it.profile()))
                    .collect(Collectors.toSet());
        }
        return kinds.isEmpty() || (unit.model().isPresent() && kinds.contains(Kind.WHOLE_CARD))
                ? Set.of(Kind.WHOLE_CARD)
                : kinds;
    }
}
