package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.model.internal.Texts;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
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
    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(names = "--out", required = true, paramLabel = "DIR", description = "The folder, which is made if need be.")
    Path out;

    @Mixin
    SourceFlags source;

    @Mixin
    ServingFlags serving;

    @Override
    public void run() {
        PrintWriter err = spec.commandLine().getErr();
        Ledger ledger = source.read(window.window(), serving, err);
        List<Path> changed = LedgerFiles.write(ledger, out);
        Format.printFindings(spec, ledger.findings());
        err.println(ledger.usage().allocated() + " were held in " + ledger.window() + ". "
                + (changed.isEmpty()
                        ? "Nothing in " + out + " had to change."
                        : "Wrote " + Texts.count(changed.size(), "file") + " in " + out + "."));
    }
}
