package io.gpuaas.cli;

import io.gpuaas.adapter.kubernetes.KubeObjects;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.meter.HoldingRecords;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.Sacct;
import io.gpuaas.allocation.meter.UsageFile;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Window;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where GPU time comes from. Several sources make one ledger. */
final class SourceFlags {
    static final String HELP =
            "%nSOURCE is any of --prometheus, --ledger, --sacct, --usage and --kube. Several make one ledger,"
                    + " and with --prometheus the jobs of --sacct or the pods of --kube get its activity.";

    @Mixin
    PrometheusFlags prometheus = new PrometheusFlags();

    @Option(
            names = "--ledger",
            paramLabel = "PATH",
            description = "A folder of saved ledgers, one file, or a JDBC URL. May be repeated.")
    List<Store> ledgers = new ArrayList<>();

    @Option(names = "--sacct", paramLabel = "FILE", description = "The output of Slurm's sacct --parsable2.")
    @Nullable
    Path sacct;

    @Option(
            names = "--sacct-zone",
            paramLabel = "ZONE",
            description = "The zone that sacct ran in, if its times have no offset.")
    @Nullable
    String sacctZone;

    @Option(names = "--usage", paramLabel = "FILE", description = "CSV with start, end, model, gpus and any labels.")
    @Nullable
    Path usage;

    @Option(
            names = "--kube",
            paramLabel = "FILE",
            description = "The output of kubectl get -o json or yaml. May be repeated.")
    List<Path> dumps = new ArrayList<>();

    @Option(names = "--cluster", paramLabel = "NAME", description = "Names the cluster, where the source does not.")
    @Nullable
    String cluster;

    @Mixin
    FleetFlags fleet = new FleetFlags();

    @Mixin
    MeterFlags meter = new MeterFlags();

    @Mixin
    ResourceFlags resources = new ResourceFlags();

    boolean metersEnergy;
    boolean metersJobDetails = true;

    private final Map<String, SampleSource> servers = new LinkedHashMap<>();

    /** By cluster. They are made once, as a token's file may be a pipe that can be read only once. */
    Map<String, SampleSource> servers() {
        if (servers.isEmpty()) {
            prometheus.urlsByCluster().forEach((name, url) -> servers.put(name, prometheus.at(url, fleet.matchers())));
        }
        return servers;
    }

    /** Files are quick to meter again, and may have changed since an earlier run. */
    boolean isOnlyPrometheus(ServingFlags serving) {
        return prometheus.isGiven()
                && ledgers.isEmpty()
                && sacct == null
                && usage == null
                && dumps.isEmpty()
                && serving.logs.isEmpty();
    }

    /** Tokens are counted only with flags for them, as a bill by team has no use for any. */
    Ledger read(Window window, @Nullable ServingFlags serving, PrintWriter err) {
        return read(window, servers().keySet(), serving, err);
    }

    /** Reads only some clusters of --prometheus. */
    Ledger read(Window window, Set<String> clusters, @Nullable ServingFlags serving, PrintWriter err) {
        Meter.Builder settings = resources
                .applyTo(fleet.applyTo(meter.builder()))
                .tokens(serving != null)
                .energy(metersEnergy)
                .jobDetails(metersJobDetails);
        Optional.ofNullable(serving).map(ServingFlags::names).ifPresent(settings::servingNames);
        Deque<HoldingRecords> records = new ArrayDeque<>();
        Optional.ofNullable(sacct)
                .map(Sacct::read)
                .map(report -> sacctZone == null ? report : report.withZone(Window.parseZone(sacctZone)))
                .ifPresent(records::add);
        if (!dumps.isEmpty()) {
            records.add(KubeObjects.read(dumps.toArray(Path[]::new)));
        }
        List<Ledger> all = new ArrayList<>();
        if (prometheus.isGiven()) {
            if (records.size() > 1) {
                throw new BadInputException("With --prometheus, give --sacct or --kube, not both.");
            }
            if (!records.isEmpty() && servers().size() > 1) {
                throw new BadInputException(
                        "--sacct and --kube are of one cluster, so give one --prometheus with them.");
            }
            HoldingRecords joined = records.poll();
            for (String name : clusters) {
                SampleSource source = Objects.requireNonNull(servers().get(name));
                Ledger own = Progress.show(
                        settings,
                        err,
                        it -> joined == null ? it.read(source, window) : it.read(source, joined, window));
                all.add(name.isEmpty() ? own : own.withCluster(name));
            }
        } else if (!fleet.matchers().isEmpty()) {
            throw new BadInputException("--match picks series of --prometheus. To narrow a bill, use --where.");
        }
        records.forEach(it -> all.add(settings.build().read(it, window)));
        Optional.ofNullable(usage).ifPresent(file -> all.add(settings.build().read(UsageFile.read(file), window)));
        Optional.ofNullable(serving)
                .flatMap(ServingFlags::log)
                .ifPresent(log -> all.add(settings.build().read(log, window)));
        if (cluster != null) {
            if (all.isEmpty() && !ledgers.isEmpty()) {
                throw new BadInputException(
                        "--cluster names what is metered. To bill one cluster of --ledger, use --where cluster=NAME.");
            }
            String name = cluster;
            all.replaceAll(ledger -> ledger.withCluster(name));
        }
        if (!ledgers.isEmpty()) {
            Store[] more = ledgers.stream().skip(1).toArray(Store[]::new);
            all.add(
                    0,
                    meter.allowPartial
                            ? LedgerFiles.readAvailable(window, ledgers.get(0), more)
                            : LedgerFiles.read(window, ledgers.get(0), more));
        }
        return all.stream()
                .reduce(Ledger::merge)
                .orElseThrow(() ->
                        new BadInputException("Give a source: --prometheus, --ledger, --sacct, --usage or --kube."));
    }
}
