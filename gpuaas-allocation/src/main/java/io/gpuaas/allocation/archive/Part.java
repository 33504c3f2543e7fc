package io.gpuaas.allocation.archive;

import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Cases;
import io.gpuaas.allocation.store.Copier;
import io.gpuaas.allocation.store.Extent;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Seat;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.Stretch;
import io.gpuaas.allocation.store.TokenRows;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a ledger holds of one cluster and one kind of source, for an unbroken time within one UTC day. */
record Part(Extent extent, Books books, List<Cases> doubts, List<Note> notes) {

    Span span() {
        return extent.span();
    }

    boolean isProvisional() {
        return doubts.stream().anyMatch(cases -> cases.code() == Finding.Code.PROVISIONAL)
                || notes.stream().anyMatch(note -> note.finding().code() == Finding.Code.PROVISIONAL);
    }

    /**
     * A source that has no card of a cluster says nothing of it, nor does a log of a time before or after its records,
     * while a list with no job says that there was none.
     */
    boolean isBlank() {
        return (extent.kind() == Extent.Kind.CARDS || extent.kind() == Extent.Kind.LOG)
                && books.rows() == 0
                && books.tokens().isEmpty();
    }

    /** Parts a log's blank ends from the quarter hours of its records, so that other files can fill them. */
    List<Part> cutAtRecords() {
        List<Span> recorded = books.tokens().stream()
                .filter(rows -> extent.kind() == Extent.Kind.LOG)
                .map(TokenRows::span)
                .reduce(Span::hull)
                .map(hull -> Stretch.cellsOf(hull).within(span()))
                .stream()
                .toList();
        return Stream.concat(recorded.stream(), span().without(recorded).stream())
                .map(this::during)
                .toList();
    }

    Part during(Span part) {
        if (part.equals(span())) {
            return this;
        }
        Books cut = new Books();
        Copier copier = new Copier(books, cut);
        for (int row = 0; row < books.rows(); row++) {
            copier.copy(row, part);
        }
        cut.addTokens(TokenRows.of(extent.during(part), books.tokens()));
        return of(extent.during(part), cut, doubts, notes);
    }

    long seenUntil() {
        return IntStream.range(0, books.rows())
                .filter(row -> books.seatOf(row).state() == Seat.State.HELD
                        || books.seatOf(row).state() == Seat.State.FREE)
                .mapToLong(books::end)
                .max()
                .orElse(Long.MIN_VALUE);
    }

    /** What this has, for the other's time, of nodes that the other lacks. One that was only missed has left the fleet. */
    Optional<Part> beside(Part other) {
        Set<String> own = books.seats().stream()
                .filter(seat -> extent.kind() == Extent.Kind.CARDS && seat.state() != Seat.State.UNOBSERVED)
                .map(seat -> placeOf(seat.card()))
                .collect(Collectors.toCollection(HashSet::new));
        own.removeAll(other.places());
        Set<String> ids = other.cardIds();
        cards().filter(card -> card.id().filter(ids::contains).isPresent())
                .map(Part::placeOf)
                .forEach(own::remove);
        Span both = span().within(other.span());
        Books rest = new Books();
        Copier copier = new Copier(books, rest);
        IntStream.range(0, own.isEmpty() ? 0 : books.rows())
                .filter(row -> own.contains(placeOf(books.seatOf(row).card())))
                .forEach(row -> copier.copy(row, both));
        return rest.rows() == 0 || other.isBlank()
                ? Optional.empty()
                : Optional.of(of(
                        extent.during(both)
                                .withTokens(extent.hasTokens() && books.tokens().isEmpty()),
                        rest,
                        doubts,
                        notes));
    }

    /** Keeps the doubts and notes that are about the extent's time. */
    static Part of(Extent extent, Books books, List<Cases> doubts, List<Note> notes) {
        Span span = extent.span();
        return new Part(
                extent,
                books,
                doubts.stream()
                        .filter(cases -> cases.span().overlaps(span))
                        .map(cases -> cases.during(span))
                        .toList(),
                notes.stream()
                        .filter(note -> note.span().overlaps(span))
                        .map(note -> new Note(note.span().within(span), note.finding()))
                        .distinct()
                        .toList());
    }

    /**
     * Whether the two are records of the same GPUs. Two sets of exporters with no cluster label, or two halves of one
     * cluster, have one name and no card in common.
     */
    boolean isOfSameGpus(Part other) {
        if (!extent.cluster().equals(other.extent.cluster()) || extent.kind() != other.extent.kind()) {
            return false;
        }
        return extent.kind() != Extent.Kind.CARDS
                || isBlank()
                || other.isBlank()
                || (books.rows() == 0 && other.books.rows() == 0)
                || !Collections.disjoint(cardIds(), other.cardIds())
                || !Collections.disjoint(placesWithoutIds(), other.places())
                || !Collections.disjoint(other.placesWithoutIds(), places());
    }

    Set<String> places() {
        return cards().map(Part::placeOf).collect(Collectors.toSet());
    }

    static String placeOf(Card card) {
        return card.node().or(card::id).orElse("");
    }

    Set<String> placesWithoutIds() {
        Set<String> places = new HashSet<>(places());
        cards().filter(card -> card.id().isPresent()).map(Part::placeOf).forEach(places::remove);
        return places;
    }

    private Set<String> cardIds() {
        return cards().flatMap(card -> card.id().stream()).collect(Collectors.toSet());
    }

    private Stream<Card> cards() {
        return books.seats().stream().map(Seat::card);
    }
}
