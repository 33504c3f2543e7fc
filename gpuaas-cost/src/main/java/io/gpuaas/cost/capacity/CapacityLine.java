package io.gpuaas.cost.capacity;

import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.util.Optional;
import org.immutables.value.Value;

/** How many cards of one model to reserve and to rent, under one rule. */
@Value.Immutable
public abstract class CapacityLine implements JsonResult {
    CapacityLine() {}

    /** How the cards to reserve are chosen. */
    public enum Rule {
        /** Enough for 95% of the time. */
        P95,
        /** Each card that is needed for so much of the time that renting it would cost more. */
        LEAST_COST
    }

    /** Empty for cards whose model is not known. */
    public abstract Optional<CardModel> model();

    /** How {@link #reserve} was chosen. */
    public abstract Rule rule();

    /** Cards to keep all the time. */
    public abstract long reserve();

    /** Cards to rent at the peak. */
    public abstract long rent();

    /** The need above the reserved cards, headroom included, over the time that was observed. */
    public abstract GpuTime rentedGpuTime();

    /** What the plan would have cost over the observed time. Empty if a price is missing. */
    public abstract Optional<Money> cost();

    @Override
    public String toString() {
        return SafeText.printable(model().map(CardModel::name).orElse("unnamed cards")) + " by "
                + Choices.nameOf(rule())
                + ": reserve " + reserve() + ", rent up to " + rent()
                + cost().map(it -> ", " + it).orElse("");
    }
}
