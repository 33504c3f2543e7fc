package io.gpuaas.allocation.ledger.table;

import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Span;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The energy that each card drew. It is kept as counts whose party is the card and whose number is millijoules. A row lies
 * within a quarter hour and between two changes of holder, and time with no row was not measured.
 */
public final class EnergyRows {
    /** Takes the millijoules of a span, which may be a part of a row. */
    public interface Visitor {
        void visit(Span span, double millijoules);
    }

    /** A card's rows in order, as start, end and millijoules. */
    private final Map<String, long[]> cards = new HashMap<>();

    public EnergyRows(HoldingTable table, Span window) {
        Map<String, LongStream.Builder> found = new HashMap<>();
        table.counts(TokenKey.Source.ENERGY)
                .forEach(rows -> rows.forEach(
                        window,
                        (key, span, counts) -> found.computeIfAbsent(key.party(), it -> LongStream.builder())
                                .add(span.start())
                                .add(span.end())
                                .add(counts[0])));
        found.forEach((card, numbers) -> {
            long[] all = numbers.build().toArray();
            cards.put(
                    card,
                    IntStream.range(0, all.length / 3)
                            .boxed()
                            .sorted(Comparator.comparingLong(row -> all[3 * row]))
                            .flatMapToLong(row -> Arrays.stream(all, 3 * row, 3 * row + 3))
                            .toArray());
        });
    }

    public static void write(TokenWriter out, Card card, Span span, long millijoules) {
        long[] counts = new long[TokenCount.KINDS];
        counts[0] = millijoules;
        out.addRow(
                new TokenKey(
                        TokenKey.Source.ENERGY,
                        card.cluster().orElse(""),
                        "",
                        card.id().orElseThrow(),
                        ""),
                span,
                counts);
    }

    public Set<String> cards() {
        return cards.keySet();
    }

    /** Visits the measured parts of a span. */
    public void forEach(String card, Span span, Visitor visitor) {
        long[] rows = cards.getOrDefault(card, new long[0]);
        int low = 0;
        for (int high = rows.length / 3; low < high; ) {
            int middle = (low + high) >>> 1;
            if (rows[3 * middle + 1] <= span.start()) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        for (int at = 3 * low; at < rows.length && rows[at] < span.end(); at += 3) {
            Span row = new Span(rows[at], rows[at + 1]);
            visitor.visit(
                    row.within(span),
                    (double) rows[at + 2] * (double) row.within(span).length() / (double) row.length());
        }
    }
}
