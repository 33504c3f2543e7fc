package io.gpuaas.allocation.meter.counters;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.EnergyRows;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.TokenWriter;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sums one card's energy between its changes of holder and the quarter hours. */
final class CardEnergy {
    private final TokenWriter out;

    /** From each time at which one of its rows begins or ends: the card as it was then, or nothing while it was out of the fleet. */
    private final NavigableMap<Long, Optional<Card>> changes = new TreeMap<>();

    private final List<Span> measured = new ArrayList<>();
    private @Nullable Card card;
    private long start;
    private long end;
    private long limit;
    private double millijoules;

    CardEnergy(TokenWriter out, HoldingTable table, int[] rows) {
        this.out = out;
        List<Span> spans = Arrays.stream(rows).mapToObj(table::span).toList();
        Arrays.stream(rows)
                .forEach(row -> changes.put(
                        table.end(row), Optional.of(table.cardShareOf(row).card())));
        Span.joined(spans, 0).forEach(span -> changes.put(span.end(), Optional.empty()));
        Arrays.stream(rows)
                .forEach(row -> changes.put(
                        table.start(row), Optional.of(table.cardShareOf(row).card())));
    }

    /** Spreads a draw over a span. A watt is a millijoule in a millisecond. */
    void add(Span span, double watts) {
        for (long from = span.start(); from < span.end(); from = end) {
            if (from != end || from == limit) {
                begin(from);
            }
            end = Math.min(span.end(), limit);
            millijoules += watts * (double) (end - from);
        }
    }

    private void begin(long time) {
        flush();
        Map.Entry<Long, Optional<Card>> latest = changes.floorEntry(time);
        card = latest == null ? null : latest.getValue().orElse(null);
        start = time;
        limit = Math.min(
                ActivityCells.cellStart(time) + ActivityCells.CELL_MILLIS,
                Objects.requireNonNullElse(changes.higherKey(time), Long.MAX_VALUE));
    }

    void flush() {
        if (card != null && end > start) {
            Span row = new Span(start, end);
            EnergyRows.write(out, card, row, Math.round(millijoules));
            boolean continues =
                    !measured.isEmpty() && measured.get(measured.size() - 1).end() == start;
            measured.add(continues ? measured.remove(measured.size() - 1).hull(row) : row);
        }
        start = end;
        limit = end;
        millijoules = 0;
    }

    /** The card's time in the fleet that has no energy yet. */
    List<Span> unmeasured() {
        flush();
        List<Span> fleet = new ArrayList<>();
        changes.forEach((time, present) ->
                present.ifPresent(it -> fleet.add(new Span(time, Objects.requireNonNull(changes.higherKey(time))))));
        return Span.joined(fleet, 0).stream()
                .flatMap(span -> span.without(measured).stream())
                .toList();
    }
}
