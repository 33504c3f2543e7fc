package io.gpuaas.allocation.meter.join;

import static io.gpuaas.allocation.meter.KubeScrapes.H100;
import static io.gpuaas.allocation.meter.Scrapes.SM;
import static io.gpuaas.allocation.meter.Scrapes.gpuMinutes;
import static io.gpuaas.allocation.meter.Scrapes.heldBy;
import static io.gpuaas.allocation.meter.Scrapes.inDoubt;
import static io.gpuaas.allocation.meter.Scrapes.minutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.allocation.meter.KubeScrapes;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.ResourceMap;
import io.gpuaas.allocation.meter.Scrapes;
import io.gpuaas.model.finding.Finding.Code;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.GpuTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parts of cards under each scheduler, as Prometheus shows them. The series are synthetic, after the schedulers' sources. */
class SchedulersTest {
    private static final String RESERVATION = "namespace=kai-resource-reservation pod=gpu-reservation-n-";

    private final KubeScrapes kube = new KubeScrapes();

    private void series(String metric, String labels, double value) {
        kube.add(metric, labels, -10, 99, minute -> value);
    }

    /** A pod that requests no GPU. */
    private void pod(String name, String labels, String annotations, double until) {
        String id = KubeScrapes.id(name);
        kube.add("kube_pod_info", id + " node=n", -10, until, minute -> 1);
        if (!labels.isEmpty()) {
            kube.podLabels(name, labels, -10, until);
        }
        if (!annotations.isEmpty()) {
            kube.add(
                    "kube_pod_annotations",
                    id + (" " + annotations).replace(" ", " annotation_"),
                    -10,
                    until,
                    minute -> 1);
        }
    }

    private void request(String pod, String resource, double amount) {
        series(
                "kube_pod_container_resource_requests",
                KubeScrapes.id(pod) + " container=main node=n resource=" + resource,
                amount);
    }

    private void reserve(int card, boolean showsGroup, double activity) {
        String id = RESERVATION + card + " uid=r" + card;
        series("kube_pod_container_resource_requests", id + " container=main node=n resource=nvidia_com_gpu", 1);
        if (showsGroup) {
            series("kube_pod_labels", id + " label_runai_gpu_group=g" + card, 1);
        }
        kube.dcgm.add(SM, "UUID=GPU-" + card + " Hostname=n " + RESERVATION + card, -10, 99, activity);
    }

    @Test
    void aFractionIsOnItsGroupsCardAndTheRestOfThatIsUnallocated() {
        kube.node("n", "gpu=2", H100 + " gpu_count=2 gpu_memory=81920");
        reserve(0, true, 0.2);
        reserve(1, true, 0.8);
        pod("a", "runai_gpu_group=g1 team=ads", "gpu_fraction=0.25", 30);
        pod("b", "runai_gpu_group_g0=g0 runai_gpu_group_g1=g1", "gpu_memory=40960 gpu_fraction_num_devices=2", 99);

        Ledger ledger = kube.meter(0, 60);

        assertThat(ledger.where("team", "ads").usage().allocated()).isEqualTo(gpuMinutes(7.5));
        assertThat(ledger.where("pod", "a").usage().utilization()).hasValue(0.8);
        assertThat(heldBy("b", ledger)).isEqualTo(gpuMinutes(60));
        assertThat(ledger.usage().unallocated()).contains(gpuMinutes(52.5));
        assertThat(ledger.findings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"false, ''", "true, runai_gpu_group=g0"})
    void aReservedCardWhoseFractionsAreNotExposedIsUnobserved(boolean showsGroup, String labels) {
        kube.node("n", "gpu=2", H100 + " gpu_count=2").card(1, "", -10, 99, 0);
        reserve(0, showsGroup, 0.5);
        pod("a", labels, "", 99);

        for (Ledger ledger : List.of(
                kube.meter(0, 60), Meter.builder().kubeState(false).build().read(kube.dcgm.samples, minutes(0, 60)))) {
            assertThat(ledger.usage().allocated()).isEqualTo(GpuTime.ZERO);
            assertThat(ledger.usage().unobserved()).contains(gpuMinutes(60));
            assertThat(ledger.usage().unallocated()).contains(gpuMinutes(60));
            assertThat(inDoubt(Code.NOT_BOOKED, ledger)).contains(gpuMinutes(60));
        }
    }

