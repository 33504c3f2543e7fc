package io.gpuaas.cost.rate;

import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.TypedTime;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** The price of an hour: of a card of one model, of a MIG instance on it, or of any card that has no other rate. */
@Value.Immutable
public abstract class Rate implements JsonResult {
    Rate() {}

    /** Takes a price such as {@code USD 2.50}, per card-hour. MIG instances pay their share of it. */
    public static Rate of(String model, String perHour) {
        return of(CardModel.of(model), Money.parse(perHour));
    }

    /** As {@link #of(String, String)}, for an amount of zero or more. */
    public static Rate of(String model, Money perHour) {
        return of(CardModel.of(model), perHour);
    }

    /** Takes a price per card-hour, of zero or more. */
    public static Rate of(CardModel model, Money perHour) {
        return ImmutableRate.builder().model(model).perHour(perHour).build();
    }

    /** The default, for the cards and times that no other rate covers. */
    public static Rate ofAnyModel(String perHour) {
        return ofAnyModel(Money.parse(perHour));
    }

    /** As {@link #ofAnyModel(String)}, for an amount of zero or more. */
    public static Rate ofAnyModel(Money perHour) {
        return ImmutableRate.builder().perHour(perHour).build();
    }

    /** Returns this price as one per instance-hour of a MIG profile, such as {@code 1g.10gb}. */
    public Rate withProfile(String profile) {
        return ImmutableRate.builder()
                .from(this)
                .profile(MigProfile.of(profile))
                .build();
    }

    /** Returns this rate, in force from a date or time until a later rate takes over. */
    public Rate withStart(String dateOrTime) {
        return ImmutableRate.builder()
                .from(this)
                .typedStart(TypedTime.parse(dateOrTime))
                .build();
    }

    /** Returns this rate for the cards in one of the rate card's pools. It takes precedence over all other rates. */
    public Rate withPool(String name) {
        return ImmutableRate.builder().from(this).pool(name).build();
    }

    /** Returns this rate for the cards that were bought in this way. */
    public Rate withOption(PurchaseOption option) {
        return ImmutableRate.builder().from(this).option(option).build();
    }

    /** The name of the pool that the rate is limited to. A rate has a pool or an option, or neither. */
    public abstract Optional<String> pool();

    /** Present if it is only for the cards that were bought in one way. */
    public abstract Optional<PurchaseOption> option();

    /** The card model. Empty for the default rate. */
    public abstract Optional<CardModel> model();

    /** Present if the price is per instance-hour. */
    public abstract Optional<MigProfile> profile();

    /** The price for a whole card, or for one instance if there is a profile. It may be finer than a cent. */
    public abstract Money perHour();

    abstract Optional<TypedTime> typedStart();

    /** When this rate takes effect, with dates read in this zone. Empty if it has always applied. */
    public Optional<Instant> start(ZoneId zone) {
        return typedStart().map(start -> start.in(zone));
    }

    /** Equal for two rates that price the same thing from the same time. */
    List<Object> identity() {
        return List.of(model(), profile(), pool(), option(), typedStart());
    }

    @Value.Check
    void check() {
        if (perHour().amount().signum() < 0) {
            throw new BadInputException("A price must be zero or more, not " + perHour());
        }
        if (pool().isPresent() && option().isPresent()) {
            throw new BadInputException("A rate is for a pool or for an option, not both");
        }
        if (model().isEmpty() && profile().isPresent()) {
            throw new BadInputException("A profile's price needs a model, since its share differs between models");
        }
    }

    @Override
    public String toString() {
        return profile().map(profile -> profile + " on ").orElse("")
                + model().map(CardModel::name).orElse("any model")
                + pool().map(it -> " in " + it).orElse("")
                + option().map(it -> " as " + Choices.nameOf(it)).orElse("") + " at " + perHour()
                + typedStart().map(start -> " from " + start).orElse("");
    }
}
