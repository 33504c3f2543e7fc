package io.gpuaas.allocation.archive;

import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Contents;
import io.gpuaas.allocation.store.Copier;
import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Extent;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.Splicer;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Joins parts into one ledger, in which a holding that runs through several is one row again. */
final class Assembly {
    private final Span window;
    private final Books books = new Books();
    private final Splicer splicer = new Splicer(books);
    private final List<Extent> extents = new ArrayList<>();
    private final Doubts doubts;
    private final List<Note> notes = new ArrayList<>();

    Assembly(Span window) {
        this.window = window;
        this.doubts = new Doubts(window);
    }

    /** Takes one day's parts. Days come in order. */
    void add(List<Part> day) {
        for (Part part : day.stream()
                .sorted(Comparator.comparing(Part::span, Span.BY_START))
                .toList()) {
            if (part.span().overlaps(window)) {
                splicer.settle(part.span().start());
                add(part.during(part.span().within(window)));
            }
        }
    }

    private void add(Part part) {
        Books source = part.books();
        Copier copier = new Copier(source, books);
        for (int row = 0; row < source.rows(); row++) {
            if (source.start(row) == part.span().start()
                    || source.end(row) == part.span().end()) {
                splicer.add(source.seatOf(row), source.labels(row), source.span(row), source, row);
            } else {
                copier.copy(row);
            }
        }
        books.addTokens(source.tokens());
        extents.add(part.extent());
        part.doubts().forEach(doubts::add);
        notes.addAll(part.notes());
    }

    List<Extent> extents() {
        return extents;
    }

    /** What the parts said of time that they lacked gives way to these notes, which are of them all. */
    Contents finish(Window whole, List<Note> holes) {
        splicer.finish();
        Map<Finding, Span> kept = new LinkedHashMap<>();
        Stream.concat(
                        holes.stream(),
                        notes.stream().filter(note -> note.finding().code() != Finding.Code.PARTIAL_SOURCE))
                .forEach(note -> kept.merge(note.finding(), note.span(), Span::hull));
        return new Contents(
                books,
                whole,
                List.copyOf(extents),
                doubts,
                kept.entrySet().stream()
                        .map(it -> new Note(it.getValue(), it.getKey()))
                        .toList());
    }
}
