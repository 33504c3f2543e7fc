package io.gpuaas.metrics.dialect;

import java.util.Map;

/** Exporters of accelerators for which no dialect comes with gpuaas, so that the doctor can name them. */
public final class UnreadExporters {
    /** The maker, by a metric that its exporter has. */
    public static final Map<String, String> METRICS = Map.of(
            "xpum_gpu_utilization",
            "Intel",
            "xpum_engine_ratio",
            "Intel",
            "mlu_utilization",
            "Cambricon",
            "dcu_utilizationrate",
            "Hygon",
            "ix_gpu_utilization",
            "Iluvatar",
            "mx_gpu_usage",
            "MetaX");

    private UnreadExporters() {}
}
