package io.gpuaas.metrics.dialect;

import io.gpuaas.model.hardware.Card;
import org.jspecify.annotations.Nullable;

/** NVIDIA's resources, node labels and drivers, as Kubernetes spells them. {@link GpuResources} has kube-state-metrics' spellings. */
public final class NvidiaNames {
    public static final String DOMAIN = "nvidia.com";
    public static final String GPU = DOMAIN + "/gpu";
    public static final String SHARED_GPU = GPU + ".shared";
    public static final String MIG_PREFIX = DOMAIN + "/mig-";
    public static final String PRODUCT_LABEL = GPU + ".product";

    /** Nodes with the same value are joined by NVLink. */
    public static final String CLIQUE_LABEL = "nvidia.com/gpu.clique";

    public static final String MIG_CONFIG_LABEL = DOMAIN + "/mig.config";
    public static final String DEVICE_PLUGIN_CONFIG_LABEL = DOMAIN + "/device-plugin.config";
    public static final String DRA_DRIVER = "gpu." + DOMAIN;
    /** The GPU Operator's custom resource. */
    public static final String CLUSTER_POLICIES = "clusterpolicies." + DOMAIN;

    private NvidiaNames() {}

    /** False only for a card that another maker's exporter measured. */
    public static boolean mayBeItsCard(Card card, @Nullable String gauge) {
        return gauge == null
                || DcgmGauge.shownAs(gauge) != DcgmGauge.TRANSLATED
                || card.id().filter(id -> id.startsWith("GPU-")).isPresent();
    }
}
