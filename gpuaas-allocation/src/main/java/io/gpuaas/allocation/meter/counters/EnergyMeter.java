package io.gpuaas.allocation.meter.counters;

import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.TokenWriter;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Meters each card's energy from DCGM's counter, and where that is missing from its power gauge. Every MIG instance, pod and
 * scraper repeats the whole card's reading, so a card's series are taken for copies.
 */
public final class EnergyMeter {
    /** No card draws more, so a larger value is one of DCGM's codes for a blank reading. */
    private static final double MAX_WATTS = 100_000;

    private static final double BLANK_COUNTER = 0x1p62;

    /** An exporter may repeat a reading for a few scrapes. */
    private static final long MAX_STILL_MILLIS = Duration.ofMinutes(5).toMillis();

    private EnergyMeter() {}

    public static void read(SeriesReader reader, Span window, HoldingTable table) {
        TokenWriter out = new TokenWriter();
        Map<String, IntStream.Builder> rows = new HashMap<>();
        IntStream.range(0, table.rows())
                .forEach(row -> table.cardShareOf(row)
                        .card()
                        .id()
                        .ifPresent(id -> rows.computeIfAbsent(id, it -> IntStream.builder())
                                .add(row)));
        Map<String, CardEnergy> cards = new TreeMap<>();
        rows.forEach((id, own) ->
                cards.put(id, new CardEnergy(out, table, own.build().toArray())));
        follow(
                reader,
                DcgmField.ENERGY.names(),
                window,
                cards.keySet(),
                id -> ofCounter(Objects.requireNonNull(cards.get(id))));

        Map<String, List<Span>> gaps = new TreeMap<>();
        cards.forEach((id, card) -> gaps.put(id, card.unmeasured()));
        gaps.values().removeIf(List::isEmpty);
        for (Span span :
                Span.joined(gaps.values().stream().flatMap(List::stream).toList(), Span.DAY)) {
            follow(
                    reader,
                    DcgmGauge.POWER_USAGE.names(),
                    span,
                    gaps.keySet(),
                    id -> ofGauge(
                            Objects.requireNonNull(cards.get(id)), span.within(gaps.getOrDefault(id, List.of()))));
        }
        cards.values().forEach(CardEnergy::flush);
        table.addCounts(out.finish());
    }

    private static void follow(
            SeriesReader reader,
            List<String> metrics,
            Span span,
            Set<String> cards,
            Function<String, SeriesReader.Listener> listenerOf) {
        List<Selector> selectors =
                metrics.stream().filter(reader::has).map(Selector::of).toList();
        if (!selectors.isEmpty()) {
            reader.follow(
                    slice -> selectors,
                    span,
                    series -> DcgmDialect.CARD_LABELS.stream()
                            .map(series::getOrEmpty)
                            .filter(cards::contains)
                            .findFirst(),
                    listenerOf);
        }
    }

    /** A copy may lag a little, so growth counts from the highest value. A fall by half is a restart, whose interval is not known. */
    private static SeriesReader.Listener ofCounter(CardEnergy card) {
        double[] highest = {0};
        // Even an idle card draws power, so a counter that stands still for long is stuck.
        long[] grewAt = {Long.MIN_VALUE};
        long[] knownUntil = {Long.MIN_VALUE};
        return (from, to, value, next) -> {
            double base = Math.max(highest[0], value);
            boolean isKnown =
                    base < BLANK_COUNTER && next >= base / 2 && next - base <= MAX_WATTS * (double) (to - from);
            highest[0] = isKnown ? base : 0;
            grewAt[0] = knownUntil[0] == from ? grewAt[0] : from;
            knownUntil[0] = isKnown ? to : Long.MIN_VALUE;
            if (isKnown && next > base) {
                if (from - grewAt[0] <= MAX_STILL_MILLIS) {
                    card.add(new Span(grewAt[0], to), (next - base) / (double) (to - grewAt[0]));
                }
                grewAt[0] = to;
            }
        };
    }

    private static SeriesReader.Listener ofGauge(CardEnergy card, List<Span> wanted) {
        Deque<Span> left = new ArrayDeque<>(wanted);
        return (from, to, watts, next) -> {
            while (!left.isEmpty() && left.element().end() <= from) {
                left.remove();
            }
            left.stream()
                    .takeWhile(span -> span.start() < to && watts <= MAX_WATTS)
                    .forEach(span -> card.add(span.within(new Span(from, to)), watts));
        };
    }
}
