package io.gpuaas.allocation.ledger.file;

import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Span;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An empty file whose name records that a source began to meter a span into its store and has not finished. Without
 * it, the missing time would look like the end of a cluster, or be hidden by another source with the same cluster name.
 */
record UnfinishedMarker(StoredFile file, String source, Span span) {
    private static final String SUFFIX = ".unfinished";

    private static final Pattern NAME = Pattern.compile("meter_(\\p{XDigit}+)_(-?\\d{1,15})_(-?\\d{1,15})\\" + SUFFIX);

    static Optional<UnfinishedMarker> of(StoredFile file) {
        Matcher name = NAME.matcher(file.baseName());
        return name.matches()
                ? Optional.of(new UnfinishedMarker(
                        file, name.group(1), new Span(Long.parseLong(name.group(2)), Long.parseLong(name.group(3)))))
                : Optional.empty();
    }

    static void mark(Store.Writer writer, String source, List<Span> spans) {
        spans.forEach(
                span -> writer.write("meter_" + source + "_" + span.start() + "_" + span.end() + SUFFIX, new byte[0]));
    }

    /** Writes markers for the remaining time before it deletes the old one, so that a killed process loses none. */
    static void clear(Store store, Store.Writer writer, String source, Span done) {
        writer.names().stream()
                .flatMap(name -> of(new StoredFile(store, name)).stream())
                .filter(it -> it.source.equals(source) && it.span.overlaps(done))
                .forEach(marker -> {
                    mark(writer, source, marker.span.without(List.of(done)));
                    writer.delete(marker.file.name());
                });
    }
}
