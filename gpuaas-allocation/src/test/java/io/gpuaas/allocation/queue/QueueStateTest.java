package io.gpuaas.allocation.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.party.Queue;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the recorded scenarios do not cover. The expected outcomes follow Kueue's documented rules. */
class QueueStateTest {
    private static final String GPU = "nvidia.com/gpu";

    private static ClusterQueue.Builder queue(String name, String flavor, int gpus, int cpus) {
        return ClusterQueue.builder(name)
                .addQuotas(Quota.gpus(flavor, gpus), Quota.of(flavor, "cpu", BigDecimal.valueOf(cpus)));
    }

    private static PodSet.Builder pods(int count, int gpus, int cpus) {
        return PodSet.builder(count)
                .putRequests(GPU, BigDecimal.valueOf(gpus))
                .putRequests("cpu", BigDecimal.valueOf(cpus));
    }

    private static Workload workload(String name, PodSet.Builder... podSets) {
        return Workload.of(
                name,
                Queue.parse("a"),
                Stream.of(podSets).map(PodSet.Builder::build).toList());
    }

    private static QueueState empty(ClusterQueue.Builder... queues) {
        return QueueState.of(
                QueueSet.of(Stream.of(queues).map(ClusterQueue.Builder::build).toArray(ClusterQueue[]::new)));
    }

    @Test
    void aWorkloadMustFitEveryResourceAndPreemptsForAny() {
        QueueState state = empty(queue("a", "h100", 8, 10).withinClusterQueue(ClusterQueue.Victims.LOWER_PRIORITY))
                .submit(workload("cpus", pods(1, 0, 8)))
                .submit(workload("small", pods(2, 1, 2)));

        assertThat(state.waiting("small").orElseThrow().message())
                .isEqualTo("It needs 4 cpu of h100, and a can get 2 now, within the quota of a.");
        assertThat(state.submit(workload("urgent", pods(1, 1, 4)).withPriority(1))
                        .preempted())
                .singleElement()
                .hasToString("cpus by urgent (InClusterQueue)");
        assertThat(state.admitted()).containsOnlyKeys("cpus");
    }

    @Test
    void aGroupsResourcesShareAFlavorAndPodSetsNeedNot() {
        ClusterQueue.Builder two = queue("a", "x", 4, 2)
                .addAllQuotas(queue("a", "y", 4, 16).build().quotas());

        assertThat(empty(two)
                        .submit(workload("w", pods(1, 1, 4)))
                        .admitted()
                        .get("w")
                        .usage())
                .containsOnlyKeys("y");
        assertThat(empty(two)
                        .submit(workload("w", pods(1, 3, 1), pods(1, 3, 1)))
                        .admitted()
                        .get("w")
                        .flavor())
                .isEqualTo("x,y");
    }

    @Test
    void aRequestForNoneStillNeedsAFlavorAndAPartOfAnInstanceIsOne() {
        QueueState state = QueueState.of(QueueSet.builder()
                .addFlavors(
                        Flavor.of("plain"),
                        Flavor.builder("gpu").addTaints("gpu:NoSchedule").build())
                .addQueues(ClusterQueue.builder("a")
                        .addQuotas(Quota.of("plain", "cpu", BigDecimal.TEN), Quota.gpus("gpu", 1))
                        .build())
                .build());

        assertThat(state.submit(workload("w", pods(1, 0, 1)))
                        .waiting("w")
                        .orElseThrow()
                        .message())
                .contains("has the taint");
        assertThat(state.submit(workload(
                                "w", PodSet.builder(1).putRequests("nvidia.com/mig-1g.10gb", new BigDecimal("0.5"))))
                        .admitted())
                .isEmpty();
        assertThatThrownBy(
                        () -> Flavor.builder("gpu").addTaints("gpu:NoShedule").build())
                .hasMessageContaining("is no taint");
    }

    @Test
    void aQuotaOfPodsCountsThem() {
        QueueState state = empty(queue("a", "x", 8, 8).addQuotas(Quota.of("x", "pods", BigDecimal.valueOf(2))));

        assertThat(state.submit(workload("w", pods(3, 1, 1)))
                        .waiting("w")
                        .orElseThrow()
                        .message())
                .contains("3 pods of x", "at most 2");
    }

