package io.gpuaas.adapter.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.metrics.wire.QueryAnswer;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads through the JSON API, which every store offers. Thread-safe. */
record QueryApi(Server server) {
    private static final String EXPORTED = "application/stream+json";

    void read(String subject, Selector selector, Window window, ServerConfig configuration, SeriesSink sink)
            throws ErrorResponse {
        // Prometheus 3 excludes the start of a range and Prometheus 2 does not, so ask for more and clip when decoding.
        long end = window.end().getEpochSecond() + 1;
        long seconds = end - window.start().getEpochSecond() + 1;
        List<String> parameters = List.of("query", selector + "[" + seconds + "s]", "time", Long.toString(end));
        server.execute(subject, server.post("query", parameters), (body, contentType) -> {
            QueryAnswer.rawSamples(
                    json(body, contentType),
                    window,
                    !configuration.hidesStaleMarkers(),
                    configuration.externalLabels().addingTo(sink));
            return true;
        });
    }

    /**
     * Reads through VictoriaMetrics' export API. The default JSON lines have no end marker, so a response that was
     * truncated between two lines would look complete. The {@code promapi} format is one JSON value, which must close.
     */
    void export(String subject, Selector selector, Window window, SeriesSink sink) throws ErrorResponse {
        // VictoriaMetrics parses times as floating point, and may round them down.
        List<String> parameters = List.of(
                "match[]", selector.toString(),
                "start", Long.toString(window.start().getEpochSecond()),
                "end", Long.toString(window.end().getEpochSecond() + 1),
                "format", "promapi");
        server.execute(subject, server.post("export", parameters), (body, contentType) -> {
            if (!contentType.startsWith(EXPORTED)) {
                throw new ErrorResponse("it does not export, but answers with '" + Texts.excerpt(contentType) + "'");
            }
            QueryAnswer.rawSamples(body, window, true, sink);
            return true;
        });
    }

    /**
     * Reads the samples that are current at each instant within {@code part}, by a range query, since range selectors
     * hide stale markers. Each sample is passed on as if it was scraped at its instant and went stale just after.
     */
    void readCurrent(
            String subject,
            Selector selector,
            List<Instant> instants,
            Window part,
            ServerConfig configuration,
            SeriesSink sink)
            throws ErrorResponse {
        List<Instant> asked = instants.stream()
                .filter(it -> !it.isBefore(part.start()) && it.isBefore(part.end()))
                .toList();
        if (asked.isEmpty()) {
            return;
        }
        Instant first = asked.get(0);
        Instant last = asked.get(asked.size() - 1);
        // VictoriaMetrics looks back by as much as the step.
        long step = instants.size() == 1
                ? 300_000
                : Duration.between(instants.get(0), instants.get(1)).toMillis();
        List<String> parameters = List.of(
                "query", selector.toString(), "start", seconds(first), "end", seconds(last), "step", step + "ms");
        SeriesSink markingStale =
                new SampleForwarder(configuration.externalLabels().addingTo(sink)) {
                    @Override
                    public void accept(Labels labels, long[] times, double[] values, int count) {
                        super.accept(labels, times, values, count);
                        Arrays.stream(times, 0, count).forEach(time -> markStale(labels, time + 1));
                    }
                };
        server.execute(subject, server.post("query_range", parameters), (body, contentType) -> {
            QueryAnswer.rawSamples(json(body, contentType), Window.of(first, last.plusMillis(1)), false, markingStale);
            return true;
        });
    }

    private static String seconds(Instant time) {
        return BigDecimal.valueOf(time.toEpochMilli(), 3).toPlainString();
    }

    Set<String> labelValues(String subject, String label, List<Selector> selectors, Window window)
            throws ErrorResponse {
        List<String> parameters = new ArrayList<>(List.of(
                "start", Long.toString(window.start().getEpochSecond()),
                "end", Long.toString(window.end().getEpochSecond() + 1)));
        selectors.forEach(selector -> parameters.addAll(List.of("match[]", selector.toString())));
        return server.execute(
                subject,
                server.get("label/" + URLEncoder.encode(label, UTF_8) + "/values", parameters),
                (body, contentType) -> QueryAnswer.labelValues(json(body, contentType)));
    }

    /** One series for each value that a label has in the window, or a single one with no label. Unlike the index, it reads samples. */
    List<Labels> groups(String subject, Optional<String> label, Selector selector, Window window) throws ErrorResponse {
        long end = window.end().getEpochSecond() + 1;
        String query = "count by (" + label.orElse("") + ") (count_over_time(" + selector + "["
                + (end - window.start().getEpochSecond() + 1) + "s]))";
        return server.execute(
                subject,
                server.post("query", List.of("query", query, "time", Long.toString(end))),
                (body, contentType) -> QueryAnswer.instantSeries(json(body, contentType)));
    }

    /** Empty unless the server is a Thanos Query that shows its stores. */
    Optional<ThanosStores> stores() {
        return status("the stores", "stores", ThanosStores::parse).flatMap(it -> it);
    }

    /** Empty if the server does not expose its configuration. */
    Optional<ServerConfig> configuration() {
        return status("the configuration", "status/config", in -> ServerConfig.parse(QueryAnswer.field(in, "yaml")));
    }

    Optional<Duration> retention() {
        return status("the retention", "status/runtimeinfo", in -> QueryAnswer.field(in, "storageRetention"))
                .flatMap(Retention::parse);
    }

    private interface StatusReader<T> {
        T read(InputStream json) throws IOException;
    }

    /** Empty if the status page is missing: only one kind of store has it, and a proxy may block it. */
    private <T> Optional<T> status(String subject, String page, StatusReader<T> reader) {
        try {
            return Optional.of(server.execute(
                    subject, server.get(page), (body, contentType) -> reader.read(json(body, contentType))));
        } catch (ErrorResponse error) {
            if (error.isTransient()) {
                throw server.failure(subject, error);
            }
            return Optional.empty();
        }
    }

    private static InputStream json(InputStream body, String contentType) throws ErrorResponse {
        if (contentType.startsWith("text/html")) {
            throw new ErrorResponse("it answers with a web page");
        }
        return body;
    }
}