    @Test
    void aTenantsPodUnderAReservationsNameGetsNoFreeCard() {
        kube.node("n", "gpu=1", H100 + " gpu_count=1")
                .pod("gpu-reservation-mine", "n", "gpu=1", -5, 99)
                .podLabels("gpu-reservation-mine", "runai_gpu_group=x", -5, 99);
        kube.add(
                "kube_pod_annotations",
                KubeScrapes.id("other") + " annotation_gpu_fraction=0.5",
                600,
                610,
                minute -> 1);

        assertThat(inDoubt(Code.NOT_BOOKED, kube.meter(0, 60))).contains(gpuMinutes(60));
    }

    @Test
    void namesThatOnlyLookLikeASchedulersOrAGpusChangeNoBill() {
        kube.node("n", "gpu=2 cx7=8", H100 + " gpu_count=2 gpu_memory=81920")
                .pod("gpu-reservation-ads-0", "n", "gpu=1 cx7=1", -5, 99)
                .card(0, "gpu-reservation-ads-0", -10, 99, 0.5)
                .card(1, "", -10, 99, 0);
        pod("web", "", "gpu_memory=40000", 99);

        Ledger ledger = kube.meter(0, 60);

        assertThat(heldBy("gpu-reservation-ads-0", ledger)).isEqualTo(gpuMinutes(60));
        assertThat(ledger.usage().unallocated()).contains(gpuMinutes(60));
        assertThat(Scrapes.codes(ledger)).doesNotContain(Code.NOT_BOOKED);
    }

    /** The card's 24,576 MiB are 2,457 units of ten. */
    @ParameterizedTest
    @CsvSource({"memory, 819, 20", "memory_percentage, 25, 15", "cores, 30, 60"})
    void volcanosMemoryCountsInItsOwnUnit(String resource, int amount, double expected) {
        kube.node("n", "", H100 + " gpu_memory=24576").card(0, "", -10, 99, 0.5).card(1, "", -10, 99, 0.5);
        series("kube_node_status_capacity", "node=n resource=volcano_sh_vgpu_number", 20);
        series("kube_node_status_capacity", "node=n resource=volcano_sh_vgpu_memory", 2 * 2457);
        request("a", "volcano_sh_vgpu_number", 1);
        request("a", "volcano_sh_vgpu_" + resource, amount);

        Ledger ledger = kube.meter(0, 60);

        assertThat(heldBy("a", ledger)).isEqualTo(gpuMinutes(expected));
        assertThat(ledger.usage().unallocated()).contains(gpuMinutes(120 - expected));
    }

    private KubeScrapes hami() {
        return kube.node("n", "gpu=10", H100 + " gpu_count=1 gpu_memory=24576");
    }

    @Test
    void aMemoryFactorThatNothingShowsLeavesTheCardUnobservedUntilTheSiteGivesIt() {
        hami().pod("a", "n", "gpu=1 gpumem=6", -5, 99);
        Meter told = Meter.builder()
                .resources(ResourceMap.of("nvidia.com/gpumem", "1 GiB"))
                .build();

        assertThat(kube.meter(0, 60).usage().unobserved()).contains(gpuMinutes(60));
        assertThat(heldBy("a", told.read(kube.dcgm.samples, minutes(0, 60)))).isEqualTo(gpuMinutes(15));
    }

