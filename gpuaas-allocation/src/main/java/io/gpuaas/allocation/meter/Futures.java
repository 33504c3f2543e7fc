package io.gpuaas.allocation.meter;

import io.gpuaas.model.finding.SourceException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

final class Futures {
    private Futures() {}

    /** Returns a task's result, or throws just what the task threw. */
    static <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SourceException("Metering was interrupted.", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        }
    }
}
