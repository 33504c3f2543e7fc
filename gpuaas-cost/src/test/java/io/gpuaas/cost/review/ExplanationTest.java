package io.gpuaas.cost.review;

import static io.gpuaas.cost.review.ScriptedStore.DAY;
import static io.gpuaas.cost.review.ScriptedStore.HOUR;
import static io.gpuaas.cost.review.ScriptedStore.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.Threshold;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.ScriptedFleet.Activity;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Money;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Small fleets whose figures can be worked by hand. A card-hour is USD 2.50. */
class ExplanationTest {
    private static final Activity NORMAL = new Activity(Cause.UNEXPLAINED, 0.5, 0.95, 0.3);

    private final ScriptedFleet fleet = new ScriptedFleet(10 * HOUR, 30_000, 0);

    private static double hours(Explanation explanation, Cause cause) {
        return explanation.cause(cause).gpuTime().hours().doubleValue();
    }

    private Explanation explain() {
        return fleet.review().build().explanation();
    }

    @Test
    void memoryBoundDecodingIsNoWaste() {
        Labels pod = ScriptedFleet.pod("chat", "llm-0");
        fleet.hold(0, 4, pod, new Activity(Cause.MEMORY_BOUND, 0.1, 0.99, 0.8));
        fleet.serve(pod, "llama", 0, fleet.length, time -> 900);
        Review review = fleet.review().build();

        assertThat(hours(review.explanation(), Cause.MEMORY_BOUND)).isCloseTo(36, within(1e-3));
        assertThat(review.explanation().causes())
                .filteredOn(it -> it.cause().isRecoverable())
                .allMatch(it -> it.gpuTime().isZero());
        assertThat(review.advice().changes()).isEmpty();
    }

    @Test
    void signalsThatAreScrapedSeldomCountUnderTheMetersGap() {
        ScriptedFleet slow = new ScriptedFleet(fleet.length, 10 * MINUTE, 0);
        slow.hold(0, 1, ScriptedFleet.pod("chat", "llm-0"), new Activity(Cause.MEMORY_BOUND, 0.1, 0.99, 0.8));
        Duration gap = Duration.ofMinutes(12);
        Ledger ledger = Meter.builder().maxGap(gap).build().read(slow.store, ScriptedStore.window(slow.length));

        Review review = Review.builder(ledger, RateCard.flat("USD 1"))
                .signals(slow.store)
                .maxGap(gap)
                .build();

        assertThat(hours(review.explanation(), Cause.MEMORY_BOUND)).isCloseTo(9, within(1e-3));
    }

    @Test
    void whatNoSignalExplainsNamesTheMetricsThatWould() {
        fleet.hold(0, 1, ScriptedFleet.pod("ads", "lone"), new Activity(Cause.UNEXPLAINED, 0.2, 0.95, 0.1));

        assertThat(explain().cause(Cause.UNEXPLAINED).evidence())
                .singleElement()
                .asString()
                .startsWith("8 GPU-hours")
                .contains("container_cpu_cfs_throttled_periods_total", "train_step_seconds")
                .doesNotContain("DRAM");
    }

    @Test
    void aColdStartLastsUntilThePodIsReadyThoughLoadingIsActive() {
        Labels pod = ScriptedFleet.pod("chat", "llm-0");
        fleet.leaveFree(0, 7, 0, HOUR, Cause.NO_DEMAND);
        fleet.place(
                0,
                7,
                pod,
                HOUR,
                fleet.length,
                time -> time < HOUR + 30 * MINUTE ? new Activity(Cause.STARTUP, 0.1, 0.2, 0.1) : NORMAL);
        fleet.serve(pod, "llama", HOUR + 30 * MINUTE, fleet.length, time -> 900);
        fleet.store.add(
                "kube_pod_status_ready_time",
                pod,
                HOUR + 30 * MINUTE,
                fleet.length,
                time -> (double) (ScriptedStore.START + 90 * MINUTE) / 1000);
        Explanation explanation = explain();

        assertThat(hours(explanation, Cause.STARTUP)).isCloseTo(0.45, within(0.01));
        assertThat(explanation.coldStartCost().orElseThrow().amount().doubleValue())
                .isCloseTo(1.25, within(0.03));
    }

