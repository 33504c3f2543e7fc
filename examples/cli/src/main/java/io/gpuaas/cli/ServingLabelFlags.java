package io.gpuaas.cli;

import io.gpuaas.metrics.measure.MeasureSettings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The names of vLLM's and the gateway's metrics and labels, where a cluster has its own. */
final class ServingLabelFlags {
    @Option(
            names = "--model-label",
            paramLabel = "NAME",
            description = "vLLM's label of the model. Default: model_name.")
    @Nullable
    String model;

    @Option(
            names = "--tenant-label",
            paramLabel = "NAME",
            description = "The gateway's label of the tenant. Default: fairness_id.")
    @Nullable
    String tenant;

    @Option(
            names = "--vllm-prefix",
            paramLabel = "PREFIX",
            description = "What vLLM's metrics begin with. Default: vllm:")
    @Nullable
    String vllmPrefix;

    MeasureSettings.Builder applyTo(MeasureSettings.Builder settings) {
        Optional.ofNullable(model).ifPresent(settings::modelLabel);
        Optional.ofNullable(tenant).ifPresent(settings::tenantLabel);
        Optional.ofNullable(vllmPrefix).ifPresent(settings::vllmPrefix);
        return settings;
    }
}
