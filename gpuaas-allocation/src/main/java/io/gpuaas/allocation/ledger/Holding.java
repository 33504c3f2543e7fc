package io.gpuaas.allocation.ledger;

import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.MigGeometry;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.immutables.value.Value;

/**
 * One owner's share of one card for a continuous period. A new holding starts at each scrape gap, and whenever the
 * share, the labels or the activity gauge change.
 */
@Value.Immutable
public abstract class Holding implements JsonResult {
    Holding() {}

    /** One whole card, with no activity reading, for {@link Ledger#builder}. */
    public static Holding of(Card card, Owner owner, Window window) {
        return ImmutableHolding.builder()
                .card(card)
                .owner(owner)
                .window(window)
                .share(Share.WHOLE)
                .count(1)
                .isEstimated(false)
                .build();
    }

    /** Returns a copy that holds this share of the card. */
    public Holding withShare(Share share) {
        return ImmutableHolding.builder().from(this).share(share).build();
    }

    /** Returns a copy that holds this many such shares. */
    public Holding withCount(int count) {
        return ImmutableHolding.builder().from(this).count(count).build();
    }

    /** Returns a copy that holds one MIG instance, such as {@code 1g.10gb}. For a model that gpuaas does not know, set the share first. */
    public Holding withProfile(String profile) {
        MigProfile parsed = MigProfile.of(profile);
        Optional<Share> known = instanceShare(card(), parsed);
        if (known.isEmpty() && share().equals(Share.WHOLE)) {
            throw new BadInputException(
                    "It is not known what share of " + card() + " a " + parsed + " is. Call withShare first.");
        }
        return ImmutableHolding.builder()
                .from(this)
                .profile(parsed)
                .share(share().equals(Share.WHOLE) ? known.orElseThrow() : share())
                .build();
    }

    static Optional<Share> instanceShare(Card card, MigProfile profile) {
        List<Integer> slices = MigProfiles.geometriesOf(card.model()).stream()
                .map(MigGeometry::computeSlices)
                .distinct()
                .toList();
        return slices.size() == 1 && slices.get(0) >= profile.computeSlices()
                ? Optional.of(Share.of(profile.computeSlices(), slices.get(0)))
                : Optional.empty();
    }

    /** Returns a copy with this mean {@code SM_ACTIVE}, from 0 to 1. */
    public Holding withUtilization(double activity) {
        if (!(activity >= 0 && activity <= 1)) {
            throw new BadInputException("Activity is from 0 to 1, so 40% is 0.40; it cannot be " + activity);
        }
        return ImmutableHolding.builder().from(this).utilization(activity).build();
    }

    /** The card. It has no id if the source does not say which card was held. */
    public abstract Card card();

    /** The MIG profile, if this is a MIG instance. */
    public abstract Optional<MigProfile> profile();

    /** The share of one card. The owner held {@link #count} of these. */
    public abstract Share share();

    /** How many such shares are held. It is over 1 for several replicas of a card, or several cards that have no id. */
    public abstract int count();

    /** The owner, with the labels that it had at the time. */
    public abstract Owner owner();

    /** When the share was held, clipped to the ledger's window. */
    public abstract Window window();

    /** Whether this time was in a scrape gap, and was assigned to the holder seen both before and after it. */
    public abstract boolean isEstimated();

    /** The mean activity, from 0 to 1. Empty, never 0, if nothing measured it. */
    public abstract OptionalDouble utilization();

    /** When the device first reached 2% activity. In a narrowed ledger this may lie outside {@link #window}. */
    public abstract Optional<Instant> firstActivity();

    /** The share, times the count, times the length of the window. */
    public GpuTime gpuTime() {
        return GpuTime.of(share(), window().duration().multipliedBy(count()));
    }

    @Override
    public String toString() {
        return owner() + " held " + (count() == 1 ? "" : count() + " x ")
                + (share().equals(Share.WHOLE) ? "" : share() + " of ") + card()
                + profile().map(profile -> " (" + profile + ")").orElse("") + ", " + window()
                + (isEstimated() ? ", estimated" : ", U " + Texts.percent(utilization()));
    }
}
