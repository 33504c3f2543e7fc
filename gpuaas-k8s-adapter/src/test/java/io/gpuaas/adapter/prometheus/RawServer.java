package io.gpuaas.adapter.prometheus;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URLDecoder;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A server on the loopback interface that answers with just the bytes that it is given, and then hangs up. */
final class RawServer implements AutoCloseable {
    /** After an answer that ends with this, the server stays silent until the client hangs up. */
    static final String STALL = "\0";

    static final String VALUES = "{\"status\":\"success\",\"data\":[\"GPU-1\"]}";
    static final Window DAY = Window.parse("2026-09-01", "2026-09-02");

    /** Each whole, with its form decoded. */
    final List<String> requests = new CopyOnWriteArrayList<>();

    volatile boolean answersProbes = true;

    final Semaphore stalls = new Semaphore(0);
    final Semaphore hangUps = new Semaphore(0);
    private final ServerSocket socket = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

    RawServer(UnaryOperator<String> answerTo) throws IOException {
        Thread thread = new Thread(() -> {
            while (!socket.isClosed()) {
                try (Socket client = socket.accept()) {
                    serve(client, answerTo);
                } catch (IOException gone) {
                    hangUps.release();
                }
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    /** Gives these answers in turn, and the last from then on. */
    static RawServer answering(String... answers) throws IOException {
        AtomicInteger next = new AtomicInteger();
        return new RawServer(request -> answers[Math.min(next.getAndIncrement(), answers.length - 1)]);
    }

    static String http(int status, String body, String... headers) {
        return "HTTP/1.1 " + status + " X\r\nConnection: close\r\nContent-Length: " + body.length() + "\r\n"
                + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining()) + "\r\n" + body;
    }

    static Set<String> ask(Prometheus.Builder prometheus) {
        try (SampleReader reader = prometheus.build().open()) {
            return reader.labelValues("UUID", List.of(Selector.of("up")), DAY);
        }
    }

    private void serve(Socket client, UnaryOperator<String> answerTo) throws IOException {
        InputStream in = client.getInputStream();
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\n\n") < 0) {
            int next = in.read();
            if (next < 0) {
                throw new IOException("the request was cut");
            }
            head.append(next == '\r' ? "" : Character.toString(next));
        }
        Matcher length = Pattern.compile("(?i)content-length: (\\d+)").matcher(head);
        String body = new String(in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0), ISO_8859_1);
        String request = head + (head.indexOf("urlencoded") < 0 ? "" : URLDecoder.decode(body, UTF_8));
        // A reader first checks that label values heed selectors. That passes, and counts as no request.
        boolean isProbe = answersProbes && request.contains("gpuaas_no_such_metric");
        if (!isProbe) {
            requests.add(request);
        }
        String answer = isProbe ? http(200, VALUES.replace("\"GPU-1\"", "")) : answerTo.apply(request);
        client.getOutputStream().write(answer.replace(STALL, "").getBytes(ISO_8859_1));
        if (answer.endsWith(STALL)) {
            stalls.release();
            in.transferTo(OutputStream.nullOutputStream());
            hangUps.release();
        }
    }

    InetSocketAddress address() {
        return new InetSocketAddress(socket.getInetAddress(), socket.getLocalPort());
    }

    String url() {
        return "http://127.0.0.1:" + socket.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
