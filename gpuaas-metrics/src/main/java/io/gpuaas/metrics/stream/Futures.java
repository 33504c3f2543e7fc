package io.gpuaas.metrics.stream;

import io.gpuaas.model.finding.SourceException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** Waits for work on another thread. */
public final class Futures {
    private Futures() {}

    /** Returns a task's result, or rethrows its unchecked exception unwrapped. */
    public static <T> T await(Future<T> future) {
        try {
            // A completed future does not check for an interrupt.
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SourceException("Reading was interrupted.", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        }
    }
}
