package io.gpuaas.adapter.prometheus;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An answer's body as a stream. Unlike the JDK's own, it gives up on a silent server, and can be interrupted. */
final class Body extends InputStream implements HttpResponse.BodySubscriber<InputStream> {
    /** Enough in flight that the network never waits for the decoder to wake up. */
    private static final int READ_AHEAD = 32;

    /** Some bytes, or with none the end of the body. */
    private record Arrival(
            List<ByteBuffer> buffers,
            boolean isLast,
            @Nullable Throwable failure) {}

    private final Duration timeout;
    private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
    private Iterator<ByteBuffer> waiting = Collections.emptyIterator();
    private ByteBuffer current = ByteBuffer.allocate(0);
    private boolean isOver;

    Body(Duration timeout) {
        this.timeout = timeout;
    }

    @Override
    public CompletionStage<InputStream> getBody() {
        return subscription.thenApply(begun -> this);
    }

    @Override
    public void onSubscribe(Flow.Subscription begun) {
        subscription.complete(begun);
        begun.request(READ_AHEAD);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        arrivals.add(new Arrival(buffers, false, null));
    }

    @Override
    public void onError(Throwable failure) {
        subscription.completeExceptionally(failure);
        arrivals.add(new Arrival(List.of(), false, failure));
    }

    @Override
    public void onComplete() {
        arrivals.add(new Arrival(List.of(), true, null));
    }

    @Override
    public int read() throws IOException {
        return awaitBytes() ? current.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (!awaitBytes()) {
            return -1;
        }
        int count = Math.min(length, current.remaining());
        current.get(bytes, offset, count);
        return count;
    }

    private boolean awaitBytes() throws IOException {
        while (!current.hasRemaining()) {
            if (waiting.hasNext()) {
                current = waiting.next();
            } else if (isOver) {
                return false;
            } else {
                Arrival next = take();
                waiting = next.buffers().iterator();
                isOver = next.isLast();
                subscription.join().request(1);
            }
        }
        return true;
    }

    private Arrival take() throws IOException {
        Arrival next;
        try {
            next = arrivals.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("it was interrupted");
        }
        if (next == null) {
            throw new HttpTimeoutException("the answer stalled");
        }
        if (next.failure() != null) {
            throw new IOException("the connection was cut before the answer ended", next.failure());
        }
        return next;
    }

    @Override
    public void close() {
        if (!isOver) {
            subscription.join().cancel();
        }
    }
}