    @ParameterizedTest
    @ValueSource(strings = {"nvidia.com/gpu", "google.com/tpu", "huawei.com/Ascend910"})
    void quotaTakesNoMoreCardsThanWereAskedForAndCopiesCountOnce(String resource) {
        fleet.leaveFree(0, 0, 0, fleet.length, Cause.NO_DEMAND);
        for (String replica : List.of("leader", "follower")) {
            Labels queue = Labels.of("cluster_queue", "a", "replica_role", replica);
            fleet.store.add(
                    "kueue_cluster_queue_resource_pending",
                    queue.with("resource", resource),
                    0,
                    fleet.length,
                    time -> time < 4 * HOUR ? 3 : 0);
            fleet.store.add(
                    "kueue_cluster_queue_resource_pending", queue.with("resource", "cpu"), 0, fleet.length, time -> 64);
        }
        Explanation explanation = explain();

        assertThat(hours(explanation, Cause.QUOTA)).isEqualTo(12);
        assertThat(hours(explanation, Cause.NO_DEMAND)).isEqualTo(68);
        assertThat(explanation.queueingCost()).contains(Money.parse("USD 30"));
    }

    @Test
    void aCountOfPendingWorkloadsGivesQuotaAtMostAndNoQueueingCost() {
        fleet.leaveFree(0, 0, 0, fleet.length, Cause.NO_DEMAND);
        fleet.store.add(
                "kueue_pending_workloads",
                Labels.of("cluster_queue", "a", "status", "inadmissible"),
                0,
                fleet.length,
                time -> time < 4 * HOUR ? 1 : 0);
        fleet.store.add(
                "kueue_pending_workloads",
                Labels.of("cluster_queue", "cpus", "status", "active"),
                0,
                fleet.length,
                time -> 9);
        fleet.store.add(
                "kueue_cluster_queue_nominal_quota",
                Labels.of("cluster_queue", "a", "resource", "nvidia.com/gpu"),
                0,
                fleet.length,
                time -> 0);
        Review review = fleet.review().build();

        assertThat(hours(review.explanation(), Cause.QUOTA)).isEqualTo(32);
        assertThat(review.explanation().queueingCost()).isEmpty();
        assertThat(review.advice().findings()).extracting(Finding::code).contains(Finding.Code.NOT_ADVISED);
    }

    @Test
    void aCardThatIsBothUnhealthyAndUnderAnXidIsOneFault() {
        fleet.leaveFree(0, 0, 0, fleet.length, Cause.NO_DEMAND);
        Labels node = Labels.of("node", "n0", "resource", "nvidia_com_gpu");
        fleet.store.add("kube_node_status_capacity", node, -HOUR, 11 * HOUR, time -> 8);
        fleet.store.add("kube_node_status_allocatable", node, -HOUR, 11 * HOUR, time -> time < 5 * HOUR ? 6 : 8);
        fleet.store.add("DCGM_FI_DEV_XID_ERRORS", fleet.card(0, 3), -HOUR, 5 * HOUR, time -> 48);
        fleet.store.add("DCGM_FI_DEV_XID_ERRORS", fleet.card(0, 4), -HOUR, 11 * HOUR, time -> 13);

        assertThat(hours(explain(), Cause.FAULT)).isCloseTo(10, within(0.02));
    }

    @Test
    void anXidThatStaysOnTheGaugeIsOverOnceTheCardWorks() {
        fleet.leaveFree(0, 7, 0, 2 * HOUR, Cause.FAULT);
        fleet.place(0, 7, ScriptedFleet.pod("ads", "job"), 2 * HOUR, 3 * HOUR, time -> NORMAL);
        fleet.leaveFree(0, 7, 3 * HOUR, fleet.length, Cause.NO_DEMAND);
        fleet.store.add("DCGM_FI_DEV_XID_ERRORS", fleet.card(0, 7), -HOUR, 11 * HOUR, time -> 79);

        assertThat(hours(explain(), Cause.FAULT)).isCloseTo(2, within(0.01));
    }

    @Test
    void aServiceWithNoEngineMetricsIsKnownByItsDay() {
        ScriptedFleet days = new ScriptedFleet(3 * DAY, 60_000, 0);
        days.place(
                0,
                0,
                ScriptedFleet.pod("ads", "ranker"),
                0,
                days.length,
                time -> Math.floorMod(time, DAY) < 8 * HOUR ? new Activity(Cause.OFF_PEAK, 0.1, 0.2, 0.1) : NORMAL);

        assertThat(hours(Review.of(days.ledger(), RateCard.flat("USD 1")).explanation(), Cause.OFF_PEAK))
                .isCloseTo(3 * 8 * 0.9, within(0.1));
    }

