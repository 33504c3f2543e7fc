package io.gpuaas.allocation.meter.samples;

import io.gpuaas.metrics.dialect.DcgmSeries;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one scrape shows of a card, apart from activity. The devices and the rest add up to exactly one card.
 *
 * @param rest the slices of a MIG card that belong to no instance
 * @param findings the findings that apply while this layout lasts, each with its subject
 */
record CardLayout(Card card, List<Device> devices, Share rest, Map<Finding.Code, String> findings) {
    /** Nearly every scrape is this simple: one series, of a card without MIG. */
    static CardLayout ofWholeCard(DcgmSeries series) {
        List<Device.Holder> holders = series.isHeld()
                ? List.of(new Device.Holder(series.holder(), series.labels(), Share.WHOLE, Share.WHOLE))
                : List.of();
        return new CardLayout(
                series.card(),
                List.of(new Device("", null, Share.WHOLE, holders, series.gauge())),
                Share.NONE,
                Map.of());
    }

    /** A faster equals: consecutive layouts nearly always differ in their first holder. */
    @SuppressWarnings("ReferenceEquality") // only a shortcut
    boolean isSameAs(CardLayout other) {
        return this == other || (firstHolder().equals(other.firstHolder()) && equals(other));
    }

    /** The holder's labels if the card is whole and has exactly one holder, otherwise null. */
    @Nullable
    Labels onlyHolder() {
        Device first = devices.get(0);
        return !isMig() && first.holders().size() == 1 ? first.holders().get(0).labels() : null;
    }

    boolean isMig() {
        return !devices.get(0).instance().isEmpty();
    }

    /** The index in {@code devices} of a MIG instance, or of the whole card for "". It is -1 if there is none. */
    int indexOf(String instance) {
        for (int i = 0; i < devices.size(); i++) {
            if (devices.get(i).instance().equals(instance)) {
                return i;
            }
        }
        return -1;
    }

    /** The device in this layout that matches a device from another layout. */
    Optional<Device> find(Device other) {
        return devices.stream().filter(other::isSameAs).findFirst();
    }

    /** The holders of an earlier device that still hold it in this layout, each with the smaller of its two shares. */
    List<Device.Holder> stillHolding(Device earlier) {
        List<Device.Holder> both = new ArrayList<>(0);
        for (Device.Holder holder : earlier.holders()) {
            find(earlier).stream()
                    .flatMap(same -> same.holders().stream())
                    .filter(holder::isSameAs)
                    .findFirst()
                    .ifPresent(later -> both.add(
                            later.share().compareTo(holder.share()) < 0
                                    ? new Device.Holder(
                                            holder.id(), holder.labels(), later.share(), later.deviceShare())
                                    : holder));
        }
        return both;
    }

    private String firstHolder() {
        List<Device.Holder> holders = devices.get(0).holders();
        return holders.isEmpty() ? "" : holders.get(0).id();
    }
}
