package io.gpuaas.cli;

import io.gpuaas.cost.books.ClosedStatement;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "statement",
        description = "Checks that a closed statement is unchanged, and prints it.",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class StatementCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "A file that close wrote.")
    Path file;

    @Mixin
    ExportFlags export;

    @Override
    public void run() {
        export.requireFitForClosed();
        export.print(spec, ClosedStatement.read(file));
    }
}
