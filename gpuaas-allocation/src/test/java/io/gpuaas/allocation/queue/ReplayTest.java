package io.gpuaas.allocation.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayTest {
    private static final QueueSet TWO_GPUS = QueueSet.of(ClusterQueue.builder("a")
            .addQuotas(Quota.gpus("h100", 2))
            .withinClusterQueue(ClusterQueue.Victims.LOWER_PRIORITY)
            .build());

    @TempDir
    Path folder;

    private static Submission at(int hour, int hours, Workload workload) {
        return Submission.of(workload, Instant.EPOCH.plus(Duration.ofHours(hour)), Duration.ofHours(hours));
    }

    @Test
    void aVictimLosesWhatItRanSinceItsLastCheckpoint() {
        WorkloadHistory history = WorkloadHistory.of(List.of(
                at(0, 10, Workload.of("long", "a", 2)),
                at(5, 1, Workload.of("urgent", "a", 1).withPriority(1))));
        Replay plain = Replay.of(history, TWO_GPUS);

        assertThat(Stream.of(
                                plain,
                                Replay.of(history, TWO_GPUS, Duration.ofHours(2)),
                                Replay.of(history, TWO_GPUS, Duration.ZERO))
                        .map(it -> it.total().lostGpuTime().hours() + " until " + it.end()))
                .containsExactly(
                        "10 until 1970-01-01T16:00:00Z",
                        "2 until 1970-01-01T12:00:00Z",
                        "0 until 1970-01-01T11:00:00Z");
        assertThat(plain.total().meanWait()).contains(Duration.ofMinutes(30));
        assertThat(plain.total().p95TimeToFirstGpu()).contains(Duration.ZERO);
        assertThat(plain.allocation()).hasValue(19 / 20.0);
    }

    @Test
    void saysWhatTimedOutAndWhatNeverRan() {
        Replay replay = Replay.of(
                WorkloadHistory.of(List.of(
                        at(0, 1, Workload.of("huge", "a", 3)),
                        at(0, 3, Workload.of("slow", "a", 1).withTimeLimit(Duration.ofHours(2))))),
                TWO_GPUS);

        assertThat(List.of(
                        replay.total().neverAdmitted(),
                        replay.total().timedOut(),
                        replay.total().lostGpuTime().hours().intValueExact()))
                .containsExactly(1, 1, 2);
        assertThat(replay.findings())
                .hasSize(2)
                .asString()
                .contains("huge", "at most 2", "rules for priority, and no workload has any");
    }

    @Test
    void aJobKeepsToItsModelsFlavorAndToLimitsThatItsQueueHas() throws IOException {
        Path file = Files.writeString(folder.resolve("jobs.csv"), """
                Jobs in September

                Submit;Start;End;Model;GPUs;Team;CPUs;Memory GiB
                01.09.2026 08:00;01.09.2026 08:00;01.09.2026 09:00;A100;0,5;a;8;64
                01.09.2026 08:00;01.09.2026 08:00;01.09.2026 09:00;A100;0,5;a;8;64
                13.09.2026 08:00;;;A100;1;a;;
                """);
        WorkloadHistory history = WorkloadHistory.readUsage(file, ZoneOffset.UTC, "Team");
        IntFunction<Replay> withCpus = cpus -> Replay.of(
                history,
                QueueSet.of(ClusterQueue.builder("a")
                        .addQuotas(
                                Quota.gpus("h100", 8),
                                Quota.of("h100", "cpu", BigDecimal.valueOf(99)),
                                Quota.gpus("a100", 1),
                                Quota.of("a100", "cpu", BigDecimal.valueOf(cpus)))
                        .build()));

        assertThat(withCpus.apply(16).total().p95Wait()).contains(Duration.ZERO);
        assertThat(withCpus.apply(15).total().p95Wait()).contains(Duration.ofHours(1));
        assertThat(history.findings()).singleElement().asString().contains("Left out of replays: 1 workload");
    }

    @Test
    void aRunningJobIsCutShortAndAFilteredHistoryKeepsItsRules() throws IOException {
        Path file = Files.writeString(
                folder.resolve("jobs.csv"),
                "submit,start,end,gpus,queue,cpus\n2026-09-01,2026-09-01,,1,a,4\n2026-09-01,2026-09-01,2026-09-02,1,a,4\n");
        WorkloadHistory all = WorkloadHistory.readUsage(file, ZoneOffset.UTC, "queue");
        Replay first = Replay.of(all.withSubmissions(all.submissions().subList(0, 1)), TWO_GPUS);

        assertThat(first.total().heldGpuTime().hours()).isEqualByComparingTo("24");
        assertThat(first.findings()).anyMatch(it -> it.message().contains("1 workload that had not ended"));
    }

    @Test
    void aSlurmJobWaitsFromWhenItIsEligible() throws IOException {
        Path file = Files.writeString(folder.resolve("jobs.psv"), """
                JobID|Partition|Submit|Eligible|Start|End|ElapsedRaw|AllocTRES
                7|a|2026-09-01T01:00:00|2026-09-01T02:00:00|2026-09-01T03:00:00|Unknown|60|cpu=4,gres/gpu=2,mem=1.5G
                7|a|2026-09-01T01:00:00|2026-09-01T02:00:00|2026-09-01T03:00:00|2026-09-01T04:00:00|3600|cpu=4,gres/gpu=2,mem=1.5G
                """);

        assertThat(WorkloadHistory.readSacct(file, ZoneOffset.ofHours(2), "partition")
                        .submissions())
                .singleElement()
                .satisfies(job -> {
                    assertThat(job.submitted()).isEqualTo("2026-09-01T00:00:00Z");
                    assertThat(job.length()).hasHours(1);
                    assertThat(job.workload().request("memory")).isEqualByComparingTo("1610612736");
                });
    }
}
