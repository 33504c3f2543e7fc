package io.gpuaas.adapter.kubernetes.recorder;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.WriteFailure;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.function.Uncheck;

/** Stops two recorders from writing one cluster to one folder. The OS releases the lock if the process dies. */
public final class FolderLock implements AutoCloseable {
    /** Closing any channel of a file releases the process's lock on it, so a second attempt must not open one. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    public FolderLock(Path folder, String cluster) {
        try {
            this.file = Files.createDirectories(folder)
                    .toRealPath()
                    .resolve(".recorder-" + Integer.toHexString(cluster.hashCode()) + ".lock");
            if (!HELD.add(file)) {
                throw taken(folder);
            }
            this.channel = lock(folder);
        } catch (IOException e) {
            throw WriteFailure.ofFolder(folder, e);
        }
    }

    private FileChannel lock(Path folder) throws IOException {
        try {
            FileChannel opened = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (opened.tryLock() == null) {
                opened.close();
                throw taken(folder);
            }
            return opened;
        } catch (IOException | RuntimeException e) {
            HELD.remove(file);
            throw e;
        }
    }

    private static BadInputException taken(Path folder) {
        return new BadInputException("Another recorder keeps this cluster in " + folder
                + ". Stop it, or name each cluster (Recorder.Builder.cluster).");
    }

    @Override
    public void close() {
        try {
            Uncheck.run(channel::close);
        } finally {
            HELD.remove(file);
        }
    }
}
