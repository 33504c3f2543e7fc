package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A card with a known id, the exporter's rows for it, and the holders assigned to it. */
final class AssignedCard {
    final Card card;
    final List<SampledRow> rows = new ArrayList<>(2);
    final List<HolderShare> shares = new ArrayList<>(2);

    /** Whether a holder of unknown size is on the card, so that its unassigned part is not known to be free. */
    boolean hasUnknownHolder;

    AssignedCard(Card card) {
        this.card = card;
    }

    long room() {
        return Share.PARTS_PER_CARD - HolderShare.sum(shares);
    }

    /** The parts of the card that the exporter's rows mark as unobserved. */
    long silentParts() {
        long silent = 0;
        for (SampledRow row : rows) {
            silent += row.cardShare().state() == CardShare.State.UNOBSERVED
                    ? row.cardShare().parts()
                    : 0;
        }
        return silent;
    }

    /** Shares are rounded up, so each may be one part too large. */
    boolean hasRoomFor(HolderShare share) {
        long taken = 0;
        for (HolderShare other : shares) {
            taken += other.rank == HolderShare.Rank.MAYBE_ENDED && share.rank != HolderShare.Rank.MAYBE_ENDED
                    ? 0
                    : other.parts - 1;
        }
        return taken + share.parts <= Share.PARTS_PER_CARD;
    }

    /** A card that the exporter is not reporting may have any layout. */
    boolean mayHold(HolderShare share) {
        MigProfile profile = share.unit.profile();
        return hasRoomFor(share)
                && (!isObserved()
                        || (profile == null
                                ? rows.stream().allMatch(row -> row.profile() == null && !row.isUnsized())
                                : rows.stream().anyMatch(row -> row.isUnsized() || areAlike(profile, row.profile()))));
    }

    boolean isObserved() {
        return rows.stream().anyMatch(SampledRow::isObserved);
    }

    /** Whether a profile from a record may be the one that the exporter shows. */
    static boolean areAlike(MigProfile recorded, @Nullable MigProfile shown) {
        return shown != null
                && recorded.computeSlices() == shown.computeSlices()
                && (MigProfiles.lacksMemory(recorded) || recorded.memoryGb() == shown.memoryGb());
    }

    /** The row that measures the activity of a holder's device, or null if there is none or it is ambiguous. */
    @Nullable
    SampledRow activityOf(HolderShare share) {
        if (share.named != null) {
            return share.named.isMeasured() ? share.named : null;
        }
        SampledRow found = null;
        for (SampledRow row : rows) {
            boolean isOthers = share.unit.profile() != null && share.unit.isExclusive() && row.isHeld();
            if (row.isMeasured() && Objects.equals(row.profile(), share.unit.profile()) && !isOthers) {
                if (found != null && share.unit.profile() != null) {
                    return null;
                }
                found = row;
            }
        }
        return found;
    }
}
