package io.gpuaas.allocation.archive;

import io.gpuaas.allocation.store.Extent;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.internal.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The time of a window that some ledgers lack. */
final class Holes {
    private final Span window;

    /** Time that none of them has, or that is missing from the middle of one cluster's. */
    private final List<String> faults = new ArrayList<>();

    /** A cluster's ledgers may begin late or end early because the cluster did. */
    private final List<String> shortEnds = new ArrayList<>();

    /** The clusters that {@code straddle} the window have ledgers before and after it, and those that {@code stopped} only before. */
    Holes(List<Extent> extents, Set<String> straddle, Set<String> stopped, Span window) {
        this.window = window;
        // Logs say nothing of GPU time, so they neither fill a hole in it nor make one.
        List<Span> missing = window.without(extents.stream()
                .filter(it -> it.kind() != Extent.Kind.LOG)
                .map(Extent::span)
                .toList());
        Set<String> logs = extents.stream()
                .filter(it -> it.kind() == Extent.Kind.LOG)
                .map(Holes::nameOf)
                .collect(Collectors.toSet());
        missing.forEach(hole -> faults.add("nothing is there for " + hole.toWindow()));
        Map<String, List<Span>> streams = new TreeMap<>();
        extents.forEach(it ->
                streams.computeIfAbsent(nameOf(it), name -> new ArrayList<>()).add(it.span()));
        Set<String> mustCover = extents.stream()
                .filter(it -> straddle.contains(it.cluster()))
                .map(Holes::nameOf)
                .collect(Collectors.toSet());
        for (String cluster : straddle) {
            if (extents.stream().noneMatch(it -> it.cluster().equals(cluster))) {
                String name = nameOf(new Extent(cluster, Extent.Kind.CARDS, window));
                streams.put(name, List.of());
                mustCover.add(name);
            }
        }
        stopped.forEach(cluster -> streams.put(nameOf(new Extent(cluster, Extent.Kind.CARDS, window)), List.of()));
        streams.forEach((name, spans) -> {
            for (Span hole : window.without(spans)) {
                boolean isInside = hole.start() > window.start() && hole.end() < window.end();
                hole.without(missing)
                        .forEach(own -> ((isInside || mustCover.contains(name)) && !logs.contains(name)
                                        ? faults
                                        : shortEnds)
                                .add(name + " has nothing for " + own.toWindow()));
            }
        });
    }

    private static String nameOf(Extent extent) {
        String cluster =
                extent.cluster().isEmpty() ? "the unnamed cluster" : "the cluster " + Texts.excerpt(extent.cluster());
        return switch (extent.kind()) {
            case CARDS -> cluster;
            case SACCT -> "sacct in " + cluster;
            case LOG -> "the access log of " + cluster;
            case USAGE -> "the usage file of " + cluster;
        };
    }

    void requireNone() {
        if (!faults.isEmpty()) {
            throw new SourceException(message(faults) + " The bill would be short. Meter that time, narrow the window,"
                    + " or accept the rest with --allow-partial (LedgerFiles.readAvailable).");
        }
    }

    List<Note> notes() {
        List<String> all = Stream.concat(faults.stream(), shortEnds.stream()).toList();
        return all.isEmpty()
                ? List.of()
                : List.of(Note.of(
                        window,
                        Finding.Code.PARTIAL_SOURCE,
                        message(all),
                        "The figures are for the rest only. That is right if a cluster began or ended then."));
    }

    private String message(List<String> holes) {
        return "The ledgers do not cover " + window.toWindow() + ": " + Texts.some(holes) + ".";
    }
}
