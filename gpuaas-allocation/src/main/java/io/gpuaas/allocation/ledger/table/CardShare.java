package io.gpuaas.allocation.ledger.table;

import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A share of a card in one state. Many rows of a {@link HoldingTable} have the same one, and differ only in owner and
 * time.
 *
 * @param profile null unless the share is on a MIG instance
 * @param share the fraction of the card
 * @param deviceShare the fraction of the MIG instance, or else of the card; a price per instance multiplies this
 * @param activityMetric the gauge that measured the activity, or null if none did
 * @param count how many such shares a row represents, so that a job on a thousand cards is one row
 */
public record CardShare(
        Card card,
        State state,
        @Nullable MigProfile profile,
        Share share,
        Share deviceShare,
        @Nullable String activityMetric,
        int count,
        RowOrigin origin) {

    /** More cards than any fleet has, and few enough that {@link #parts} is far from overflowing. */
    public static final int MAX_COUNT = 10_000_000;

    /** At any moment, each share of each card in the fleet is in exactly one of these states. */
    public enum State {
        HELD,
        /** In a scrape gap, but held by the same workload before and after it. */
        ESTIMATED,
        FREE,
        UNOBSERVED
    }

    public CardShare(
            Card card,
            State state,
            @Nullable MigProfile profile,
            Share share,
            Share deviceShare,
            @Nullable String activityMetric) {
        this(card, state, profile, share, deviceShare, activityMetric, 1, RowOrigin.FLEET);
    }

    /** A share of a card with no holder and no activity readings. */
    public static CardShare vacant(Card card, State state, Share share) {
        return new CardShare(card, state, null, share, share, null);
    }

    /** The nearest whole number of card parts. */
    public static long partsOf(BigDecimal cards) {
        BigDecimal parts = cards.multiply(BigDecimal.valueOf(Share.PARTS_PER_CARD));
        return parts.setScale(0, RoundingMode.HALF_EVEN).longValueExact();
    }

    /** Expresses a number of card parts as whole cards plus a remainder. */
    public static List<CardShare> ofParts(Card card, State state, long parts, RowOrigin origin) {
        List<CardShare> cardShares = new ArrayList<>(2);
        int wholeCards = Math.toIntExact(parts / Share.PARTS_PER_CARD);
        Share rest = Share.ofParts((int) (parts % Share.PARTS_PER_CARD));
        if (wholeCards > 0) {
            cardShares.add(new CardShare(card, state, null, Share.WHOLE, Share.WHOLE, null, wholeCards, origin));
        }
        if (!rest.equals(Share.NONE)) {
            cardShares.add(new CardShare(card, state, null, rest, rest, null, 1, origin));
        }
        return cardShares;
    }

    public CardShare times(int newCount) {
        return new CardShare(card, state, profile, share, deviceShare, activityMetric, newCount, origin);
    }

    public CardShare on(Card other) {
        return new CardShare(other, state, profile, share, deviceShare, activityMetric, count, origin);
    }

    /** The same card, count and origin in another state and size, with no activity readings. */
    public CardShare unmeasured(State newState, @Nullable MigProfile newProfile, Share ofCard, Share ofDevice) {
        return new CardShare(card, newState, newProfile, ofCard, ofDevice, null, count, origin);
    }

    /** In a ledger, another maker's partition is only a share of its card. */
    public CardShare withoutPartition() {
        return MigProfiles.isPartition(profile)
                ? new CardShare(card, state, null, share, share, activityMetric, count, origin)
                : this;
    }

    public long parts() {
        return (long) count * share.parts();
    }

    public long deviceParts() {
        return (long) count * deviceShare.parts();
    }

    /** The cluster's name, or "" if it has none. */
    public String cluster() {
        return card.cluster().orElse("");
    }

    public boolean isHeld() {
        return state == State.HELD || state == State.ESTIMATED;
    }

    public boolean lacksReading() {
        return state == State.HELD && activityMetric == null;
    }

    public boolean usesFallbackGauge() {
        return state == State.HELD
                && activityMetric != null
                && (activityMetric.equals(DcgmGauge.GR_ENGINE_ACTIVE.name())
                        || activityMetric.equals(DcgmGauge.GPU_UTIL.name()));
    }

    /** Hand-written, because each row looks up its card share and a record's own is slow until the JVM warms up. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CardShare that
                && card.equals(that.card)
                && state == that.state
                && Objects.equals(profile, that.profile)
                && share.equals(that.share)
                && deviceShare.equals(that.deviceShare)
                && Objects.equals(activityMetric, that.activityMetric)
                && count == that.count
                && origin == that.origin;
    }

    @Override
    public int hashCode() {
        return 31 * (31 * (31 * card.hashCode() + state.hashCode()) + share.hashCode()) + count;
    }
}
