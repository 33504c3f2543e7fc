package io.gpuaas.cli;

import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.model.store.Store;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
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

    @Parameters(paramLabel = "FILE", description = "A file that close wrote or, with --books, a statement's id.")
    Path file;

    @Option(names = "--books", paramLabel = "DIR", description = "The folder of closed statements, or a JDBC URL.")
    @Nullable
    Store books;

    @Mixin
    ExportFlags export;

    @Override
    public void run() {
        export.requireFitForClosed();
        String id = file.toString().replaceFirst("\\.json$", "");
        export.print(
                spec,
                books == null
                        ? ClosedStatement.read(file)
                        : StatementFolder.at(books)
                                .find(id)
                                .orElseThrow(() -> Flags.refusal(
                                        id, "is not in " + books + ". An id is such as statement-2026-09.")));
    }
}
