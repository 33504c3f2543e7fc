package io.gpuaas.allocation.meter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.allocation.live.Doctor;
import io.gpuaas.allocation.live.Snapshot;
import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.exporter.Metric;
import io.gpuaas.metrics.exporter.Quantity;
import io.gpuaas.metrics.exporter.Unit;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The traps of other makes, on series that are written after their docs. */
class DialectsTest {
    private final KubeScrapes kube = new KubeScrapes(new Scrapes(), -10, 80);

    private void node(String resources, String labels) {
        for (String offer : resources.split(" ", -1)) {
            kube.add(
                    "kube_node_status_capacity",
                    "node=n resource=" + offer.replaceFirst("=.*", ""),
                    -10,
                    80,
                    minute -> Double.parseDouble(offer.replaceFirst(".*=", "")));
        }
        kube.add(
                "kube_node_labels",
                "node=n" + (labels.isEmpty() ? "" : (" " + labels).replace(" ", " label_")),
                -10,
                80,
                minute -> 1);
    }

    private void pod(String name, String request) {
        kube.pod(name, "n", "", -5, 75)
                .add(
                        "kube_pod_container_resource_requests",
                        KubeScrapes.id(name) + " container=main node=n resource=" + request.replaceFirst("=.*", ""),
                        -5,
                        75,
                        minute -> Double.parseDouble(request.replaceFirst(".*=", "")));
    }

    private void gauge(String metric, String labels, double value) {
        kube.add(metric, labels, -10, 80, minute -> value);
    }

    private Ledger meter(Dialects dialects) {
        return Meter.builder()
                .dialects(dialects)
                .build()
                .read(kube.dcgm.samples, Window.of(Scrapes.at(0), Scrapes.at(60)));
    }

