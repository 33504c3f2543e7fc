package io.gpuaas.cost.statement;

import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** A statement's figures as JSON and CSV both give them: by name, as plain decimals, and empty if unknown. */
final class Figures {
    static final List<String> OF_A_LINE = List.of("gpuHours", "estimatedGpuHours", "utilization", "cost", "idleCost");

    private Figures() {}

    /** In the order of {@link #OF_A_LINE}. */
    static List<Optional<BigDecimal>> of(Line line) {
        return List.of(
                Optional.of(line.gpuHours()),
                Optional.of(line.usage().estimated().hours()),
                ratio(line.usage().utilization()),
                Optional.of(line.cost().amount()),
                line.idleCost().map(Money::amount));
    }

    static Optional<BigDecimal> ratio(OptionalDouble ratio) {
        return ratio.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        Texts.trimmed(BigDecimal.valueOf(ratio.getAsDouble()).setScale(9, RoundingMode.HALF_EVEN)));
    }
}
