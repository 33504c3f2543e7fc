package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.queue.PodSet;
import io.gpuaas.allocation.queue.Workload;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.metrics.dialect.NvidiaNames;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The room that some waiting workloads need.
 *
 * @param pools for each card model, the nodes that they may use
 */
record JobShape(int pods, int gpusPerPod, List<Pool> pools) {
    /** The numbers of some nodes, by the domain of the level that is required. With no such level there is one domain. */
    record Pool(List<List<Integer>> domains) {
        IntStream nodes() {
            return domains.stream().flatMap(List::stream).mapToInt(it -> it);
        }
    }

    long gpus() {
        return (long) pods * gpusPerPod;
    }

    /** Takes the free cards of each node. */
    boolean fits(Pool pool, int[] free) {
        for (List<Integer> domain : pool.domains()) {
            int room = 0;
            for (int node : domain) {
                room += free[node] / gpusPerPod;
            }
            if (room >= pods) {
                return true;
            }
        }
        return false;
    }

    /** A workload's largest GPU pod set. Those of one size that require no level count as one. */
    static Optional<PodSet> largestOf(Workload workload) {
        Map<Object, PodSet> merged = new HashMap<>();
        for (PodSet pods : workload.podSets()) {
            PodSet plain = PodSet.builder(0)
                    .from(pods)
                    .nodeRequests(Map.of())
                    .requests(Map.of(NvidiaNames.GPU, pods.gpusPerPod()))
                    .build();
            boolean isRequired =
                    pods.topology().flatMap(TopologyRequest::requiredLevel).isPresent();
            merged.merge(
                    isRequired ? merged.size() : pods.gpusPerPod(),
                    plain,
                    (one, other) -> PodSet.builder(0)
                            .from(one)
                            .pods(one.pods() + other.pods())
                            .build());
        }
        return merged.values().stream()
                .filter(it -> it.pods() > 0 && it.gpusPerPod().intValue() > 0)
                .max(Comparator.comparingLong((PodSet it) ->
                                (long) it.pods() * it.gpusPerPod().intValue())
                        .thenComparing(PodSet::gpusPerPod));
    }
}