    private static double hours(GpuTime time) {
        return time.hours().doubleValue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    amd_com_gpu=8 | amd_com_gpu_product_name=MI300X | amd_com_gpu=2 | 8 | 2 | MI300X
    amd_com_gpu=64 | amd_com_gpu_product_name=MI300X amd_com_gpu_compute_memory_partition=cpx_nps4 | amd_com_gpu=2 | 8 | 0.25 | MI300X
    amd_com_gpu=24 | amd_com_gpu_product_name=MI300A amd_com_compute_memory_partition=cpx_nps1 | amd_com_gpu=3 | 4 | 0.5 | MI300A
    amd_com_cpx_nps4=16 amd_com_spx_nps1=6 | amd_com_gpu_product_name=MI300X | amd_com_cpx_nps4=4 | 8 | 0.5 | MI300X
    huawei_com_Ascend910=8 | node_kubernetes_io_npu_chip_name=910B3 | huawei_com_Ascend910=4 | 8 | 4 | 910B3-Ascend-V1
    huawei_com_Ascend310P=2 huawei_com_Ascend310P_2c=8 | node_kubernetes_io_npu_chip_name=310P3 | huawei_com_Ascend310P_2c=1 | 4 | 0.25 | 310P3-Ascend-V1
    huawei_com_npu_core=16 | node_kubernetes_io_npu_chip_name=310P3 | huawei_com_npu_core=4 | 2 | 0.5 | 310P3-Ascend-V1
    aws_amazon_com_neuron=16 aws_amazon_com_neuroncore=128 | node_kubernetes_io_instance_type=trn2.48xlarge | aws_amazon_com_neuroncore=12 | 16 | 1.5 | trn2.48xlarge
    aws_amazon_com_neuroncore=12 | node_kubernetes_io_instance_type=inf2.24xlarge | aws_amazon_com_neuroncore=1 | 6 | 0.5 | inf2.24xlarge
    google_com_tpu=4 | cloud_google_com_gke_tpu_accelerator=tpu7x | google_com_tpu=4 | 4 | 4 | tpu7x
    nvidia_com_gpu=8 | cloud_google_com_gke_accelerator=t4 cloud_google_com_gke_gpu_sharing_strategy=time-sharing cloud_google_com_gke_max_shared_clients_per_gpu=4 | nvidia_com_gpu=1 | 2 | 0.25 | t4
    nvidia_com_gpu=2 | cloud_google_com_gke_accelerator=nvidia-tesla-a100 cloud_google_com_gke_gpu_partition_size=3g.20gb | nvidia_com_gpu=1 | 1 | 0.428571 | nvidia-tesla-a100
    """)
    void requestsAloneGiveCardsAndShares(
            String resources, String labels, String request, int cards, double share, String model) {
        node(resources, labels);
        pod("a", request);
        Usage usage = meter(Dialects.standard()).where("model", model).usage();
        assertThat(usage.capacity()).contains(GpuTime.ofHours(cards));
        assertThat(hours(usage.allocated())).isCloseTo(share, within(1e-6));
    }

    @Test
    void tooManyUnitsForWholeCardsAreRefused() {
        node("amd_com_gpu=64", "");
        assertThatThrownBy(() -> meter(Dialects.standard())).hasMessageContaining("64 of amd.com/gpu");
    }

    @Test
    void aSchedulersShareOfAChipIsNotBilledAsTheChip() {
        node("huawei_com_Ascend910B2=10", "");
        pod("a", "huawei_com_Ascend910B2=1");
        gauge("npu_chip_info_utilization", "node=n vdie_id=1 model_name=910B2 namespace=ns pod_name=a", 50);
        Ledger ledger = meter(Dialects.standard());
        assertThat(ledger.usage().unobserved()).contains(GpuTime.ofHours(1));
        assertThat(ledger.findings()).map(Finding::code).contains(Finding.Code.NOT_BOOKED);
    }

    @Test
    void aChipOfSeveralPodsIsBilledByTheirRequestsOrElseUnobserved() {
        String several = "not_displayed_for_multi_pod";
        gauge(
                "npu_chip_info_utilization",
                "node=n vdie_id=1 model_name=310P3 namespace=" + several + " pod_name=" + several,
                50);
        assertThat(meter(Dialects.standard()).usage().unobserved()).contains(GpuTime.ofHours(1));
        node("huawei_com_Ascend310P_2c=4", "");
        pod("a", "huawei_com_Ascend310P_2c=1");
        pod("b", "huawei_com_Ascend310P_2c=2");
        Ledger ledger = meter(Dialects.standard());
        assertThat(ledger.by("pod").values()).map(it -> hours(it.allocated())).containsExactly(0.25, 0.5);
        assertThat(ledger.usage().unallocated().map(DialectsTest::hours)).contains(0.25);
    }

    @Test
    void aPartitionThatTheExporterLeavesOutIsNotFree() {
        gauge(
                "gpu_gfx_activity",
                "hostname=n gpu_id=0 serial_number=7 gpu_compute_partition_type=dpx namespace=ns pod=a",
                90);
        Usage usage = meter(Dialects.standard()).usage();
        assertThat(List.of(usage.allocated(), usage.unobserved().orElseThrow()))
                .map(DialectsTest::hours)
                .containsExactly(0.5, 0.5);
        assertThat(usage.utilization()).isEmpty();
    }

    @Test
    void twoClustersWithOneHostNameHaveTwoCards() {
        gauge("gpu_gfx_activity", "cluster=east hostname=vm gpu_id=0", 0);
        gauge("gpu_gfx_activity", "cluster=west hostname=vm gpu_id=0", 0);
        assertThat(meter(Dialects.standard()).usage().capacity()).contains(GpuTime.ofHours(2));
    }

    @Test
    void aSecondExporterKeepsItsCardOnTheNodeWhileTheFirstIsDown() {
        node("nvidia_com_gpu=1", "");
        pod("a", "nvidia_com_gpu=1");
        kube.card(0, "a", -10, 20, 0.5).card(0, "a", 50, 80, 0.5);
        gauge("nvidia_smi_utilization_gpu_ratio", "job=smi instance=10.0.0.1:9835 uuid=0", 1);
        Usage usage = meter(Dialects.standard()).usage();
        assertThat(usage.capacity()).contains(usage.allocated()).contains(GpuTime.ofHours(1));
        assertThat(usage.utilization()).hasValue(0.75);
        assertThat(usage.activityMetric()).contains("mixed");
    }

    @Test
    void cardsThatCannotBeToldApartAreRefusedUnlessTheirDialectIsLeftOut() {
        kube.card(0, "a", -10, 80, 0.5);
        gauge("neuroncore_utilization_ratio", "instance_id=i-1 instance_type=trn9.xlarge neuroncore=0", 0);
        assertThatThrownBy(() -> meter(Dialects.standard()))
                .hasMessageContaining("neuron")
                .hasMessageContaining("trn9.xlarge");
        assertThat(meter(Dialects.standard().without("neuron")).usage().capacity())
                .contains(GpuTime.ofHours(1));
    }

    @ParameterizedTest
    @CsvSource({
        "gres/gpu:mi300x_cpx=4, mi300x, 0.5",
        "gres/gpu:mi300a_cpx=3, mi300a, 0.5",
        "gres/gpu:mi300x=2, mi300x, 2",
        "gres/npu:910b=8, 910b, 8"
    })
    void slurmsTypesAreSized(String tres, String model, double cards) {
        Sacct report = Sacct.parse(
                "JobID|JobIDRaw|State|Start|End|ElapsedRaw|Suspended|AllocTRES|NodeList\n1|1|COMPLETED|2026-10-01T00:00:00|2026-10-01T01:00:00|3600|00:00:00|"
                        + tres + "|n1\n");
        Ledger ledger = Meter.builder()
                .allowPartial(true)
                .build()
                .read(report, Window.parse("2026-10-01T00:00:00Z", "2026-10-01T01:00:00Z"));
        assertThat(hours(ledger.where("model", model).usage().allocated())).isEqualTo(cards);
    }

    @Test
    void aSitesOwnDialectReadsTheSameFromAFileAndFromJava() {
        AcceleratorDialect acme = AcceleratorDialect.builder("acme")
                .cardLabel("serial")
                .addModelLabels("product")
                .hostLabel("host")
                .podLabel("pod")
                .addResources("acme.io/npu")
                .addMetrics(
                        Metric.of(Quantity.ACTIVITY, "acme_busy", Unit.PERCENT),
                        Metric.of(Quantity.POWER, "acme_power", Unit.MILLIWATTS))
                .build();
        Dialects read = Dialects.read(Path.of(System.getProperty("gpuaas.root"), "examples/dialects.yaml"));
        node("acme_io_npu=2", "");
        pod("a", "acme_io_npu=1");
        gauge("acme_busy", "host=n serial=1 product=X1 namespace=ns pod=a", 30);
        Usage usage = meter(read).where("model", "X1").usage();
        assertThat(read.accelerators()).endsWith(acme);
        assertThat(List.of(usage.allocated(), usage.capacity().orElseThrow()))
                .map(DialectsTest::hours)
                .containsExactly(1.0, 2.0);
        assertThat(usage.utilization()).hasValue(0.3);
    }

    @Test
    void aWrongFileListsEachFaultWithItsPlace() {
        assertThatThrownBy(() -> Dialects.parse("""
    accelerators:
      - name: acme
        cardlabel: 'a"} or up{'
        metrics:
          - {gives: activity, name: acme_busy}
          - {gives: heat, name: acme_heat}
      - {name: other, resources: amd.com/gpu}
    without: intel
    """))
                .message()
                .hasLineCount(5)
                .contains(
                        "dialects:3:5: accelerators[0].cardLabel",
                        "dialects:5:9: accelerators[0].metrics[0]: activity needs one of the units ratio, percent",
                        "'heat' is none of",
                        "belongs to the dialect amd",
                        "dialects:8:1: without: 'intel' is none of");
    }

    @Test
    void theDoctorNamesWhatItSeesAndCannotRead() {
        Scrape page = Scrape.parse("page", """
    kube_node_status_allocatable{node="a",resource="cambricon_com_mlu"} 4
    kube_node_status_allocatable{node="b",resource="habana_ai_gaudi"} 8
    xpum_gpu_utilization{dev="0"} 1
    npu_chip_info_utilization{id="0"} 1
    """);
        assertThat(Doctor.standard().examine(List.of(page)).toTable())
                .contains(
                        "Intel's xpum_gpu_utilization, cambricon.com/mlu",
                        "Nodes offer habana.ai/gaudi",
                        "lacks the label vdie_id",
                        "Not fit to bill");
    }

    @Test
    void theExporterGoesBeforeAModeLabelThatIsOutOfDate() {
        node("amd_com_gpu=8", "amd_com_gpu_compute_memory_partition=cpx_nps4");
        pod("a", "amd_com_gpu=4");
        for (int i = 0; i < 8; i++) {
            gauge(
                    "gpu_gfx_activity",
                    "hostname=n gpu_compute_partition_type=spx serial_number=s" + i + " gpu_id=" + i
                            + (i < 4 ? " namespace=ns pod=a" : ""),
                    80);
        }

        assertThat(meter(Dialects.standard()).usage().allocated()).isEqualTo(GpuTime.ofHours(4));
    }

    @Test
    void aModeLabelThatGivesTooManyCardsIsNotBelieved() {
        node("amd_com_gpu=64", "amd_com_gpu_compute_memory_partition=spx_nps1");

        assertThatThrownBy(() -> meter(Dialects.standard())).hasMessageContaining("64 of amd.com/gpu");
    }

    @Test
    void cardsWithNoNodesNameAreNotTakenForThoseOfAnotherMake() {
        node("google_com_tpu=4", "");
        gauge("nvidia_smi_utilization_gpu_ratio", "instance=10.0.0.1:9835 uuid=0", 1);

        assertThat(meter(Dialects.standard()).usage().capacity()).contains(GpuTime.ofHours(5));
    }

    @ParameterizedTest
    @CsvSource({"N/A, spx", "ofAnMI250, none"})
    void devicesThatShareASerialNumberAreCardsOfTheirOwn(String serial, String mode) {
        for (int i = 0; i < 2; i++) {
            gauge(
                    "gpu_gfx_activity",
                    "hostname=n gpu_compute_partition_type=" + mode + " serial_number=" + serial + " gpu_id=" + i,
                    0);
        }

        assertThat(meter(Dialects.standard()).usage().capacity()).contains(GpuTime.ofHours(2));
    }

    @Test
    void partitionsWithNoModeAreRefused() {
        gauge("gpu_gfx_activity", "hostname=n serial_number=s gpu_id=0", 0);
        gauge("gpu_gfx_activity", "hostname=n serial_number=s gpu_id=1", 0);

        assertThatThrownBy(() -> meter(Dialects.standard()))
                .hasMessageContaining("lacks the label gpu_compute_partition_type");
    }

    @Test
    void anExporterThatKnowsNoPodsDoesNotDisagreeWithTheRecords() {
        node("nvidia_com_gpu=1", "");
        pod("a", "nvidia_com_gpu=1");
        gauge("nvidia_smi_utilization_gpu_ratio", "node=n uuid=0", 1);

        assertThat(meter(Dialects.standard()).findings())
                .map(Finding::code)
                .doesNotContain(Finding.Code.HOLDERS_DISAGREE);
    }

    @Test
    void aSnapshotPrefersDcgmAndTakesNoUnknownHolderForNone() {
        Snapshot now = Snapshot.of(Scrape.parse("page", """
        DCGM_FI_DEV_GPU_UTIL{UUID="GPU-0",namespace="ns",pod="a"} 30
        nvidia_smi_utilization_gpu_ratio{uuid="0"} 0.9
        nvidia_smi_utilization_gpu_ratio{uuid="1"} 0.9
        """));

        assertThat(now).hasToString("1 of 2 cards held, and 1 unobserved: A 100.0%, U 30.0%, E 60.0%");
    }

    /** The second host of a slice: its job numbers the chips 4 to 7, and their cores 8 to 15. */
    @Test
    void aTpuThatHasSeveralIdsIsOneChip() {
        node("google_com_tpu=4", "");
        pod("a", "google_com_tpu=4");
        for (int id = 0; id < 16; id++) {
            String device = "node=n make=cloud-tpu model=tpu7x accelerator_id=9-" + id;
            if (id < 8) {
                gauge("duty_cycle_node", device, id < 4 ? 0 : 80);
            }
            if (id >= 4) {
                gauge(id < 8 ? "duty_cycle" : "memory_used", device + " namespace=ns pod=a container=main", 80);
            }
        }

        Ledger ledger = meter(Dialects.standard());

        assertThat(ledger.usage().capacity()).contains(GpuTime.ofHours(4));
        assertThat(ledger.usage().allocated()).isEqualTo(GpuTime.ofHours(4));
        assertThat(ledger.usage().utilization()).hasValue(0.8);
        assertThat(ledger.findings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    huawei_com_Ascend310P_2c=4 | huawei_com_Ascend310P_2c=1 | 0.25 | 0
    huawei_com_npu_core=8      | huawei_com_npu_core=2      | 0.25 | 0
                               |                            | 0    | 1
    """)
    void aPodWithAVirtualNpuDoesNotPayForItsChip(String offer, String request, double held, double unobserved) {
        String series = "node=n id=0 namespace=ns pod_name=a container_name=main model_name=310P3-Ascend-V1";
        gauge("npu_chip_info_utilization", series + " vdie_id=1", 20);
        gauge("vnpu_pod_aicore_utilization", series + " v_dev_id=100 aicore_count=2.00 is_virtual=true", 80);
        if (offer != null) {
            node(offer, "");
            pod("a", request);
        }

        Ledger ledger = meter(Dialects.standard());
        Usage usage = ledger.usage();

        assertThat(ledger.findings()).map(Finding::code).doesNotContain(Finding.Code.HOLDERS_DISAGREE);
        assertThat(usage.capacity()).contains(GpuTime.ofHours(1));
        assertThat(hours(usage.allocated())).isEqualTo(held);
        assertThat(hours(usage.unobserved().orElseThrow())).isEqualTo(unobserved);
    }

