package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.ExactSum;
import io.gpuaas.cost.rate.NodePool;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/** Prices pieces of held time exactly, by group. See {@link Charge#ofViews}. */
final class ViewPricing<G> {
    /** What the rate depends on, apart from the time. */
    private record Priced(Optional<CardModel> model, Optional<MigProfile> profile, Optional<NodePool> pool) {}

    /** An item is numbered, since its own hash code is slow. */
    private record Times(int item, ExactSum ofCards, ExactSum ofDevices) {}

    private static final int UNPRICED = -1;

    private final EffectiveRates rates;
    private final Window window;
    private final long[] periodEnds;
    private final Map<Priced, IntUnaryOperator> itemsByPeriod = new HashMap<>();
    private final Map<Charge.Item, Integer> itemIds = new LinkedHashMap<>();
    private final Map<G, List<Times>> accounts = new LinkedHashMap<>();

    ViewPricing(RateCard card, Window window) {
        this.rates = new EffectiveRates(card, window);
        this.window = window;
        this.periodEnds = rates.periods().stream()
                .mapToLong(it -> it.end().toEpochMilli())
                .toArray();
    }

    /** Returns what takes each group's time on this share. */
    BiConsumer<G, Span> of(CardShare share) {
        Card card = share.card();
        Optional<NodePool> pool =
                rates.hasPools() ? rates.poolOf(share.cluster(), card.node().orElse("")) : Optional.empty();
        IntUnaryOperator items = itemsByPeriod.computeIfAbsent(
                new Priced(card.model(), Optional.ofNullable(share.profile()), pool), this::itemsOf);
        return (group, span) -> {
            List<Times> account = accounts.computeIfAbsent(group, it -> new ArrayList<>(1));
            int period = Math.abs(Arrays.binarySearch(periodEnds, span.start()) + 1);
            for (long from = span.start(); from < span.end(); from = periodEnds[period++]) {
                long millis = Math.min(span.end(), periodEnds[period]) - from;
                Times sums = timesOf(items.applyAsInt(period), account);
                sums.ofCards().addProduct(millis, share.parts());
                sums.ofDevices().addProduct(millis, share.deviceParts());
            }
        };
    }

    private static Times timesOf(int item, List<Times> account) {
        for (Times times : account) {
            if (times.item() == item) {
                return times;
            }
        }
        Times times = new Times(item, new ExactSum(), new ExactSum());
        account.add(times);
        return times;
    }

    /** Looks up only the periods that are asked for, since the others may have no price. */
    private IntUnaryOperator itemsOf(Priced priced) {
        Map<Integer, Integer> ids = new HashMap<>();
        Function<Integer, Integer> lookUp = period -> rates.item(
                        priced.model(), priced.profile(), priced.pool(), Instant.ofEpochMilli(periodEnds[period] - 1))
                .map(item -> itemIds.computeIfAbsent(item, it -> itemIds.size()))
                .orElse(UNPRICED);
        return period -> ids.computeIfAbsent(period, lookUp);
    }

    Map<G, List<Charge>> charges() {
        rates.requireAllPriced();
        List<Charge.Item> items = List.copyOf(itemIds.keySet());
        Map<G, List<Charge>> charges = new LinkedHashMap<>();
        accounts.forEach((group, account) ->
                account.forEach(sums -> charges.computeIfAbsent(group, it -> new ArrayList<>(1))
                        .add(new Charge(
                                items.get(sums.item()),
                                window,
                                GpuTime.ofPartMillis(sums.ofCards().value()),
                                GpuTime.ofPartMillis(sums.ofDevices().value())))));
        return charges;
    }
}
