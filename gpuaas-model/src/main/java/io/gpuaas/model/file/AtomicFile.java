package io.gpuaas.model.file;

import io.gpuaas.model.io.WriteFailure;
import io.gpuaas.model.value.Internal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;

/** Replaces a file in one step, so that a reader, a kill or a full disk finds it either as it was or complete. */
public final class AtomicFile implements Closeable {
    private final Path file;
    private final Path draft;

    private AtomicFile(Path file, Path draft) {
        this.file = file;
        this.draft = draft;
    }

    /**
     * Saves text as UTF-8, and makes the folders above it. An existing file keeps its permissions, and a pipe or a device
     * is written to directly.
     */
    public static void write(Path file, String text) {
        try {
            Files.createDirectories(file.toAbsolutePath().getParent());
            if (Files.exists(file) && !Files.isRegularFile(file)) {
                Files.writeString(file, text);
                return;
            }
            Path real = Files.exists(file) ? file.toRealPath() : file;
            // Files.createTempFile would make a page that a web server cannot read.
            try (AtomicFile next =
                    new AtomicFile(real, Files.createFile(real.resolveSibling(".gpuaas-" + UUID.randomUUID())))) {
                if (Files.exists(real) && Files.getFileAttributeView(real, PosixFileAttributeView.class) != null) {
                    Files.setPosixFilePermissions(next.draft, Files.getPosixFilePermissions(real));
                }
                next.fill(text.getBytes(StandardCharsets.UTF_8)).commit();
            }
        } catch (IOException e) {
            throw WriteFailure.ofFile(file, e);
        }
    }

    /** Takes a draft of the caller's choice in the same folder. Hold the folder's lock. */
    @Internal
    public static AtomicFile inLockedFolder(Path file, Path draft) {
        return new AtomicFile(file, draft);
    }

    /** Writes the draft to disk, and leaves the file as it is. */
    @Internal
    public AtomicFile fill(byte[] bytes) throws IOException {
        Files.write(
                draft, bytes, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC);
        return this;
    }

    /** Puts the draft in the file's place. */
    @Internal
    public void commit() throws IOException {
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(draft);
    }
}
