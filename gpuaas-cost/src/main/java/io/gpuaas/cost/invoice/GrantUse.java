package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.io.Json;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import org.immutables.value.Value;

/** What became of one prepaid grant in a period. Opening = used + left + lapsed. */
@Value.Immutable
public abstract class GrantUse implements JsonResult {
    GrantUse() {}

    /** The grant's name, by which the books know it. */
    public abstract String name();

    /** The grant, less what other periods have spent. */
    public Money opening() {
        return used().plus(left()).plus(lapsed());
    }

    /** What it paid in this period. A parent's grant also pays the invoices below it. */
    public abstract Money used();

    /** What carries over. */
    public abstract Money left();

    /** What was lost, since the grant ended. */
    public abstract Money lapsed();

    /** Returns it as it stands in its invoice's JSON. */
    @Override
    public String toJson() {
        return Json.compact(InvoiceJson.write(this, Json.object()));
    }

    @Override
    public String toString() {
        return SafeText.printable(name()) + ": " + used() + " used, " + left() + " left, " + lapsed() + " lapsed";
    }
}
