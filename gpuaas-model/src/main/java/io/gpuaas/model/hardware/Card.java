package io.gpuaas.model.hardware;

import io.gpuaas.model.json.JsonResult;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * A physical card, and where it was at the time. With no id, it stands for any of the node's or the fleet's cards of
 * its model, for a source that does not say which.
 */
@Value.Immutable(prehash = true)
public abstract class Card implements JsonResult {
    Card() {}

    /** Takes a UUID and a model's name. The card has no node or cluster. */
    public static Card of(String id, String model) {
        return builder().id(id).model(CardModel.of(model)).build();
    }

    /** Begins a card of which nothing is known. Every part is optional. */
    public static Builder builder() {
        return new Builder();
    }

    /** The card's UUID. MIG instances have their card's. */
    public abstract Optional<String> id();

    /** Empty where the source does not say, as the earliest exporters do not. */
    public abstract Optional<CardModel> model();

    /** The name of its host. Empty where the source does not say. */
    public abstract Optional<String> node();

    /** Empty where neither the source nor the caller names one. */
    public abstract Optional<String> cluster();

    /** Returns this card in a cluster, in place of any that it had. */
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
