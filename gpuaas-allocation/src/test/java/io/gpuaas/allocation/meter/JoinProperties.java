package io.gpuaas.allocation.meter;

import static io.gpuaas.allocation.meter.Scrapes.gpuMinutes;
import static io.gpuaas.allocation.meter.Scrapes.minutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** A seeded node of time-sliced or whole cards, whose pods come and go between scrapes, around a midnight. */
class JoinProperties {
    private static final int CARDS = 3;
    private static final int EDGE = 90;

    private static final class Fleet {
        final KubeScrapes kube = new KubeScrapes(new Scrapes(), -2 * EDGE, 2 * EDGE);
        final Map<String, GpuTime> truth = new TreeMap<>();

        Fleet(long seed, boolean hasOutages) {
            Random random = new Random(seed);
            int replicas = random.nextBoolean() ? 1 : 4;
            int kubeDown = random.nextInt(2 * EDGE) - EDGE;
            int dcgmDown = random.nextInt(2 * EDGE) - EDGE;
            kube.isUp = minute -> !hasOutages || minute < kubeDown || minute > kubeDown + 20;
            kube.node(
                    "n",
                    "gpu=" + CARDS * replicas,
                    random.nextBoolean() ? "" : "gpu_count=" + CARDS + " gpu_replicas=" + replicas);
            for (int card = 0; card < CARDS; card++) {
                Map<Integer, String> named = new HashMap<>();
                for (int replica = 0; replica < replicas; replica++) {
                    for (double bound = -EDGE - 30.0; bound < EDGE + 30; ) {
                        double finished = bound + 0.25 * (1 + random.nextInt(random.nextBoolean() ? 8 : 200));
                        String pod = "p" + truth.size();
                        kube.pod(pod, "n", "gpu=1", bound, finished, finished + 30);
                        truth.put(
                                pod,
                                gpuMinutes(Math.max(0, Math.min(EDGE, finished) - Math.max(-EDGE, bound)) / replicas));
                        for (int minute = (int) Math.ceil(bound) + random.nextInt(3); minute < finished; minute++) {
                            named.put(minute, pod + " team=t" + pod.length());
                        }
                        bound = finished + 0.25 * random.nextInt(40);
                    }
                }
                for (int minute = -2 * EDGE; minute < 2 * EDGE; minute++) {
                    if (!hasOutages || minute < dcgmDown || minute > dcgmDown + 20) {
                        kube.card(
                                card,
                                named.getOrDefault(minute, ""),
                                minute,
                                minute + 1,
                                named.containsKey(minute) ? random.nextDouble() : 0);
                    }
                }
            }
        }
    }

    @Property(tries = 25, seed = "41")
    void eachPodHoldsExactlyFromItsBindingToItsEndAndTheBooksBalance(@ForAll long seed, @ForAll boolean hasOutages) {
        Fleet fleet = new Fleet(seed, hasOutages);

        Ledger ledger = fleet.kube.meter(-EDGE, EDGE);

        fleet.truth.forEach(
                (pod, held) -> assertThat(Scrapes.heldBy(pod, ledger)).as(pod).isEqualTo(held));
        assertThat(ledger.overTime(Duration.ofSeconds(15)).values())
                .allSatisfy(it -> assertThat(it.capacity()).contains(gpuMinutes(0.25 * CARDS)));
        assertThat(Scrapes.codes(ledger)).doesNotContain(Finding.Code.OVERSOLD);
    }

    @Property(tries = 15, seed = "42")
    void noFigureDependsOnWhereWindowsOrReadsAreCut(@ForAll long seed, @ForAll @IntRange(min = -80, max = 80) int cut) {
        Fleet fleet = new Fleet(seed, true);
        SampleSource jumbled = Sources.jumbling(fleet.kube.dcgm.samples, seed);
        Meter sliced = Meter.builder().slice(Duration.ofMinutes(47)).build();

        Ledger whole = fleet.kube.meter(-EDGE, EDGE);
        Ledger halves =
                sliced.read(jumbled, minutes(-EDGE, cut + 0.1)).merge(sliced.read(jumbled, minutes(cut + 0.1, EDGE)));

        assertThat(halves.by("pod", "team", "card")).isEqualTo(whole.by("pod", "team", "card"));
        assertThat(halves.merge(whole).by("card")).isEqualTo(whole.by("card"));
    }

    @Property(tries = 10, seed = "43")
    void savedDaysGiveTheSameHoldingsAndFindings(@ForAll long seed) throws IOException {
        Ledger metered = new Fleet(seed, true).kube.meter(-EDGE, EDGE);
        Path folder = Files.createTempDirectory(Path.of("target"), "ledgers");

        assertThat(LedgerFiles.write(metered, folder)).hasSize(2);
        Ledger read = LedgerFiles.read(metered.window(), folder);

        assertThat(read.holdings())
                .containsExactlyInAnyOrderElementsOf(metered.holdings().toList());
        assertThat(read.by("card", "hour")).isEqualTo(metered.by("card", "hour"));
        assertThat(read.findings()).isEqualTo(metered.findings());
        assertThat(LedgerFiles.write(read, folder)).isEmpty();
    }
}
