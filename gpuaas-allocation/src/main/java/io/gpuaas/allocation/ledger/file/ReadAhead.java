package io.gpuaas.allocation.ledger.file;

import io.gpuaas.metrics.stream.Futures;
import io.gpuaas.metrics.stream.Workers;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Decodes days on other threads, while the caller consumes them in order. No task outlives the call. */
record ReadAhead(Optional<Executor> executor) {
    /** Consuming a day takes about half as long as decoding it, so more threads would only wait and use memory. */
    static final int MAX_DAYS_AHEAD = 3;

    /** {@code fetch} runs on this thread, and what it returns on another. */
    <T> void forEach(Collection<Long> days, LongFunction<Supplier<T>> fetch, Consumer<T> take) {
        Deque<FutureTask<T>> pending = new ArrayDeque<>();
        Workers workers = new Workers("gpuaas-ledgers", MAX_DAYS_AHEAD, executor);
        try {
            for (Iterator<Long> unread = days.iterator(); unread.hasNext() || !pending.isEmpty(); ) {
                while (unread.hasNext() && pending.size() < MAX_DAYS_AHEAD) {
                    pending.add(new FutureTask<>(fetch.apply(unread.next())::get));
                    workers.execute(pending.getLast());
                }
                take.accept(Futures.await(pending.remove()));
            }
        } finally {
            workers.stop();
        }
    }
}
