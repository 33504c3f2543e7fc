package io.gpuaas.allocation.store;

import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** All that a ledger holds. Nothing changes it once a ledger has it. */
public record Contents(Books books, Window window, List<Extent> extents, Doubts doubts, List<Note> notes) {

    /** The contents of a ledger that is the whole record of its window, for each cluster in its books. */
    public static Contents of(Books books, Window window, Extent.Kind kind, Doubts doubts, List<Note> notes) {
        return new Contents(books, window, extentsOf(books, Set.of(), kind, List.of(Span.of(window))), doubts, notes);
    }

    /** The source may know of clusters in which nothing was booked. */
    public static List<Extent> extentsOf(Books books, Set<String> known, Extent.Kind kind, List<Span> covered) {
        SortedSet<String> clusters = new TreeSet<>(known);
        books.seats().forEach(seat -> clusters.add(seat.cluster()));
        List<Extent> extents = new ArrayList<>();
        for (String cluster : clusters.isEmpty() ? Set.of("") : clusters) {
            covered.forEach(span -> extents.add(new Extent(cluster, kind, span)));
        }
        return extents;
    }

    /** Only the window changes, which is enough to write a part of it. */
    public Contents during(Span part) {
        return new Contents(books, part.toWindow().withZone(window.zone()), extents, doubts, notes);
    }

    /** The tokens go along. */
    public Contents with(Books other) {
        other.addTokens(books.tokens());
        return new Contents(other, window, extents, doubts, notes);
    }

    /** Names the cluster of all that has none. */
    public Contents inCluster(String name) {
        UnaryOperator<Card> named = card -> card.cluster().isPresent() ? card : card.withCluster(name);
        Books renamed = new Books();
        Copier copier = new Copier(books, renamed, seat -> seat.on(named.apply(seat.card())));
        for (int row = 0; row < books.rows(); row++) {
            copier.copy(row);
        }
        renamed.addTokens(TokenRows.copy(
                books.tokens(),
                Span.of(window),
                key -> key.cluster().isEmpty()
                        ? new TokenKey(key.source(), name, key.model(), key.party(), key.role())
                        : key));
        Doubts renamedDoubts = new Doubts(Span.of(window));
        doubts.all().forEach(cases -> renamedDoubts.add(cases.on(named)));
        return new Contents(
                renamed,
                window,
                extents.stream()
                        .map(it -> it.cluster().isEmpty() ? new Extent(name, it.kind(), it.span(), it.hasTokens()) : it)
                        .distinct()
                        .toList(),
                renamedDoubts,
                notes);
    }
}
