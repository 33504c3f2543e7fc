package io.gpuaas.cost.incident;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.Sacct;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.Entry;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lines are ours, in the forms that the driver, NCCL and PyTorch write. */
class IncidentReportTest {
    private static final RateCard RATES = RateCard.flat("USD 3");
    private static final Window DAY = Window.parse("2026-01-01", "2026-01-02");
    private static final String TIMEOUT =
            "ProcessGroupNCCL.cpp:563] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9, OpType=ALLREDUCE,"
                    + " NumelIn=4, NumelOut=4, Timeout(ms)=1800000) ran for 1800000 milliseconds before timing out.";
    private static final String NAMES_CARD =
            "2026-01-01T09:00:00+0000 node-1 kernel: NVRM: GPU at PCI:0000:9b:00: GPU-2";

    /** One job on 256 cards until half past ten, and a bystander on another. */
    private static final Ledger TRAINING = training();

    @TempDir
    Path folder;

    private static Ledger training() {
        Fixture fleet = Fixture.withCards(257, "H100").during(DAY);
        for (int pod = 0; pod < 32; pod++) {
            fleet = fleet.owner(Owner.pod("ml", "train-worker-" + pod).withLabel("team", "ml"))
                    .holds(8)
                    .forHours(10.5);
        }
        return fleet.owner(Owner.pod("ml", "notebook-0").withLabel("team", "dev"))
                .holds(1)
                .forHours(24)
                .ledger();
    }

    private IncidentReport report(Ledger ledger, String name, Stream<String> lines) throws IOException {
        return IncidentReport.of(ledger, RATES, List.of(Files.write(folder.resolve(name), lines.toList())));
    }

    private static Stream<String> hang(String time) {
        return IntStream.range(0, 256)
                .mapToObj(rank -> "[pod/train-worker-" + rank / 8 + "/main] 2026-01-01T" + time + ":00.123456789Z [rank"
                        + rank + "]:[E101 23:59:59.1 " + TIMEOUT);
    }

    private static String xid(String time, String rest) {
        return "2026-01-01T" + time + "+0000 node-1 kernel: NVRM: Xid (PCI:0000:9b:00): " + rest;
    }

    @Test
    void aHangSeenBy256RanksIsOneIncident() throws IOException {
        assertThat(report(TRAINING, "all.log", hang("10:30")).incidents())
                .singleElement()
                .satisfies(it -> {
                    assertThat(it).hasToString("HANG of ml/train at 2026-01-01T10:00:00Z, USD 384.00");
                    assertThat(it.lines()).isEqualTo(256);
                    assertThat(it.gpuHours().orElseThrow()).isEqualByComparingTo("128");
                    assertThat(it.credits()).isEmpty();
                });
    }

    @Test
    void aJobThatHangsAgainSoonAfterARestartHasTwo() throws IOException {
        assertThat(report(TRAINING, "all.log", Stream.concat(hang("09:55"), hang("10:30")))
                        .incidents())
                .map(it -> it.cost().orElseThrow().toString())
                .containsExactly("USD 384.00", "USD 384.00");
    }

