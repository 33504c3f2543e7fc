package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.RowOrigin;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.value.LargestRemainder;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One holder's share of one device, for a span in which nothing on the node changes. */
final class HolderShare {
    /** The order in which shares are reduced when a card is over capacity. */
    enum Rank {
        /** A pod that may have ended since it was last seen. */
        MAYBE_ENDED,
        /** A holder that only the exporter sees. */
        SAMPLED,
        RECORDED
    }

    final Labels owner;
    final DeviceUnit unit;
    final Rank rank;
    final int asked;
    int parts;
    boolean isEstimated;

    /** The exporter's row that names this holder on its device. */
    @Nullable
    SampledRow named;

    HolderShare(Labels owner, DeviceUnit unit, Rank rank, int asked) {
        this.owner = owner;
        this.unit = unit;
        this.rank = rank;
        this.asked = asked;
        this.parts = asked;
    }

    static long sum(List<HolderShare> shares) {
        long sum = 0;
        for (HolderShare share : shares) {
            sum += share.parts;
        }
        return sum;
    }

    /** Reduces shares to fit the room, rank by rank. Returns whether recorded holders lost more than rounding explains. */
    static boolean fit(List<HolderShare> shares, long room) {
        long excess = sum(shares) - room;
        if (excess <= 0) {
            return false;
        }
        for (Rank rank : Rank.values()) {
            List<HolderShare> group = shares.stream()
                    .filter(share -> share.rank == rank && share.parts > 0)
                    .toList();
            long lost = Math.min(excess, sum(group));
            if (lost > 0) {
                List<BigDecimal> weights =
                        group.stream().map(it -> BigDecimal.valueOf(it.parts)).toList();
                Iterator<BigDecimal> kept = LargestRemainder.split(BigDecimal.valueOf(sum(group) - lost), weights)
                        .iterator();
                group.forEach(share -> share.parts = kept.next().intValueExact());
                excess -= lost;
            }
            if (rank == Rank.RECORDED) {
                return lost > group.size();
            }
        }
        return false;
    }

    CardShare cardShare(Card card, @Nullable SampledRow activity, RowOrigin origin) {
        MigProfile profile = unit.profile() == null || MigProfiles.lacksMemory(unit.profile()) ? null : unit.profile();
        long ofDevice = profile == null ? parts : (long) unit.deviceShare().parts() * parts / asked;
        return new CardShare(
                card,
                isEstimated ? CardShare.State.ESTIMATED : CardShare.State.HELD,
                profile,
                Share.ofParts(parts),
                Share.ofParts((int) ofDevice),
                activity == null ? null : activity.cardShare().activityMetric(),
                1,
                origin);
    }
}
