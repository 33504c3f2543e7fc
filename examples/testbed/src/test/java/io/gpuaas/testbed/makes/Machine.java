package io.gpuaas.testbed.makes;

import java.util.Locale;

/** A kind of node in a {@link MixedFleet}, and the series that its exporters write for one device, as their docs give them. */
public enum Machine {
    H100("NVIDIA H100 80GB HBM3", 960, "nvidia_com_gpu", 2, 1, "SM_ACTIVE") {
        @Override
        void report(Device device, Exporter out) {
            String own = "UUID=GPU-" + device.id() + ",modelName=" + model + ",Hostname=" + node() + ",gpu="
                    + device.index() + device.holder("namespace", "pod");
            out.gauge("DCGM_FI_PROF_SM_ACTIVE", own, device.percent() / 100.0);
            out.gauge("DCGM_FI_DEV_POWER_USAGE", own, WATTS);
            // A second exporter reads higher, spells the id differently, and knows no pod.
            String again = "job=smi,instance=10.1.0.1:9835,uuid=" + device.id();
            out.gauge("nvidia_smi_utilization_gpu_ratio", again, device.isHeld() ? 1 : 0);
            out.gauge("nvidia_smi_power_draw_watts", again, WATTS);
            out.gauge("nvidia_smi_gpu_info", again + ",name=" + model, 1);
        }
    },
    MI300X("AMD Instinct MI300X OAM", 1440, "amd_com_gpu", 2, 1, "gpu_gfx_activity") {
        @Override
        void report(Device device, Exporter out) {
            String own = amd(device, "spx") + ",serial_number=69240900" + device.index();
            out.gauge("amd_gpu_gfx_activity", own, device.percent());
            out.gauge("amd_gpu_package_power", own, WATTS);
            out.gauge("amd_gpu_power_usage", own, 0);
            out.gauge("amd_gpu_health", own, device.index() == 1 ? 0 : 1);
        }
    },
    MI300X_CPX("AMD Instinct MI300X OAM", 1440, "amd_com_gpu", 2, 8, "gpu_gfx_busy_instantaneous") {
        @Override
        void report(Device device, Exporter out) {
            partition(device, amd(device, "cpx") + ",serial_number=69240911" + device.index() / parts, 1, out);
        }
    },
    MI300X_DPX_IN_A_VM("AMD Instinct MI300X OAM", 1440, "amd_com_dpx_nps2", 2, 2, "gpu_gfx_busy_instantaneous") {
        @Override
        void report(Device device, Exporter out) {
            partition(device, amd(device, "dpx"), 4, out);
        }
    },
    ASCEND("910B3-Ascend-V1", 480, "huawei_com_Ascend910", 2, 1, "npu_chip_info_utilization") {
        @Override
        void report(Device device, Exporter out) {
            String own = "node=" + node() + ",namespace=npu,pod=npu-exporter-x7k2p,vdie_id=" + device.id() + ",id="
                    + device.index() + ",model_name=" + model + device.holder("exported_namespace", "pod_name");
            out.gauge("npu_chip_info_utilization", own, device.percent());
            out.gauge("npu_chip_info_power", own, WATTS);
        }
    },
    GAUDI("Gaudi 2", 480, "habana_ai_gaudi", 2, 1, "habanalabs_utilization") {
        @Override
        void report(Device device, Exporter out) {
            String own = "UUID=01P0-HL2080A0-15-" + device.id() + ",Serial=AM" + device.index() + ",id="
                    + device.index() + device.holder("pod_namespace", "pod_name");
            out.gauge("habanalabs_utilization", own, device.percent());
            out.gauge("habanalabs_power_mW", own, 1000 * WATTS);
            out.gauge("habanalabs_kube_info", "namespace=habana,node=" + node(), 1);
        }
    },
    /** Its exporter knows no pods. */
    NEURON("inf2.xlarge", 480, "aws_amazon_com_neuron", 1, 1, "neuroncore_utilization_ratio") {
        @Override
        void report(Device device, Exporter out) {
            for (int core = 0; core < 2; core++) {
                String own = "node=" + node() + ",instance_id=i-0abc,instance_type=" + model + ",neuroncore=" + core;
                out.gauge("neuroncore_utilization_ratio", own + ",runtime_tag=ended", 0);
                out.gauge(
                        "neuroncore_utilization_ratio",
                        own + ",runtime_tag=running",
                        device.isHeld() ? (device.percent() + 10 - 20 * core) / 100.0 : 0);
            }
        }
    },
    TPU("tpu7x", 1920, "google_com_tpu", 2, 1, "TPU duty_cycle") {
        @Override
        void report(Device device, Exporter out) {
            dutyCycle(
                    device,
                    "make=cloud-tpu,node=" + node() + ",accelerator_id=123-" + device.index(),
                    "duty_cycle_node",
                    "duty_cycle",
                    device.holder("namespace", "pod"),
                    out);
        }
    },
    /** With no node label, so that only its pods show which node it is. */
    GKE_L4("NVIDIA L4", 480, "nvidia_com_gpu", 2, 1, "duty_cycle") {
        @Override
        void report(Device device, Exporter out) {
            dutyCycle(
                    device,
                    "make=nvidia,accelerator_id=GPU-" + device.id(),
                    "duty_cycle_gpu_node",
                    "duty_cycle",
                    device.holder("namespace", "pod"),
                    out);
        }
    },
    GKE_T4("Tesla T4", 480, "nvidia_com_gpu", 1, 1, "duty_cycle") {
        @Override
        void report(Device device, Exporter out) {
            dutyCycle(
                    device,
                    "make=nvidia,node_name=" + node() + ",accelerator_id=GPU-" + device.id(),
                    "kubernetes_io:node_accelerator_duty_cycle",
                    "kubernetes_io:container_accelerator_duty_cycle",
                    device.holder("namespace_name", "pod_name"),
                    out);
        }
    };

