package io.gpuaas.model.store;

import io.gpuaas.model.file.AtomicFile;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.WriteFailure;
import io.gpuaas.model.io.WriteLock;
import io.gpuaas.model.text.Texts;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;

/**
 * Changes a locked folder. Every file is written as a draft before any is replaced. So a refusal or a full disk changes
 * nothing, and a killed process leaves each file either as it was or complete.
 */
final class FolderWriter implements Store.Writer {
    private static final String DRAFT = ".draft";

    private final Path folder;
    private final Store.Kind kind;
    private final FolderReader saved;
    private final Closeable lock;

    /** By name, in order, whether the file has a draft or is to be deleted. */
    private final Map<String, Boolean> changes = new LinkedHashMap<>();

    FolderWriter(Path folder, Store.Kind kind) {
        this.folder = folder;
        this.kind = kind;
        this.saved = new FolderReader(folder, kind);
        this.lock = WriteLock.acquire(folder);
    }

    @Override
    public SortedSet<String> names() {
        SortedSet<String> names = saved.names();
        changes.forEach((name, isWritten) -> {
            if (isWritten) {
                names.add(name);
            } else {
                names.remove(name);
            }
        });
        return names;
    }

    @Override
    public Optional<byte[]> read(String name) {
        Boolean isWritten = changes.get(name);
        if (isWritten == null) {
            return saved.read(name);
        }
        return isWritten ? saved.read(draftOf(name)) : Optional.empty();
    }

    @Override
    public void write(String name, byte[] bytes) {
        change(name, true);
        try {
            Files.createDirectories(folder.toAbsolutePath().resolve(name).getParent());
            AtomicFile.inLockedFolder(folder.resolve(name), draftOf(name)).fill(bytes);
        } catch (IOException e) {
            throw WriteFailure.ofFolder(folder, e);
        }
    }

    @Override
    public void delete(String name) {
        change(name, false);
    }

    private void change(String name, boolean isWritten) {
        if (!kind.hasName(name)) {
            throw new BadInputException(
                    "'" + Texts.excerpt(name) + "' is no name of a file that " + folder + " can keep");
        }
        changes.remove(name);
        changes.put(name, isWritten);
    }

    /** A draft has a fixed name, so that one left by a kill is used again. */
    private Path draftOf(String name) {
        Path file = folder.resolve(name);
        return file.resolveSibling("." + file.getFileName() + DRAFT);
    }

    @Override
    public void commit() {
        try {
            for (Map.Entry<String, Boolean> change : changes.entrySet()) {
                Path file = folder.resolve(change.getKey());
                if (change.getValue()) {
                    AtomicFile.inLockedFolder(file, draftOf(change.getKey())).commit();
                } else {
                    Files.deleteIfExists(file);
                }
            }
        } catch (IOException e) {
            throw WriteFailure.ofFolder(folder, e);
        }
    }

    /** Also removes the drafts of a run that was killed. */
    @Override
    public void close() {
        try (lock;
                DirectoryStream<Path> drafts = Files.newDirectoryStream(folder, ".?*" + DRAFT)) {
            for (String name : changes.keySet()) {
                Files.deleteIfExists(draftOf(name));
            }
            for (Path draft : drafts) {
                String name = String.valueOf(draft.getFileName());
                if (kind.hasName(name.substring(1, name.length() - DRAFT.length()))) {
                    Files.deleteIfExists(draft);
                }
            }
        } catch (IOException e) {
            throw WriteFailure.ofFolder(folder, e);
        }
    }
}
