package io.gpuaas.allocation.topology;

import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.value.Internal;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.immutables.value.Value;

/** A Kubernetes node, as topology-aware scheduling sees it. Amounts are in devices, cores or bytes. */
@Value.Immutable
public abstract class TopologyNode {
    /** The kubelet's default. */
    private static final BigDecimal POD_SLOTS = BigDecimal.valueOf(110);

    TopologyNode() {}

    /** A ready node with this many {@code nvidia.com/gpu} and 110 pod slots. Its name is also its hostname label. */
    public static TopologyNode of(String name, int gpus, Map<String, String> labels) {
        Map<String, String> all = new TreeMap<>(labels);
        all.putIfAbsent(Topology.HOST, name);
        return builder(name)
                .labels(all)
                .putAllocatable(NvidiaNames.GPU, BigDecimal.valueOf(gpus))
                .putAllocatable("pods", POD_SLOTS)
                .build();
    }

    /** Begins a ready node with no labels and nothing allocatable. */
    public static Builder builder(String name) {
        return new Builder().name(name);
    }

    /** Builds a node. */
    public static final class Builder extends ImmutableTopologyNode.Builder {
        Builder() {}
    }

    /** Unique in a cluster. */
    public abstract String name();

    /** A node gives room only if it has a flavor's labels, and a label for each level of its topology. */
    public abstract Map<String, String> labels();

    /** What pods can have. Each pod also takes one of {@code pods}. */
    public abstract Map<String, BigDecimal> allocatable();

    /** What pods that Kueue did not place take just now. A replay leaves it out, so take what DaemonSets use off {@link #allocatable}. */
    public abstract Map<String, BigDecimal> used();

    /** As kubectl spells them: {@code key=value:NoSchedule}. */
    public abstract List<String> taints();

    /** False if it is cordoned or not ready just now. A replay takes it to be in service. */
    @Value.Default
    public boolean isSchedulable() {
        return true;
    }

    /** Returns this node without what passes: a cordon, a fault, the taints that Kubernetes sets for those, and other pods. */
    @Internal
    public TopologyNode inService() {
        return new Builder()
                .from(this)
                .isSchedulable(true)
                .used(Map.of())
                .taints(taints().stream()
                        .filter(it -> !it.startsWith("node.kubernetes.io/")
                                && !it.contains("ByClusterAutoscaler")
                                && !it.startsWith("karpenter.sh/disrupt"))
                        .toList())
                .build();
    }
}
