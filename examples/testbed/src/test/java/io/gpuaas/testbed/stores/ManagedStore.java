package io.gpuaas.testbed.stores;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A stand-in for a store that cannot be run here. It refuses what that one refuses, and asks a real Prometheus the rest. */
final class ManagedStore implements AutoCloseable {
    record Request(String endpoint, Map<String, List<String>> parameters, HttpExchange exchange, String body) {
        String get(String name) {
            return parameters.getOrDefault(name, List.of("")).get(0);
        }

        boolean listsLabel() {
            return endpoint.startsWith("label/") && !endpoint.equals("label/__name__/values");
        }
    }

    record Answer(int status, String body) {
        static Answer error(int status, String text) {
            return new Answer(status, "{\"status\":\"error\",\"errorType\":\"bad_data\",\"error\":\"" + text + "\"}");
        }
    }

    interface Behaviour {
        Answer answer(Request request, Function<Request, Answer> prometheus);
    }

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Set<String> KNOWN = Set.of("query", "time", "start", "end", "step", "match[]");

    static final Behaviour GOOGLE = (request, prometheus) -> {
        if (!KNOWN.containsAll(request.parameters.keySet())) {
            return new Answer(
                    400,
                    "{\"error\":{\"code\":400,\"message\":\"Invalid JSON payload received. Unknown name: Cannot bind query parameter.\",\"status\":\"INVALID_ARGUMENT\"}}");
        }
        return request.listsLabel()
                ? Answer.error(400, "labels other than __name__ are not supported")
                : withQueriesOnly(request, prometheus);
    };

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    ManagedStore(String target, Behaviour behaviour) throws IOException {
        server.createContext("/api/v1/", exchange -> {
            String body = new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1);
            String endpoint = exchange.getRequestURI().getPath().substring("/api/v1/".length());
            String form = endpoint.equals("read")
                    ? ""
                    : body + "&" + Objects.toString(exchange.getRequestURI().getRawQuery(), "");
            Map<String, List<String>> parameters = Stream.of(form.split("&", -1))
                    .filter(it -> it.contains("="))
                    .map(it -> it.split("=", 2))
                    .collect(Collectors.groupingBy(
                            it -> URLDecoder.decode(it[0], UTF_8),
                            Collectors.mapping(it -> URLDecoder.decode(it[1], UTF_8), Collectors.toList())));
            Answer answer = behaviour.answer(
                    new Request(endpoint, parameters, exchange, body), request -> forward(target, request));
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            // The JDK's server would wait for each packet's acknowledgement on a connection that stays open.
            exchange.getResponseHeaders().add("Connection", "close");
            exchange.sendResponseHeaders(answer.status, 0);
            exchange.getResponseBody().write(answer.body.getBytes(UTF_8));
            exchange.close();
        });
        server.start();
    }

    static Answer withQueriesOnly(Request request, Function<Request, Answer> prometheus) {
        return request.endpoint.matches("query|query_range|label/.*")
                ? prometheus.apply(request)
                : new Answer(404, "404 page not found");
    }

    /** The Prometheus behind it must have everything in lower case. Answers come in capitals two times in three. */
    static Behaviour azure() {
        AtomicInteger answers = new AtomicInteger();
        return (request, prometheus) -> {
            if (request.listsLabel()
                    || request.parameters.getOrDefault("match[]", List.of()).size() > 1) {
                return Answer.error(400, "only one __name__ is supported");
            }
            if (Pattern.compile("\\[(\\d+)s]")
                    .matcher(request.get("query"))
                    .results()
                    .anyMatch(it -> Long.parseLong(it.group(1)) > 32 * 86_400)) {
                return Answer.error(400, "over 32 days");
            }
            request.parameters.replaceAll((name, values) ->
                    values.stream().map(it -> it.toLowerCase(Locale.ROOT)).toList());
            Answer answer = withQueriesOnly(request, prometheus);
            return answers.incrementAndGet() % 3 == 0
                    ? answer
                    : new Answer(
                            answer.status,
                            Pattern.compile("(?<=\"metric\":\\{)[^}]+|(?<=\"data\":\\[)[^]]+")
                                    .matcher(answer.body)
                                    .replaceAll(it ->
                                            Matcher.quoteReplacement(it.group().toUpperCase(Locale.ROOT))));
        };
    }

    private static Answer forward(String target, Request request) {
        StringJoiner form = new StringJoiner("&");
        request.parameters.forEach((name, values) -> values.forEach(
                value -> form.add(URLEncoder.encode(name, UTF_8) + "=" + URLEncoder.encode(value, UTF_8))));
        HttpResponse<String> answer = CLIENT.sendAsync(
                        HttpRequest.newBuilder(URI.create(target + "/api/v1/" + request.endpoint + "?" + form))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
        return new Answer(answer.statusCode(), answer.body());
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
