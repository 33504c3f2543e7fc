package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.gpuaas.adapter.kubernetes.KueueCluster;
import io.gpuaas.adapter.kubernetes.KueueObjects;
import io.gpuaas.allocation.queue.Replay;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.cost.queueing.WhatIf;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReviewCommandsTest {
    @TempDir
    Path folder;

    private static String example(String name) {
        return Needs.root().resolve("examples/" + name).toString();
    }

    private static String onJobs(Object jobs) {
        return " --usage " + jobs + " --month 2026-09 --prices " + example("queues/prices.yaml");
    }

    @Test
    void aSourceWithNoCapacityGivesNullForWhatNeedsIt() throws IOException {
        Path usage = Files.writeString(
                folder.resolve("usage.csv"), "start,end,model,gpus,team\n2026-09-01,2026-09-02,L4,2,ads\n");
        JsonNode json =
                Run.of("explain --format json --by team" + onJobs(usage)).json();

        assertThat(json.get("causes").findValuesAsText("cause"))
                .containsExactly(
                        "work",
                        "startup",
                        "communication",
                        "checkpoint",
                        "straggler",
                        "inputStall",
                        "offPeak",
                        "parked",
                        "memoryBound",
                        "unexplained",
                        "quota",
                        "fragmentation",
                        "fault",
                        "noDemand",
                        "unobserved");
        assertThat(json.at("/causes/9/gpuHours").asInt()).isEqualTo(48);
        assertThat(json.at("/causes/9/cost").asInt()).isEqualTo(120);
        assertThat(json.at("/causes/7/recoverable").booleanValue()).isTrue();
        assertThat(List.of(
                        "/causes/9/points",
                        "/causes/13/gpuHours",
                        "/causes/0/gpuHours",
                        "/hiddenCosts/idle",
                        "/hiddenCosts/queueing"))
                .allMatch(path -> json.at(path).isNull());
        assertThat(json.at("/lines/0/key/team").asText()).isEqualTo("ads");
    }

    @Test
    void aThresholdTakesAnExponentOrAMarkBetweenThousands() {
        String flags = "explain --threshold parkedMinutes=1e3 --threshold hangMinutes=1_000 --threshold offPeak=5e-1";

        assertThat(Run.of(flags + onJobs(example("queues/jobs.csv"))).exitCode())
                .isZero();
    }

    @Test
    void wrongFlagsNameTheirCure() {
        String jobs = onJobs(example("queues/jobs.csv"));

        Run.of("explain --threshold parked=3" + jobs).assertFailed(2, "parkedMinutes");
        Run.of("explain --threshold lowActivity=35" + jobs).assertFailed(2, "35%");
        Run.of("explain --where queue=bee" + jobs).assertFailed(2, "a bill by queue");
        Run.of("scorecard --attest templatesReviewed=maybe:x" + jobs).assertFailed(2, "passed:");
        Run.of("advise --since " + example("prices.yaml") + jobs).assertFailed(2, "advise --format json");
    }

    @Test
    void theScorecardTakesAHistoryAndAWord() throws IOException {
        String jobs = example("queues/jobs.csv");
        JsonNode checks = Run.of("scorecard --format json --attest templates-reviewed=FAILED:nobody --history " + jobs
                        + onJobs(jobs))
                .json()
                .get("checks");

        assertThat(checks.findValuesAsText("verdict"))
                .containsExactly(
                        "passed", "notMeasurable", "notMeasurable", "passed", "notMeasurable", "failed", "failed");
    }

    /** The patch goes through a real shell and a real API server, and the queues that come back are replayed. */
    @Test
    void theQuotaPatchSavesInReplayWhatWasPromised() throws Exception {
        SplittableRandom random = new SplittableRandom(9);
        StringBuilder rows = new StringBuilder("queue,submit,start,end,model,gpus\n");
        for (int job = 0; job < 400; job++) {
            Instant submitted = Instant.parse("2026-09-01T00:00:00Z").plusSeconds(random.nextInt(20 * 86_400));
            rows.append(String.join(
                    ",",
                    List.of("ls", "burstable", "be", "be").get(job % 4),
                    "" + submitted,
                    "" + submitted,
                    "" + submitted.plusSeconds(random.nextInt(600, 40_000)),
                    "L4",
                    random.nextInt(1, 7) + "\n"));
        }
        Path jobs = Files.writeString(folder.resolve("jobs.csv"), rows);
        String fixed = Files.readString(Path.of(example("queues/fixed.yaml")));
        try (TestCluster cluster = new TestCluster(folder.resolve("servers"))) {
            for (String plural : List.of("resourceflavors", "cohorts", "clusterqueues", "localqueues", "workloads")) {
                cluster.create(
                        Files.readString(Needs.shared("kueue/crds").resolve("kueue.x-k8s.io_" + plural + ".yaml")));
            }
            for (String manifest : fixed.split("---\n", -1)) {
                cluster.createWithStatus(new YAMLMapper().readTree(manifest));
            }
            JsonNode change = Run.of("advise --format json --queues " + example("queues/fixed.yaml") + " --history "
                            + jobs + onJobs(jobs))
                    .json()
                    .at("/changes/0");
            Run calls = Run.ofProcess(
                    Map.of(),
                    "kubectl() { printf '%s %s\\n' \"${2#*/}\" \"${4#--patch=}\"; }\n"
                            + change.get("patch").asText(),
                    "sh");
            calls.out()
                    .lines()
                    .map(line -> line.split(" ", 2))
                    .forEach(call -> cluster.admin
                            .genericKubernetesResources("kueue.x-k8s.io/v1beta2", "ClusterQueue")
                            .withName(call[0])
                            .patch(PatchContext.of(PatchType.JSON), call[1]));
            WorkloadHistory history = WorkloadHistory.readUsage(jobs, ZoneOffset.UTC, "queue");
            WhatIf both = WhatIf.of(
                            "before",
                            Replay.of(
                                    history,
                                    KueueObjects.read(Path.of(example("queues/fixed.yaml")))
                                            .queues()))
                    .with(
                            "after",
                            Replay.of(history, KueueCluster.read(cluster.admin).queues()))
                    .withRates(RateCard.flat("USD 2.50"));

            assertThat(change.get("kind").asText()).isEqualTo("quota");
            assertThat(both.queueingCost("before")
                            .orElseThrow()
                            .minus(both.queueingCost("after").orElseThrow())
                            .amount())
                    .isPositive()
                    .isEqualByComparingTo(change.get("saving").decimalValue());
        }
    }
}
