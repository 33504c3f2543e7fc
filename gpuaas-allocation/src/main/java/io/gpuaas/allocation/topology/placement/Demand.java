package io.gpuaas.allocation.topology.placement;

import io.gpuaas.allocation.topology.TopologyRequest;

/** A pod set that needs room. The level is an index into its topology's levels: the lowest, if it is unconstrained. */
public record Demand(int podSet, String flavor, PodShape shape, int pods, TopologyRequest.Kind kind, int level) {}
