package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.exporter.Dialect;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The series of a dialect's info metric around a span. They are read when first needed. */
final class InfoSeries {
    /** An exporter may leave the metric out of a few scrapes. */
    private static final long MARGIN = Duration.ofHours(1).toMillis();

    private final SeriesReader reader;
    private final Optional<InfoJoin> join;
    private final Span span;
    private @Nullable Map<List<String>, NavigableMap<Long, Labels>> byKey;

    InfoSeries(SeriesReader reader, Dialect dialect, Span span) {
        this.reader = reader;
        this.join = InfoJoin.of(dialect);
        this.span = span;
    }

    /** The labels of the series that shares the info label with this one, and began last before a time. None if there is no such series. */
    Labels of(Labels series, long time) {
        if (join.isEmpty()) {
            return Labels.of();
        }
        if (byKey == null) {
            Map<List<String>, NavigableMap<Long, Labels>> all = new HashMap<>();
            reader.pieces(
                    Selector.of(join.get().metric()),
                    span.widened(MARGIN, MARGIN),
                    (labels, times, values, count) -> all.computeIfAbsent(
                                    join.get().keyOf(labels), it -> new TreeMap<>())
                            .put(times[0], labels));
            byKey = all;
        }
        NavigableMap<Long, Labels> own = byKey.get(join.get().keyOf(series));
        return own == null
                ? Labels.of()
                : Objects.requireNonNullElseGet(own.floorEntry(time), own::firstEntry)
                        .getValue();
    }
}
