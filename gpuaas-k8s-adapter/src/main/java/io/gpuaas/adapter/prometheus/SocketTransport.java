package io.gpuaas.adapter.prometheus;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * The transport for a caller who brings no {@code HttpClient}: HTTP/1.1, with a connection for each request. Neither of
 * Java 17's clients will do, as nothing can stop a blocked {@code HttpURLConnection}, and an {@code HttpClient} starts
 * slowly and leaves threads. An interrupt closes a channel's socket at once.
 */
final class SocketTransport implements Transport {
    private static final int LONGEST_CONNECT_MILLIS = 10_000;
    private static final int BUFFER_BYTES = 1 << 15;

    private final @Nullable SSLContext trust;
    private final int timeoutMillis;

    SocketTransport(@Nullable SSLContext trust, Duration timeout) {
        this.trust = trust;
        this.timeoutMillis = (int) timeout.toMillis();
    }

    @Override
    public Answer send(Request request) throws IOException {
        URI uri = URI.create(request.uri().toASCIIString());
        boolean isSecure = uri.getScheme().equals("https");
        int port = uri.getPort() >= 0 ? uri.getPort() : isSecure ? 443 : 80;
        Proxy proxy = proxyFor(uri);
        boolean isRelayed = proxy.type() == Proxy.Type.HTTP;
        Socket plain = proxy.type() == Proxy.Type.SOCKS
                ? new Socket(proxy)
                : SocketChannel.open().socket();
        try {
            connect(plain, proxy, uri.getHost(), port);
            if (isSecure && isRelayed) {
                tunnel(plain, uri.getHost() + ":" + port);
            }
            Socket socket = isSecure ? secured(plain, uri.getHost(), port) : plain;
            String path = uri.getRawPath() + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery());
            write(request, isRelayed && !isSecure ? uri.toString() : path, socket.getOutputStream());
            InputStream in = new BufferedInputStream(socket.getInputStream(), BUFFER_BYTES);
            AnswerHead head = AnswerHead.read(in);
            return Answer.of(head.status(), head::field, FramedBody.after(head, in, plain));
        } catch (IOException | RuntimeException e) {
            plain.close();
            throw e;
        }
    }

    private static Proxy proxyFor(URI uri) {
        return Optional.ofNullable(ProxySelector.getDefault())
                .flatMap(selector -> selector.select(uri).stream().findFirst())
                .orElse(Proxy.NO_PROXY);
    }

    private void connect(Socket socket, Proxy proxy, String host, int port) throws IOException {
        InetSocketAddress peer = proxy.type() == Proxy.Type.HTTP && proxy.address() instanceof InetSocketAddress relay
                ? new InetSocketAddress(relay.getHostString(), relay.getPort())
                : new InetSocketAddress(host, port);
        if (peer.isUnresolved() && proxy.type() != Proxy.Type.SOCKS) {
            throw new UnknownHostException(peer.getHostString());
        }
        try {
            socket.connect(peer, Math.min(timeoutMillis, LONGEST_CONNECT_MILLIS));
        } catch (SocketTimeoutException e) {
            throw new ConnectException("connecting timed out");
        }
        socket.setSoTimeout(timeoutMillis);
        socket.setTcpNoDelay(true);
    }

    private static void tunnel(Socket proxy, String authority) throws IOException {
        proxy.getOutputStream()
                .write(("CONNECT " + authority + " HTTP/1.1\r\nHost: " + authority + "\r\n\r\n").getBytes(ISO_8859_1));
        int status = AnswerHead.read(proxy.getInputStream()).status();
        if (status / 100 != 2) {
            throw new ConnectException("the proxy answers HTTP " + status);
        }
    }

    private Socket secured(Socket plain, String host, int port) throws IOException {
        SSLSocketFactory tls =
                trust == null ? HttpsURLConnection.getDefaultSSLSocketFactory() : trust.getSocketFactory();
        SSLSocket socket = (SSLSocket) tls.createSocket(plain, host.replaceAll("[\\[\\]]", ""), port, true);
        SSLParameters parameters = socket.getSSLParameters();
        // Without this, a trusted certificate of any other host would pass.
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }

    private static void write(Request request, String target, OutputStream out) throws IOException {
        boolean hasBody = request.body().length > 0;
        Map<String, String> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        fields.putAll(Map.of("Accept", "*/*", "User-Agent", "gpuaas", "Connection", "close"));
        fields.putAll(request.headers());
        if (hasBody) {
            fields.put("Content-Length", Integer.toString(request.body().length));
        }
        StringBuilder head = new StringBuilder((hasBody ? "POST " : "GET ") + target + " HTTP/1.1\r\nHost: "
                + request.uri().getRawAuthority() + "\r\n");
        fields.forEach((name, value) -> head.append(name + ": " + value + "\r\n"));
        out.write(head.append("\r\n").toString().getBytes(ISO_8859_1));
        out.write(request.body());
        out.flush();
    }
}
