package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.meter.join.MigShares;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.DcgmSeries;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** How to interpret a scrape made of a given set of series: the card's layout, and the device that each one measures. */
final class ScrapePlan {
    static final int NO_DEVICE = -1;

    /** Ignores the profile, which may be on only some series of an instance, or be spelled in two ways. */
    private static final Comparator<DcgmSeries> BY_DEVICE = Comparator.comparing(DcgmSeries::instance);

    /** If two series give one instance different profiles, the one that sorts first wins, whatever the read order. */
    private static final Comparator<DcgmSeries> BY_PROFILE =
            Comparator.comparing((DcgmSeries it) -> it.profile().isEmpty()).thenComparing(DcgmSeries::profile);

    final CardLayout layout;

    /** For each member and then each spanning series, the index of the device that it measures. */
    final int[] deviceOf;

    private final List<SliceCursor> members;
    private final List<SliceCursor> spanningSeries;

    /** Members have a sample in the scrape. {@linkplain SpanningSeries Spanning series} have samples only around it. */
    ScrapePlan(List<SliceCursor> members, List<SliceCursor> spanningSeries, MigShares migShares) {
        this.members = new ArrayList<>(members);
        this.spanningSeries = new ArrayList<>(spanningSeries);
        deviceOf = new int[members.size() + spanningSeries.size()];
        DcgmSeries first = members.get(0).slice.series;
        layout =
                deviceOf.length == 1 && first.instance().isEmpty() ? CardLayout.ofWholeCard(first) : combine(migShares);
    }

    boolean isFor(List<SliceCursor> otherMembers, List<SliceCursor> otherSpanningSeries) {
        return members.equals(otherMembers) && spanningSeries.equals(otherSpanningSeries);
    }

    private CardLayout combine(MigShares migShares) {
        List<DcgmSeries> all = new ArrayList<>();
        members.forEach(member -> all.add(member.slice.series));
        List<DcgmSeries> copies = new ArrayList<>();
        SortedSet<String> disagreements = new TreeSet<>();
        for (SliceCursor spanning : spanningSeries) {
            SpanningSeries role = SpanningSeries.of(spanning, members);
            if (role != SpanningSeries.DISPUTES) {
                (role == SpanningSeries.COPY ? copies : all).add(spanning.slice.series);
            }
            if (role == SpanningSeries.DISPUTES || role == SpanningSeries.OVERRULES) {
                disagreements.add("who holds the card");
            }
        }
        List<DcgmSeries> shown = devicesShown(all);
        all.addAll(copies);
        Card card = all.stream()
                .map(DcgmSeries::card)
                .reduce(DuplicateSeries::merge)
                .orElseThrow();

        Map<Finding.Code, String> findings = new EnumMap<>(Finding.Code.class);
        List<Device> devices = new ArrayList<>();
        Share rest = Share.WHOLE;
        List<Share> shares = shares(card, shown, migShares, findings);
        for (int i = 0; i < shown.size(); i++) {
            DcgmSeries device = shown.get(i);
            List<Device.Holder> holders = holders(device, shares.get(i), all, disagreements);
            if (holders.size() > 1) {
                findings.put(Finding.Code.SHARED_CARD, "");
            }
            devices.add(new Device(
                    device.instance(),
                    device.instance().isEmpty()
                            ? null
                            : migShares
                                    .of(card.model(), device.profile())
                                    .map(MigShares.Size::profile)
                                    .orElse(null),
                    shares.get(i),
                    holders,
                    all.stream()
                            .filter(it -> BY_DEVICE.compare(it, device) == 0)
                            .map(DcgmSeries::gauge)
                            .max(Comparator.naturalOrder())
                            .orElse("")));
            rest = rest.minus(shares.get(i));
        }
        if (!disagreements.isEmpty()) {
            findings.put(Finding.Code.COPIES_DISAGREE, String.join(", ", disagreements));
        }
        assignReadings(shown);
        return new CardLayout(card, devices, rest, findings);
    }

