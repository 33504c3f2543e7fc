package io.gpuaas.model.store;

import java.io.Reader;
import java.io.Writer;
import java.nio.file.Path;

/** Keeps ledgers and books as files in a folder. Ledgers are also read from its subfolders. */
public final class FolderStore implements Store {
    private final Path folder;

    private FolderStore(Path folder) {
        this.folder = folder;
    }

    /** The folder is made by the first write. To read ledgers, the path may also be that of one file. */
    public static FolderStore at(Path folder) {
        return new FolderStore(folder);
    }

    /** The path, as it was given. */
    public Path path() {
        return folder;
    }

    @Override
    public Reader reader(Kind kind) {
        return new FolderReader(folder, kind);
    }

    @Override
    public Writer writer(Kind kind) {
        return new FolderWriter(folder, kind);
    }

    @Override
    public String locate(String name) {
        return FolderReader.fileOf(folder, name).toString();
    }

    @Override
    public String toString() {
        return folder.toString();
    }
}
