package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.Dialect;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.HashMap;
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
    private final Optional<AcceleratorDialect> dialect;
    private final Span span;
    private @Nullable Map<String, NavigableMap<Long, Labels>> byKey;

    InfoSeries(SeriesReader reader, Dialect dialect, Span span) {
        this.reader = reader;
        this.dialect =
                dialect instanceof AcceleratorDialect own && own.infoMetric().isPresent()
                        ? Optional.of(own)
                        : Optional.empty();
        this.span = span;
    }

    /** The labels of the series that shares the info label with this one, and began last before a time. None if there is no such series. */
    Labels of(Labels series, long time) {
        if (dialect.isEmpty()) {
            return Labels.of();
        }
        String label = dialect.get().infoLabel().orElseThrow();
        if (byKey == null) {
            Map<String, NavigableMap<Long, Labels>> all = new HashMap<>();
            reader.pieces(
                    Selector.of(dialect.get().infoMetric().orElseThrow()),
                    span.widened(MARGIN, MARGIN),
                    (labels, times, values, count) -> all.computeIfAbsent(keyOf(labels, label), it -> new TreeMap<>())
                            .put(times[0], labels));
            byKey = all;
        }
        NavigableMap<Long, Labels> own = byKey.get(keyOf(series, label));
        return own == null
                ? Labels.of()
                : Objects.requireNonNullElseGet(own.floorEntry(time), own::firstEntry)
                        .getValue();
    }

    private static String keyOf(Labels series, String label) {
        return series.getOrEmpty("cluster") + "\t" + AcceleratorTranslator.value(series, label);
    }
}
