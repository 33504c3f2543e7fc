package io.gpuaas.adapter.prometheus;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.io.LimitedInput;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;

/** The stores behind a Thanos Query. It leaves out those that are down, and then answers with success and no data. */
record ThanosStores(List<Endpoint> all) {
    private static final int MAX_MEBIBYTES = 16;

    /** {@code error} is "" if it is up. */
    record Endpoint(String name, long minTime, long maxTime, String error) {}

    /** Empty if the page is not Thanos's. */
    static Optional<ThanosStores> parse(InputStream in) throws IOException {
        JsonNode byType = Json.readJson(LimitedInput.inAll(in, MAX_MEBIBYTES).readAllBytes())
                .path("data");
        if (!byType.isObject() || !Json.each(byType).allMatch(JsonNode::isArray)) {
            return Optional.empty();
        }
        return Optional.of(new ThanosStores(Json.each(byType)
                .flatMap(Json::each)
                .map(it -> new Endpoint(
                        it.path("name").asText(),
                        it.path("minTime").asLong(),
                        it.path("maxTime").asLong(),
                        it.path("lastError").asText("")))
                .toList()));
    }

    /** A store that has never answered has no times, and may have any. */
    void requireUpFor(Window window, Server server) {
        if (all.isEmpty()) {
            throw new SourceException(
                    server
                            + " is a Thanos Query with no store behind it. Check its sidecars and store gateways, then try again.");
        }
        all.stream()
                .filter(it -> !it.error.isEmpty())
                .filter(it -> it.minTime >= it.maxTime
                        || (it.minTime < window.end().toEpochMilli()
                                && it.maxTime >= window.start().toEpochMilli()))
                .findFirst()
                .ifPresent(down -> {
                    throw new SourceException(
                            "The store " + Texts.excerpt(down.name) + " behind " + server + " is down, so its part of "
                                    + window + " would be missing. Try again when it is healthy.");
                });
    }
}
