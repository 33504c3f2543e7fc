package io.gpuaas.allocation.ledger.table;

import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.time.Span;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The GPU time that a finding affects. */
public interface AffectedTime {
    Stream<CardTime> stream();

    /** Where a finding may affect most of a fleet, the time is derived from the rows and not stored twice. */
    static Optional<AffectedTime> of(FindingCases cases, Span window, Supplier<Stream<HoldingTable>> tables) {
        List<Span> all = List.of(window);
        return switch (cases.code()) {
            case ACTIVITY_FALLBACK -> Optional.of(rows(tables, all, CardShare::usesFallbackGauge));
            case NO_ACTIVITY -> Optional.of(rows(tables, all, CardShare::lacksReading));
            // The list is empty for an unsized holder on a full node, or a holder of another vendor's card.
            default -> cases.time().filter(times -> !times.isEmpty()).map(times -> times::stream);
        };
    }

    /** For findings about a whole source during these spans. Empty for missing data, whose amount is unknown. */
    static Optional<AffectedTime> of(
            Finding.Code code, List<Span> spans, Span window, Supplier<Stream<HoldingTable>> tables) {
        List<Span> times = window.within(Span.joined(spans, 0));
        return switch (code) {
            case PROVISIONAL, PARTLY_MATCHED, LIFECYCLES_UNUSED -> Optional.of(rows(tables, times, cardShare -> true));
            case LIFECYCLE_GAP ->
                Optional.of(rows(tables, times, cardShare -> cardShare.origin().hasCapacity()));
            case WRONG_ZONE -> Optional.of(rows(tables, times, CardShare::isHeld));
            case ONE_MOMENT -> Optional.of(rows(tables, times, cardShare -> cardShare.state() != CardShare.State.HELD));
            default -> Optional.empty();
        };
    }

    private static AffectedTime rows(
            Supplier<Stream<HoldingTable>> tables, List<Span> spans, Predicate<CardShare> which) {
        return () -> tables.get()
                .flatMap(table -> IntStream.range(0, table.rows())
                        .filter(row -> which.test(table.cardShareOf(row)))
                        .mapToObj(row -> CardTime.of(table, row)))
                .flatMap(time -> time.span().within(spans).stream().map(time::during));
    }
}
