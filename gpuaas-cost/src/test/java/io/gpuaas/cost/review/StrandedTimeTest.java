package io.gpuaas.cost.review;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerBuilder;
import io.gpuaas.allocation.queue.ClusterQueue;
import io.gpuaas.allocation.queue.Flavor;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.Quota;
import io.gpuaas.allocation.queue.Submission;
import io.gpuaas.allocation.queue.Workload;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.allocation.topology.Topology;
import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A month of four racks of four nodes. Each stretch of it is planted with one state, so the stranded hours are known by construction. */
class StrandedTimeTest {
    private static final Window MONTH = Window.parse("2026-09-01", "2026-10-01");
    private static final String RACK = "example.com/rack";
    private static final int NODES = 16;

    private final LedgerBuilder ledger = Ledger.builder(MONTH);
    private final List<Submission> history = new ArrayList<>();
    private double stranded;
    private double quota;
    private int jobs;

    private static Card card(int node, int index) {
        return Card.builder()
                .id("GPU-" + node + "-" + index)
                .model(CardModel.of("H100"))
                .node("n" + node)
                .build();
    }

    private void hold(String job, int node, int gpus, Window time, double utilization) {
        for (int i = 0; i < gpus; i++) {
            ledger.holding(Holding.of(
                            card(node, i),
                            Owner.team("t")
                                    .withLabel("namespace", "ns")
                                    .withLabel("pod", job + "-" + node)
                                    .withLabel("job", job),
                            time)
                    .withUtilization(utilization));
        }
    }

    private void waits(int pods, int gpus, boolean needsRack, Window time) {
        Workload workload = Workload.of("w" + history.size(), "q", pods, gpus);
        history.add(Submission.of(
                        needsRack ? workload.withTopology(TopologyRequest.required(RACK)) : workload,
                        time.start(),
                        Duration.ofMinutes(1))
                .withStart(time.end()));
    }

    private void plant(int state, Window time, SplittableRandom random) {
        int free = 0;
        for (int node = 0; node < NODES; node++) {
            // Either every node has a few GPUs taken, or one node of each rack is full.
            int taken = state % 2 == 0 ? 1 + random.nextInt(4) : node % 4 == 0 ? 8 : 0;
            hold("job" + jobs++, node, taken, time, 0.5);
            free += 8 - taken;
        }
        double hours = time.duration().toSeconds() / 3600.0;
        switch (state) {
            case 0 -> waits(1, 8, false, time);
            case 1 -> waits(4, 8, true, time);
            case 2 -> waits(16, 8, false, time);
            case 3 -> waits(3, 8, true, time);
            case 4 -> {
                waits(1, 8, false, time);
                waits(1, 1, false, time);
            }
            default -> {}
        }
        stranded += state <= 1 ? free * hours : state == 4 ? (free - 1) * hours : 0;
        quota += state == 2 ? free * hours : state == 3 ? 24 * hours : state == 4 ? hours : 0;
    }

    private Review review() {
        QueueSet.Builder queues = QueueSet.builder()
                .addTopologies(Topology.of("site", RACK, Topology.HOST))
                .addFlavors(Flavor.builder("H100").topology("site").build())
                .addQueues(ClusterQueue.builder("q")
                        .addQuotas(Quota.gpus("H100", 8 * NODES))
                        .build());
        for (int node = 0; node < NODES; node++) {
            queues.addNodes(TopologyNode.of("n" + node, 8, Map.of(RACK, "<r" + node / 4 + ">")));
            for (int i = 0; i < 8; i++) {
                ledger.card(card(node, i));
            }
        }
        return Review.builder(ledger.build(), RateCard.flat("USD 2"))
                .history(WorkloadHistory.of(history))
                .queues(queues.build())
                .build();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void plantedFragmentationIsFoundAndTheCausesSumToCapacity(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (Instant start = MONTH.start(); start.isBefore(MONTH.end()); ) {
            Instant end = Collections.min(List.of(MONTH.end(), start.plusSeconds(1800 + random.nextInt(40_000))));
            plant(random.nextInt(6), Window.of(start, end), random);
            start = end;
        }

        Explanation explanation = review().explanation();

        assertThat(stranded).isGreaterThan(0.1 * 8 * NODES * 720);
        assertThat(explanation.cause(Cause.FRAGMENTATION).gpuTime().hours().doubleValue())
                .isCloseTo(stranded, within(0.01));
        assertThat(explanation.cause(Cause.FRAGMENTATION).cost().amount().doubleValue())
                .isCloseTo(2 * stranded, within(0.03));
        assertThat(explanation.cause(Cause.QUOTA).gpuTime().hours().doubleValue())
                .isCloseTo(quota, within(0.01));
        assertThat(explanation.causes().stream().map(CauseLine::gpuTime).reduce(GpuTime::plus))
                .contains(GpuTime.ofHours(8 * NODES * 720));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void racksComeFromKubeStateMetricsIfNoNodesAreGiven(boolean isRelabelled) {
        plant(1, Window.parse("2026-09-01", "2026-09-02"), new SplittableRandom(1));
        ScriptedStore store = new ScriptedStore(300_000);
        long half = MONTH.duration().toMillis() / 2;
        for (int node = 0; node < NODES; node++) {
            Labels labels = Labels.of("node", "n" + node, "label_example_com_rack", "r" + 4 * (node / 4));
            store.add("kube_node_labels", labels, 0, half, time -> 1);
            store.add(
                    "kube_node_labels",
                    isRelabelled && node == 0 ? labels.with("label_example_com_rack", "r4") : labels,
                    half,
                    2 * half,
                    time -> 1);
            for (int i = 0; i < 8; i++) {
                ledger.card(card(node, i));
            }
        }

        Review review = Review.builder(ledger.build(), RateCard.flat("USD 2"))
                .history(WorkloadHistory.of(List.of(), 1, 0, history))
                .signals(store)
                .build();

        assertThat(review.explanation()
                        .cause(Cause.FRAGMENTATION)
                        .gpuTime()
                        .hours()
                        .doubleValue())
                .isCloseTo(96 * 24, within(0.01));
        assertThat(review.explanation().findings().toString().contains("changed their rack"))
                .isEqualTo(isRelabelled);
        assertThat(Report.of(review).toHtml()).containsSubsequence(">r0<", ">r4<", ">r8<", ">r12<");
    }

    @Test
    void thePageShowsTheRacksAndTheJobsThatCrossedThem() {
        Window day = Window.parse("2026-09-01", "2026-09-02");
        Window next = Window.parse("2026-09-02", "2026-09-03");
        plant(1, day, new SplittableRandom(1));
        List.of(3, 4).forEach(node -> hold("spread", node, 8, next, 0.3));
        List.of(8, 9).forEach(node -> hold("close", node, 8, next, 0.6));

        String page = Report.of(review()).toHtml();

        assertThat(page).contains("&lt;r0&gt;", "n1: 0.0% held, 3.3% stranded");
        assertThat(page.replaceAll("(<[^>]*>|\\s)+", " "))
                .contains(
                        "2,304 GPU-hours were free",
                        "USD 4,608.00",
                        "spread 2 2 384.00 30.0%",
                        "one rack 1 384.00 60.0%");
    }
}
