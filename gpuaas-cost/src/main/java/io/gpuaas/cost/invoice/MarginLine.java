package io.gpuaas.cost.invoice;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import org.immutables.value.Value;

/** What some invoices earn the platform. */
@Value.Immutable
public abstract class MarginLine implements JsonResult {
    MarginLine() {}

    /** The payer or the parent. It is "" for those that have none, and for the total. */
    public abstract String name();

    /** The invoices' totals, with tax. */
    public abstract Money invoiced();

    /** Their subtotals, with no tax. */
    public abstract Money revenue();

    /** What the statement puts on these payers before credits, with serving time moved to its tenants. Other use has no known cost. */
    public abstract Money cost();

    /** The revenue less the cost. */
    public Money margin() {
        return revenue().minus(cost());
    }

    /** The committed GPU-hours that were paid for and not used. */
    public abstract BigDecimal unusedGpuHours();

    /** The part of the revenue that paid for those. */
    public abstract Money unusedRevenue();

    @Override
    public String toString() {
        return SafeText.printable(name()) + ": " + revenue() + " against a cost of " + cost();
    }
}
