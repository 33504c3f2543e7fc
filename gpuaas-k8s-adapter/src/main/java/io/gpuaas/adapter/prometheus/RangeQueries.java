package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Reads samples by PromQL, from a store that has no faster way. Thread-safe. */
final class RangeQueries {
    /** Azure refuses a step of under a minute from 48 hours on. */
    private static final long MAX_MILLIS_OF_SHORT_STEPS = Duration.ofHours(47).toMillis();

    private final QueryApi queries;
    private final WindowSplitter splitter;
    private final LetterCase letterCase;

    RangeQueries(QueryApi queries, WindowSplitter splitter, LetterCase letterCase) {
        this.queries = queries;
        this.splitter = splitter;
        this.letterCase = letterCase;
    }

    void read(String subject, Selector selector, Window window, ServerConfig configuration, SeriesSink sink)
            throws ErrorResponse {
        splitter.readBounded(
                selector,
                window,
                part -> letterCase.ask(selector, (asked, restore) -> {
                    RelabelledSink restored = new RelabelledSink(sink, restore);
                    queries.read(subject, asked, part, configuration, restored);
                    return restored.hasSamples;
                }));
    }

    void readCurrent(
            String subject, Selector selector, List<Instant> instants, ServerConfig configuration, SeriesSink sink)
            throws ErrorResponse {
        Window all =
                Window.of(instants.get(0), instants.get(instants.size() - 1).plusMillis(1));
        boolean hasShortSteps = instants.size() > 1
                && Duration.between(instants.get(0), instants.get(1)).toMinutes() < 1;
        splitter.readInPieces(
                List.of(selector, instants),
                all,
                hasShortSteps ? MAX_MILLIS_OF_SHORT_STEPS : WindowSplitter.MAX_QUERY_MILLIS,
                part -> letterCase.ask(selector, (asked, restore) -> {
                    RelabelledSink restored = new RelabelledSink(sink, restore);
                    queries.readCurrent(subject, asked, instants, part, configuration, restored);
                    return restored.hasSamples;
                }));
    }
}
