package io.gpuaas.cost.rate;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.json.JsonResult;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.immutables.value.Value;

/**
 * Nodes with the same purchase option, selected by node and cluster names and by node labels. In a name, {@code *} matches any text, and
 * case is ignored.
 */
@Value.Immutable
public abstract class NodePool implements JsonResult {
    NodePool() {}

    /** A pool that names no nodes or clusters contains every card. */
    public static NodePool of(String name, PurchaseOption option, String... nodes) {
        return ImmutableNodePool.builder()
                .name(Require.text("A pool's name", name))
                .option(option)
                .addNodes(nodes)
                .build();
    }

    /** Returns this pool for only these clusters, in place of any that it named. */
    public NodePool withClusters(String... names) {
        return ImmutableNodePool.builder().from(this).clusters(List.of(names)).build();
    }

    /** Returns this pool for only the nodes that have this label at the time, such as {@code karpenter.sh/capacity-type}. */
    public NodePool withLabel(String name, String value) {
        Map<String, String> all = new TreeMap<>(labels());
        all.put(Require.text("A label's name", name), Require.text("A label's value", value));
        return ImmutableNodePool.builder().from(this).labels(all).build();
    }

    /** The pattern that each of some node labels must fit. */
    public abstract Map<String, String> labels();

    /** The name that {@link Rate#withPool} refers to. */
    public abstract String name();

    /** How its cards were bought, which picks their rate unless the pool has one of its own. */
    public abstract PurchaseOption option();

    /** The patterns of its nodes' names. With none, any node fits. */
    public abstract List<String> nodes();

    /** The patterns of its clusters' names. With none, any cluster fits. */
    public abstract List<String> clusters();

    @Override
    public String toString() {
        return name() + " (" + Choices.nameOf(option()) + ")";
    }
}
