package io.gpuaas.cli;

import io.gpuaas.adapter.monitoring.Dashboard;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "dashboard",
        description = "Prints a Grafana dashboard of what 'gpuaas rules' records.",
        customSynopsis = "gpuaas dashboard [--title TEXT] > gpuaas.json")
@SuppressWarnings("NullAway.Init") // picocli sets the field
final class DashboardCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(names = "--title", paramLabel = "TEXT", description = "Default: GPU platform.")
    String title = "GPU platform";

    @Override
    public void run() {
        Format.print(spec, Dashboard.toJson(title));
    }
}
