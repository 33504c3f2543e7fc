package io.gpuaas.allocation.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.allocation.topology.Topology;
import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.quantity.GpuTime;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Why a job waits under topology and fair sharing, and what is usable meanwhile. */
class WaitingForRoomTest {
    private static final String RACK = "rack";

    /** Three racks of two nodes. The first two racks are one NVLink clique. */
    private static QueueState racks() {
        QueueSet.Builder set = QueueSet.builder()
                .addTopologies(Topology.of("site", RACK, Topology.HOST))
                .addFlavors(Flavor.builder("h100").topology("site").build())
                .addQueues(ClusterQueue.builder("q")
                        .addQuotas(Quota.gpus("h100", 100))
                        .build());
        for (int i = 0; i < 6; i++) {
            set.addNodes(TopologyNode.of("n" + i, 8, Map.of(RACK, "r" + i / 2, "nvidia.com/gpu.clique", "c" + i / 4)));
        }
        return QueueState.of(set.build());
    }

    /** A pod of these sizes on each node in turn. */
    private static QueueState holding(int... gpus) {
        QueueState state = racks();
        for (int i = 0; i < gpus.length; i++) {
            state = state.submit(Workload.of(
                    "on" + i,
                    Queue.parse("q"),
                    List.of(PodSet.builder(1)
                            .putRequests("nvidia.com/gpu", BigDecimal.valueOf(gpus[i]))
                            .putNodeSelector(Topology.HOST, "n" + i)
                            .build())));
        }
        return state;
    }

    @Test
    void fortyFreeGpusHaveNoRoomForEight() {
        QueueState state = holding(2, 1, 1, 2, 1, 1).submit(Workload.of("big", "q", 8));

        Waiting why = state.waiting("big").orElseThrow();

        assertThat(why.reason()).isEqualTo(Waiting.Reason.NO_ROOM);
        assertThat(why.message()).contains("40 free GPUs", "goes first: on1");
        assertThat(state.usableCapacity())
                .map(it -> it.level() + " " + it.domain().orElseThrow() + " " + it.largestJob() + " "
                        + it.largestOnEmptyNodes())
                .containsExactly("kubernetes.io/hostname n1 7 0", "rack r2 14 0", "nvidia.com/gpu.clique c0 26 0");
    }

    @Test
    void theRackThatIsCheapestToEmptyIsNamed() {
        QueueState state = holding(2, 2, 1, 4, 1, 1)
                .submit(Workload.of("big", "q", 2, 8).withTopology(TopologyRequest.required(RACK)));

        assertThat(state.waiting("big").orElseThrow().blockers()).containsExactly("on4", "on5");
        assertThat(state.finish("on4").finish("on5").admitted().get("big").placed())
                .isEqualTo(Map.of("n4", 1, "n5", 1));
    }

    @Test
    void whatNoRackCouldEverHoldIsTooLarge() {
        Waiting why = racks().submit(Workload.of("big", "q", 3, 8).withTopology(TopologyRequest.required(RACK)))
                .waiting("big")
                .orElseThrow();

        assertThat(why.reason()).isEqualTo(Waiting.Reason.TOO_LARGE);
        assertThat(why.message()).contains("3 pods", "room for 2");
    }

    private static QueueSet sharing() {
        return QueueSet.builder()
                .addFlavors(Flavor.of("h100"))
                .addCohorts(Cohort.of("all", Quota.gpus("h100", 12)))
                .queues(Stream.of("a", "b")
                        .map(it -> ClusterQueue.builder(it)
                                .cohort("all")
                                .addQuotas(Quota.gpus("h100", 0))
                                .reclaimWithinCohort(ClusterQueue.Victims.ANY)
                                .build())
                        .toList())
                .build();
    }

    @Test
    void aQueueOverItsShareIsToldWhichOfItsOwnWorkMustEnd() {
        QueueState state = QueueState.of(sharing().withWeight("a", 1));
        for (String name : List.of("a1", "a2", "b1", "a3")) {
            state = state.submit(Workload.of(name, name.substring(0, 1), 4));
        }

        Waiting why = state.waiting("a3").orElseThrow();

        assertThat(why.reason()).isEqualTo(Waiting.Reason.OVER_FAIR_SHARE);
        assertThat(why.message()).contains("borrow 100.0% at weight 1, and b borrows 33.3%");
        assertThat(why.blockers()).containsExactly("a2");
    }

    /** At equal weights a keeps 8 of the 12 GPUs, so b2 waits an hour. At weight 5, b takes 8. */
    @Test
    void otherWeightsMoveTheWaits() {
        WorkloadHistory history = WorkloadHistory.of(Stream.of("a1", "a2", "a3", "b1", "b2")
                .map(it -> Submission.of(
                        Workload.of(it, it.substring(0, 1), 4),
                        Instant.EPOCH.plusSeconds(it.startsWith("a") ? 0 : 3600),
                        Duration.ofHours(2)))
                .toList());

        assertThat(Replay.of(history, sharing().withWeight("b", 1))
                        .byQueue()
                        .get("b")
                        .queuedGpuTime())
                .isEqualTo(GpuTime.ofHours(4));
        assertThat(Replay.of(history, sharing().withWeight("b", 5))
                        .byQueue()
                        .get("b")
                        .queuedGpuTime())
                .isEqualTo(GpuTime.ofHours(0));
    }

    @Test
    void theBlockersOfSeveralPodSetsMakeRoomForAll() {
        PodSet whole = PodSet.builder(1)
                .putRequests("nvidia.com/gpu", BigDecimal.valueOf(8))
                .build();
        QueueState state =
                holding(2, 1, 3, 2, 1, 4).submit(Workload.of("big", Queue.parse("q"), List.of(whole, whole)));

        assertThat(state.waiting("big").orElseThrow().blockers()).containsExactly("on1", "on4");
    }

    /** Kueue leaves b parked until some node or pod changes, which a replay takes to happen at once. */
    @Test
    void roomThatAnotherCohortFreesIsTakenInAReplay() {
        QueueSet queues = racks().queues()
                .with(ClusterQueue.builder("other")
                        .addQuotas(Quota.gpus("h100", 8))
                        .build());
        Workload all = Workload.of("a", "q", 6, 8);
        Workload late = Workload.of("b", "other", 8);

        Replay replay = Replay.of(
                WorkloadHistory.of(Stream.of(all, late)
                        .map(it -> Submission.of(it, Instant.EPOCH, Duration.ofHours(1)))
                        .toList()),
                queues);

        assertThat(replay.byQueue().get("other").meanWait()).contains(Duration.ofHours(1));
        assertThat(QueueState.of(queues)
                        .submit(all)
                        .submit(late)
                        .finish("a")
                        .waiting("b")
                        .orElseThrow()
                        .reason())
                .isEqualTo(Waiting.Reason.NOT_ITS_TURN);
    }
}
