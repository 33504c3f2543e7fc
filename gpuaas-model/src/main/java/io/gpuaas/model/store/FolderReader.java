package io.gpuaas.model.store;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.SmallFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the files of one kind in a folder. */
record FolderReader(Path folder, Store.Kind kind) implements Store.Reader {
    private static final int MAX_DEPTH = 8;
    private static final int MAX_LEDGER_MEBIBYTES = 512;
    private static final int MAX_BOOK_MEBIBYTES = 256;

    /** Listing is retried, because another run may delete its drafts and markers meanwhile. */
    private static final int MAX_LISTINGS = 100;

    static Path fileOf(Path folder, String name) {
        return isOneFile(folder) ? folder : folder.resolve(name);
    }

    private static boolean isOneFile(Path path) {
        return !Files.isDirectory(path) && Files.exists(path);
    }

    @Override
    public SortedSet<String> names() {
        // Below a file, a path neither exists nor is known not to.
        if (!Files.exists(folder) && (Files.notExists(folder) || isBelowAFile())) {
            return new TreeSet<>();
        }
        if (isOneFile(folder)) {
            if (kind != Store.Kind.LEDGERS) {
                throw new BadInputException(folder + ": it is no folder that can be read");
            }
            return new TreeSet<>(Set.of(String.valueOf(folder.getFileName())));
        }
        for (int listings = 1; ; listings++) {
            try (Stream<Path> all =
                    Files.walk(folder, kind == Store.Kind.LEDGERS ? MAX_DEPTH : 1, FileVisitOption.FOLLOW_LINKS)) {
                return all.map(file -> folder.relativize(file).toString().replace(File.separatorChar, '/'))
                        .filter(name -> kind.hasName(name) && !Files.isDirectory(folder.resolve(name)))
                        .collect(Collectors.toCollection(TreeSet::new));
            } catch (IOException | UncheckedIOException e) {
                if (!(e.getCause() instanceof NoSuchFileException) || listings == MAX_LISTINGS) {
                    throw new BadInputException(folder + ": it cannot be listed: " + e.getMessage(), e);
                }
            }
        }
    }

    private boolean isBelowAFile() {
        return Stream.iterate(folder.toAbsolutePath(), Objects::nonNull, Path::getParent)
                .anyMatch(Files::isRegularFile);
    }

    @Override
    public Optional<byte[]> read(String name) {
        return isOneFile(folder) && !folder.endsWith(name) ? Optional.empty() : read(fileOf(folder, name));
    }

    Optional<byte[]> read(Path file) {
        return Files.exists(file)
                ? Optional.of(
                        SmallFiles.read(file, kind == Store.Kind.LEDGERS ? MAX_LEDGER_MEBIBYTES : MAX_BOOK_MEBIBYTES))
                : Optional.empty();
    }

    @Override
    public void close() {}
}
