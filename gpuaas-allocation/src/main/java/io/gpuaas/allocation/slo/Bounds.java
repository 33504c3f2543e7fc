package io.gpuaas.allocation.slo;

import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.immutables.value.Value;

/** The lower and upper bound of a figure. They are equal if it is exact, and the upper may be infinite. */
@Value.Immutable
public abstract class Bounds implements JsonResult {
    Bounds() {}

    static Bounds of(double lower, double upper) {
        return ImmutableBounds.builder().lower(lower).upper(upper).build();
    }

    /** The least that the figure can be. */
    public abstract double lower();

    /** The most that the figure can be. It is infinite where nothing bounds it, as beyond a histogram's last bucket. */
    public abstract double upper();

    /** Whether the two bounds are equal. */
    public boolean isExact() {
        return lower() == upper();
    }

    Bounds times(double factor) {
        return of(lower() * factor, upper() * factor);
    }

    @Override
    public String toString() {
        return isExact()
                ? text(lower())
                : Double.isInfinite(upper()) ? "over " + text(lower()) : text(lower()) + " to " + text(upper());
    }

    private static String text(double value) {
        return Texts.trimmed(BigDecimal.valueOf(value).setScale(value < 1 ? 6 : 3, RoundingMode.HALF_EVEN))
                .toPlainString();
    }
}
