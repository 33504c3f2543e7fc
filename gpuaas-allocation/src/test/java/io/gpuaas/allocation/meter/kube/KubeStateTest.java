package io.gpuaas.allocation.meter.kube;

import static io.gpuaas.allocation.meter.KubeScrapes.H100;
import static io.gpuaas.allocation.meter.Scrapes.codes;
import static io.gpuaas.allocation.meter.Scrapes.gpuMinutes;
import static io.gpuaas.allocation.meter.Scrapes.heldBy;
import static io.gpuaas.allocation.meter.Scrapes.minutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.OwnershipMap;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.allocation.meter.KubeScrapes;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.Scrapes;
import io.gpuaas.allocation.meter.Sources;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** kube-state-metrics with no exporter. */
class KubeStateTest {
    private final KubeScrapes kube = new KubeScrapes();

    @Test
    void aHamiPodWithAQuarterOfCoresAndMemoryHoldsAQuarter() {
        kube.node("n", "gpu=10", H100 + " gpu_count=1 gpu_memory=81920")
                .pod("a", "n", "gpu=1 gpucores=25 gpumem=20480", -5, 99);

        Usage usage = kube.meter(0, 60).usage();

        assertThat(usage.allocated()).isEqualTo(gpuMinutes(15));
        assertThat(usage.unallocated()).contains(gpuMinutes(45));
    }

    @ParameterizedTest
    @CsvSource({
        "gpu=1 gpucores=10 gpumem=40960, 30",
        "gpu=1 gpucores=75 gpumem_percentage=10, 45",
        "gpu=1 gpumem=8192, 6",
        "gpu=1 gpucores=100, 60",
        "gpu=2 gpucores=25 gpumem=1024, 30",
        "gpu=1, 60"
    })
    void aHamiPodHoldsTheLargerOfItsCoresAndMemory(String requests, double minutes) {
        kube.node("n", "gpu=20", H100 + " gpu_count=2 gpu_replicas=1 gpu_memory=81920")
                .pod("a", "n", requests, -5, 99)
                .pod("later", "n", "gpu=1 gpumem=1024", 600, 610);

        assertThat(kube.meter(0, 60).usage().allocated()).isEqualTo(gpuMinutes(minutes));
    }

    @ParameterizedTest
    @CsvSource({
        "gpu, gpu_product=Tesla-T4-SHARED gpu_count=1 gpu_replicas=12",
        "gpu, gpu_product=Tesla-T4-SHARED gpu_replicas=12",
        "gpu, gpu_product=Tesla-T4 gpu_count=1",
        "gpu_shared, gpu_product=Tesla-T4 gpu_count=1 gpu_replicas=12"
    })
    void fourOfTwelveReplicasAreAThirdOfOneCard(String resource, String labels) {
        kube.node("n", resource + "=12", labels);
        Stream.of("a", "b", "c", "d").forEach(pod -> kube.pod(pod, "n", resource + "=1", -5, 99));

        Ledger ledger = kube.meter(0, 60);

        assertThat(ledger.usage().capacity()).contains(gpuMinutes(60));
        assertThat(ledger.usage().allocated()).isEqualTo(gpuMinutes(20));
        assertThat(ledger.by("model").firstKey().get("model")).contains("Tesla-T4");
        assertThat(codes(ledger)).containsExactly(Finding.Code.NO_ACTIVITY);
    }

    @Test
    void aNodeThatMovesToHamiKeepsItsEarlierReplicas() {
        kube.node("n", "gpu=4", H100 + " gpu_count=1 gpu_replicas=4", -10, 100).pod("before", "n", "gpu=1", 0, 60, 70);
        kube.node("n", "gpu=10", H100 + " gpu_count=1 gpu_replicas=1", 100, 300)
                .pod("after", "n", "gpu=1 gpumem_percentage=50", 120, 180, 190);

        Ledger ledger = kube.meter(0, 200);

        assertThat(Stream.of("before", "after").map(pod -> heldBy(pod, ledger)))
                .containsExactly(gpuMinutes(15), gpuMinutes(30));
    }

    @Test
    void labelsThatGoForAWhileStillCount() {
        String labels = H100 + " gpu_count=1 gpu_replicas=4";
        kube.node("n", "gpu=4", labels, -10, 20).node("n", "gpu=4", "", 20, 40).node("n", "gpu=4", labels, 40, 99);
        kube.add("kube_node_labels", "node=n label_zone=a", 20, 40, minute -> 1).pod("a", "n", "gpu=1", -5, 99);

        assertThat(kube.meter(0, 60).usage().allocated()).isEqualTo(gpuMinutes(15));
    }

