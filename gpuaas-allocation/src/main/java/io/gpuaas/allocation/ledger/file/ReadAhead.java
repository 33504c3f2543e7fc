package io.gpuaas.allocation.ledger.file;

import io.gpuaas.metrics.stream.Futures;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** Reads days ahead on other threads, while the caller consumes them in order. No thread outlives the call. */
final class ReadAhead {
    /** Consuming a day takes about half as long as reading it, so more threads would only wait and use memory. */
    static final int MAX_DAYS_AHEAD = 3;

    private record Reading<T>(Thread thread, FutureTask<T> result) {}

    private ReadAhead() {}

    static <T> void forEach(Collection<Long> days, LongFunction<T> read, Consumer<T> take) {
        Deque<Reading<T>> pending = new ArrayDeque<>();
        try {
            for (Iterator<Long> unread = days.iterator(); unread.hasNext() || !pending.isEmpty(); ) {
                while (unread.hasNext() && pending.size() < MAX_DAYS_AHEAD) {
                    long day = unread.next();
                    FutureTask<T> result = new FutureTask<>(() -> read.apply(day));
                    pending.add(new Reading<>(new Thread(result, "gpuaas-ledgers"), result));
                    pending.getLast().thread().start();
                }
                T next = Futures.await(pending.element().result());
                join(pending.remove().thread());
                take.accept(next);
            }
        } finally {
            pending.forEach(reading -> reading.thread().interrupt());
            pending.forEach(reading -> join(reading.thread()));
        }
    }

    /** Reading a day is quick, so this waits through an interrupt and then restores it. */
    private static void join(Thread thread) {
        boolean wasInterrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
