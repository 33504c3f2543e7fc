package io.gpuaas.allocation.topology.placement;

import java.util.BitSet;
import java.util.stream.Stream;

/** What one pod takes of each resource, and the leaves of one flavor on which it may run. It is compared by identity. */
public final class PodShape {
    public final DomainTree tree;
    public final long[] amounts;
    private final BitSet allowed;

    /** {@code allowed} has a bit for each of the tree's leaves, in their order. */
    public PodShape(DomainTree tree, long[] amounts, BitSet allowed) {
        this.tree = tree;
        this.amounts = amounts;
        this.allowed = allowed;
    }

    boolean mayRunIn(int domain) {
        return allowed.get(domain - tree.firstLeaf());
    }

    public Stream<Leaf> allowedLeaves() {
        return allowed.stream().mapToObj(tree.leaves()::get);
    }
}
