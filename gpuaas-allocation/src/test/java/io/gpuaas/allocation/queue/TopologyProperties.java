package io.gpuaas.allocation.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.allocation.topology.PlacedPods;
import io.gpuaas.allocation.topology.Topology;
import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.allocation.topology.TopologyRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;

/** Checks random fleets against limits that are recomputed here from the admissions. */
class TopologyProperties {
    private static final List<String> LEVELS = List.of("block", "rack", Topology.HOST);

    /** The checksum is that of the model at e78adbb, which knew neither. */
    @Example
    void withNoWeightsAndNoTopologyTheDecisionsAreAsBefore() {
        assertThat(RandomQueues.checksum(it -> it)).isEqualTo(505_197_221L);
    }

    /** Both flavors cover all nodes, and some queues share nodes but no cohort. */
    @Property(seed = "74", tries = 200)
    void noNodeIsOverCommittedAndNoRequiredLevelIsSplit(@ForAll long seed, @ForAll FairSharing sharing) {
        SplittableRandom random = new SplittableRandom(seed);
        QueueSet plain = RandomQueues.queues(random);
        Map<String, TopologyNode> nodes = IntStream.range(0, 8)
                .mapToObj(i -> TopologyNode.of(
                        "n" + i,
                        2 << random.nextInt(3),
                        Map.of("block", "b" + random.nextInt(2), "rack", "r" + random.nextInt(2))))
                .collect(Collectors.toMap(TopologyNode::name, it -> it));
        QueueSet queues = QueueSet.builder()
                .from(plain)
                .fairSharing(sharing)
                .nodes(nodes.values())
                .queues(plain.queues().stream()
                        .map(it -> it.withWeight(random.nextInt(4)))
                        .toList())
                .addTopologies(Topology.of("site", LEVELS.toArray(String[]::new)))
                .flavors(RandomQueues.FLAVORS.stream()
                        .map(it -> Flavor.builder(it).topology("site").build())
                        .toList())
                .build();
        Map<String, Workload> workloads = new HashMap<>();

        List<QueueState> states = RandomQueues.play(queues, random, it -> {
            String level = LEVELS.get(random.nextInt(3));
            workloads.put(
                    it.name(),
                    it.withTopology(List.of(
                                    TopologyRequest.required(level),
                                    TopologyRequest.preferred(level),
                                    TopologyRequest.unconstrained())
                            .get(random.nextInt(3))));
            return workloads.get(it.name());
        });

        for (QueueState state : states) {
            Map<String, Integer> used = new HashMap<>();
            state.admitted().forEach((name, admission) -> {
                List<PodSet> podSets = workloads.get(name).podSets();
                for (int i = 0; i < podSets.size(); i++) {
                    int index = i;
                    PodSet pods = podSets.get(i);
                    List<PlacedPods> own = admission.assignment().stream()
                            .filter(it -> it.podSet() == index)
                            .toList();
                    own.forEach(it -> used.merge(
                            it.domain().get(0),
                            it.pods() * pods.requests().get("nvidia.com/gpu").intValue(),
                            Integer::sum));
                    assertThat(own.stream().mapToInt(PlacedPods::pods).sum()).isEqualTo(pods.pods());
                    pods.topology()
                            .orElseThrow()
                            .requiredLevel()
                            .ifPresent(level -> assertThat(own.stream()
                                            .map(it -> LEVELS.subList(0, LEVELS.indexOf(level) + 1).stream()
                                                    .map(nodes.get(it.domain().get(0))
                                                            .labels()::get)
                                                    .toList())
                                            .distinct())
                                    .hasSize(1));
                }
            });
            used.forEach((node, gpus) -> assertThat(gpus)
                    .isLessThanOrEqualTo(
                            nodes.get(node).allocatable().get("nvidia.com/gpu").intValue()));
        }
        Statistics.label("waits for room")
                .collect(states.get(states.size() - 1).pending().stream()
                        .anyMatch(it -> it.reason() == Waiting.Reason.NO_ROOM));
        Statistics.label("waits for room").coverage(it -> it.check(true).percentage(share -> share > 30));
    }
}