    @Test
    void aNodeThatIsNotListedHasLeftUnlessItsPodsOutlastThat() {
        kube.node("cpu", "", "").pod("a", "sharded", "gpu=1", -5, 20).pod("a", "sharded", "gpu=1", 40, 99);
        Stream.of("spot", "sharded")
                .forEach(node -> kube.node(node, "gpu=2", H100, -10, 20).node(node, "gpu=2", H100, 40, 99));

        Ledger ledger = kube.meter(0, 60);

        assertThat(ledger.where("node", "spot").usage().capacity()).contains(gpuMinutes(80));
        assertThat(ledger.where("node", "sharded").usage().unobserved()).contains(gpuMinutes(20));
        assertThat(ledger.usage().estimated()).isEqualTo(gpuMinutes(20));
        assertThat(codes(ledger)).contains(Finding.Code.LIFECYCLE_GAP);
    }

    @Test
    void thirteenReplicasFillACardExactly() {
        kube.node("n", "gpu=13", H100 + " gpu_count=1 gpu_replicas=13");
        IntStream.range(0, 13).forEach(pod -> kube.pod("p" + pod, "n", "gpu=1", -5, 99));

        assertThat(kube.meter(0, 60).usage().allocated()).isEqualTo(gpuMinutes(60));
        assertThat(codes(kube.meter(0, 60))).doesNotContain(Finding.Code.OVERSOLD);
    }

    @Test
    void replicasOfAnUnknownNumberOfCardsAreRefused() {
        kube.node("n", "gpu=12", "gpu_product=Tesla-T4-SHARED").pod("a", "n", "gpu=1", -5, 99);

        assertThatThrownBy(() -> kube.meter(0, 60)).hasMessageContaining("--metric-labels-allowlist");
    }

    @ParameterizedTest
    @CsvSource({
        "gpu=14, gpu_product=NVIDIA-A100-SXM4-40GB-MIG-1g.5gb gpu_count=14, gpu=1, 2, 1",
        "gpu=4, gpu_product=NVIDIA-A100-SXM4-40GB-MIG-3g.20gb gpu_count=4, gpu=1, 2, 3",
        "gpu=8, gpu_product=NVIDIA-A100-SXM4-40GB-MIG-1g.10gb gpu_count=8, gpu=2, 2, 2",
        "gpu=28, gpu_product=NVIDIA-A100-SXM4-40GB-MIG-1g.5gb-SHARED gpu_count=7 gpu_replicas=4, gpu=2, 1, 0.5",
        "gpu=1 mig_1g_5gb=3 mig_2g_10gb=2, gpu_product=NVIDIA-A100-SXM4-40GB gpu_count=2 gpu_replicas=1, mig_2g_10gb=2, 2, 4",
        "gpu=1 mig_1g_5gb=3 mig_2g_10gb=2, gpu_product=NVIDIA-A100-SXM4-40GB gpu_count=2 gpu_replicas=1, gpu=1 mig_1g_5gb=1, 2, 8",
        "mig_1g_5gb_shared=14, gpu_product=NVIDIA-A100-SXM4-40GB gpu_count=1 mig_1g_5gb_replicas=2, mig_1g_5gb_shared=1, 1, 0.5"
    })
    void migInstancesAreSeventhsOfPhysicalCards(
            String resources, String labels, String requests, int cards, double sevenths) {
        kube.node("n", resources, labels).pod("a", "n", requests, -5, 99);

        Usage usage = kube.meter(0, 70).usage();

        assertThat(usage.capacity()).contains(gpuMinutes(70 * cards));
        assertThat(usage.allocated()).isEqualTo(gpuMinutes(10 * sevenths));
    }

    @Test
    void aBoundPodHoldsWhilePendingAndAnUnboundOrFinishedOneDoesNot() {
        kube.node("n", "gpu=8", H100 + " gpu_count=8")
                .pod("pending", "n", "gpu=8", 0, 120)
                .add("kube_pod_status_phase", KubeScrapes.id("pending") + " phase=Pending", 0, 120, minute -> 1)
                .pod("unbound", "", "gpu=8", -10, 700)
                .pod("finished", "n", "gpu=8", -9, -2, 700);

        Ledger ledger = kube.meter(0, 300);

        assertThat(heldBy("pending", ledger))
                .isEqualTo(GpuTime.ofHours(16))
                .isEqualTo(ledger.usage().allocated());
        assertThat(ledger.holdings().map(Holding::count)).containsExactly(8);
    }

