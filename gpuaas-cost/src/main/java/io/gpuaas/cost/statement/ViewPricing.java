package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.ExactSum;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Prices pieces of held time exactly, by group. See {@link Charge#ofViews}. */
final class ViewPricing<G> {

    private record Times(int item, ExactSum ofCards, ExactSum ofDevices) {}

    private final HeldPrices prices;
    private final Window window;
    private final Map<G, List<Times>> accounts = new LinkedHashMap<>();

    ViewPricing(RateCard card, Ledger ledger) {
        this.prices = new HeldPrices(card, ledger);
        this.window = ledger.window();
    }

    /** Returns what takes each group's time on this share. */
    BiConsumer<G, Span> of(CardShare share) {
        BiConsumer<Span, HeldPrices.Visitor> priced = prices.of(share);
        return (group, span) -> {
            List<Times> account = accounts.computeIfAbsent(group, it -> new ArrayList<>(1));
            priced.accept(span, (item, from, to) -> {
                Times sums = timesOf(item, account);
                sums.ofCards().addProduct(to - from, share.parts());
                sums.ofDevices().addProduct(to - from, share.deviceParts());
            });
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

    Map<G, List<Charge>> charges() {
        List<PricedItem> items = prices.items();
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
