package io.gpuaas.allocation.meter.samples;

import io.gpuaas.metrics.dialect.DcgmSeries;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Detects and merges series that show the same holder on the same device under different labels. For example, an HA pair
 * may use a replica label that we do not know, or only one of two scrape jobs may add {@code team}.
 */
final class DuplicateSeries {

    /** The labels that distinguish otherwise identical scrapers. */
    private final SortedSet<String> replicaLabels = new TreeSet<>();

    private final long maxGap;

    /** Takes one card's series, ordered by their first samples. */
    DuplicateSeries(List<SeriesSlice> slices, long maxGap) {
        this.maxGap = maxGap;
        List<SeriesSlice> running = new ArrayList<>();
        for (SeriesSlice slice : slices) {
            for (int i = running.size() - 1; i >= 0; i--) {
                SeriesSlice other = running.get(i);
                if (other.last() < slice.first()) {
                    running.remove(i);
                } else if (differOnlyInLabels(slice.series, other.series)
                        && (interleave(slice, other) || interleave(other, slice))) {
                    merge(slice.series.labels(), other.series.labels(), replicaLabels);
                }
            }
            running.add(slice);
        }
    }

    private static boolean differOnlyInLabels(DcgmSeries one, DcgmSeries other) {
        return one.holder().equals(other.holder())
                && one.instance().equals(other.instance())
                && one.scraper().equals(other.scraper())
                && !one.labels().equals(other.labels());
    }

    private boolean interleave(SeriesSlice slice, SeriesSlice other) {
        return Arrays.stream(slice.times, slice.from, slice.to).anyMatch(time -> other.runsThrough(time, maxGap));
    }

    String scraperOf(DcgmSeries series) {
        if (replicaLabels.isEmpty()) {
            return series.scraper();
        }
        return series.scraper()
                + replicaLabels.stream().map(series.labels()::get).toList();
    }

    /** Returns the union of the labels. Where values disagree, the one that sorts first wins. */
    static Labels merge(Labels one, Labels other, Set<String> disagreements) {
        if (one.equals(other)) {
            return one;
        }
        Map<String, String> merged = new TreeMap<>(one.asMap());
        other.asMap()
                .forEach((name, value) -> merged.merge(name, value, (mine, theirs) -> {
                    // Several containers of a pod may use one device, which is not a disagreement.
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
