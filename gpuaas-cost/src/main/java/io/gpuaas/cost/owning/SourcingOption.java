package io.gpuaas.cost.owning;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** What one way of getting the work done costs, and how owning compares with it. */
@Value.Immutable
public abstract class SourcingOption implements JsonResult {
    SourcingOption() {}

    /** What is paid for. */
    public enum Kind {
        /** The cards of the file's purchases, bought or leased, and what it costs to run them. */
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

    /** {@code Own}, or the offer's name, which by default is its kind. */
    public abstract String name();

    /** What is paid for: cards, hours or tokens. */
    public abstract Kind kind();

    /** For the same work, over the owned cards' whole service. */
    public abstract Money total();

    /** Empty for an API. */
    public abstract Optional<Money> perUsedGpuHour();

    /**
     * With the cost of failed jobs spread over the rest. Empty for an API, or if {@code compare} has no {@code job}.
     */
    public abstract Optional<Money> perFinishedJob();

    /** With the cost of rejected tokens spread over the rest. Empty if {@code compare} has no {@code tokens}. */
    public abstract Optional<Money> perMillionAcceptedTokens();

    /** The utilization above which owning is cheaper. Over 1, it never is. Empty if neither cost depends on utilization. */
    public abstract OptionalDouble breakEven();

    /** What owning saves against this, at present value. Empty if there is no discount rate. */
    public abstract Optional<Money> npvOfOwning();

    /** The months until owning has cost no more cash than this option. Empty if that never happens. */
    public abstract OptionalInt paybackMonths();

    @Override
    public String toString() {
        return SafeText.printable(name()) + ": " + total()
                + perUsedGpuHour().map(it -> ", " + it + " a used GPU-hour").orElse("");
    }
}
