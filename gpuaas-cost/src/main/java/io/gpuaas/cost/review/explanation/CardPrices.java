package io.gpuaas.cost.review.explanation;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.NodeLabels;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.cost.rate.NodePools;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Currency;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The whole-card price of each row of a ledger, between one price change and the next. Immutable. */
final class CardPrices {
    private final HoldingTable table;
    private final Currency currency;

    /** The window's start, each price change in it, and its end. */
    private final long[] edges;

    /** For each period, the id of each card share's price. */
    private final int[][] ids;

    private final List<BigDecimal> prices;

    CardPrices(LedgerData data, RateCard rates) {
        Span window = Span.of(data.window());
        this.table = data.table();
        this.currency = rates.currency();
        this.edges = LongStream.concat(
                        LongStream.concat(
                                LongStream.of(window.start(), window.end()),
                                new NodePools(rates, () -> new NodeLabels(table))
                                        .changes().stream().mapToLong(it -> it).filter(window::contains)),
                        rates.rates().stream()
                                .flatMap(rate -> rate.start(data.window().zone()).stream())
                                .mapToLong(Instant::toEpochMilli)
                                .filter(window::contains))
                .distinct()
                .sorted()
                .toArray();
        this.ids = new int[edges.length - 1][table.cardShares().size()];
        BitSet[] present = new BitSet[ids.length];
        Arrays.setAll(present, period -> new BitSet());
        for (int row = 0; row < table.rows(); row++) {
            for (int period = periodAt(table.start(row));
                    period < ids.length && edges[period] < table.end(row);
                    period++) {
                present[period].set(table.cardShare(row));
            }
        }
        Map<BigDecimal, Integer> known = new LinkedHashMap<>();
        for (int period = 0; period < ids.length; period++) {
            int[] own = ids[period];
            ask(data.during(new Span(edges[period], edges[period + 1])), rates, present[period])
                    .forEach((cardShare, price) -> own[cardShare] = known.computeIfAbsent(price, it -> known.size()));
        }
        this.prices = List.copyOf(known.keySet());
    }

    /** Bills one card of each model and node, so that only a statement knows which rate applies. */
    private Map<Integer, BigDecimal> ask(LedgerData period, RateCard rates, BitSet cardShares) {
        List<List<Integer>> alike = List.copyOf(cardShares.stream()
                .boxed()
                .collect(Collectors.groupingBy(id -> {
                    Card card = table.cardShares().get(id).card();
                    return List.of(card.cluster(), card.node(), card.model());
                }))
                .values());
        HoldingTable sample = new HoldingTable();
        Span span = Span.of(period.window());
        for (int i = 0; i < alike.size(); i++) {
            CardShare whole = table.cardShares()
                    .get(alike.get(i).get(0))
                    .unmeasured(CardShare.State.HELD, null, Share.WHOLE, Share.WHOLE);
            sample.add(whole, Labels.of(RowIndex.INDEX, String.valueOf(i)), span.start(), span.end());
        }
        sample.addCounts(table.counts(TokenKey.Source.NODE));
        Map<Integer, BigDecimal> perHour = new HashMap<>();
        for (Line line : Statement.of(RowIndex.ledgerOf(sample, period), rates, RowIndex.INDEX)
                .lines()) {
            BigDecimal price = line.charges().get(0).rate().perHour().amount();
            alike.get(RowIndex.indexIn(line.key())).forEach(id -> perHour.put(id, price));
        }
        return perHour;
    }

    /** The first period that ends after a time. */
    private int periodAt(long time) {
        int found = Arrays.binarySearch(edges, time);
        return found >= 0 ? found : Math.max(0, -found - 2);
    }

    /** Cuts a row's time in the window where prices change, and gives each part with the id of its price. */
    void forEachPart(int row, ObjIntConsumer<Span> visitor) {
        long start = table.start(row);
        long end = table.end(row);
        for (int period = periodAt(start); period < ids.length && edges[period] < end && start < end; period++) {
            visitor.accept(
                    new Span(Math.max(start, edges[period]), Math.min(end, edges[period + 1])),
                    ids[period][table.cardShare(row)]);
        }
    }

    int count() {
        return prices.size();
    }

    BigDecimal perHour(int id) {
        return prices.get(id);
    }

    Currency currency() {
        return currency;
    }
}
