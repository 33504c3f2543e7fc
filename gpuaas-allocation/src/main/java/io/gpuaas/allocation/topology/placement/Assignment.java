package io.gpuaas.allocation.topology.placement;

import io.gpuaas.allocation.topology.PlacedPods;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where the pods of one pod set are. */
public final class Assignment {
    public final int podSet;
    public final String flavor;
    public final Leaf[] leaves;
    final int[] pods;

    /** What one pod takes, by resource. */
    final long[] amounts;

    public Assignment(int podSet, String flavor, long[] amounts, Leaf[] leaves, int[] pods) {
        this.podSet = podSet;
        this.flavor = flavor;
        this.amounts = amounts;
        this.leaves = leaves;
        this.pods = pods;
    }

    public Stream<PlacedPods> placed() {
        return IntStream.range(0, leaves.length).mapToObj(i -> PlacedPods.of(podSet, flavor, leaves[i].name, pods[i]));
    }
}
