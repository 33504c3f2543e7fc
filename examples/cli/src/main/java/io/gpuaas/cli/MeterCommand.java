package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Window;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "meter",
        description = "Writes or tops up a folder of ledgers, a file a day, for bill --ledger.",
        customSynopsis = "gpuaas meter SOURCE (--month M | --from T --to T) --out DIR [OPTIONS]",
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class MeterCommand implements Runnable {
    /** The flags that do not change what a day's ledger holds. A header or a login may pick the tenant, so those do. */
    private static final Set<String> NOT_OF_THE_SOURCE = Set.of(
            "--month",
            "--from",
            "--to",
            "--zone",
            "--out",
            "--prometheus",
            "--ca-file",
            "--timeout",
            "--retries",
            "--read",
            "--slice",
            "--allow-partial");

    private final Set<Finding> printed = new HashSet<>();
    private Duration metered = Duration.ZERO;

    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(
            names = "--out",
            required = true,
            paramLabel = "DIR",
            description = "The folder, which is made if need be, or a JDBC URL.")
    Store out;

    @Option(names = "--again", description = "Skips no day that is saved as final, and refuses any that differs.")
    boolean again;

    @Option(names = "--energy", description = "Meters the energy of each card too, for gpuaas energy.")
    boolean energy;

    @Mixin
    SourceFlags source;

    @Mixin
    ServingFlags serving;

    @Override
    public void run() {
        Window whole = window.window();
        source.metersEnergy = energy;
        Set<String> clusters = source.servers().keySet();
        Set<String> changed = new HashSet<>();
        if (again || !source.isOnlyPrometheus(serving)) {
            changed.addAll(LedgerFiles.write(meter(whole, clusters), out));
        } else {
            clusters.forEach(name -> changed.addAll(
                    LedgerFiles.topUp(whole, out, nameOfSource(name), days -> meter(days, Set.of(name)))));
        }
        PrintWriter err = spec.commandLine().getErr();
        if (whole.duration()
                        .multipliedBy(again || !source.isOnlyPrometheus(serving) ? 1 : clusters.size())
                        .compareTo(metered)
                > 0) {
            err.println(
                    "Days that an earlier run saved as final were skipped, but for the last, and are in no figure above; --again compares them too.");
        }
        err.println(
                changed.isEmpty()
                        ? "Nothing in " + out + " had to change."
                        : "Wrote " + changed.size() + (changed.size() == 1 ? " file" : " files") + " in " + out + ".");
    }

    private Ledger meter(Window days, Set<String> clusters) {
        PrintWriter err = spec.commandLine().getErr();
        Ledger ledger = source.read(days, clusters, serving, err);
        metered = metered.plus(days.duration());
        Format.printFindings(
                spec, ledger.findings().stream().filter(printed::add).toList());
        err.println(ledger.usage().allocated() + " were held in " + ledger.window() + ".");
        return ledger;
    }

    /** Names the source in the folder, which keeps only a digest of this name. It leaves out the URL's password, which might be guessed from one. */
    private String nameOfSource(String cluster) {
        return cluster + source.servers().get(cluster) + " "
                + String.valueOf(source.prometheus.urlsByCluster().get(cluster))
                        .replaceFirst("^[^/]*//(?:([^:@/]*)[^@/]*@)?.*", "$1")
                + " "
                + spec.commandLine().getParseResult().matchedOptionsSet().stream()
                        .filter(option -> !NOT_OF_THE_SOURCE.contains(option.longestName()))
                        .map(option -> option.longestName() + option.originalStringValues())
                        .sorted()
                        .toList();
    }
}