    /** A spanning series' last reading is used only for a device that no member measures. */
    private void assignReadings(List<DcgmSeries> shown) {
        Set<Integer> measured = new HashSet<>();
        for (int i = 0; i < deviceOf.length; i++) {
            boolean isMember = i < members.size();
            SeriesSlice slice = (isMember ? members.get(i) : spanningSeries.get(i - members.size())).slice;
            int device = Collections.binarySearch(shown, slice.series, BY_DEVICE);
            boolean isUsed = device >= 0 && (isMember ? !isOnePodsPart(slice) : !measured.contains(device));
            deviceOf[i] = isUsed ? device : NO_DEVICE;
            if (isMember && slice.gauge.showsActivity()) {
                measured.add(device);
            }
        }
    }

    /** One series per device. A parent card reported beside its instances is ignored, unless only the parent is held. */
    private static List<DcgmSeries> devicesShown(List<DcgmSeries> scrape) {
        SortedSet<DcgmSeries> instances = new TreeSet<>(BY_DEVICE);
        DcgmSeries parent = null;
        boolean instanceHeld = false;
        for (DcgmSeries series : scrape) {
            if (!series.instance().isEmpty()) {
                if (!instances.add(series)
                        && BY_PROFILE.compare(series, instances.tailSet(series).first()) < 0) {
                    instances.remove(series);
                    instances.add(series);
                }
                instanceHeld |= series.isHeld();
            } else if (parent == null || series.isHeld()) {
                parent = series;
            }
        }
        return parent != null && (instances.isEmpty() || (parent.isHeld() && !instanceHeld))
                ? List.of(parent)
                : List.copyOf(instances);
    }

    private static List<Share> shares(
            Card card, List<DcgmSeries> devices, MigShares migShares, Map<Finding.Code, String> findings) {
        if (devices.get(0).instance().isEmpty()) {
            return List.of(Share.WHOLE);
        }
        List<Share> shares = new ArrayList<>();
        long parts = 0;
        for (DcgmSeries device : devices) {
            Optional<MigShares.Size> size = migShares.of(card.model(), device.profile());
            if (size.filter(MigShares.Size::assumed).isPresent()) {
                findings.put(
                        Finding.Code.MIG_GEOMETRY_ASSUMED,
                        card.model().map(String::valueOf).orElse("unnamed"));
            }
            shares.add(size.map(MigShares.Size::share).orElse(Share.NONE));
            parts += shares.get(shares.size() - 1).parts();
        }
        if (parts <= Share.PARTS_PER_CARD) {
            return shares;
        }
        findings.put(Finding.Code.OVERSOLD, "MIG instances");
        return Share.WHOLE.split(
                shares.stream().map(share -> BigDecimal.valueOf(share.parts())).toList());
    }

    private static List<Device.Holder> holders(
            DcgmSeries device, Share share, List<DcgmSeries> scrape, SortedSet<String> disagreements) {
        SortedMap<String, Labels> labels = new TreeMap<>();
        for (DcgmSeries series : scrape) {
            if (series.isHeld() && BY_DEVICE.compare(series, device) == 0) {
                labels.merge(
                        series.holder(),
                        series.labels(),
                        (one, other) -> DuplicateSeries.merge(one, other, disagreements));
            }
        }
        if (labels.isEmpty()) {
            return List.of();
        }
        List<Share> shares = share.split(labels.size());
        List<Share> deviceShares = Share.WHOLE.split(labels.size());
        List<Device.Holder> holders = new ArrayList<>();
        labels.forEach((id, merged) -> holders.add(
                new Device.Holder(id, merged, shares.get(holders.size()), deviceShares.get(holders.size()))));
        return holders;
    }

    /** Newer exporters report GPU_UTIL for each sharing pod, and the whole card's in a series with no pod. */
    private boolean isOnePodsPart(SeriesSlice slice) {
        return slice.gauge == DcgmGauge.GPU_UTIL
                && slice.series.isHeld()
                && members.stream()
                        .map(member -> member.slice)
                        .anyMatch(other -> other.gauge == DcgmGauge.GPU_UTIL
                                && !other.series.isHeld()
                                && other.series.scraper().equals(slice.series.scraper())
                                && BY_DEVICE.compare(other.series, slice.series) == 0);
    }
}