    @ParameterizedTest
    @CsvSource({"a/first, a/second", "a/, a/"})
    void oneNameForTwoPodsIsNotBilledBetweenThem(String first, String second) {
        kube.node("n", "gpu=1", H100 + " gpu_count=1")
                .pod(first, "n", "gpu=1", 0, 300)
                .pod(second, "n", "gpu=1", 420, 600);

        assertThat(kube.meter(0, 600).usage().allocated()).isEqualTo(GpuTime.ofHours(8));
    }

    @Test
    void aPodThatNoScrapeSawRunningIsBilledByItsOwnTimes() {
        kube.node("n", "gpu=8", H100 + " gpu_count=8").pod("short", "n", "gpu=2", 10.25, 10.75, 15);

        assertThat(kube.meter(0, 60).usage().allocated()).isEqualTo(gpuMinutes(1));
    }

    @Test
    void aPodOnANodeThatReportsNoGpusIsAFindingAndNothingIsNegative() {
        kube.node("plugin-down", "gpu=0", H100).pod("a", "plugin-down", "gpu=2", -5, 99);
        kube.node("cpu", "", "").pod("b", "cpu", "gpu=1", -5, 99);

        Ledger ledger = kube.meter(0, 60);

        assertThat(heldBy("a", ledger))
                .isEqualTo(GpuTime.ofHours(2))
                .isEqualTo(ledger.usage().capacity().orElseThrow());
        assertThat(ledger.usage().unallocated()).contains(GpuTime.ZERO);
        assertThat(ledger.findings())
                .filteredOn(finding -> finding.code() == Finding.Code.NODE_WITHOUT_GPUS)
                .singleElement()
                .asString()
                .contains("2 nodes", "counts as capacity", "not billed");
    }

    @Test
    void podsKeepTheirShareWhileTheDevicePluginRestarts() {
        kube.node("n", "gpu=4", H100 + " gpu_count=1", -10, 20).node("n", "gpu=0", H100 + " gpu_count=1", 20, 40);
        kube.node("n", "gpu=4", H100 + " gpu_count=1", 40, 99).pod("a", "n", "gpu=1", -5, 99);

        assertThat(kube.meter(0, 60).usage().allocated()).isEqualTo(gpuMinutes(15));
        assertThat(kube.meter(0, 60).usage().capacity()).contains(gpuMinutes(60));
    }

    @ParameterizedTest
    @CsvSource({"4, 0, 4", "1, 0, 2", "1, 1, 3", "4, 1, 4"})
    void initContainersAndSidecarsCountAsTheSchedulerCountsThem(int init, int sidecar, int cards) {
        String series = KubeScrapes.id("a") + " node=n resource=nvidia_com_gpu container=";
        kube.node("n", "gpu=8", H100 + " gpu_count=8")
                .pod("a", "n", "gpu=2", -5, 99)
                .add("kube_pod_init_container_resource_requests", series + "load", -5, 99, minute -> init)
                .add("kube_pod_init_container_resource_requests", series + "proxy", -5, 99, minute -> sidecar)
                .add(
                        "kube_pod_init_container_info",
                        KubeScrapes.id("a") + " container=proxy restart_policy=Always",
                        -5,
                        99,
                        minute -> 1);

        assertThat(kube.meter(0, 60).usage().allocated()).isEqualTo(GpuTime.ofHours(cards));
    }

    @Test
    void copiesCountOnceAndATargetsNodeIsNotThePods() {
        kube.copies = own -> Stream.of("0", "1")
                .map(replica -> own.with("exported_node", own.getOrEmpty("node"))
                        .with("node", "n")
                        .with("exported_namespace", own.getOrEmpty("namespace"))
                        .with("namespace", "monitoring")
                        .with("exported_pod", own.getOrEmpty("pod"))
                        .with("pod", "ksm-" + replica)
                        .with("job", "ksm"))
                .toList();
        kube.node("n", "gpu=8", H100 + " gpu_count=8")
                .pod("a", "n", "gpu=2", -5, 30, 99)
                .pod("unbound", "", "gpu=4", -5, 99);

        Ledger ledger = kube.meter(0, 60);

        assertThat(ledger.by("namespace", "pod")).hasToString("{namespace=ns, pod=a=" + ledger.usage() + "}");
        assertThat(ledger.usage().allocated()).isEqualTo(GpuTime.ofHours(1));
        assertThat(ledger.usage().capacity()).contains(GpuTime.ofHours(8));
    }

