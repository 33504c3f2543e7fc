package io.gpuaas.allocation.topology.placement;

import io.gpuaas.allocation.topology.TopologyNode;
import java.util.ArrayList;
import java.util.List;

/** A domain of the lowest level, with its capacity by resource. Flavors that cover one host share its leaf. */
public final class Leaf {
    /** As Kueue records it: the hostname alone, or else the values of all levels. */
    public final List<String> name;

    /** Labels and taints are those of the first, which is the only one where leaves are hosts. */
    public final List<TopologyNode> nodes = new ArrayList<>(1);

    /** What the nodes have left once pods that Kueue did not place are taken off. */
    public final long[] capacity;

    final int index;

    public Leaf(int index, List<String> name, int resources) {
        this.index = index;
        this.name = name;
        this.capacity = new long[resources];
    }
}
