package io.gpuaas.cost.owning;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.OptionalInt;

/** Money that comes in, or goes out if negative: now, and at the end of each later period. */
public final class CashFlows implements JsonResult {
    private final List<Money> flows;

    private CashFlows(List<Money> flows) {
        this.flows = flows;
    }

    /** The first flow is at time zero. All must be in one currency. */
    public static CashFlows of(List<Money> flows) {
        Require.within("The number of cash flows", flows.size(), 1, 10_000);
        Sums.of(flows.get(0).currency(), flows, it -> it);
        return new CashFlows(List.copyOf(flows));
    }

    /** The flows in order, so that the index is the period. */
    public List<Money> flows() {
        return flows;
    }

    /** The first flow plus {@code NPV} of the rest, rounded. Takes the rate for one period, such as 0.08. */
    public Money npv(double rate) {
        BigDecimal growth =
                Sums.plain(Require.within("The discount rate", rate, -0.5, 10)).add(BigDecimal.ONE);
        BigDecimal value = BigDecimal.ZERO;
        for (int period = flows.size() - 1; period >= 0; period--) {
            value = value.divide(growth, MathContext.DECIMAL128)
                    .add(flows.get(period).amount());
        }
        return Money.of(flows.get(0).currency(), value).rounded();
    }

    /** The number of periods after which the undiscounted sum never goes negative again. Empty if it ends negative. */
    public OptionalInt payback() {
        BigDecimal sum = BigDecimal.ZERO;
        int payback = 0;
        for (int period = 0; period < flows.size(); period++) {
            sum = sum.add(flows.get(period).amount());
            if (sum.signum() < 0) {
                payback = period + 1;
            }
        }
        return payback < flows.size() ? OptionalInt.of(payback) : OptionalInt.empty();
    }

    @Override
    public String toString() {
        return "CashFlows: " + Texts.some(flows);
    }
}
