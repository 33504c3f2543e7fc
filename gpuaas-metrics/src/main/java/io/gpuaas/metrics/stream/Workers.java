package io.gpuaas.metrics.stream;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs one job's tasks, a few at once, on threads of its own or of the host. After {@link #stop}, none of them runs. */
public final class Workers implements Executor {
    /** Only the look-up of a host name, or a SOCKS proxy, can keep an interrupted thread for so long. */
    private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** A host's executor that starts nothing for so long may be waiting for the very thread that calls us. */
    private static final long MAX_START_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final String name;
    private final int limit;
    private final Optional<Executor> host;
    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private final List<Thread> own = new ArrayList<>();

    /** The threads that take tasks. They go on until none is left. */
    private final List<Thread> working = new ArrayList<>();

    /** How many workers the host has accepted and not started. */
    private int promised;

    private boolean isStopped;

    public Workers(String name, int limit) {
        this(name, limit, Optional.empty());
    }

    public Workers(String name, int limit, Optional<Executor> host) {
        this.name = name;
        this.limit = limit;
        this.host = host;
    }

    /** If the host's executor has no thread to spare, the task runs on this one. */
    @Override
    public void execute(Runnable task) {
        boolean needsWorker;
        synchronized (this) {
            if (isStopped) {
                throw new RejectedExecutionException(name + " has stopped");
            }
            tasks.add(task);
            needsWorker = working.size() + promised < limit;
            if (host.isEmpty()) {
                if (needsWorker) {
                    startThread();
                }
                return;
            }
            promised += needsWorker ? 1 : 0;
        }
        boolean isPromised = needsWorker && askHost();
        if (mustWorkHere(isPromised ? MAX_START_NANOS : 0)) {
            work();
        }
    }

    private void startThread() {
        Thread thread = new Thread(this::work, name);
        thread.setDaemon(true);
        thread.start();
        own.removeIf(it -> !it.isAlive());
        own.add(thread);
        working.add(thread);
    }

    private boolean askHost() {
        Thread caller = Thread.currentThread();
        try {
            host.orElseThrow().execute(() -> {
                if (beginPromised()) {
                    work();
                    if (isStopped() && !Thread.currentThread().equals(caller)) {
                        // The host's next task must not get our interrupt.
                        Thread.interrupted();
                    }
                }
            });
            return true;
        } catch (RejectedExecutionException full) {
            synchronized (this) {
                promised--;
            }
            return false;
        }
    }

    private synchronized boolean beginPromised() {
        promised--;
        notifyAll();
        return !tasks.isEmpty() && working.size() < limit && working.add(Thread.currentThread());
    }

    private synchronized boolean mustWorkHere(long patience) {
        await(() -> !working.isEmpty() || tasks.isEmpty(), patience);
        return working.isEmpty() && !tasks.isEmpty() && working.add(Thread.currentThread());
    }

    private void work() {
        Runnable task = next();
        try {
            for (; task != null; task = next()) {
                task.run();
            }
        } finally {
            if (task != null) {
                leave();
            }
        }
    }

    private synchronized @Nullable Runnable next() {
        if (tasks.isEmpty()) {
            leave();
        }
        return tasks.poll();
    }

    private synchronized void leave() {
        working.remove(Thread.currentThread());
        notifyAll();
    }

    public Future<?> submit(Runnable task) {
        FutureTask<?> result = new FutureTask<>(task, null);
        execute(result);
        return result;
    }

    public synchronized boolean isStopped() {
        return isStopped;
    }

    /** Drops the tasks that wait, interrupts those that run, and waits for their end. */
    public void stop() {
        List<Thread> started;
        synchronized (this) {
            isStopped = true;
            tasks.clear();
            working.stream().filter(it -> !it.equals(Thread.currentThread())).forEach(Thread::interrupt);
            await(
                    () -> working.stream().allMatch(Thread.currentThread()::equals),
                    host.isPresent() ? MAX_WAIT_NANOS : 0);
            started = List.copyOf(own);
        }
        awaitEnd(started);
    }

    /** Waits even if the caller is interrupted, as that is the usual reason to stop. */
    public static void awaitEnd(List<Thread> threads) {
        long deadline = System.nanoTime() + MAX_WAIT_NANOS;
        for (Thread thread : threads) {
            await(
                    () -> !thread.isAlive() || thread.equals(Thread.currentThread()),
                    deadline,
                    nanos -> TimeUnit.NANOSECONDS.timedJoin(thread, nanos));
        }
    }

    private interface Pause {
        void atMost(long nanos) throws InterruptedException;
    }

    private void await(BooleanSupplier isOver, long nanos) {
        await(isOver, System.nanoTime() + nanos, left -> TimeUnit.NANOSECONDS.timedWait(this, left));
    }

    private static void await(BooleanSupplier isOver, long deadline, Pause pause) {
        boolean wasInterrupted = false;
        while (!isOver.getAsBoolean() && deadline - System.nanoTime() > 0) {
            try {
                pause.atMost(deadline - System.nanoTime());
            } catch (InterruptedException e) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
