package io.gpuaas.cli;

import io.gpuaas.adapter.monitoring.ExporterValues;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "helm-values",
        description = "Prints the Helm values that make dcgm-exporter or kube-state-metrics show what gpuaas needs.",
        customSynopsis = "gpuaas helm-values [OPTIONS] > values.yaml",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class HelmValuesCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(
            names = "--chart",
            paramLabel = "CHART",
            description = "gpu-operator (default), dcgm-exporter, kube-state-metrics or kube-prometheus-stack.")
    String chart = "gpu-operator";

    @Mixin
    LabelFlags labels;

    @Override
    public void run() {
        ExporterValues.Chart known = Stream.of(ExporterValues.Chart.values())
                .filter(it -> it.name().replace('_', '-').equalsIgnoreCase(chart.strip()))
                .findFirst()
                .orElseThrow(
                        () -> Flags.refusal(
                                chart,
                                "is no chart; write gpu-operator or dcgm-exporter for the cards, and kube-state-metrics or kube-prometheus-stack for the pods"));
        Format.print(spec, ExporterValues.toYaml(labels.settings().build(), known));
    }
}
