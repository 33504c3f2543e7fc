package io.gpuaas.cost.budget;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import org.immutables.value.Value;

/** Why one line's cost moved between two periods. Before + volume + price + other = after, exactly. */
@Value.Immutable
public abstract class ChangeLine implements JsonResult {
    ChangeLine() {}

    /** Its value for each dimension. The total's has none. */
    public abstract Key key();

    /** The cost in the first statement, or zero if it has no such line. */
    public abstract Money before();

    /** The cost in the second statement, or zero if it has no such line. */
    public abstract Money after();

    /** The price effect: the later hours of each model and profile, times the change in the line's hourly price. */
    public abstract Money price();

    /** The volume effect: the change in hours at the earlier prices, plus the cost of models that are new to the line. */
    public Money volume() {
        return after().minus(before()).minus(price()).minus(other());
    }

    /** The change in all that is not for GPU time: a policy's shares and credits, tokens, markup, tax and so on. */
    public abstract Money other();

    @Override
    public String toString() {
        return SafeText.printable(Keys.of(key()).toString()) + ": " + before() + " to " + after() + ", volume "
                + volume() + ", price " + price() + (other().amount().signum() == 0 ? "" : ", other " + other());
    }
}
