package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.FindingCases;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.RowCopier;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.allocation.ledger.table.TokenRows;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A ledger's data for one cluster and one kind of source, over a continuous period within one UTC day. */
record LedgerPart(MeteredPeriod period, HoldingTable table, List<FindingCases> findingCases, List<DatedFinding> notes) {

    Span span() {
        return period.span();
    }

    boolean isProvisional() {
        return findingCases.stream().anyMatch(cases -> cases.code() == Finding.Code.PROVISIONAL)
                || notes.stream().anyMatch(note -> note.finding().code() == Finding.Code.PROVISIONAL);
    }

    /**
     * Whether the part carries no information: an exporter with no cards in the cluster, or a log outside the time of
     * its records. An empty list of jobs is not blank, because it shows that no job ran.
     */
    boolean isBlank() {
        return (period.kind() == MeteredPeriod.Kind.CARDS || period.kind() == MeteredPeriod.Kind.LOG)
                && table.rows() == 0
                && table.tokens().isEmpty();
    }

    /** Splits off a log's blank start and end, at quarter hours, so that other files can fill them. */
    List<LedgerPart> splitAtRecords() {
        List<Span> recorded = table.tokens().stream()
                .filter(rows -> period.kind() == MeteredPeriod.Kind.LOG)
                .map(TokenRows::span)
                .reduce(Span::hull)
                .map(hull -> ActivityCells.cellsOf(hull).within(span()))
                .stream()
                .toList();
        return Stream.concat(recorded.stream(), span().without(recorded).stream())
                .map(this::during)
                .toList();
    }

    LedgerPart during(Span part) {
        if (part.equals(span())) {
            return this;
        }
        HoldingTable cut = new HoldingTable();
        RowCopier copier = new RowCopier(table, cut);
        for (int row = 0; row < table.rows(); row++) {
            copier.copy(row, part);
        }
        cut.addCounts(TokenRows.of(period.during(part), table.counts()));
        return of(period.during(part), cut, findingCases, notes);
    }

    /** Takes over the energy, ends of pods and node labels that another run over the same cards counted, if it counted more. */
    LedgerPart withCountsOf(LedgerPart other) {
        Span both = span().within(other.span());
        List<TokenRows> counts = new ArrayList<>(table.counts());
        for (TokenKey.Source source : TokenKey.Source.OTHERS) {
            if (other.countedMillis(source, both) > countedMillis(source, both) && places().equals(other.places())) {
                counts.removeIf(it -> it.mayHave(source));
                span().without(List.of(both))
                        .forEach(rest -> counts.addAll(TokenRows.of(period.during(rest), table.counts(source))));
                counts.addAll(TokenRows.of(period.during(both), other.table.counts(source)));
            }
        }
        if (counts.equals(table.counts())) {
            return this;
        }
        HoldingTable copy = new HoldingTable();
        IntStream.range(0, table.rows()).forEach(new RowCopier(table, copy)::copy);
        copy.addCounts(counts);
        return new LedgerPart(period, copy, findingCases, notes);
    }

    private long countedMillis(TokenKey.Source source, Span span) {
        long[] millis = {0};
        table.counts(source).forEach(rows -> rows.forEach(span, (key, time, counts) -> millis[0] += time.length()));
        return millis[0];
    }

    long seenUntil() {
        return IntStream.range(0, table.rows())
                .filter(row -> table.cardShareOf(row).state() == CardShare.State.HELD
                        || table.cardShareOf(row).state() == CardShare.State.FREE)
                .mapToLong(table::end)
                .max()
                .orElse(Long.MIN_VALUE);
    }

    /**
     * This part's rows, in the other's time, on nodes that the other lacks. A node with only unobserved time is dropped
     * as having left the fleet.
     */
    Optional<LedgerPart> onNodesMissingFrom(LedgerPart other) {
        Set<String> own = table.cardShares().stream()
                .filter(cardShare ->
                        period.kind() == MeteredPeriod.Kind.CARDS && cardShare.state() != CardShare.State.UNOBSERVED)
                .map(cardShare -> placeOf(cardShare.card()))
                .collect(Collectors.toCollection(HashSet::new));
        own.removeAll(other.places());
        Set<String> ids = other.cardIds();
        cards().filter(card -> card.id().filter(ids::contains).isPresent())
                .map(LedgerPart::placeOf)
                .forEach(own::remove);
        Span both = span().within(other.span());
        HoldingTable rest = new HoldingTable();
        RowCopier copier = new RowCopier(table, rest);
        IntStream.range(0, own.isEmpty() ? 0 : table.rows())
                .filter(row -> own.contains(placeOf(table.cardShareOf(row).card())))
                .forEach(row -> copier.copy(row, both));
        if (rest.rows() == 0 || other.isBlank()) {
            return Optional.empty();
        }
        boolean hasTokens = period.hasTokens() && table.tokens().isEmpty();
        return Optional.of(of(period.during(both).withTokens(hasTokens), rest, findingCases, notes));
    }

    /** Creates a part with only the findings that overlap its period. */
    static LedgerPart of(
            MeteredPeriod period, HoldingTable table, List<FindingCases> findingCases, List<DatedFinding> notes) {
        Span span = period.span();
        return new LedgerPart(
                period,
                table,
                findingCases.stream()
                        .filter(cases -> cases.span().overlaps(span))
                        .map(cases -> cases.during(span))
                        .toList(),
                notes.stream()
                        .filter(note -> note.span().overlaps(span))
                        .map(note -> new DatedFinding(note.span().within(span), note.finding()))
                        .distinct()
                        .toList());
    }

    /**
     * Whether both parts describe the same GPUs. The cluster's name is not enough: two unlabelled sets of exporters, or
     * two halves of one cluster, share a name but no card.
     */
    boolean isOfSameGpus(LedgerPart other) {
        if (!period.cluster().equals(other.period.cluster()) || period.kind() != other.period.kind()) {
            return false;
        }
        return period.kind() != MeteredPeriod.Kind.CARDS
                || isBlank()
                || other.isBlank()
                || (table.rows() == 0 && other.table.rows() == 0)
                || !Collections.disjoint(cardIds(), other.cardIds())
                || !Collections.disjoint(placesWithoutIds(), other.places())
                || !Collections.disjoint(other.placesWithoutIds(), places());
    }

    Set<String> places() {
        return cards().map(LedgerPart::placeOf).collect(Collectors.toSet());
    }

    static String placeOf(Card card) {
        return card.node().or(card::id).orElse("");
    }

    Set<String> placesWithoutIds() {
        Set<String> places = new HashSet<>(places());
        cards().filter(card -> card.id().isPresent()).map(LedgerPart::placeOf).forEach(places::remove);
        return places;
    }

    Set<String> cardIds() {
        return cards().flatMap(card -> card.id().stream()).collect(Collectors.toSet());
    }

    private Stream<Card> cards() {
        return table.cardShares().stream().map(CardShare::card);
    }
}
