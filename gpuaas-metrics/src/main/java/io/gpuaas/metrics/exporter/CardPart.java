package io.gpuaas.metrics.exporter;

import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.value.Internal;
import java.util.List;
import org.immutables.value.Value;

/** How many partitions or cores make one card. In a dialect's list, the first that fits counts. */
@Value.Immutable
public abstract class CardPart {
    private static final int MAX_PER_CARD = 64;

    CardPart() {}

    /** Begins a part, which needs {@link #perCard}. */
    public static Builder builder() {
        return new Builder();
    }

    /** The words for a partition mode in the exporter's label, the node's label and Slurm's types, such as {@code cpx}. */
    public abstract List<String> modes();

    /** The models that it applies to, with wildcards. If there are none, it applies to all. */
    public abstract List<String> models();

    /** The Kubernetes resources of which one unit is one such part, with wildcards. */
    public abstract List<String> resources();

    /** From 1 to 64. */
    public abstract int perCard();

    /** Whether it applies to a model, which is "" if it is not known. */
    @Internal
    public boolean isOf(String model) {
        return models().isEmpty() || Wildcards.anyMatches(models(), model);
    }

    @Value.Check
    void check() {
        modes().forEach(mode -> Names.require(mode.matches("[a-zA-Z0-9]{1,63}"), "a mode is one word, such as cpx"));
        models().forEach(Wildcards::checked);
        resources().forEach(Names::resource);
        Names.require(
                perCard() >= 1 && perCard() <= MAX_PER_CARD && Share.PARTS_PER_CARD % perCard() == 0,
                "a card cannot be divided exactly into " + perCard() + " parts");
    }

    /** Builds a {@link CardPart}. */
    public static final class Builder extends ImmutableCardPart.Builder {
        Builder() {}
    }
}
