package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a {@link LedgerBuilder} was told of one card: when it was in the fleet, and who held it. */
final class CardRecord {
    private final String id;
    private final Map<Card, List<Span>> listed = new LinkedHashMap<>();
    private final List<Map.Entry<Span, Holding>> holdings = new ArrayList<>();

    CardRecord(String id) {
        this.id = id;
    }

    void list(Card card, Span span) {
        if (!span.isEmpty()) {
            listed.computeIfAbsent(card, it -> new ArrayList<>()).add(span);
        }
    }

    void hold(Holding holding, Span span) {
        holdings.add(Map.entry(span, holding));
    }

    void checkAndAddFreeTime(boolean listsCards, HoldingTable table) {
        listed.replaceAll((card, spans) -> Span.joined(spans, 0));
        requireOneCard();
        NavigableMap<Long, Long> held = new TreeMap<>(Map.of(Long.MIN_VALUE, 0L));
        for (Map.Entry<Span, Holding> entry : holdings) {
            Holding holding = entry.getValue();
            if (listsCards
                    && !entry.getKey()
                            .without(listed.getOrDefault(holding.card(), List.of()))
                            .isEmpty()) {
                throw new BadInputException(
                        "This card is not listed, with that model, node and cluster, for all the time that it is held: "
                                + Texts.excerpt(holding.toString()));
            }
            long parts = (long) holding.share().parts() * holding.count();
            held.merge(entry.getKey().start(), parts, Long::sum);
            held.merge(entry.getKey().end(), -parts, Long::sum);
        }
        long[] sum = {0};
        held.replaceAll((time, change) -> sum[0] += change);
        held.forEach((time, parts) -> {
            if (parts > Share.PARTS_PER_CARD) {
                throw oversold(time);
            }
        });
        listed.forEach((card, spans) -> spans.forEach(span -> addFreeTime(card, span, held, table)));
    }

    private void requireOneCard() {
        long models = Stream.concat(
                        listed.keySet().stream(),
                        holdings.stream().map(it -> it.getValue().card()))
                .map(Card::model)
                .distinct()
                .count();
        List<Span> all = listed.values().stream().flatMap(List::stream).toList();
        if (models > 1 || Span.totalLength(all) > Span.totalLength(Span.joined(all, 0))) {
            throw new BadInputException("The card " + Texts.excerpt(id)
                    + (models > 1 ? " is given with two models" : " is listed in two places at once")
                    + ". Give each card an id of its own.");
        }
    }

    private BadInputException oversold(long time) {
        return new BadInputException(
                "More than the whole card " + Texts.excerpt(id) + " is held at " + Instant.ofEpochMilli(time) + ", by: "
                        + Texts.some(holdings.stream()
                                .filter(it -> it.getKey().contains(time))
                                .map(it -> it.getValue().owner())
                                .toList())
                        + ". Give each its share, and each holding once.");
    }

    private static void addFreeTime(Card card, Span span, NavigableMap<Long, Long> held, HoldingTable table) {
        for (long from = span.start(), to; from < span.end(); from = to) {
            to = Math.min(span.end(), Objects.requireNonNullElse(held.higherKey(from), Long.MAX_VALUE));
            int free = Share.PARTS_PER_CARD - held.floorEntry(from).getValue().intValue();
            if (free > 0) {
                table.add(CardShare.vacant(card, CardShare.State.FREE, Share.ofParts(free)), null, from, to);
            }
        }
    }
}
