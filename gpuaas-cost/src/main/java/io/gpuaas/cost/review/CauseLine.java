package io.gpuaas.cost.review;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.review.explanation.CauseTotal;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** The GPU time and cost of one cause. */
@Value.Immutable
public abstract class CauseLine implements JsonResult {
    CauseLine() {}

    static CauseLine of(CauseTotal total) {
        return ImmutableCauseLine.builder()
                .key(total.key())
                .cause(total.cause())
                .gpuTime(total.gpuTime())
                .points(total.points())
                .cost(total.cost())
                .evidence(total.evidence())
                .build();
    }

    /** The line's group in {@link Explanation#by}. Other lines have a key with no dimensions. */
    public abstract Key key();

    /** Where this time went. */
    public abstract Cause cause();

    /** Exact, so that the causes sum to the capacity. */
    public abstract GpuTime gpuTime();

    /** Its percentage of the selected capacity, from 0 to 100. Empty if the source reports no capacity. */
    public abstract Optional<BigDecimal> points();

    /** The cost at whole-card rates. MIG profile prices do not apply. */
    public abstract Money cost();

    /** The rules that matched, with their hours and main jobs or nodes. Empty for lines of {@link Explanation#by}. */
    public abstract List<String> evidence();

    @Override
    public String toString() {
        Map<String, String> labels = Keys.of(key());
        return SafeText.printable(labels.isEmpty() ? "" : labels + " ") + Choices.nameOf(cause()) + ": " + gpuTime()
                + ", " + cost();
    }
}
