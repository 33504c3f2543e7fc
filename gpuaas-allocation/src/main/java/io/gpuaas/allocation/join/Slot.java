package io.gpuaas.allocation.join;

import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.quantity.Share;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A card whose id is known, with what the exporter says of it and who is placed on it. */
final class Slot {
    final Card card;
    final List<Sampled> rows = new ArrayList<>(2);
    final List<Claim> claims = new ArrayList<>(2);

    Slot(Card card) {
        this.card = card;
    }

    long room() {
        return Share.PARTS_PER_CARD - Claim.sum(claims);
    }

    /** Shares are rounded up, so each may be a part too large. */
    boolean hasRoomFor(Claim claim) {
        long taken = 0;
        for (Claim other : claims) {
            taken += other.rank == Claim.Rank.FADING && claim.rank != Claim.Rank.FADING ? 0 : other.parts - 1;
        }
        return taken + claim.parts <= Share.PARTS_PER_CARD;
    }

    /** A card that the exporter is silent on may be of any layout. */
    boolean mayHold(Claim claim) {
        return hasRoomFor(claim)
                && (rows.stream().noneMatch(Sampled::isObserved)
                        || (claim.unit.profile() == null
                                ? rows.stream().allMatch(row -> row.seat().profile() == null)
                                : rows.stream()
                                        .anyMatch(row -> claim.unit
                                                .profile()
                                                .equals(row.seat().profile()))));
    }

    /** The row that measures a claim's device, unless that could be any of several. */
    @Nullable
    Sampled activityOf(Claim claim) {
        if (claim.named != null) {
            return claim.named.isMeasured() ? claim.named : null;
        }
        Sampled found = null;
        for (Sampled row : rows) {
            boolean isOthers = claim.unit.profile() != null
                    && claim.unit.isExclusive()
                    && row.seat().isHeld();
            if (row.isMeasured() && Objects.equals(row.seat().profile(), claim.unit.profile()) && !isOthers) {
                if (found != null && claim.unit.profile() != null) {
                    return null;
                }
                found = row;
            }
        }
        return found;
    }
}
