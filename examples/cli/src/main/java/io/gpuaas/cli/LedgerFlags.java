package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.OwnershipMap;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The GPU time to price, and whose it is. */
final class LedgerFlags {
    @Option(
            names = "--owners",
            paramLabel = "FILE",
            description = "CSV that gives namespaces or accounts a team, or teams a department. May be repeated.")
    List<Path> owners = new ArrayList<>();

    @Mixin
    SourceFlags source = new SourceFlags();

    Ledger read(Window window, CommandSpec command) {
        return read(window, null, command);
    }

    Ledger read(Window window, @Nullable ServingFlags serving, CommandSpec command) {
        List<OwnershipMap> maps = owners.stream().map(OwnershipMap::read).toList();
        Ledger ledger = source.read(window, serving, command.commandLine().getErr());
        for (OwnershipMap map : maps) {
            ledger = ledger.withOwners(map);
        }
        return ledger;
    }
}
