package io.gpuaas.model.io;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.apache.commons.io.IOUtils;

/** Lets one writer at a time, of any process, into a folder. An interrupt ends the wait. */
public final class WriteLock {
    /** A file lock belongs to the whole process, so its threads must also lock here. */
    private static final Set<Path> HELD = new HashSet<>();

    private WriteLock() {}

    /** Makes the folder if need be. Closing the result lets the next writer in. */
    public static Closeable acquire(Path folder) {
        Deque<Closeable> held = new ArrayDeque<>();
        try {
            Path file = Files.createDirectories(folder).toRealPath().resolve(".lock");
            held.push(awaitTurn(file));
            FileChannel lock = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            held.push(lock);
            lock.lock();
            Closeable[] both = held.toArray(Closeable[]::new);
            held.clear();
            return () -> IOUtils.close(both);
        } catch (IOException e) {
            throw WriteFailure.ofFolder(folder, e);
        } finally {
            held.forEach(IOUtils::closeQuietly);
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
