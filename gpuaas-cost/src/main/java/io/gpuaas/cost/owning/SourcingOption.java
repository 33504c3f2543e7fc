package io.gpuaas.cost.owning;

import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.Money;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** What one way of getting the work done costs, and how owning compares with it. */
@Value.Immutable
public abstract class SourcingOption {
    SourcingOption() {}

    /** What is paid for. */
    public enum Kind {
        OWN,
        /** Every hour of as many cards as are owned. */
        RESERVE,
        /** The hours that cards are held. */
        RENT,
        /** The hours that workers run. */
        SERVERLESS,
        /** Tokens. */
        API
    }

    public abstract String name();

    public abstract Kind kind();

    /** For the same work, over the owned cards' whole service. */
    public abstract Money total();

    /** Empty for an API. */
    public abstract Optional<Money> perUsedGpuHour();

    public abstract Optional<Money> perFinishedJob();

    public abstract Optional<Money> perMillionAcceptedTokens();

    /** The utilization above which owning costs less. Over 1, it never does. Empty where use moves neither cost. */
    public abstract OptionalDouble breakEven();

    /** What owning saves against this, at present value. Empty if there is no discount rate. */
    public abstract Optional<Money> npvOfOwning();

    /** After how many months owning has cost no more cash than this. Empty if it never has. */
    public abstract OptionalInt paybackMonths();

    @Override
    public String toString() {
        return Texts.printable(name()) + ": " + total()
                + perUsedGpuHour().map(it -> ", " + it + " a used GPU-hour").orElse("");
    }
}
