package io.gpuaas.allocation.meter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Slurm counts a MIG instance or a partition as one GPU, and records its type only if the site asks for that. */
class SlurmDevicesTest {
    private final KubeScrapes store = new KubeScrapes(new Scrapes(), -10, 80);
    private final StringBuilder jobs =
            new StringBuilder("JobID|JobIDRaw|Account|State|Start|End|ElapsedRaw|Suspended|AllocTRES|NodeList\n");

    private void job(int id, int from, int to, String tres, String nodes) {
        jobs.append("%d|%1$d|j%1$d|COMPLETED|%d|%d|%d|00:00:00|%s|%s\n"
                .formatted(
                        id,
                        Scrapes.at(from).getEpochSecond(),
                        Scrapes.at(to).getEpochSecond(),
                        60 * (to - from),
                        tres,
                        nodes));
    }

    /** A card whose devices are such as {@code 7g 3g:1}: a size, where 7g is the whole card, and any job that the exporter names. */
    private void card(String node, int number, String devices, int from, int to) {
        int id = 0;
        for (String device : devices.split(" ", -1)) {
            String profile = Map.of("7g", "", "3g", "3g.40gb", "1g", "1g.10gb").get(device.substring(0, 2));
            String labels = "Hostname=" + node + " UUID=GPU-" + node + number + " modelName=A100-SXM4-80GB"
                    + (profile.isEmpty() ? "" : " GPU_I_PROFILE=" + profile + " GPU_I_ID=" + ++id)
                    + (device.length() > 2 ? " hpc_job=" + device.substring(3) : "");
            store.add("DCGM_FI_PROF_SM_ACTIVE", labels, from, to, minute -> 0.5);
        }
    }

    private void card(String node, int number, String devices) {
        card(node, number, devices, -10, 80);
    }

    private Ledger meter() {
        return Meter.standard()
                .read(store.dcgm.samples, Sacct.parse(jobs.toString()), Window.of(Scrapes.at(0), Scrapes.at(60)));
    }

    private void assertHeld(int job, double hours) {
        assertThat(meter().where("account", "j" + job)
                        .usage()
                        .allocated()
                        .hours()
                        .doubleValue())
                .isCloseTo(hours, within(1e-6));
    }