    private void neuronCores(String type, double... activity) {
        for (int core = 0; core < activity.length; core++) {
            gauge(
                    "neuroncore_utilization_ratio",
                    "node=n instance_id=i-1 instance_type=" + type + " neuroncore=" + core,
                    activity[core]);
        }
    }

    @Test
    void aTpusHolderThatHasNoRecordGoesBeforeItsFreeId() {
        node("google_com_tpu=1", "");
        gauge("duty_cycle_node", "node=n make=cloud-tpu model=tpu7x accelerator_id=9-0", 0);
        gauge("duty_cycle", "node=n make=cloud-tpu model=tpu7x accelerator_id=9-4 namespace=ns pod=b", 80);
        kube.pod("other", "m", "", -5, 75)
                .add(
                        "kube_pod_container_resource_requests",
                        KubeScrapes.id("other") + " container=main node=m resource=cpu",
                        -5,
                        75,
                        minute -> 1);

        Ledger ledger = meter(Dialects.standard());

        assertThat(ledger.where("pod", "b").usage().allocated()).isEqualTo(GpuTime.ofHours(1));
        assertThat(ledger.usage().capacity()).contains(GpuTime.ofHours(1));
    }

    @Test
    void aPodIsNotTakenForItsNamesakeThatHasAVirtualNpu() {
        String chip = "node=n pod_name=worker-0 model_name=310P3-Ascend-V1";
        gauge("npu_chip_info_utilization", chip + " id=0 vdie_id=1 namespace=x", 20);
        gauge("vnpu_pod_aicore_utilization", chip + " id=0 v_dev_id=100 namespace=x", 80);
        gauge("npu_chip_info_utilization", chip + " id=1 vdie_id=2 namespace=y", 20);

        assertThat(meter(Dialects.standard()).by("namespace").keySet())
                .map(it -> it.values().get(0))
                .containsExactly("y");
    }

