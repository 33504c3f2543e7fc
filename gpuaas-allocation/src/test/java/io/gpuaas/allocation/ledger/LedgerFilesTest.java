package io.gpuaas.allocation.ledger;

import static io.gpuaas.allocation.meter.Scrapes.SM;
import static io.gpuaas.allocation.meter.Scrapes.codes;
import static io.gpuaas.allocation.meter.Scrapes.gpuMinutes;
import static io.gpuaas.allocation.meter.Scrapes.heldBy;
import static io.gpuaas.allocation.meter.Scrapes.minutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.allocation.meter.KubeScrapes;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.Sacct;
import io.gpuaas.allocation.meter.Scrapes;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LedgerFilesTest {
    private static final int DAY = 1440;

    private final Scrapes threeDays = new Scrapes().add("pod=a", -10, 3 * DAY + 10);

    @TempDir
    Path folder;

    private Map<String, String> files() throws IOException {
        Map<String, String> files = new TreeMap<>();
        try (Stream<Path> all = Files.list(folder)) {
            for (Path file : all.filter(it -> !it.endsWith(".lock")).toList()) {
                files.put(file.getFileName().toString(), HexFormat.of().formatHex(Files.readAllBytes(file)));
            }
        }
        return files;
    }

    @Test
    void topUpsInAnyOrderGiveAFileADayAndOneHolding() throws IOException {
        LedgerFiles.write(threeDays.meter(DAY + 100, 3 * DAY), folder);
        LedgerFiles.write(threeDays.meter(0, 7), folder);
        LedgerFiles.write(threeDays.meter(3, DAY + 200), folder);

        Ledger ledger = LedgerFiles.read(minutes(0, 3 * DAY), folder);

        assertThat(files()).containsOnlyKeys("2026-09-01.ledger", "2026-09-02.ledger", "2026-09-03.ledger");
        assertThat(ledger.holdings())
                .singleElement()
                .satisfies(it -> assertThat(it.gpuTime()).isEqualTo(GpuTime.ofHours(72)));
        assertThat(ledger.usage().utilization()).hasValue(0.5);
        assertThat(ledger.findings()).isEmpty();
    }

    @Test
    void aReadThatIsInterruptedOrFailsLeavesNoThread() throws IOException {
        LedgerFiles.write(threeDays.meter(0, 3 * DAY), folder);

        Thread.currentThread().interrupt();
        Throwable stopped = catchThrowable(() -> LedgerFiles.read(minutes(0, 3 * DAY), folder));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(stopped).hasMessageContaining("interrupted");
        Files.writeString(folder.resolve("2026-09-01.ledger"), "torn");
        Files.writeString(folder.resolve("2026-09-02.ledger"), "torn");
        assertThatThrownBy(() -> LedgerFiles.read(minutes(0, 3 * DAY), folder))
                .hasMessageContaining("2026-09-01.ledger: this ledger is damaged");

        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(it -> it.getName().equals("gpuaas-ledgers"));
    }

    @Test
    void theSameDayTwiceChangesNothing() throws IOException {
        LedgerFiles.write(threeDays.meter(0, DAY), folder);
        Map<String, String> before = files();

        assertThat(LedgerFiles.write(threeDays.meter(0, DAY), folder)).isEmpty();

        assertThat(files()).isEqualTo(before);
        Files.copy(folder.resolve("2026-09-01.ledger"), folder.resolve("copy of it.ledger"));
        assertThat(LedgerFiles.read(minutes(0, DAY), folder, folder).usage().allocated())
                .isEqualTo(GpuTime.ofHours(24));
    }

    @Test
    void aProvisionalDayIsReplacedAndReplacesNoFinalOne() {
        Ledger early = new Scrapes(DAY).add("pod=wrong", -10, DAY - 3).meter(0, DAY);
        LedgerFiles.write(early, folder);
        assertThat(LedgerFiles.read(minutes(0, DAY), folder).isProvisional()).isTrue();

        LedgerFiles.write(threeDays.meter(0, DAY), folder);

        assertThat(LedgerFiles.write(early, folder)).isEmpty();
        Ledger ledger = LedgerFiles.read(minutes(0, DAY), folder);
        assertThat(heldBy("a", ledger))
                .isEqualTo(GpuTime.ofHours(24))
                .isEqualTo(ledger.usage().capacity().orElseThrow());
        assertThat(ledger.isProvisional()).isFalse();
    }

    @Test
    void ofTwoProvisionalDaysTheOneThatSawFurtherStands() {
        Meter partial = Meter.builder().allowPartial(true).build();
        Ledger morning = partial.read(new Scrapes(120).add("pod=a", -10, 120).samples, minutes(0, DAY));
        Ledger evening = partial.read(new Scrapes(1200).add("pod=a", -10, 1200).samples, minutes(0, DAY));

        assertThat(List.of(morning.merge(evening), evening.merge(morning)))
                .allSatisfy(it -> assertThat(heldBy("a", it)).isEqualTo(GpuTime.ofHours(20)));
    }

    @Test
    void aTopUpOfSomeNodesLosesNoneOfAProvisionalDaysOthers() {
        Ledger both = new Scrapes(60)
                .add("Hostname=a pod=a", -10, 58)
                .add("UUID=GPU-2 Hostname=b pod=b", -10, 58)
                .meter(0, 60);
        Ledger one = new Scrapes().add("Hostname=a pod=a", -10, 70).meter(0, 60);

        assertThat(List.of(both.merge(one), one.merge(both))).allSatisfy(it -> {
            assertThat(List.of(heldBy("a", it), heldBy("b", it))).containsExactly(gpuMinutes(60), gpuMinutes(58));
            assertThat(it.isProvisional()).isTrue();
        });
    }

    @Test
    void aClusterWhoseLedgersHaveStoppedIsAFinding() {
        LedgerFiles.write(threeDays.meter(0, 2 * DAY).withCluster("a"), folder);
        LedgerFiles.write(
                new Scrapes().add("UUID=GPU-2", -10, DAY + 10).meter(0, DAY).withCluster("b"), folder);

        assertThat(LedgerFiles.read(minutes(DAY, 2 * DAY), folder).findings())
                .singleElement()
                .asString()
                .contains("PARTIAL_SOURCE", "cluster b has nothing");
    }

    @ParameterizedTest
    @CsvSource({"pod=b, 0.5, pod=", "pod=a team=x, 0.5, pod=a", "pod=a, 0.6, the activity of GPU-1"})
    void aConflictingDayIsRefusedAndNothingIsWritten(String labels, double activity, String cause) throws IOException {
        LedgerFiles.write(threeDays.meter(DAY, 2 * DAY), folder);
        Map<String, String> before = files();
        Ledger other =
                new Scrapes().add(SM, labels, -10, 2 * DAY + 10, activity).meter(0, 2 * DAY);

        assertThatThrownBy(() -> LedgerFiles.write(other, folder))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("2026-09-02.ledger", "conflict", cause);
        assertThat(files()).isEqualTo(before);
    }

    @Test
    void clustersMergeByNameOrByHavingNoCardInCommon() throws IOException {
        for (int round = 0; round < 2; round++) {
            LedgerFiles.write(threeDays.meter(0, DAY), folder);
            LedgerFiles.write(
                    new Scrapes().add("UUID=GPU-2 pod=b", -10, DAY + 10).meter(0, DAY), folder);
            LedgerFiles.write(
                    new Scrapes()
                            .add("UUID=GPU-3 pod=c", -10, DAY + 10)
                            .meter(0, DAY)
                            .withCluster("../EU west"),
                    folder);
        }

        Ledger ledger = LedgerFiles.read(minutes(0, DAY), folder);

        assertThat(files()).containsOnlyKeys("2026-09-01.ledger", "2026-09-01.%2E%2E%2F%45%55%20west.ledger");
        assertThat(ledger.usage().allocated()).isEqualTo(GpuTime.ofHours(72));
        assertThat(ledger.where("cluster", "../EU west").usage().allocated()).isEqualTo(GpuTime.ofHours(24));
    }

    @Test
    void oneCardOrJobUnderTwoNamesIsRefused() {
        Ledger day = new Scrapes().add("hpc_job=7", -10, 70).meter(0, 60);
        Ledger jobs = Meter.standard()
                .read(Sacct.parse("JobID|Start|End|AllocTRES\n7|2026-09-01|2026-09-02|gres/gpu=1"), minutes(0, 60));

        assertThatThrownBy(() -> day.merge(day.withCluster("prod"))).hasMessageContainingAll("twice", "GPU-1");
        assertThatThrownBy(() -> day.merge(jobs)).hasMessageContainingAll("twice", "job 7");
        assertThat(day.withCluster("east")
                        .merge(jobs.withCluster("west"))
                        .usage()
                        .allocated())
                .isEqualTo(GpuTime.ofHours(2));
        Ledger moment = new KubeScrapes().node("n", "gpu=1", "").meter(0, 1);
        assertThatThrownBy(() -> moment.merge(moment.withCluster("prod")))
                .hasMessageContainingAll("twice", "the node n");
    }

    @Test
    void aMixedFleetKnowsItsCapacityOnlyWhereEachSourceDoes() {
        Ledger jobs = Meter.standard()
                .read(
                        Sacct.parse("Cluster|JobID|Start|End|AllocTRES\nhpc|7|2026-09-01|2026-09-02|gres/gpu=2"),
                        minutes(0, 2 * DAY));
        LedgerFiles.write(threeDays.meter(0, 2 * DAY).merge(jobs), folder);

        Ledger ledger = LedgerFiles.read(minutes(0, 2 * DAY), folder);

        assertThat(ledger.usage().allocated()).isEqualTo(GpuTime.ofHours(96));
        assertThat(ledger.by("day").values())
                .hasSize(2)
                .allSatisfy(day -> assertThat(day.capacity()).isEmpty());
        assertThat(ledger.where("cluster", "").usage().capacity()).contains(GpuTime.ofHours(48));
    }

    @Test
    void aMissingDayIsAnErrorUnlessAllowedAlsoIfOnlyOneClusterLacksIt() throws IOException {
        LedgerFiles.write(threeDays.meter(0, 3 * DAY).withCluster("a"), folder);
        LedgerFiles.write(
                new Scrapes()
                        .add("UUID=GPU-2", -10, 3 * DAY + 10)
                        .meter(0, 3 * DAY)
                        .withCluster("b"),
                folder);
        Files.delete(folder.resolve("2026-09-02.b.ledger"));

        for (Window window : List.of(minutes(0, 3 * DAY), minutes(DAY, 2 * DAY))) {
            assertThatThrownBy(() -> LedgerFiles.read(window, folder))
                    .isInstanceOf(SourceException.class)
                    .hasMessageContaining("the cluster b has nothing for 2026-09-02 to 2026-09-03");
        }
        assertThatThrownBy(() -> LedgerFiles.read(minutes(-DAY, DAY), folder))
                .hasMessageContaining("nothing is there for 2026-08-31");
        assertThat(codes(LedgerFiles.readAvailable(minutes(0, 3 * DAY), folder)))
                .containsExactly(Finding.Code.PARTIAL_SOURCE);
    }

    @Test
    void timeThatASourceLackedIsNotSavedAsIdle() {
        LedgerFiles.write(
                Meter.builder()
                        .allowPartial(true)
                        .build()
                        .read(new Scrapes().add("pod=a", 600, DAY + 10).samples, minutes(0, DAY)),
                folder);
        assertThatThrownBy(() -> LedgerFiles.read(minutes(0, DAY), folder)).isInstanceOf(SourceException.class);

        LedgerFiles.write(threeDays.meter(0, DAY), folder);

        assertThat(LedgerFiles.read(minutes(0, DAY), folder).findings()).isEmpty();
    }

    @Test
    void everyChangedByteAndEveryCutIsRefusedByName() throws IOException {
        Path file = LedgerFiles.write(threeDays.meter(0, 60), folder).get(0);
        byte[] whole = Files.readAllBytes(file);
        for (int at = 0; at < whole.length; at++) {
            byte[] changed = whole.clone();
            changed[at] ^= 1;
            for (byte[] damaged : List.of(changed, Arrays.copyOf(whole, at))) {
                Files.write(file, damaged);
                assertThatThrownBy(() -> LedgerFiles.read(minutes(0, 60), folder))
                        .hasMessageStartingWith(file.toString())
                        .hasMessageFindingMatch("damaged|newer ledger format");
            }
        }
        assertThatThrownBy(() -> LedgerFiles.write(threeDays.meter(0, 60), folder))
                .hasMessageContaining("damaged");
    }

    @Test
    void aNewerFormatIsRefusedByName() throws IOException {
        Path file = Files.writeString(folder.resolve("2026-09-01.ledger"), "gpuaas ledger 99\nanything");

        assertThatThrownBy(() -> LedgerFiles.read(minutes(0, 60), folder))
                .hasMessageContainingAll(file.toString(), "newer ledger format 99");
    }

    @Test
    void aNarrowedLedgerIsNotSaved() {
        assertThatThrownBy(() -> LedgerFiles.write(threeDays.meter(0, 60).where("pod", "a"), folder))
                .hasMessageContaining("narrowed by pod");
    }

    /** The file is never written again: every later release must read it as it is. */
    @Test
    void formatOneKeepsOpening() {
        Ledger ledger = LedgerFiles.read(minutes(0, 70), Path.of("src/test/resources/ledgers/format-1"));

        Ledger cards = ledger.where("cluster", "prod");
        assertThat(cards.usage().capacity()).contains(gpuMinutes(140));
        assertThat(cards.usage().unobserved()).contains(gpuMinutes(12));
        assertThat(cards.where("team", "søk")
                        .where("profile", "3g.40gb")
                        .usage()
                        .allocated())
                .isEqualTo(gpuMinutes(30));
        assertThat(cards.where("team", "søk").usage().estimated()).isEqualTo(gpuMinutes(9));
        assertThat(cards.where("pod", "b").holdings()).singleElement().satisfies(it -> {
            assertThat(it.card()).hasToString("GPU-2 on n");
            assertThat(it.utilization().orElseThrow()).isCloseTo(0.5 * 50 / 70, within(1e-12));
            assertThat(it.firstActivity()).contains(Scrapes.at(20));
        });
        assertThat(ledger.where("account", "physics").usage().allocated()).isEqualTo(gpuMinutes(4 * 70));
        assertThat(codes(ledger)).containsExactly(Finding.Code.SUSPENDED_JOBS, Finding.Code.SCRAPE_GAP);
    }
}
