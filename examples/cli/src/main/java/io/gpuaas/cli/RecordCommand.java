package io.gpuaas.cli;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuaas.adapter.kubernetes.Recorder;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "record",
        description = "Watches Kubernetes and scrapes its exporters to keep a folder of ledgers, until it is stopped.",
        customSynopsis = "gpuaas record --out DIR [OPTIONS]",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class RecordCommand implements Callable<Integer> {
    @Option(
            names = "--out",
            required = true,
            paramLabel = "DIR",
            description = "The folder, which is made if need be, or a JDBC URL.")
    Store out;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "Default: as kubectl finds it, or the pod's service account.")
    @Nullable
    Path kubeconfig;

    @Option(names = "--cluster", paramLabel = "NAME", description = "Names the cluster in the ledgers.")
    String cluster = "";

    @Option(names = "--interval", paramLabel = "DURATION", description = "How often to scrape and book. Default: 30s.")
    @Nullable
    Duration interval;

    @Option(names = "--for", paramLabel = "DURATION", description = "Stops by itself after this long.")
    Duration duration = Duration.ofMillis(Long.MAX_VALUE);

    @Option(
            names = "--exporter-namespace",
            paramLabel = "NAME",
            description = "Where dcgm-exporter's pods are. Default: gpu-operator.")
    @Nullable
    String exporterNamespace;

    @Option(
            names = "--exporter",
            paramLabel = "URL",
            description = "An exporter to scrape, in place of those pods. May be repeated.")
    List<String> exporters = new ArrayList<>();

    @Mixin
    MigFlags mig;

    @Mixin
    ResourceFlags resources = new ResourceFlags();

    @Override
    public Integer call() throws InterruptedException {
        try (KubernetesClient client = KubeClients.of(kubeconfig)) {
            Meter.Builder meter = resources.applyTo(Meter.builder());
            mig.slicesByModel().forEach(meter::migSlices);
            Recorder.Builder builder =
                    Recorder.builder(client, out).cluster(cluster).meter(meter.build());
            Optional.ofNullable(interval).ifPresent(builder::interval);
            Optional.ofNullable(exporterNamespace).ifPresent(builder::exporterNamespace);
            exporters.forEach(builder::exporter);
            try (Recorder recorder = builder.start()) {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> closeOnSignal(recorder)));
                recorder.awaitStop(duration);
            }
        }
        return 0;
    }

    /** A failure is logged already, and the main thread reports it if it gets the time. */
    private static void closeOnSignal(Recorder recorder) {
        try {
            recorder.close();
        } catch (SourceException e) {
            LoggerFactory.getLogger(RecordCommand.class).debug("The last of the books is missing", e);
        }
    }
}