    @Test
    void aHangOnAFaultyCardIsCreditedOnce() throws IOException {
        IncidentReport report = report(
                TRAINING,
                "all.log",
                Stream.concat(
                        hang("10:30"),
                        Stream.of(
                                NAMES_CARD,
                                xid("10:00:00", "79, pid=7, name=python, GPU has fallen off the bus."),
                                xid(
                                        "10:00:01",
                                        "154, GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot Required)"))));
        CostPolicy policy =
                CostPolicy.parse(report.creditedIn(CostPolicy.standard()).toYaml());

        assertThat(report.incidents())
                .map(Incident::toString)
                .containsExactly(
                        "OFF_THE_BUS of GPU-2 at 2026-01-01T10:00:00Z, USD 1.50",
                        "HANG of ml/train at 2026-01-01T10:00:00Z, USD 384.00");
        assertThat(Chargeback.of(TRAINING, RATES, policy).lines())
                .map(it -> it.cost(Entry.Kind.CREDIT).toString())
                .containsExactly("USD 0.00", "USD -384.00");
        assertThat(report.creditedIn(policy)).isEqualTo(policy);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            48, An uncorrectable double bit error                                     | MEMORY_FAILURE | 3.00
            119, pid=1, name=nv, Timeout waiting for RPC                              | FIRMWARE       | 3.00
            145, RLW_SRC_TRACK Fatal XC1                                              | NVLINK         | 3.00
            31, pid=1, name=python, MMU Fault                                         | APPLICATION    |
            999, new                                                                  | UNKNOWN_XID    |
            145, RLW_SRC_TRACK Nonfatal XC0                                           |                |
            45, pid=1, name=python, Ch 00000010                                       |                |
            154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None) |             |
            """)
    void classifiesAnXidAndCreditsOnlyHardware(String line, Incident.Kind kind, String cost) throws IOException {
        List<Incident> incidents = report(
                        TRAINING, "k.log", Stream.of(NAMES_CARD, xid("09:00:00", line), xid("09:01:00", line)))
                .incidents();

        assertThat(incidents)
                .map(Incident::kind)
                .isEqualTo(Stream.ofNullable(kind).toList());
        assertThat(incidents).allSatisfy(it -> {
            assertThat(it.cost()).isEqualTo(Optional.ofNullable(cost).map(amount -> Money.parse("USD " + amount)));
            assertThat(it.credits()).hasSize(cost == null ? 0 : 1);
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-01-01T11:00:00,123456+01:00",
                "Jan  1 10:00:00 node-1 kernel: [81.5]",
                "[Thu Jan  1 10:00:00 2026]",
                "2026-01-01 10:00:00 node-1 kernel:"
            })
    void readsTheUsualStampsAndTheFormOfSeveralLines(String stamp) throws IOException {
        Stream<String> lines = Stream.of(
                "NVRM: GPU at PCI:0000:9B:00: GPU-2",
                "NVRM: The NVIDIA GPU 0000:9b:00.0",
                "NVRM: (PCI ID: 10de:2330) installed in this system has",
                "NVRM: fallen off the bus and is not responding to commands.");

        assertThat(report(TRAINING, "node-1.log", lines.map(it -> stamp + " " + it + "\r"))
                        .incidents())
                .singleElement()
                .hasToString("OFF_THE_BUS of GPU-2 at 2026-01-01T10:00:00Z, USD 1.50");
    }

    @Test
    void aSlurmJobsLogIsKnownByItsNameAndDatedByPyTorch() throws IOException {
        Ledger ledger = Meter.standard()
                .read(
                        Sacct.parse(
                                "JobID|Start|End|AllocTRES\n77|2026-01-01T08:00:00|2026-01-01T12:00:00|gres/gpu=4\n"),
                        DAY);
        Path log = folder.resolve("slurm-77.out.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(log))) {
            out.write(("#".repeat(100_000)
                            + "\r[2026-01-01 10:01:00] n1:5:6 [0] transport/net_ib.cc:1 NCCL WARN NET/IB: Got completion from peer\n[rank0]:[E101 10:30:00.5 "
                            + TIMEOUT)
                    .getBytes(UTF_8));
        }

        assertThat(IncidentReport.of(ledger, RATES, List.of(log)).incidents())
                .singleElement()
                .satisfies(it -> {
                    assertThat(it).hasToString("HANG of 77 at 2026-01-01T10:00:00Z, USD 6.00");
                    assertThat(it.evidence())
                            .isEqualTo("ALLREDUCE timed out, NCCL WARN NET/IB, from slurm-77.out.gz:2");
                });
    }

    @Test
    void whatCannotBeDatedOrPlacedHasNoCostAndAFinding() throws IOException {
        IncidentReport report = report(
                TRAINING,
                "other-3.log",
                Stream.of(
                        "[ 81.5] NVRM: Xid (PCI:0000:01:00): 79, gone",
                        xid("09:00:00", "79, gone"),
                        "[E101 10:30:00.5 " + TIMEOUT,
                        xid("09:00:00", "79, gone").replace("01-01", "02-01")));

        assertThat(report.incidents())
                .hasSize(2)
                .allMatch(it -> it.cost().isEmpty() && it.credits().isEmpty());
        assertThat(report.findings())
                .asString()
                .contains("left out: other-3.log:1", "not known: node-1 0000:9b:00, other");
    }
}
