package io.gpuaas.cli;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;

/** Writes results that are files. */
final class OutFiles {
    private OutFiles() {}

    static void write(Path file, String text, CommandSpec command) {
        try {
            Files.createDirectories(file.toAbsolutePath().getParent());
            Files.writeString(file, text);
        } catch (IOException e) {
            throw new BadInputException(file + ": it could not be written: " + e.getMessage(), e);
        }
        command.commandLine().getErr().println(Texts.printable("Wrote " + file));
    }
}
