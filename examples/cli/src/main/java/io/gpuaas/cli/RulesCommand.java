package io.gpuaas.cli;

import io.gpuaas.adapter.monitoring.RuleFile;
import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.measure.Measures;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "rules",
        description = "Prints Prometheus recording rules and alerts, as a rule file or a PrometheusRule.",
        customSynopsis = "gpuaas rules [OPTIONS] > gpuaas.rules.yaml",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class RulesCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(names = "--prometheus-rule", description = "Prints a PrometheusRule, for Prometheus Operator.")
    boolean isResource;

    @Option(names = "--name", paramLabel = "NAME", description = "The PrometheusRule's name. Default: gpuaas.")
    String name = "gpuaas";

    @Option(names = "--namespace", paramLabel = "NAME", description = "The PrometheusRule's namespace.")
    String namespace = "";

    @Option(
            names = "--label",
            paramLabel = "KEY=VALUE",
            description = "A label of it, for the ruleSelector. May be repeated.")
    Map<String, String> resourceLabels = new LinkedHashMap<>();

    @Option(
            names = "--prometheus",
            paramLabel = "URL",
            description = "Leaves out the dialects that this server has not had in the last 30 days.")
    @Nullable
    String url;

    @Mixin
    ConnectionFlags connection;

    @Mixin
    FleetFlags fleet;

    @Mixin
    LabelFlags labels;

    @Mixin
    ThresholdFlags thresholds;

    @Override
    public void run() {
        if (!isResource
                && Stream.of("--name", "--namespace", "--label")
                        .anyMatch(spec.commandLine().getParseResult()::hasMatchedOption)) {
            throw new CommandLine.ParameterException(
                    spec.commandLine(), "--name, --namespace and --label need --prometheus-rule.");
        }
        MeasureSettings.Builder settings = thresholds.applyTo(fleet.applyTo(labels.settings()));
        if (url != null) {
            Instant now = Instant.now();
            settings.dialects(fleet.dialects
                    .get()
                    .foundIn(
                            connection.applyTo(Prometheus.builder(url)).build(),
                            Window.of(now.minus(Duration.ofDays(30)), now)));
        }
        Measures measures = Measures.of(settings.build());
        Format.print(
                spec,
                isResource
                        ? RuleFile.toResourceYaml(measures, name, namespace, resourceLabels)
                        : RuleFile.toYaml(measures));
        if (!fleet.matchers().isEmpty()) {
            spec.commandLine()
                    .getErr()
                    .println("Every exporter's stored series must match "
                            + SafeText.printable(fleet.matchers().toString())
                            + ", or their figures read 0 and their alerts never fire. Rules see no external label.");
        }
    }
}
