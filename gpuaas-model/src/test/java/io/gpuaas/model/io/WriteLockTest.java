package io.gpuaas.model.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuaas.model.finding.SourceException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WriteLockTest {
    @TempDir
    Path folder;

    @Test
    void aWriterHoldsUpNoOtherFolder() {
        assertThat(holding(
                        folder.resolve("a"),
                        () -> CompletableFuture.supplyAsync(() -> holding(folder.resolve("b"), () -> "done"))
                                .join()))
                .isEqualTo("done");
    }

    @Test
    void anInterruptEndsTheWaitForOneFolderUnderAnyName() {
        CompletableFuture<Throwable> failure = new CompletableFuture<>();
        Thread second =
                new Thread(() -> failure.complete(catchThrowable(() -> holding(folder.resolve("."), () -> "in"))));

        holding(folder, () -> {
            second.start();
            while (second.isAlive() && second.getState() != Thread.State.WAITING) {
                Thread.onSpinWait();
            }
            second.interrupt();
            return failure.join();
        });

        assertThat(failure.join()).isInstanceOf(SourceException.class).hasMessageEndingWith("it was interrupted");
        assertThat(holding(folder, () -> "free")).isEqualTo("free");
    }

    @SuppressWarnings("try") // the lock is only there to be closed
    private static <T> T holding(Path folder, Supplier<T> work) {
        try (Closeable lock = WriteLock.acquire(folder)) {
            return work.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
