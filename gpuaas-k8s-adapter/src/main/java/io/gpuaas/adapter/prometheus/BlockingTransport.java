package io.gpuaas.adapter.prometheus;

import io.gpuaas.allocation.accesslog.Request;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * The transport for a caller who brings no {@code HttpClient}. It starts and streams with much less CPU than one, and
 * leaves no thread that delays the JVM's exit.
 */
final class BlockingTransport implements Transport {
    private static final int LONGEST_CONNECT_MILLIS = 10_000;

    private final @Nullable SSLSocketFactory tls;
    private final int timeoutMillis;

    BlockingTransport(@Nullable SSLContext trust, Duration timeout) {
        this.tls = trust == null ? null : trust.getSocketFactory();
        this.timeoutMillis = (int) timeout.toMillis();
    }

    @Override
    public Answer send(Request request) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) request.uri().toURL().openConnection();
        if (tls != null && connection instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(tls);
        }
        // So credentials go to no other host.
        connection.setInstanceFollowRedirects(false);
        connection.setUseCaches(false);
        connection.setConnectTimeout(Math.min(timeoutMillis, LONGEST_CONNECT_MILLIS));
        connection.setReadTimeout(timeoutMillis);
        connection.setRequestProperty("Accept", "*/*");
        request.headers().forEach(connection::setRequestProperty);
        connection.setDoOutput(request.body().length > 0);
        try {
            connection.connect();
        } catch (SocketTimeoutException e) {
            throw new ConnectException("connecting timed out");
        }
        if (connection.getDoOutput()) {
            connection.getOutputStream().write(request.body());
        }
        int status = connection.getResponseCode();
        if (status < 0) {
            connection.disconnect();
            throw new ProtocolException("it speaks another protocol");
        }
        InputStream body = status < 400 ? connection.getInputStream() : connection.getErrorStream();
        return new Answer(
                status,
                Objects.requireNonNullElse(connection.getContentType(), ""),
                Optional.ofNullable(connection.getHeaderField("Location")),
                body == null ? InputStream.nullInputStream() : new Watched(body, connection.getContentLengthLong()));
    }

    /**
     * A socket ignores interrupts, so a read that is no longer wanted would run to its end. And the connection takes a cut
     * for the end of an answer that gave its length, which in a page of text nothing else would show.
     */
    private static final class Watched extends FilterInputStream {
        /** Negative if the answer gave no length. */
        private long missing;

        Watched(InputStream in, long length) {
            super(in);
            this.missing = length;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("it was interrupted");
            }
            int count = in.read(bytes, offset, length);
            if (count < 0 && missing > 0) {
                throw new EOFException("the connection was cut");
            }
            missing -= Math.max(0, count);
            return count;
        }
    }
}