    @Test
    void hamisOwnSeriesShowWhatItGranted() {
        hami().pod("a", "n", "gpu=1 gpumem=6", -5, 99).pod("b", "n", "gpu=1", -5, 99);
        series(
                "hami_vgpu_memory_allocated_bytes",
                "namespace=hami exported_namespace=ns exported_pod=a device_uuid=GPU-0",
                6144L << 20);
        series("vGPUMemoryAllocated", "podnamespace=ns podname=b deviceuuid=GPU-0", 2048L << 20);
        series("vGPUCoreAllocated", "podnamespace=ns podname=b deviceuuid=GPU-0", 50);

        Ledger ledger = kube.meter(0, 60);

        assertThat(List.of(heldBy("a", ledger), heldBy("b", ledger))).containsExactly(gpuMinutes(15), gpuMinutes(30));
    }

    @Test
    void podsThatCannotAllHaveAWholeCardShowADefaultThatIsNotKnown() {
        hami().pod("a", "n", "gpu=1", -5, 99).pod("b", "n", "gpu=1", -5, 99).pod("later", "n", "gpumem=999", 600, 610);

        assertThat(inDoubt(Code.NOT_BOOKED, kube.meter(0, 60))).contains(gpuMinutes(60));
    }

    @Test
    void memoryOfACardOfUnknownSizeIsNotFree() {
        kube.node("n", "gpu=10", "gpu_product=Tesla-T4 gpu_count=1").pod("a", "n", "gpu=1 gpumem=4000", -5, 99);

        assertThat(kube.meter(0, 60).usage().unobserved()).contains(gpuMinutes(60));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            node_kubernetes_io_instance_type=g4dn.12xlarge,                                     16, 4, 15, Tesla T4
            node_kubernetes_io_instance_type=Standard_NC24ads_A100_v4,                          5,  1, 12, NVIDIA A100 80GB PCIe
            eks_amazonaws_com_instance_gpu_name=a100 eks_amazonaws_com_instance_gpu_count=8 eks_amazonaws_com_instance_gpu_memory=81920, 16, 8, 30, NVIDIA A100-SXM4-80GB
            karpenter_k8s_aws_instance_gpu_name=l4 karpenter_k8s_aws_instance_gpu_count=0 karpenter_k8s_aws_instance_gpu_memory=2861, 1, 1, 60, NVIDIA L4 2861MiB
            cloud_google_com_gke_accelerator=nvidia-l4 cloud_google_com_gke_max_shared_clients_per_gpu=3, 6, 2, 20, nvidia-l4
            nvidia_com_gpu_product=T4 nvidia_com_gpu_count=2 nvidia_com_gpu_replicas=1,         8,  2, 15, T4
            nvidia_com_gpu_product=T4 nvidia_com_gpu_count=1 nvidia_com_gpu_replicas=4,         10, 1, 6,  T4
            nvidia_com_gpu_product=T4 nvidia_com_gpu_count=2 nvidia_com_gpu_replicas=4,         2,  2, 60, T4
            """)
    void aNodesReplicasFollowFromWhatItOffersAndItsCards(
            String labels, int offered, int cards, double held, String model) {
        kube.node("n", "gpu=" + offered, "").pod("a", "n", "gpu=1", -5, 99);
        series("kube_node_labels", "node=n" + (" " + labels).replace(" ", " label_"), 1);

        Usage usage = kube.meter(0, 60).where("model", model).usage();

        assertThat(usage.capacity()).contains(gpuMinutes(60 * cards));
        assertThat(usage.allocated()).isEqualTo(gpuMinutes(held));
    }

    @Test
    void aCardThatTheLabelsDoNotCountDoesNotGetTheirModel() {
        kube.node("n", "gpu=3", H100 + " gpu_count=2 gpu_replicas=1").pod("a", "n", "gpu=3", -5, 99);

        Ledger ledger = kube.meter(0, 60);

        assertThat(ledger.where("model", "").usage().allocated()).isEqualTo(gpuMinutes(60));
        assertThat(ledger.usage().capacity()).contains(gpuMinutes(180));
    }

    @Test
    void eachOfTwoModelsOnANodeKeepsItsCapacity() {
        kube.node("n", "gpu=2", H100 + " gpu_count=1 gpu_replicas=1")
                .pod("a", "n", "gpu=1", -5, 99)
                .card(0, "", -10, 99, 0);
        for (int minute = -10; minute < 99; minute++) {
            kube.dcgm.samples.add(
                    SM,
                    Labels.of("UUID", "GPU-1", "Hostname", "n", "modelName", "Tesla T4", "namespace", "ns", "pod", "a"),
                    Scrapes.at(minute),
                    0.5);
        }

        Ledger ledger = kube.meter(0, 60);

        assertThat(ledger.where("model", "Tesla T4").usage().allocated()).isEqualTo(gpuMinutes(60));
        assertThat(ledger.usage().unallocated()).contains(gpuMinutes(60));
    }

    @Test
    void aResourceOfAnotherNameIsUnobservedUntilTheSiteSizesIt() {
        kube.node("n", "", "").card(0, "", -10, 99, 0.5);
        series("kube_node_status_capacity", "node=n resource=aliyun_com_gpu_mem", 16);
        request("a", "aliyun_com_gpu_mem", 4);

        assertThat(kube.meter(0, 60).usage().unobserved()).contains(gpuMinutes(60));
        assertThat(kube.meter(0, 60).findings())
                .singleElement()
                .asString()
                .contains("NOT_BOOKED", "aliyun.com/gpu-mem", "ns/a");
        for (String unit : List.of("1 GiB", "1/16", "6.25%")) {
            Meter told = Meter.builder()
                    .resources(ResourceMap.of("aliyun.com/gpu-mem", unit))
                    .build();
            assertThat(heldBy("a", told.read(kube.dcgm.samples, minutes(0, 60))))
                    .isEqualTo(gpuMinutes(15));
        }
    }

    @Test
    void withNoKnownCardsItIsRefused() {
        kube.node("n", "", "");
        series("kube_node_status_capacity", "node=n resource=tencent_com_vcuda_core", 100);
        request("a", "tencent_com_vcuda_core", 25);

        assertThatThrownBy(() -> kube.meter(0, 60))
                .hasMessageContainingAll("ns/a", "tencent.com/vcuda-core", "Meter.Builder.resources");
    }

    @Test
    void aRenamedResourceThatComesToTheNodesCardsIsCards() {
        kube.node("n", "A100=2", H100 + " gpu_count=2").pod("a", "n", "A100=1", -5, 99);

        assertThat(heldBy("a", kube.meter(0, 60))).isEqualTo(gpuMinutes(60));
    }

    @Test
    void networkCardsAreNoGpusAndOtherMakersAreNamed() {
        kube.node("n", "gpu=2 hostdev=4 rail0=8", H100 + " gpu_count=2")
                .pod("a", "n", "gpu=1 hostdev=1 rail0=1", -5, 99);
        kube.add(
                "kube_pod_container_resource_requests",
                KubeScrapes.id("b") + " container=main node=mlu resource=cambricon_com_mlu",
                -5,
                99,
                minute -> 2);

        Ledger ledger = kube.meter(0, 60);

        assertThat(ledger.usage().unallocated()).contains(gpuMinutes(60));
        assertThat(ledger.findings())
                .filteredOn(it -> it.code() != Code.NO_ACTIVITY)
                .singleElement()
                .asString()
                .contains("OTHER_ACCELERATORS", "cambricon.com/mlu");
    }

    @Test
    void aClaimOnANodeWithNoExporterIsNotFree() {
        kube.node("n", "", H100 + " gpu_count=2");
        pod("a", "", "", 30);
        kube.add("kube_pod_resourceclaim_info", KubeScrapes.id("a"), -10, 30, minute -> 1);

        assertThat(kube.meter(0, 60).usage().unobserved()).contains(gpuMinutes(60));
    }

    @Test
    void aPodWithAClaimPaysFromItsBindingUnderItsOwnLabels() {
        kube.node("n", "", H100 + " gpu_count=1").card(0, "", -10, 10, 0).card(0, "a dra_claim_name=c", 10, 99, 0.5);
        pod("a", "team=ads", "", 99);

        assertThat(kube.meter(0, 60).where("team", "ads").usage().allocated()).isEqualTo(gpuMinutes(60));
    }

    @ParameterizedTest
    @CsvSource({"3g.39gb, 3g.40gb, 3", "1g.9gb, 1g.10gb, 1", "2g.21gb, 2g.20gb, 2"})
    void aProfileThatIsAGigabyteOffIsTheCatalogs(String shown, String profile, int slices) {
        kube.node("n", "mig_" + profile.replace('.', '_') + "=1", H100 + " gpu_count=1")
                .pod("a", "n", "mig_" + profile.replace('.', '_') + "=1", -5, 99)
                .card(0, "a GPU_I_ID=1 GPU_I_PROFILE=" + shown, -10, 99, 0.5);

        Usage usage = kube.meter(0, 70).where("profile", profile).usage();

        assertThat(usage.allocated()).isEqualTo(gpuMinutes(10 * slices));
        assertThat(usage.utilization()).hasValue(0.5);
    }

    @Test
    void anInstanceOfNoKnownSizeLeavesItsSiblingsBilled() {
        Ledger ledger = new Scrapes()
                .add("GPU_I_ID=1 GPU_I_PROFILE=3g.40gb pod=a", -10, 99)
                .add("GPU_I_ID=2 GPU_I_PROFILE=<<<NULL>>> pod=b", -10, 99)
                .add("UUID=GPU-2 GPU_I_PROFILE=1g.10gb pod=c", -10, 99)
                .meter(0, 70);

        assertThat(List.of(heldBy("a", ledger), heldBy("c", ledger))).containsExactly(gpuMinutes(30), gpuMinutes(10));
        assertThat(ledger.usage().unobserved()).contains(gpuMinutes(40));
        assertThat(inDoubt(Code.NOT_BOOKED, ledger)).contains(gpuMinutes(40));
    }

    @Test
    void aPodThatNamesOnlyCoresIsUnsizedUntilTheSiteGivesItsDefault() {
        hami().pod("a", "n", "gpu=1 gpucores=10", -5, 99);
        Meter told = Meter.builder()
                .resources(ResourceMap.of("nvidia.com/gpu", "1/4"))
                .build();

        assertThat(kube.meter(0, 60).usage().unobserved()).contains(gpuMinutes(60));
        assertThat(told.read(kube.dcgm.samples, minutes(0, 60)).usage().unallocated())
                .contains(gpuMinutes(45));
    }

    @ParameterizedTest
    @CsvSource({"GPU_I_ID=2, 99", "GPU_I_ID=2 GPU_I_PROFILE=3g.40gb, -5"})
    void anInstanceThatTheExporterDoesNotSizeOrShowIsNoSignOfReplicas(String sibling, int until) {
        kube.node("n", "mig_3g_40gb=2", "")
                .pod("a", "n", "mig_3g_40gb=1", -5, 700)
                .card(0, "a GPU_I_ID=1 GPU_I_PROFILE=3g.40gb", -10, 700, 0.5);
        kube.card(0, "b " + sibling, -10, until > 0 ? 700 : until, 0.5);

        assertThat(heldBy("a", kube.meter(300, 370))).isEqualTo(gpuMinutes(30));
    }

    @Test
    void volcanosCoresCountTheCardsOfANodeWithNoLabels() {
        kube.node("n", "", "");
        series("kube_node_status_capacity", "node=n resource=volcano_sh_vgpu_number", 20);
        series("kube_node_status_capacity", "node=n resource=volcano_sh_vgpu_cores", 400);

        assertThat(kube.meter(0, 60).usage().capacity()).contains(GpuTime.ofHours(4));
    }

    @Test
    void aNodeWithMoreGpusThanAnyMachineAndNothingToCountItsCardsIsRefused() {
        kube.node("n", "gpu=40", "").pod("a", "n", "gpu=1", -5, 99);

        assertThatThrownBy(() -> kube.meter(0, 60)).hasMessageContainingAll("shares its GPUs", "40");
    }
}