    @Test
    void inAGapAPodThatOutlivesItIsEstimatedAndTheRestIsUnobserved() {
        kube.isUp = minute -> minute < 20 || minute >= 50;
        kube.node("n", "gpu=4", H100 + " gpu_count=4")
                .pod("stays", "n", "gpu=1", -5, 99)
                .pod("vanishes", "n", "gpu=1", -5, 40)
                .pod("finishes", "n", "gpu=1", 25, 35, 99);

        Ledger ledger = kube.meter(0, 60);

        assertThat(Stream.of("stays", "vanishes", "finishes").map(pod -> heldBy(pod, ledger)))
                .containsExactly(gpuMinutes(60), gpuMinutes(20), gpuMinutes(10));
        assertThat(ledger.usage().estimated()).isEqualTo(gpuMinutes(30 + 10));
        assertThat(ledger.usage().unobserved()).contains(gpuMinutes(4 * 30 - 40));
        assertThat(codes(ledger)).contains(Finding.Code.LIFECYCLE_GAP);
    }

    @Test
    void aPodThatWasDeletedBetweenScrapesGivesWayToTheNext() {
        kube.node("n", "gpu=1", H100 + " gpu_count=1")
                .pod("a", "n", "gpu=1", 0, 30.25)
                .pod("b", "n", "gpu=1", 30.5, 99);

        Ledger ledger = kube.meter(0, 60);

        assertThat(heldBy("b", ledger)).isEqualTo(gpuMinutes(29.5));
        assertThat(codes(ledger)).doesNotContain(Finding.Code.OVERSOLD);
    }

    @Test
    void ownersComeFromPodsThenNamespacesThenTheMapEachAsItWasThen() {
        kube.node("n", "gpu=4", H100 + " gpu_count=4")
                .pod("labelled", "n", "gpu=1", -5, 99)
                .podLabels("labelled", "team=ads", -5, 10)
                .podLabels("labelled", "team=maps", 10, 99)
                .pod("bare", "n", "gpu=1", -5, 99)
                .add("kube_namespace_labels", "namespace=ns label_team=search", -10, 15, minute -> 1)
                .add("kube_namespace_labels", "namespace=ns label_cost_center=7", 15, 99, minute -> 1);
        OwnershipMap map = OwnershipMap.parse("namespace,team,from\nns,old,\nns,new,2026-09-01T00:40");

        Ledger ledger = kube.meter(0, 60).withOwners(map);

        assertThat(Stream.of("ads", "maps", "search", "old", "new")
                        .map(team -> ledger.where("team", team).usage().allocated()))
                .containsExactly(gpuMinutes(10), gpuMinutes(50), gpuMinutes(15), gpuMinutes(25), gpuMinutes(20));
        assertThat(ledger.where("costCenter", "7").usage().allocated()).isEqualTo(gpuMinutes(2 * 45));
    }

    @Test
    void queuesOfOneNameInTwoNamespacesStayApart() {
        kube.node("n", "gpu=4", H100 + " gpu_count=4");
        for (String namespace : List.of("east", "west")) {
            kube.copies = own -> List.of(own.with("namespace", namespace));
            kube.pod("a", "n", "gpu=1", -5, 99).podLabels("a", "kueue_x_k8s_io_local_queue_name=batch", -5, 99);
        }

        assertThat(kube.meter(0, 60).by("queue").keySet())
                .map(Key::toString)
                .containsExactly("queue=east/batch", "queue=west/batch");
    }

    @Test
    void aWindowThatItDoesNotReachIsAnErrorAndAnOpenGapIsProvisional() {
        KubeScrapes recent = new KubeScrapes(new Scrapes(61), 0, 58).node("n", "gpu=1", H100 + " gpu_count=1");

        assertThat(recent.meter(0, 60).isProvisional()).isTrue();
        assertThat(recent.meter(0, 60).usage().unobserved()).contains(gpuMinutes(2));
        assertThat(recent.meter(0, 50).isProvisional()).isFalse();
        assertThatThrownBy(() -> recent.meter(-30, 50))
                .isInstanceOf(SourceException.class)
                .hasMessageContaining("begin only at");
    }

    @Test
    void aResourceThatCannotBeSizedIsAFindingAndStopsNoBill() {
        kube.node("n", "gpu=2", H100 + " gpu_count=2")
                .pod("odd", "n", "mig_9g_1gb=1 vgpu=1", -5, 99)
                .pod("a", "n", "gpu=1", -5, 99);

        Ledger ledger = kube.meter(0, 60);

        assertThat(ledger.usage().allocated()).isEqualTo(GpuTime.ofHours(1));
        assertThat(ledger.findings().toString()).contains("NOT_BOOKED", "9g.1gb", "nvidia.com/vgpu", "ns/odd");
    }

