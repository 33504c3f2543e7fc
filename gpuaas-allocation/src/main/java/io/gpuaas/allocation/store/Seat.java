package io.gpuaas.allocation.store;

import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A share of a card in one state. Many rows of the books have the same seat, and differ only in owner and time.
 *
 * @param profile null unless the seat is on a MIG instance
 * @param share the part of the card
 * @param deviceShare the part of the MIG instance, or else of the card; a price per instance multiplies this
 * @param activityMetric the gauge that measured the activity, or null if none did
 */
public record Seat(
        Card card,
        State state,
        @Nullable MigProfile profile,
        Share share,
        Share deviceShare,
        @Nullable String activityMetric) {

    /** Every moment of every card in the fleet is in exactly one of these states, share by share. */
    public enum State {
        HELD,
        /** Not seen, but held by the same workload before and after. */
        ESTIMATED,
        FREE,
        UNOBSERVED
    }

    /** A share of a card that nobody holds, and of which nothing is measured. */
    public static Seat vacant(Card card, State state, Share share) {
        return new Seat(card, state, null, share, share, null);
    }

    public boolean isHeld() {
        return state == State.HELD || state == State.ESTIMATED;
    }

    /** Written out, since each row looks up its seat and the generated one is slow until the JVM has warmed up. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Seat that
                && card.equals(that.card)
                && state == that.state
                && Objects.equals(profile, that.profile)
                && share.equals(that.share)
                && deviceShare.equals(that.deviceShare)
                && Objects.equals(activityMetric, that.activityMetric);
    }

    @Override
    public int hashCode() {
        return 31 * (31 * card.hashCode() + state.hashCode()) + share.hashCode();
    }
}
