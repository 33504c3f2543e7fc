package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.Internal;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Looks up the price of each piece of held time. Items are numbered, since their own hash codes are slow. */
@Internal
public final class HeldPrices {
    /** Takes a part of some time that has one price. */
    public interface Visitor {
        void visit(int item, long from, long to);
    }

    private record Place(Optional<CardModel> model, Optional<MigProfile> profile, String cluster, String node) {}

    private static final int UNPRICED = -1;

    private final EffectiveRates rates;
    private final long[] periodEnds;
    private final Map<Place, Map<Integer, Integer>> itemsByPeriod = new HashMap<>();
    private final Map<PricedItem, Integer> itemIds = new LinkedHashMap<>();

    public HeldPrices(RateCard card, Ledger ledger) {
        this.rates = new EffectiveRates(card, ledger);
        this.periodEnds = rates.periods().stream()
                .mapToLong(it -> it.end().toEpochMilli())
                .toArray();
    }

    /** Returns what cuts a time on this share where its price changes. It looks up only those periods, since others may have no price. */
    public BiConsumer<Span, Visitor> of(CardShare share) {
        Place place = new Place(
                share.card().model(),
                Optional.ofNullable(share.profile()),
                rates.hasPools() ? share.cluster() : "",
                rates.hasPools() ? share.card().node().orElse("") : "");
        Map<Integer, Integer> items = itemsByPeriod.computeIfAbsent(place, it -> new HashMap<>());
        Function<Integer, Integer> lookUp = period -> itemAt(place, Instant.ofEpochMilli(periodEnds[period] - 1));
        return (span, visitor) -> {
            int period = Math.abs(Arrays.binarySearch(periodEnds, span.start()) + 1);
            for (long from = span.start(); from < span.end(); from = periodEnds[period++]) {
                visitor.visit(items.computeIfAbsent(period, lookUp), from, Math.min(span.end(), periodEnds[period]));
            }
        };
    }

    private int itemAt(Place place, Instant time) {
        return rates.item(place.model, place.profile, rates.poolOf(place.cluster, place.node, time), time)
                .map(item -> itemIds.computeIfAbsent(item, it -> itemIds.size()))
                .orElse(UNPRICED);
    }

    /** The items so far, by number. It refuses if some time had no price. */
    public List<PricedItem> items() {
        rates.requireAllPriced();
        return List.copyOf(itemIds.keySet());
    }
}