    @Test
    void aTeamOrAJobSumsToWhatItHeldInPointsOfTheFleet() {
        fleet.hold(0, 4, ScriptedFleet.pod("ads", "big-worker-0"), NORMAL);
        fleet.hold(1, 1, ScriptedFleet.pod("dev", "notebook"), new Activity(Cause.PARKED, 0.04, 0.1, 0));
        fleet.leaveFree(1, 5, 0, fleet.length, Cause.NO_DEMAND);
        Explanation fleet = explain();

        assertThat(fleet.where("team", "dev").cause(Cause.PARKED).points().orElseThrow())
                .isEqualByComparingTo("12");
        assertThat(fleet.where("job", "big").causes().stream()
                        .map(CauseLine::cost)
                        .reduce(Money::plus))
                .contains(Money.parse("USD 100"));
        assertThat(fleet.by("team"))
                .filteredOn(it -> it.cause() == Cause.PARKED)
                .singleElement()
                .satisfies(it -> {
                    assertThat(it.key()).hasToString("team=dev");
                    assertThat(it.cost()).isEqualTo(Money.parse("USD 24"));
                });
        assertThatThrownBy(() -> fleet.where("team", "dve"))
                .hasMessageContaining("team=dve")
                .hasMessageNotContaining("ads");
        assertThatThrownBy(() -> fleet.by("day")).hasMessageContaining("window of its own");
    }

    @Test
    void aNotebookWithShortBurstsIsParked() {
        fleet.place(
                0,
                0,
                ScriptedFleet.pod("dev", "notebook"),
                0,
                fleet.length,
                time -> new Activity(Cause.PARKED, Math.floorMod(time, 90 * MINUTE) < 4 * MINUTE ? 0.5 : 0, 0, 0));

        // Its first quarter hour is a burst, with no quiet time before it.
        assertThat(hours(explain(), Cause.PARKED)).isCloseTo(9.75 - 6 * 2 / 60.0, within(0.01));
    }

    @Test
    void anEngineWithBusyMemoryIsNotOffPeakHoweverLowItsActivity() {
        fleet.hold(0, 1, ScriptedFleet.pod("chat", "llm"), new Activity(Cause.UNEXPLAINED, 0.12, 0.9, 0.45));
        fleet.serve(ScriptedFleet.pod("chat", "llm"), "llama", 0, fleet.length, time -> 900);

        assertThat(hours(explain(), Cause.OFF_PEAK)).isZero();
    }

    @Test
    void cardsOfAModelThatNoQueuedWorkloadUsesAreNotHeldBackByQuota() {
        fleet.hold(0, 8, ScriptedFleet.pod("lab", "big").with("queue", "main"), NORMAL);
        fleet.store.add(
                "DCGM_FI_PROF_SM_ACTIVE", fleet.card(1, 0).with("modelName", "Tesla T4"), -HOUR, 11 * HOUR, time -> 0);
        fleet.store.add("kueue_pending_workloads", Labels.of("cluster_queue", "a"), 0, fleet.length, time -> 3);

        assertThat(hours(explain(), Cause.NO_DEMAND)).isEqualTo(10);
    }

    @Test
    void aThresholdCanBeChanged() {
        fleet.hold(0, 1, ScriptedFleet.pod("dev", "notebook"), new Activity(Cause.PARKED, 0.08, 0.1, 0));

        assertThat(hours(explain(), Cause.PARKED)).isZero();
        assertThat(hours(
                        fleet.review()
                                .threshold(Threshold.PARKED_ACTIVITY, 0.1)
                                .build()
                                .explanation(),
                        Cause.PARKED))
                .isEqualTo(9.2);
        assertThatThrownBy(() -> fleet.review().threshold(Threshold.PARKED_ACTIVITY, 5))
                .isInstanceOf(BadInputException.class);
    }

    @Test
    void migInstancesArePricedAsSharesWhateverTheirOwnPrice() {
        Ledger ledger = Fixture.withCards(1, ScriptedFleet.MODEL)
                .team("dev")
                .holds(2, "1g.10gb")
                .forHours(7)
                .atActivity(0)
                .ledger();
        RateCard rates = RateCard.of(
                Rate.of(ScriptedFleet.MODEL, "USD 2"),
                Rate.of(ScriptedFleet.MODEL, "USD 9").withProfile("1g.10gb"));
        Explanation explanation = Review.of(ledger, rates).explanation();

        assertThat(explanation.cause(Cause.PARKED).cost()).isEqualTo(Money.parse("USD 4"));
        assertThat(explanation.cause(Cause.NO_DEMAND).cost()).isEqualTo(Money.parse("USD 10"));
    }
}
