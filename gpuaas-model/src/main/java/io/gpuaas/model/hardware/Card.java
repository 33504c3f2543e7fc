package io.gpuaas.model.hardware;

import java.util.Optional;
import org.immutables.value.Value;

/**
 * A physical card, and where it was at the time. With no id, it stands for any of the node's or the fleet's cards of
 * its model, for a source that does not say which.
 */
@Value.Immutable(prehash = true)
public abstract class Card {
    Card() {}

    public static Card of(String id, String model) {
        return builder().id(id).model(CardModel.of(model)).build();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The card's UUID. MIG instances have their card's. */
    public abstract Optional<String> id();

    /** Empty where the source does not say, as the earliest exporters do not. */
    public abstract Optional<CardModel> model();

    public abstract Optional<String> node();

    public abstract Optional<String> cluster();

    public Card withCluster(String cluster) {
        return builder().from(this).cluster(cluster).build();
    }

    @Override
    public String toString() {
        return id().orElseGet(() -> model().map(model -> "any " + model).orElse("any card"))
                + node().map(node -> " on " + node).orElse("");
    }

    /** Builds a {@link Card}. */
    public static final class Builder extends ImmutableCard.Builder {
        Builder() {}
    }
}
