package io.gpuaas.adapter.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.metrics.wire.QueryAnswer;
import io.gpuaas.model.time.Window;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads through the JSON API, which every store offers. Thread-safe. */
final class QueryApi {
    private final Server server;

    QueryApi(Server server) {
        this.server = server;
    }

    void read(String subject, Selector selector, Window window, Configuration configuration, SeriesSink sink) {
        // Prometheus 3 leaves out the start of a range and 2 does not, so ask for more and let the decoder clip it.
        long end = window.end().getEpochSecond() + 1;
        long seconds = end - window.start().getEpochSecond() + 1;
        List<String> parameters = List.of("query", selector + "[" + seconds + "s]", "time", Long.toString(end));
        server.ask(subject, server.post("query", parameters), (body, contentType) -> {
            QueryAnswer.rawSamples(
                    json(body, contentType),
                    window,
                    !configuration.hidesStaleMarkers(),
                    configuration.externalLabels().addingTo(sink));
            return true;
        });
    }

    Set<String> labelValues(String label, List<Selector> selectors, Window window) {
        List<String> parameters = new ArrayList<>(List.of(
                "start", Long.toString(window.start().getEpochSecond()),
                "end", Long.toString(window.end().getEpochSecond() + 1)));
        selectors.forEach(selector -> parameters.addAll(List.of("match[]", selector.toString())));
        return server.ask(
                label.equals(Selector.NAME_LABEL) ? "the names of the metrics" : "the values of " + label,
                server.get("label/" + URLEncoder.encode(label, UTF_8) + "/values", parameters),
                (body, contentType) -> QueryAnswer.labelValues(json(body, contentType)));
    }

    /** Other stores do not show one, and a proxy may block it. */
    Configuration configuration() {
        try {
            return server.tryAsking(
                    "the configuration",
                    server.get("status/config", List.of()),
                    (body, contentType) -> Configuration.parse(QueryAnswer.configuration(json(body, contentType))));
        } catch (Refusal refusal) {
            if (refusal.mayPass()) {
                throw server.failure("the configuration", refusal);
            }
            return Configuration.UNKNOWN;
        }
    }

    private static InputStream json(InputStream body, String contentType) throws Refusal {
        if (contentType.startsWith("text/html")) {
            throw new Refusal("it answers with a web page");
        }
        return body;
    }
}
