package io.gpuaas.adapter.prometheus;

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
                new Stoppable(body == null ? InputStream.nullInputStream() : body));
    }

    /** A socket ignores interrupts, so a read that is no longer wanted would otherwise run to its end. */
    private static final class Stoppable extends FilterInputStream {
        Stoppable(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("it was interrupted");
            }
            return in.read(bytes, offset, length);
        }
    }
}
