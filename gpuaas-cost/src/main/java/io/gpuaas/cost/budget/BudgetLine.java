package io.gpuaas.cost.budget;

import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Optional;
import org.immutables.value.Value;

/** The status of one budget. Its figures are in the budget's {@link Budget#unit unit}. */
@Value.Immutable
public abstract class BudgetLine implements JsonResult {
    BudgetLine() {}

    /** Whose budget it is, and how large. */
    public abstract Budget budget();

    /** What the payer would be charged if the period ended here, or the GPU-hours that it held. */
    public abstract BigDecimal spent();

    /** The mean daily spending over the last seven days, before credits. */
    public abstract BigDecimal burnPerDay();

    /** What was spent, plus the rest of the period at the burn rate. */
    public abstract BigDecimal forecast();

    /** The day on which the budget ran out, or will at the burn rate. Empty if it outlasts the period. */
    public abstract Optional<LocalDate> runsOut();

    /** What remains of the budget. Negative once it is overspent. */
    public BigDecimal left() {
        return budget().limit().subtract(spent());
    }

    @Override
    public String toString() {
        return budget() + ", " + Texts.grouped(spent()) + " spent"
                + runsOut().map(day -> ", out on " + day).orElse("");
    }
}
