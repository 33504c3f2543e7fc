package io.gpuaas.allocation.slo;

import io.gpuaas.model.internal.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** A figure that is known to lie between two others, which are equal where it is exact. The upper may be infinite. */
public record Bounds(double lower, double upper) {
    static Bounds exactly(double value) {
        return new Bounds(value, value);
    }

    public boolean isExact() {
        return lower == upper;
    }

    Bounds times(double factor) {
        return new Bounds(lower * factor, upper * factor);
    }

    @Override
    public String toString() {
        return isExact()
                ? text(lower)
                : Double.isInfinite(upper) ? "over " + text(lower) : text(lower) + " to " + text(upper);
    }

    private static String text(double value) {
        return Texts.trimmed(BigDecimal.valueOf(value).setScale(value < 1 ? 6 : 3, RoundingMode.HALF_EVEN))
                .toPlainString();
    }
}
