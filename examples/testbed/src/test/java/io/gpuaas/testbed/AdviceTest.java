package io.gpuaas.testbed;

import static io.gpuaas.testbed.ScriptedStore.DAY;
import static io.gpuaas.testbed.ScriptedStore.HOUR;
import static io.gpuaas.testbed.ScriptedStore.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.queue.ClusterQueue;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.Quota;
import io.gpuaas.allocation.queue.Submission;
import io.gpuaas.allocation.queue.Workload;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.cost.rate.PurchaseOption;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.Advice;
import io.gpuaas.cost.review.Change;
import io.gpuaas.cost.review.FollowUp;
import io.gpuaas.cost.review.Review;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Floor.Act;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdviceTest {
    private static final Act NORMAL = new Act(Cause.UNEXPLAINED, 0.5, 0.95, 0.3);
    private static final RateCard RATES = RateCard.flat("USD 2.50");

    private static double amount(Money money) {
        return money.amount().doubleValue();
    }

    private static Labels replica(String team, int index) {
        return Floor.pod(team, "chat-7d9c6b5f4-xq2z" + "bcdfghjk".charAt(index));
    }

    private static void serve(
            Floor floor, int node, String team, int replicas, int cards, LongToDoubleFunction tokensEach) {
        for (int card = 0; card < replicas * cards; card++) {
            floor.place(
                    node + card / Floor.CARDS,
                    card % Floor.CARDS,
                    replica(team, card / cards),
                    0,
                    floor.length,
                    time -> new Act(Cause.OFF_PEAK, tokensEach.applyAsDouble(time) / 2000, 0.6, 0.2));
        }
        IntStream.range(0, replicas)
                .forEach(index -> floor.serve(replica(team, index), "llama", 0, floor.length, tokensEach));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aHealthyFleetGetsNoAdvice(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Floor floor = new Floor(7 * DAY, 240_000, 0.2);
        serve(floor, 0, "chat", 4, 2, time -> 1100 + 150 * Math.sin(2 * Math.PI * (double) time / DAY));
        for (int node = 1; node < 4; node++) {
            for (long time = 0; time < floor.length; ) {
                long start = time + random.nextLong(10, 90) * MINUTE;
                long end = start + random.nextLong(4, 30) * HOUR;
                Labels pod = Floor.pod("lab", "run" + start + "-worker-" + node);
                floor.leaveFree(node, 0, time, start, Cause.NO_DEMAND);
                for (int card = 0; card < Floor.CARDS && start < floor.length; card++) {
                    floor.place(node, card, pod, start, end, now -> now < start + 8 * MINUTE ? Act.STARTING : NORMAL);
                }
                time = end;
            }
        }
        Advice advice = floor.review().build().advice();

        assertThat(advice.changes()).isEmpty();
        assertThat(advice.promised()).isEqualTo(advice.before());
    }

    /** Kubernetes' autoscaler, minute by minute, under what the patch sets. It returns the replica-hours that were held. */
    private static double autoscale(JsonNode spec, long length, LongToDoubleFunction load) {
        double threshold = spec.at("/triggers/0/metadata/threshold").asDouble();
        long window = spec.at("/advanced/horizontalPodAutoscalerConfig/behavior/scaleDown/stabilizationWindowSeconds")
                        .asLong()
                / 60;
        Deque<Integer> wishes = new ArrayDeque<>();
        int replicas = spec.get("maxReplicaCount").asInt();
        double hours = 0;
        for (long time = 0; time < length; time += MINUTE) {
            double ratio = load.applyAsDouble(time - MINUTE) / threshold / replicas;
            wishes.add(Math.abs(ratio - 1) <= 0.1 ? replicas : (int) Math.ceil(ratio * replicas));
            if (wishes.size() > window) {
                wishes.remove();
            }
            replicas = Math.max(
                    spec.get("minReplicaCount").asInt(),
                    Math.min(spec.get("maxReplicaCount").asInt(), Collections.max(wishes)));
            hours += replicas / 60.0;
        }
        return hours;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void replicaAdviceSavesWhatItPromisesUnderAnAutoscaler(int seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        int replicas = random.nextInt(3, 9);
        int cards = random.nextInt(1, 3);
        double trough = random.nextDouble(0.05, 0.25);
        LongToDoubleFunction shape = seed % 2 == 0
                ? time -> Math.floorMod(time, DAY) < 10 * HOUR + 7 * MINUTE ? 0 : 1
                : time -> Math.pow(Math.sin(Math.PI * (double) time / DAY), 2);
        LongToDoubleFunction each = time -> 1200
                * (trough + (1 - trough) * shape.applyAsDouble(time))
                * (1 + 0.05 * ScriptedStore.noise(seed, Math.floorDiv(time, 2 * MINUTE)));
        Floor floor = new Floor(2 * DAY, 60_000, 0.1);
        serve(floor, 0, "chat", replicas, cards, each);
        List<Change> changes = floor.review().build().advice().changes();

        assertThat(changes).extracting(Change::kind).containsExactly(Change.Kind.REPLICAS);
        String patch = changes.get(0).patch();
        JsonNode spec = new ObjectMapper()
                .readTree(patch.substring(patch.indexOf('{'), patch.lastIndexOf("EOF")))
                .get("spec");
        double saved = 2.5
                * cards
                * (48 * replicas - autoscale(spec, floor.length, time -> replicas * each.applyAsDouble(time)));

        assertThat(saved).isCloseTo(amount(changes.get(0).saving()), withinPercentage(10));
        assertThat(spec.at("/scaleTargetRef/name").asText()).isEqualTo("chat");
    }

    @Test
    void duplicatesAreMergedAndNotScaledAsWell() {
        Floor floor = new Floor(DAY, 60_000, 0);
        List<String> teams = List.of("ads", "it's; rm", "search");
        IntStream.range(0, 3).forEach(node -> serve(floor, node, teams.get(node), 1, 2, time -> node == 0 ? 400 : 100));
        Advice advice = floor.review().build().advice();

        // One replica makes 400 tokens a second at 20% activity, so it can take all 600, and 2 cards of 6 stay.
        assertThat(advice.changes()).singleElement().satisfies(it -> {
            assertThat(it.kind()).isEqualTo(Change.Kind.MERGE);
            assertThat(it.saving()).isEqualTo(Money.parse("USD 240.00"));
            assertThat(it.patch())
                    .contains(
                            "--namespace=ads --replicas=1 deployment/chat", "--namespace='it'\\''s; rm' --replicas=0");
        });
        assertThat(advice.promised().utilization()).hasValueCloseTo(0.3, within(1e-3));
        assertThat(advice.promised().allocation()).hasValueCloseTo(1 / 3.0, within(1e-3));
    }

    @Test
    void aServiceThatIsBusyWithNoOutputTokensIsNotScaledByThem() {
        Floor floor = new Floor(2 * DAY, 60_000, 0);
        for (int card = 0; card < 4; card++) {
            floor.place(
                    0,
                    card,
                    replica("search", card),
                    0,
                    floor.length,
                    time -> new Act(Cause.OFF_PEAK, Math.floorMod(time, DAY) < 16 * HOUR ? 0.85 : 0.1, 0.9, 0.2));
            floor.serve(replica("search", card), "embed", 0, floor.length, time -> 0);
        }
        Advice advice = floor.review().build().advice();

        assertThat(advice.changes()).isEmpty();
        assertThat(advice.findings()).extracting(Finding::code).contains(Finding.Code.NOT_ADVISED);
    }

    @ParameterizedTest
    @ValueSource(ints = {15, 300})
    void aReplicasTokensDoNotDependOnTheScrapeInterval(int seconds) {
        Floor floor = new Floor(DAY, seconds * 1000L, 0);
        serve(floor, 0, "chat", 4, 1, time -> time < 12 * HOUR ? 1200 : 100);

        assertThat(floor.review().build().advice().changes().get(0).summary()).contains("at 960 output tokens");
    }

    @Test
    void aServiceOfTwoWorkloadsGetsAPatchThatNamesNeither() {
        Floor floor = new Floor(DAY, 60_000, 0);
        LongToDoubleFunction tokens = time -> time < 12 * HOUR ? 1200 : 100;
        serve(floor, 0, "chat", 4, 1, tokens);
        Labels canary = Floor.pod("chat", "canary-7d9c6b5f4-xq2zb");
        floor.place(1, 0, canary, 0, DAY, time -> new Act(Cause.OFF_PEAK, tokens.applyAsDouble(time) / 2000, 0.6, 0.2));
        floor.serve(canary, "llama", 0, DAY, tokens);

        assertThat(floor.review().build().advice().changes().get(0).patch())
                .contains("are of canary, chat", "\"name\": \"WORKLOAD\"");
    }

    @Test
    void aCullerIsNotAdvisedForWhatIsNoNotebook() {
        Floor floor = new Floor(DAY, 60_000, 0);
        floor.hold(0, 2, replica("ads", 0), new Act(Cause.PARKED, 0, 0, 0));
        floor.hold(1, 2, Floor.pod("lab", "run-worker-0"), new Act(Cause.PARKED, 0, 0, 0));

        assertThat(floor.review().build().advice().changes()).isEmpty();
    }

    @Test
    void eachMigPatchKeepsTheLayoutsOfTheOthers() {
        Floor floor = notebooks(new Floor(DAY, 60_000, 0), 8, 0.04, 15_000);
        for (int card = 0; card < 4; card++) {
            floor.place(
                    1, card, Floor.pod("lab", "nb" + card + "x"), 0, DAY, time -> new Act(Cause.PARKED, 0.04, 0.05, 0));
            floor.store.add("DCGM_FI_DEV_FB_USED", floor.card(1, card), 0, DAY, time -> 500);
        }

        assertThat(floor.review().build().advice().changes())
                .hasSize(2)
                .allSatisfy(it -> assertThat(it.patch()).contains("gpuaas-2-of-8-1g.20gb:", "gpuaas-1-of-4-1g.10gb:"));
    }

    private static Floor notebooks(Floor floor, int count, double activity, double mebibytes) {
        for (int i = 0; i < count; i++) {
            floor.place(
                    i / Floor.CARDS,
                    i % Floor.CARDS,
                    Floor.pod("dev", "nb" + i + "x"),
                    0,
                    floor.length,
                    time -> new Act(Cause.PARKED, activity, 0.05, 0));
            floor.store.add(
                    "DCGM_FI_DEV_FB_USED",
                    floor.card(i / Floor.CARDS, i % Floor.CARDS),
                    0,
                    floor.length,
                    time -> mebibytes);
            floor.store.add(
                    "DCGM_FI_DEV_FB_FREE",
                    floor.card(i / Floor.CARDS, i % Floor.CARDS),
                    0,
                    floor.length,
                    time -> 46_000 - mebibytes);
        }
        return floor;
    }

    @Test
    void lightNotebooksGoOnTheSmallestInstancesThatTheyFit() {
        assertThat(notebooks(new Floor(DAY, 60_000, 0), 8, 0.04, 15_000)
                        .review()
                        .build()
                        .advice()
                        .changes())
                .singleElement()
                .satisfies(it -> {
                    assertThat(it.summary())
                            .isEqualTo("Put the light pods of dev on 2 cards, each in 4 MIG instances of 1g.20gb.");
                    assertThat(it.saving()).isEqualTo(Money.parse("USD 360.00"));
                    assertThat(it.patch()).contains("node/n0 nvidia.com/mig.config=gpuaas-2-of-8-1g.20gb");
                });
    }

    @Test
    void cardsWithNoMigAreTimeSlicedByWholeNodesAsFarAsMemoryAllows() {
        Floor floor = notebooks(new Floor(DAY, 60_000, 0, "NVIDIA L40S"), 24, 0.04, 15_000);

        assertThat(floor.review().build().advice().changes()).singleElement().satisfies(it -> {
            assertThat(it.summary()).isEqualTo("Put the light pods of dev on 8 cards, each in 3 time slices.");
            assertThat(it.gpuTime().hours()).isEqualByComparingTo("384");
        });
        assertThat(notebooks(new Floor(DAY, 60_000, 0, "NVIDIA L40S"), 24, 0.04, 40_000)
                        .review()
                        .build()
                        .advice()
                        .changes())
                .isEmpty();
    }

    @Test
    void idleNotebooksGetATimeoutAndNotMigAsWell() {
        assertThat(notebooks(new Floor(DAY, 60_000, 0), 8, 0, 500)
                        .review()
                        .build()
                        .advice()
                        .changes())
                .singleElement()
                .satisfies(it -> {
                    assertThat(it.kind()).isEqualTo(Change.Kind.IDLE_TIMEOUT);
                    assertThat(it.saving()).isEqualTo(Money.parse("USD 440.00"));
                });
    }

    @Test
    void whatToReserveComesAfterTheOtherSavings() {
        Floor floor = notebooks(new Floor(7 * DAY, 240_000, 0), 7, 0.04, 500);
        floor.leaveFree(0, 7, 0, floor.length, Cause.NO_DEMAND);
        floor.hold(1, 7, Floor.pod("lab", "big"), NORMAL);
        floor.leaveFree(1, 7, 0, floor.length, Cause.NO_DEMAND);
        RateCard rates = RateCard.of(
                Rate.ofAnyModel("USD 2.50"), Rate.ofAnyModel("USD 1.50").withOption(PurchaseOption.RESERVED));
        Advice advice = Review.builder(floor.ledger(), rates)
                .signals(floor.store)
                .build()
                .advice();

        // 16 cards cost 6,720. MIG leaves 8 held, which with headroom are 10 reserved, for 2,520.
        assertThat(advice.changes()).extracting(Change::kind).containsExactly(Change.Kind.MIG, Change.Kind.CAPACITY);
        assertThat(advice.changes().get(0).saving()).isEqualTo(Money.parse("USD 2520.00"));
        assertThat(advice.saving()).isEqualTo(Money.parse("USD 4200.00"));
        assertThat(advice.promised().allocation()).hasValueCloseTo(0.8, within(1e-6));
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 12, 16})
    void cardsThatAreGivenUpTakeTheirUnobservedTimeWithThem(int darkHours) {
        Floor floor = new Floor(7 * DAY, 240_000, 0);
        long[][] seen = {{0, 3 * DAY}, {3 * DAY + darkHours * HOUR, floor.length}};
        for (long[] time : seen) {
            for (int card = 0; card < 4; card++) {
                floor.place(0, card, Floor.pod("lab", "run" + time[0] + "x"), time[0], time[1], now -> NORMAL);
            }
            for (int node = 0; node < 8; node++) {
                floor.leaveFree(node, node == 0 ? 4 : 0, time[0], time[1], Cause.NO_DEMAND);
            }
        }
        Advice advice = floor.review().build().advice();

        // Of 64 cards 5 are kept, and 4 of those are held at half activity whenever they are seen.
        assertThat(advice.changes())
                .singleElement()
                .extracting(Change::summary)
                .asString()
                .startsWith("Keep 5 cards");
        assertThat(advice.promised().allocation()).hasValueCloseTo(0.8, within(1e-3));
        assertThat(advice.promised().effective()).hasValueCloseTo(0.4, within(1e-3));
    }

    @Test
    void nextMonthIsHeldToThePromise(@TempDir Path folder) throws IOException {
        Floor floor = new Floor(2 * DAY, 240_000, 0);
        floor.hold(1, 8, Floor.pod("lab", "big"), NORMAL);
        for (int card = 0; card < Floor.CARDS; card++) {
            floor.place(
                    0,
                    card,
                    Floor.pod("dev", "nb" + card + "x"),
                    0,
                    DAY + 2 * HOUR,
                    time -> new Act(Cause.PARKED, 0, 0, 0));
        }
        floor.leaveFree(0, 0, DAY + 2 * HOUR, floor.length, Cause.NO_DEMAND);
        Function<Window, Advice> advise = day -> Review.builder(floor.ledger().during(day), RATES)
                .signals(floor.store)
                .build()
                .advice();
        Advice first = advise.apply(Window.parse("2026-09-01", "2026-09-02"));
        Path saved = Files.writeString(folder.resolve("advice.json"), first.toJson());

        assertThat(advise.apply(Window.parse("2026-09-02", "2026-09-03"))
                        .since(saved)
                        .toTable())
                .containsPattern("allocation +kept +100.0% +54.2% +54.")
                .containsPattern("utilization +kept +25.0% +46.2% +46.")
                .containsPattern("effective +no promise");
        assertThatThrownBy(() -> first.since(saved)).hasMessageContaining("which is not before");
        assertThatThrownBy(() -> first.since(Files.writeString(saved, first.toTable())))
                .hasMessageContaining("not valid JSON");
    }

    @Test
    void adviceOfFormatOneKeepsOpening() {
        Floor floor = new Floor(DAY, 240_000, 0);
        floor.hold(0, 8, Floor.pod("lab", "big"), NORMAL);

        FollowUp followUp = floor.review()
                .build()
                .advice()
                .since(Needs.root().resolve("examples/testbed/src/test/resources/advice/format-1.json"));

        assertThat(List.of(followUp.allocationVerdict(), followUp.utilizationVerdict(), followUp.effectiveVerdict()))
                .containsExactly(FollowUp.Verdict.MISSED, FollowUp.Verdict.PARTLY, FollowUp.Verdict.UNKNOWN);
        assertThat(followUp.toTable())
                .containsPattern("allocation +missed +85.0% +70.0% +100.0%")
                .containsPattern("utilization +partly +40.0% +60.0% +50.0%")
                .containsPattern("effective +unknown");
    }

    @Test
    void quotaIsNotPromisedBeyondTheCards() {
        Floor floor = new Floor(DAY, 240_000, 0);
        floor.leaveFree(0, 0, 0, floor.length, Cause.NO_DEMAND);
        Instant start = Instant.ofEpochMilli(ScriptedStore.START);
        WorkloadHistory history = WorkloadHistory.of(IntStream.range(0, 3)
                .mapToObj(i -> Submission.of(Workload.of("w" + i, "a", 4), start, Duration.ofHours(4)))
                .toList());
        IntFunction<Advice> withOther = gpus -> floor.review()
                .history(history)
                .queues(QueueSet.of(
                        ClusterQueue.builder("a")
                                .addQuotas(Quota.gpus("h100", 4))
                                .build(),
                        ClusterQueue.builder("b")
                                .addQuotas(Quota.gpus("h100", gpus))
                                .build()))
                .build()
                .advice();

        // Waits of 4 and 8 hours become one of 4, each for 4 GPUs.
        assertThat(withOther.apply(4).changes())
                .singleElement()
                .extracting(Change::saving)
                .isEqualTo(Money.parse("USD 80.00"));
        assertThat(withOther.apply(0).changes())
                .singleElement()
                .extracting(Change::summary)
                .asString()
                .contains("4 more GPUs");
        // With no quota of its own, each of the three would wait all day; then they wait 0, 0 and 4 hours.
        QueueSet starved = QueueSet.of(
                ClusterQueue.builder("a").addQuotas(Quota.gpus("h100", 0)).build(),
                ClusterQueue.builder("b").addQuotas(Quota.gpus("h100", 8)).build());
        assertThat(floor.review()
                        .history(history)
                        .queues(starved)
                        .build()
                        .advice()
                        .saving()
                        .amount())
                .isZero();
        assertThat(floor.review()
                        .history(history)
                        .queues(starved)
                        .build()
                        .advice()
                        .changes()
                        .get(0)
                        .saving())
                .isEqualTo(Money.parse("USD 680.00"));
        assertThat(Review.builder(floor.ledger(), RateCard.of(Rate.of(Floor.MODEL, "USD 1")))
                        .history(history)
                        .queues(starved)
                        .build()
                        .advice()
                        .findings())
                .anyMatch(it -> it.message().contains("no price for 'h100'"));
        assertThat(withOther.apply(8).changes()).isEmpty();
        assertThat(withOther.apply(8).findings()).extracting(Finding::code).contains(Finding.Code.NOT_ADVISED);
    }
}
