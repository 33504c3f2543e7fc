package io.gpuaas.cli;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.store.Store;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "copy",
        description = "Copies ledgers and closed books between a folder and PostgreSQL, unchanged.",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CopyCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Parameters(index = "0", paramLabel = "FROM", description = "A folder, or a JDBC URL.")
    Store from;

    @Parameters(index = "1", paramLabel = "TO", description = "A folder, or a JDBC URL. What is there stays.")
    Store to;

    @Override
    public void run() {
        int count = from.copyTo(to).size();
        spec.commandLine()
                .getErr()
                .println(SafeText.printable(
                        count == 0
                                ? to + " has it all already."
                                : "Copied " + count + (count == 1 ? " file" : " files") + " to " + to + "."));
    }
}
