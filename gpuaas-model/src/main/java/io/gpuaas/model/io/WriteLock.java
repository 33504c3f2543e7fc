package io.gpuaas.model.io;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;
import org.apache.commons.io.function.IOSupplier;

/** Lets one writer at a time, of any process, into a folder. An interrupt ends the wait. */
public final class WriteLock {
    /** A file lock belongs to the whole process, so its threads must also lock here. */
    private static final Set<Path> HELD = new HashSet<>();

    private WriteLock() {}

    /** Makes the folder if need be. */
    @SuppressWarnings("try") // the turn is only there to be closed
    public static <T> T holding(Path folder, IOSupplier<T> work) {
        try {
            Path file = Files.createDirectories(folder).toRealPath().resolve(".lock");
            try (Closeable turn = awaitTurn(file);
                    FileChannel lock = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                lock.lock();
                return work.get();
            }
        } catch (IOException e) {
            throw WriteFailure.ofFolder(folder, e);
        }
    }

    private static Closeable awaitTurn(Path file) throws InterruptedIOException {
        synchronized (HELD) {
            try {
                while (!HELD.add(file)) {
                    HELD.wait();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw (InterruptedIOException) new InterruptedIOException().initCause(e);
            }
        }
        return () -> {
            synchronized (HELD) {
                HELD.remove(file);
                HELD.notifyAll();
            }
        };
    }
}
