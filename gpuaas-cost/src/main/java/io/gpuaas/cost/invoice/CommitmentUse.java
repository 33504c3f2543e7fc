package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import org.immutables.value.Value;

/** How much of one commitment was used in a period. A parent's is used by the payers below it. */
@Value.Immutable
public abstract class CommitmentUse implements JsonResult {
    CommitmentUse() {}

    /** Such as {@code 8 x NVIDIA L4}. No two of one payer have the same. */
    public abstract String name();

    /** The price of a committed GPU-hour. */
    public abstract Money perHour();

    /** All that is paid for. */
    public abstract BigDecimal gpuHours();

    /** The part of that which covered nothing. */
    public abstract BigDecimal unusedGpuHours();

    /** What is paid for all of it. */
    public abstract Money amount();

    /** What was paid for the unused hours. */
    public Money unusedCost() {
        return perHour().times(unusedGpuHours()).rounded();
    }

    BigDecimal usedGpuHours() {
        return gpuHours().subtract(unusedGpuHours());
    }

    CommitmentUse reversed() {
        return ImmutableCommitmentUse.builder()
                .from(this)
                .gpuHours(gpuHours().negate())
                .unusedGpuHours(unusedGpuHours().negate())
                .amount(Sums.negated(amount()))
                .build();
    }

    /** Returns it as it stands in its invoice's JSON. */
    @Override
    public String toJson() {
        return Json.compact(InvoiceJson.write(this, Json.object()));
    }

    @Override
    public String toString() {
        return name() + ": " + Texts.grouped(unusedGpuHours()) + " of " + Texts.grouped(gpuHours())
                + " GPU-hours unused";
    }
}