    @Test
    void withNoPhasesItIsNotUsed() {
        Scrapes bare = new Scrapes().add("pod=a", 0, 61);
        bare.samples.add(
                "kube_pod_container_resource_requests",
                Labels.of("resource", KubeScrapes.GPU, "node", "n"),
                Scrapes.at(1),
                1);

        assertThat(codes(Meter.standard().read(bare.samples, minutes(0, 60))))
                .containsExactly(Finding.Code.LIFECYCLES_UNUSED);
    }

    @Test
    void aPodSeenTwiceAroundAMissedScrapeIsHeldForOneMoreInterval() {
        KubeScrapes missing = new KubeScrapes();
        missing.isUp = minute -> minute != 11;
        missing.node("n", "gpu=1", KubeScrapes.H100 + " gpu_count=1")
                .pod("long", "n", "gpu=1", 20, 99)
                .pod("a", "n", "gpu=1", 10, 13);

        assertThat(Scrapes.heldBy("a", missing.meter(0, 60))).isEqualTo(Scrapes.gpuMinutes(3));
    }

    @Test
    void theSeriesOfPodsWithoutGpusAreNotRead() {
        kube.node("n", "gpu=1", H100 + " gpu_count=1")
                .pod("train", "n", "gpu=1", 0, 30, 40)
                .podLabels("train", "team=a", 0, 40)
                .pod("web", "n", "", 0, 30, 40)
                .podLabels("web", "team=b", 0, 40);
        Set<String> sent = new TreeSet<>();
        SampleSource watched = Sources.altering(kube.dcgm.samples, sink -> (labels, times, values, count) -> {
            sent.add(labels.getOrEmpty("pod"));
            sink.accept(labels, times, values, count);
        });

        Ledger ledger = Meter.standard().read(watched, Window.of(Scrapes.at(0), Scrapes.at(60)));

        assertThat(ledger.where("team", "a").usage().allocated()).isEqualTo(gpuMinutes(30));
        assertThat(sent).containsExactly("", "train");
    }

    @Test
    void aMetricThatAloneHasItsPodLabelRenamedIsStillFound() {
        kube.copies = labels -> List.of(
                labels.get("phase") == null
                        ? labels
                        : labels.with("exported_pod", labels.getOrEmpty("pod")).with("pod", "kube-state-metrics-0"));
        kube.node("n", "gpu=1", H100 + " gpu_count=1").pod("train", "n", "gpu=1", 0, 30, 50);

        assertThat(kube.meter(0, 60).usage().allocated()).isEqualTo(gpuMinutes(30));
    }

    @ParameterizedTest
    @CsvSource({"0, 400", "400, 0"})
    void aNameWithNoUidMayHoldAFractionOnceAndACardAnotherTime(int fraction, int card) {
        kube.copies = labels -> List.of(labels.with("uid", ""));
        kube.node("n", "gpu=1", H100 + " gpu_count=1")
                .pod("nb", "n", "gpu=1", card, card + 100)
                .pod("nb", "n", "", fraction, fraction + 100)
                .add("kube_pod_info", "namespace=ns pod=nb node=n", card, card + 100, minute -> 1)
                .add("kube_pod_info", "namespace=ns pod=nb node=n", fraction, fraction + 100, minute -> 1)
                .add(
                        "kube_pod_annotations",
                        "namespace=ns pod=nb annotation_gpu_fraction=0.5",
                        fraction,
                        fraction + 100,
                        minute -> 1);

        assertThat(kube.meter(0, 600).usage().allocated()).isEqualTo(gpuMinutes(150));
    }

    @Test
    void clustersThatSharePodNamesAreEachReadOnce() {
        kube.copies = labels -> Stream.of("a", "b", "c")
                .map(name -> labels.with("cluster", name))
                .toList();
        kube.node("n", "gpu=1", H100 + " gpu_count=1").pod("vllm", "n", "gpu=1", 0, 30, 40);
        List<String> sent = new ArrayList<>();
        SampleSource watched = Sources.altering(kube.dcgm.samples, sink -> (labels, times, values, count) -> {
            if (labels.getOrEmpty("phase").equals("Succeeded")) {
                sent.add(labels.getOrEmpty("cluster"));
            }
            sink.accept(labels, times, values, count);
        });

        Ledger ledger = Meter.standard().read(watched, Window.of(Scrapes.at(0), Scrapes.at(60)));

        assertThat(ledger.usage().allocated()).isEqualTo(gpuMinutes(90));
        assertThat(sent).containsExactly("a", "b", "c");
    }
}
