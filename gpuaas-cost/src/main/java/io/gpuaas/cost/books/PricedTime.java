package io.gpuaas.cost.books;

import io.gpuaas.cost.rate.NodePool;
import io.gpuaas.cost.rate.PurchaseOption;
import io.gpuaas.cost.statement.Charge;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.Optional;
import org.immutables.value.Value;

/** How an entry was calculated: a number of hours at one price. */
@Value.Immutable
public abstract class PricedTime implements JsonResult {
    PricedTime() {}

    static PricedTime of(Charge charge) {
        return ImmutablePricedTime.builder()
                .model(charge.model())
                .profile(charge.profile())
                .pool(charge.pool().map(NodePool::name))
                .option(charge.pool().map(NodePool::option).orElse(PurchaseOption.ON_DEMAND))
                .isPerInstance(charge.rate().profile().isPresent())
                .hours(charge.hours())
                .perHour(charge.rate().perHour())
                .build();
    }

    /** Empty where the source does not name it. */
    public abstract Optional<CardModel> model();

    /** Present for time on MIG instances. */
    public abstract Optional<MigProfile> profile();

    String item() {
        return profile().map(it -> it + " on ").orElse("")
                + model().map(CardModel::name).orElse("unnamed cards");
    }

    /** The name of the rate card's pool. Empty for cards that are in none. */
    public abstract Optional<String> pool();

    /** How the pool was bought, or on demand if there is no pool. */
    public abstract PurchaseOption option();

    /** Whether the hours are of MIG instances at their own price, and not GPU-hours. */
    public abstract boolean isPerInstance();

    /** GPU-hours, or instance-hours if {@link #isPerInstance}. In a correction they may be negative. */
    public abstract BigDecimal hours();

    /** The price of one of those hours, which may be finer than a cent. */
    public abstract Money perHour();

    PricedTime withHours(BigDecimal hours) {
        return ImmutablePricedTime.builder()
                .from(this)
                .hours(Texts.trimmed(hours))
                .build();
    }

    /** Names the price, whatever the hours. */
    String price() {
        return item()
                + pool().map(it -> " in " + it + " (" + Choices.nameOf(option()) + ")")
                        .orElse("") + " at " + perHour() + (isPerInstance() ? " an instance-hour" : "");
    }

    @Override
    public String toString() {
        return Texts.grouped(hours()) + " hours of " + price();
    }
}