    static final int WATTS = 300;

    final String model;
    final int centsAnHour;
    final String resource;
    final int cards;
    final int parts;
    public final String gauge;

    /** A card or partition at one scrape. The pod and the team are "" while it is free. */
    record Device(String id, int index, String team, String pod, int percent) {
        boolean isHeld() {
            return !pod.isEmpty();
        }

        String holder(String namespaceLabel, String podLabel) {
            return isHeld() ? "," + namespaceLabel + "=" + team + "," + podLabel + "=" + pod + ",team=" + team : "";
        }
    }

    interface Exporter {
        /** The labels are written as {@code a=b,c=d}. */
        void gauge(String metric, String labels, double value);
    }

    Machine(String model, int centsAnHour, String resource, int cards, int parts, String gauge) {
        this.model = model;
        this.centsAnHour = centsAnHour;
        this.resource = resource;
        this.cards = cards;
        this.parts = parts;
        this.gauge = gauge;
    }

    abstract void report(Device device, Exporter out);

    String node() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A free device has the exporter's own pod, as the chart's ServiceMonitor leaves it. */
    String amd(Device device, String mode) {
        return "card_model=102-G30211-0C,card_series=" + model + ",hostname=" + node() + ",gpu_id=" + device.index()
                + ",gpu_partition_id=" + device.index() % parts + ",gpu_compute_partition_type=" + mode
                + (device.isHeld() ? device.holder("namespace", "pod") : ",pod=default-metrics-exporter-vvvkm");
    }

    /** Partition 0 has the whole card's power and activity. */
    void partition(Device device, String own, int dies, Exporter out) {
        boolean isFirst = device.index() % parts == 0;
        out.gauge("gpu_gfx_activity", own, isFirst ? 99 : 0);
        out.gauge("gpu_package_power", own, isFirst ? WATTS : 0);
        for (int die = 0; die < dies; die++) {
            out.gauge(
                    "gpu_gfx_busy_instantaneous",
                    own + ",xcc_index=" + die,
                    device.percent() + (dies == 1 || !device.isHeld() ? 0 : die % 2 == 0 ? 5 : -5));
        }
    }

    void dutyCycle(Device device, String own, String ofAll, String ofHeld, String holder, Exporter out) {
        out.gauge(ofAll, own + ",model=" + model, device.percent());
        if (device.isHeld()) {
            out.gauge(ofHeld, own + ",model=" + model + holder, device.percent());
        }
    }
}
