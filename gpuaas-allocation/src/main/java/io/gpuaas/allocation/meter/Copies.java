package io.gpuaas.allocation.meter;

import io.gpuaas.metrics.dcgm.DcgmSeries;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Finds series that show one holder on one device at the same time under different labels, as when an HA pair's
 * replica label has a name that we do not know, or only one of two scrape jobs adds {@code team}. Taken scrape by
 * scrape, they would make the owner flicker.
 */
final class Copies {
    private final Map<Track, List<Track>> twins = new HashMap<>();

    /** The labels that tell apart scrapers which are otherwise alike. */
    private final SortedSet<String> replicaLabels = new TreeSet<>();

    private final long maxGap;

    /** Takes one card's tracks, in the order of their first samples. */
    Copies(List<Track> tracks, long maxGap) {
        this.maxGap = maxGap;
        List<Track> running = new ArrayList<>();
        for (Track track : tracks) {
            running.removeIf(other -> other.last() < track.first());
            for (Track other : running) {
                if (differOnlyInLabels(track.series, other.series)) {
                    pair(track, other);
                    pair(other, track);
                }
            }
            running.add(track);
        }
    }

    private static boolean differOnlyInLabels(DcgmSeries one, DcgmSeries other) {
        return one.holder().equals(other.holder())
                && one.instance().equals(other.instance())
                && !(one.labels().equals(other.labels()) && one.card().equals(other.card()));
    }

    private void pair(Track track, Track other) {
        for (long time : track.times) {
            if (other.runsThrough(time, maxGap)) {
                twins.computeIfAbsent(track, key -> new ArrayList<>()).add(other);
                if (track.series.scraper().equals(other.series.scraper())) {
                    merge(track.series.labels(), other.series.labels(), replicaLabels);
                }
                return;
            }
        }
    }

    /** The series that may have something to add to this one's labels. */
    List<Track> twinsOf(Track track) {
        return twins.getOrDefault(track, List.of());
    }

    String scraperOf(DcgmSeries series) {
        if (replicaLabels.isEmpty()) {
            return series.scraper();
        }
        return series.scraper()
                + replicaLabels.stream().map(series.labels()::get).toList();
    }

    /** Returns every label that either has. Where they disagree, the value that sorts first wins. */
    static Labels merge(Labels one, Labels other, Set<String> disagreements) {
        if (one.equals(other)) {
            return one;
        }
        Map<String, String> merged = new TreeMap<>(one.asMap());
        other.asMap()
                .forEach((name, value) -> merged.merge(name, value, (mine, theirs) -> {
                    // Several containers of a pod may use one device, and that is no disagreement.
                    if (!mine.equals(theirs) && !name.equals("container")) {
                        disagreements.add(name);
                    }
                    return mine.compareTo(theirs) <= 0 ? mine : theirs;
                }));
        return Labels.of(merged);
    }

    static Card merge(Card one, Card other) {
        if (one.equals(other)) {
            return one;
        }
        return Card.builder()
                .id(one.id())
                .model(first(one.model(), other.model(), Comparator.comparing(CardModel::name)))
                .node(first(one.node(), other.node(), Comparator.naturalOrder()))
                .cluster(first(one.cluster(), other.cluster(), Comparator.naturalOrder()))
                .build();
    }

    private static <T> Optional<T> first(Optional<T> one, Optional<T> other, Comparator<T> order) {
        return Stream.concat(one.stream(), other.stream()).min(order);
    }
}