    @Test
    void tpusThatNoNodeCountsAreInDoubt() {
        gauge("duty_cycle_node", "node=n make=cloud-tpu model=tpu7x accelerator_id=9-0", 0);

        assertThat(meter(Dialects.standard()).findings())
                .map(Finding::code)
                .containsExactly(Finding.Code.INVENTORY_ASSUMED);
    }

    @Test
    void aNodeThatShowsItsPhysicalCoresHasNoMoreDevicesThanItOffers() {
        node("aws_amazon_com_neuron=2 aws_amazon_com_neuroncore=16", "");
        pod("a", "aws_amazon_com_neuroncore=4");
        neuronCores("trn2.48xlarge", new double[16]);

        Usage usage = meter(Dialects.standard()).where("model", "trn2.48xlarge").usage();

        assertThat(usage.capacity()).contains(GpuTime.ofHours(2));
        assertThat(hours(usage.allocated())).isEqualTo(0.5);
    }

    @Test
    void aPodWithSomeCoresDoesNotGetTheMeanOfItsDevice() {
        node("aws_amazon_com_neuron=1 aws_amazon_com_neuroncore=2", "");
        pod("a", "aws_amazon_com_neuroncore=1");
        neuronCores("inf2.xlarge", 0.8, 0);

        Usage usage = meter(Dialects.standard()).usage();

        assertThat(hours(usage.allocated())).isEqualTo(0.5);
        assertThat(usage.utilization()).isEmpty();
    }

    @Test
    void aChipHasOneNameWithOrWithoutItsExporter() {
        node("huawei_com_Ascend910=2", "node_kubernetes_io_npu_chip_name=910B3");
        gauge("npu_chip_info_utilization", "node=m vdie_id=1 model_name=910B3-Ascend-V1", 0);

        assertThat(meter(Dialects.standard())
                        .where("model", "910B3-Ascend-V1")
                        .usage()
                        .capacity())
                .contains(GpuTime.ofHours(3));
    }

    @Test
    void partitionsThatCannotBeGroupedIntoCardsAreRefused() {
        gauge("gpu_gfx_activity", "hostname=n gpu_id=0 gpu_compute_partition_type=spx", 0);
        for (int id = 1; id <= 8; id++) {
            gauge(
                    "gpu_gfx_busy_instantaneous",
                    "hostname=n xcc_index=0 gpu_compute_partition_type=cpx gpu_id=" + id,
                    0);
        }

        assertThatThrownBy(() -> meter(Dialects.standard())).hasMessageContaining("Give the machine's cards one mode");
    }
}
