package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.immutables.value.Value;

/** A kind of node, as Kueue's ResourceFlavor. */
@Value.Immutable
public abstract class Flavor {
    Flavor() {}

    /** A flavor with no labels or taints, on which any pod can run. */
    public static Flavor of(String name) {
        return builder(name).build();
    }

    /** Begins a flavor with no labels, taints or tolerations. */
    public static Builder builder(String name) {
        return new Builder().name(name);
    }

    /** Builds a flavor. */
    public static final class Builder extends ImmutableFlavor.Builder {
        Builder() {}
    }

    /** The name by which a {@link Quota} refers to this flavor. */
    public abstract String name();

    /** The labels of its nodes, against which a pod's selector and affinity are tested. */
    public abstract Map<String, String> nodeLabels();

    /** As kubectl spells them: {@code key=value:NoSchedule}, or {@code key:NoSchedule}. */
    public abstract List<String> taints();

    /** What Kueue adds to the pods. They are spelt as {@link PodSet#tolerations}. */
    public abstract List<String> tolerations();

    /** The name of the topology in which Kueue places its pods. Empty if only its quota is counted. */
    public abstract Optional<String> topology();

    @Value.Check
    void check() {
        taints().forEach(it -> requireSpelling(it, true));
        tolerations().forEach(it -> requireSpelling(it, false));
    }

    static void requireSpelling(String text, boolean isTaint) {
        String effect = "(NoSchedule|PreferNoSchedule|NoExecute)";
        if (!text.matches(isTaint ? "[^=:\\s]+(=[^=:\\s]*)?:" + effect : "[^=:\\s]*(=[^=:\\s]*)?(:" + effect + "?)?")) {
            throw new BadInputException("'" + Texts.excerpt(text) + "' is no " + (isTaint ? "taint" : "toleration")
                    + "; write it as key=value:NoSchedule");
        }
    }

    /** Whether a node has all this flavor's labels. */
    @Internal
    public boolean covers(TopologyNode node) {
        return node.labels().entrySet().containsAll(nodeLabels().entrySet());
    }

    /** Whether the flavor's name, or the value of one of its labels, names this card model. */
    boolean isOf(CardModel model) {
        return Stream.concat(Stream.of(name()), nodeLabels().values().stream())
                .anyMatch(text -> text.chars().anyMatch(Character::isLetterOrDigit)
                        && CardModel.of(text).equals(model));
    }

    CardModel model() {
        return CardModel.of(nodeLabels().getOrDefault(NvidiaNames.PRODUCT_LABEL, name()));
    }
}
