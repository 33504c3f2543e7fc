package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A whole card or a MIG instance, as one scrape shows it.
 *
 * @param instance the MIG instance's id, or "" for a whole card
 * @param share zero for an instance of unknown size
 * @param holders the workloads that share it, ordered by id; empty if it is free
 * @param gauge the name of another exporter's gauge of activity, or ""
 */
record Device(String instance, @Nullable MigProfile profile, Share share, List<Holder> holders, String gauge) {

    /** A workload, with its share of the card and its share of the device. */
    record Holder(String id, Labels labels, Share share, Share deviceShare) {
        CardShare estimatedOn(Card card, Device device) {
            return new CardShare(card, CardShare.State.ESTIMATED, device.profile(), share, deviceShare, null);
        }

        /** Pod names are reused. Unless the UIDs match, a changed label is taken to mean a new pod. */
        boolean isSameAs(Holder other) {
            if (!id.equals(other.id)) {
                return false;
            }
            String uid = labels.get(DcgmDialect.POD_UID_LABEL);
            Set<String> changed = new HashSet<>();
            DuplicateSeries.merge(labels, other.labels, changed);
            return changed.isEmpty() || (uid != null && uid.equals(other.labels.get(DcgmDialect.POD_UID_LABEL)));
        }
    }

    boolean isUnsized() {
        return share.equals(Share.NONE);
    }

    /** MIG ids are reused when a card is repartitioned, so the profile must match too. */
    boolean isSameAs(Device other) {
        return instance.equals(other.instance) && Objects.equals(profile, other.profile);
    }
}
