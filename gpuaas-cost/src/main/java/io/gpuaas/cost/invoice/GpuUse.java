package io.gpuaas.cost.invoice;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import org.immutables.value.Value;

/** What a line of GPU time is for. Its prices are per unit of the line. */
@Value.Immutable
public abstract class GpuUse implements JsonResult {
    GpuUse() {}

    /** The model, with any MIG profile and pool. */
    public abstract String sku();

    /** The time in whole cards, even where the line counts instance-hours. */
    public abstract BigDecimal gpuHours();

    /** The rate card's price. */
    public abstract Money listPrice();

    /** The price after any rule and tier. Covered time has one too, though it is not charged. */
    public abstract Money agreedPrice();

    @Override
    public String toString() {
        return SafeText.printable(sku()) + " at " + agreedPrice();
    }
}