    @Test
    void taintsAndAffinityRuleOutFlavors() {
        QueueState state = QueueState.of(QueueSet.builder()
                .addFlavors(
                        Flavor.builder("spot")
                                .addTaints("spot=true:NoSchedule")
                                .putNodeLabels("zone", "a")
                                .build(),
                        Flavor.builder("kept").putNodeLabels("zone", "b").build())
                .addQueues(ClusterQueue.builder("a")
                        .addQuotas(Quota.gpus("spot", 1), Quota.gpus("kept", 1))
                        .build())
                .build());
        Function<PodSet.Builder, String> flavor = pods -> Optional.ofNullable(
                        state.submit(workload("w", pods)).admitted().get("w"))
                .map(Admission::flavor)
                .orElse("none");
        List<NodeRule> notB = List.of(
                NodeRule.of("zone", NodeRule.Operator.NOT_IN, "b"), NodeRule.of("other", NodeRule.Operator.EXISTS));

        assertThat(Stream.of("spot", "spot=true", ":NoSchedule", "spot=false", "spot:NoExecute", "spo")
                        .map(it -> flavor.apply(pods(1, 1, 0).addTolerations(it))))
                .containsExactly("spot", "spot", "spot", "kept", "kept", "kept");
        assertThat(flavor.apply(pods(1, 1, 0).addNodeAffinity(notB))).isEqualTo("none");
    }

    @Test
    void eachPendingWorkloadSaysWhy() {
        QueueState state = empty(
                        ClusterQueue.builder("a")
                                .cohort("c")
                                .addQuotas(Quota.gpus("x", 2).withBorrowingLimit(1)),
                        ClusterQueue.builder("strict")
                                .cohort("c")
                                .isStrictFifo(true)
                                .addQuotas(Quota.gpus("x", 4)),
                        ClusterQueue.builder("held")
                                .stopPolicy(ClusterQueue.StopPolicy.HOLD)
                                .addQuotas(Quota.gpus("x", 2)))
                .submit(Workload.of("runs", "a", 2))
                .submit(Workload.of("limit", "a", 2))
                .submit(Workload.of("large", "a", 4))
                .submit(workload("cpu", pods(1, 1, 1)))
                .submit(Workload.of("head", "strict", 5))
                .submit(Workload.of("behind", "strict", 1))
                .submit(Workload.of("held", "held", 1))
                .submit(Workload.of("lost", "nowhere", 1));

        assertThat(state.pending())
                .map(it -> it.reason().name())
                .containsExactly(
                        "QUOTA_IN_USE",
                        "TOO_LARGE",
                        "NO_FLAVOR",
                        "QUOTA_IN_USE",
                        "BEHIND_HEAD",
                        "QUEUE_HELD",
                        "NO_QUEUE");
        assertThat(state.waiting("limit").orElseThrow().message()).endsWith("the borrowing limit of a.");
        assertThat(state.waiting("head").orElseThrow().message())
                .endsWith("4 now, within what is shared in the cohort c.");
    }

    @Test
    void drainingEvictsAndResumingAdmits() {
        QueueState running = empty(queue("a", "x", 1, 1)).submit(Workload.of("w", "a", 1));
        QueueState drained = running.withQueues(running.queues()
                .with(queue("a", "x", 1, 1)
                        .stopPolicy(ClusterQueue.StopPolicy.HOLD_AND_DRAIN)
                        .build()));

        assertThat(drained.admitted()).isEmpty();
        assertThat(drained.withQueues(running.queues()).admitted()).containsOnlyKeys("w");
    }

    @Test
    void aCircleOfPreemptionsEndsWithAFinding() {
        QueueState state = empty(Stream.of("strict", "b", "c")
                .map(name -> ClusterQueue.builder(name)
                        .cohort("all")
                        .addQuotas(Quota.gpus("x", 8))
                        .isStrictFifo(name.equals("strict"))
                        .withinClusterQueue(ClusterQueue.Victims.LOWER_PRIORITY)
                        .reclaimWithinCohort(ClusterQueue.Victims.ANY))
                .toArray(ClusterQueue.Builder[]::new));
        // The last preempts "c 2 0" to borrow. The strict head takes that room, and the victim reclaims it.
        for (String spec : List.of("b 6 2", "strict 8 2", "c 2 0", "c 2 1", "strict 8 1", "c 8 1")) {
            String[] words = spec.split(" ", -1);
            state = state.submit(
                    Workload.of(spec, words[0], Integer.parseInt(words[1])).withPriority(Integer.parseInt(words[2])));
        }

        assertThat(state.findings()).extracting(Finding::code).containsExactly(Finding.Code.PREEMPTION_LOOP);
    }

    @Test
    void anInvalidSetIsRefusedWithItsPlaces() {
        assertThatThrownBy(() -> QueueSet.builder()
                        .addCohorts(
                                Cohort.of("x").withParent("y"), Cohort.of("y").withParent("x"))
                        .addQueues(ClusterQueue.builder("a")
                                .addQuotas(Quota.gpus("h200", 1).withLendingLimit(2))
                                .build())
                        .build())
                .hasMessageContainingAll(
                        "Cohort x, spec.parentName: the cohorts form a cycle: x -> y -> x",
                        "ClusterQueue a, spec.resourceGroups: there is no ResourceFlavor h200",
                        "needs a cohort",
                        "above nominalQuota");
    }
}
