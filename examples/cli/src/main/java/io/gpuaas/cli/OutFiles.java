package io.gpuaas.cli;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.internal.WriteFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;
import picocli.CommandLine.Model.CommandSpec;

/** Writes results that are files. A failure leaves the earlier file whole. */
final class OutFiles {
    private OutFiles() {}

    static void requireNoFolder(Path file) {
        if (Files.isDirectory(file)) {
            throw new BadInputException(file + ": it could not be written: it is a folder");
        }
    }

    static void write(Path file, String text, CommandSpec command) {
        requireNoFolder(file);
        try {
            Files.createDirectories(file.toAbsolutePath().getParent());
            if (Files.exists(file) && !Files.isRegularFile(file)) {
                // A pipe or a device must not be replaced by a file.
                Files.writeString(file, text);
            } else {
                replace(Files.exists(file) ? file.toRealPath() : file, text);
            }
        } catch (IOException e) {
            throw WriteFailure.ofFile(file, e);
        }
        command.commandLine().getErr().println(Texts.printable("Wrote " + file));
    }

    private static void replace(Path file, String text) throws IOException {
        // Files.createTempFile would make a page that a web server cannot read.
        Path draft = Files.createFile(file.resolveSibling(".gpuaas-" + UUID.randomUUID()));
        try {
            if (Files.exists(file) && Files.getFileAttributeView(file, PosixFileAttributeView.class) != null) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
            }
            Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
