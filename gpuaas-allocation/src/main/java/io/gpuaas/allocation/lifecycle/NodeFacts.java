package io.gpuaas.allocation.lifecycle;

import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a node says of its GPUs. Names are spelled as kube-state-metrics spells them, with no prefix.
 *
 * @param capacity of NVIDIA's resources, with those at zero left out
 * @param cards those that HAMi or a DRA driver lists
 */
public record NodeFacts(Labels labels, Map<String, Long> capacity, List<KnownCard> cards, boolean hasHami) {
    public static final NodeFacts NONE = new NodeFacts(Labels.of(), Map.of(), List.of(), false);

    /** A card that a node lists. Its memory is 0 if that is not given. */
    public record KnownCard(String id, Optional<CardModel> model, long mebibytes) {}

    public NodeFacts {
        labels = GpuLabels.usedOf(labels);
    }

    public boolean showsGpus() {
        return !capacity.isEmpty() || !cards.isEmpty() || new GpuLabels(labels).count() > 0;
    }
}