    /** Each node has two cards. The exporter names no job. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    cpx cpx | gres/gpu=4                       | n1     | 0.5  | 0
    cpx cpx | gres/gpu=4,gres/gpu:mi300x=4     | n1     | 0.5  | 0
    cpx cpx | gres/gpu=24                      | n[1-2] | 3    | 0
    spx spx | gres/gpu=3                       | n[1-2] | 3    | 0
    spx cpx | gres/gpu=1                       | n1     | 0    | 2
    spx cpx | gres/gpu=3                       | n[1-2] | 0    | 4
    spx cpx | gres/gpu=1,gres/gpu:mi300x=1     | n1     | 1    | 0
    spx cpx | gres/gpu=2,gres/gpu:mi300x_cpx=2 | n1     | 0.25 | 0
    """)
    void aJobsGpusAreTheDevicesThatItsNodesHave(String modes, String tres, String nodes, double held, int unobserved) {
        for (String node : List.of("n1", "n2")) {
            int id = 0;
            for (String mode : modes.split(" ", -1)) {
                String card = "hostname=" + node + " card_series=MI300X gpu_compute_partition_type=" + mode
                        + " serial_number=" + node + id;
                for (int i = 0; i < (mode.equals("cpx") ? 8 : 1); i++) {
                    store.add(
                            mode.equals("cpx") ? "gpu_gfx_busy_instantaneous" : "gpu_gfx_activity",
                            card + " gpu_id=" + id++,
                            -10,
                            80,
                            minute -> 0);
                }
            }
        }
        job(1, 0, 60, tres, nodes);

        assertHeld(1, held);
        assertThat(meter().usage().capacity()).contains(GpuTime.ofHours(4));
        assertThat(meter().usage().unobserved()).contains(GpuTime.ofHours(unobserved));
    }

    @Test
    void aNamedJobHasItsInstancesOnOneNodeAndItsCardOnAnother() {
        card("n1", 0, "1g:1 ".repeat(7).strip());
        card("n2", 0, "7g:1");
        card("n2", 1, "7g");
        job(1, 0, 60, "gres/gpu=8", "n[1-2]");

        assertHeld(1, 2);
    }

    @Test
    void aJobTakesTheInstancesThatAnotherLeaves() {
        card("n1", 0, "1g ".repeat(7).strip());
        card("n2", 0, "1g ".repeat(7).strip());
        job(1, 0, 60, "gres/gpu=6", "n1");
        job(2, 0, 60, "gres/gpu=8", "n[1-2]");

        assertHeld(1, 6.0 / 7);
        assertHeld(2, 8.0 / 7);
    }

    @Test
    void wholeCardsAreNotSpreadOntoADividedOne() {
        card("n1", 0, "1g ".repeat(7).strip());
        card("n1", 1, "7g");
        IntStream.range(0, 4).forEach(card -> card("n2", card, "7g"));
        job(1, 0, 60, "gres/gpu=5,gres/gpu:a100=5", "n[1-2]");

        assertHeld(1, 5);
    }

    /** The cards of each node are parted by a slash. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    1g 1g       | 7g/7g       | gres/gpu=2,gres/gpu:a100=1,gres/gpu:1g.10gb=1 | 8  | false
    1g 1g       | 7g/7g       | gres/gpu=4,gres/gpu:a100=2,gres/gpu:1g.10gb=2 | 16 | false
    1g:1 1g     | 7g:1/7g     | gres/gpu=2,gres/gpu:a100=1,gres/gpu:1g.10gb=1 | 8  | false
    1g:1/7g:1   | 7g          | gres/gpu=2,gres/gpu:a100=1,gres/gpu:1g.10gb=1 | 8  | false
    7g/7g       | 7g/7g       | gres/gpu=4,gres/gpu:3g.40gb=4                 | 12 | false
    7g:1/1g 1g  | 7g/7g/7g    | gres/gpu=3                                    | 21 | false
    1g 1g       | 7g/7g       | gres/gpu=4                                    | 16 | false
    7g:1/1g 1g  | 7g:1/7g     | gres/gpu=3                                    | 14 | true
    """)
    void aJobOnTwoNodesPaysForEachGpuOrIsInDoubt(
            String first, String second, String tres, int sevenths, boolean isInDoubt) {
        int number = 0;
        for (String devices : first.split("/", -1)) {
            card("n1", number++, devices);
        }
        for (String devices : second.split("/", -1)) {
            card("n2", number++, devices);
        }
        job(1, 0, 60, tres, "n[1-2]");

        assertHeld(1, sevenths / 7.0);
        assertThat(meter().findings().stream().anyMatch(it -> it.code() == Finding.Code.NOT_BOOKED))
                .isEqualTo(isInDoubt);
    }

    @Test
    void eachTypeOfAJobIsOnANodeOfThatModel() {
        for (int card = 0; card < 4; card++) {
            store.add("DCGM_FI_PROF_SM_ACTIVE", "Hostname=n1 modelName=H100 UUID=GPU-" + card, -10, 80, minute -> 0.5);
            card("n2", card, "7g");
        }
        job(1, 0, 60, "gres/gpu=4,gres/gpu:a100=3,gres/gpu:h100=1", "n[1-2]");

        assertThat(meter().where("model", "H100").usage().allocated()).isEqualTo(GpuTime.ofHours(1));
        assertHeld(1, 4);
    }

    @Test
    void aCardThatWasReplacedSizesNoLaterJob() {
        card("n1", 0, "1g 1g", -10, 5);
        card("n1", 1, "7g", 10, 80);
        job(1, 30, 60, "gres/gpu=1", "n1");

        assertHeld(1, 0.5);
    }

    @ParameterizedTest
    @CsvSource({"1g 1g, 1g 1g, 1", "7g, 7g, 7", "7g, 1g 1g, 0"})
    void aJobInAnOutageHasTheSizeThatItsNodeShowsOnBothSides(String before, String after, int sevenths) {
        card("n1", 0, before, -10, 10);
        card("n1", 0, after, 50, 80);
        card("n2", 0, "7g");
        job(1, 20, 40, "gres/gpu=1", "n1");

        assertHeld(1, sevenths / 7.0 / 3);
    }

    @Test
    void aNamedJobKeepsItsDifferentInstancesOnceItsExporterIsDown() {
        card("n1", 0, "3g:1 3g:1 1g:1", -10, 20);
        card("n2", 0, "7g");
        job(1, -10, 80, "gres/gpu=3", "n1");

        assertHeld(1, 1);
    }

    @Test
    void aLaterLayoutDoesNotPutEarlierTimeInDoubt() {
        card("n1", 0, "7g");
        card("n1", 1, "7g", -10, 30);
        card("n1", 1, "1g 1g", 30, 80);
        job(1, 0, 60, "gres/gpu=1", "n1");

        assertHeld(1, 0.5);
        assertThat(meter().findings()).anyMatch(it -> it.message().contains("AccountingStorageTRES"));
    }
}
