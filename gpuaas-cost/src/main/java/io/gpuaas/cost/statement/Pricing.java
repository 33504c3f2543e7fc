package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prices a ledger exactly, period by period: the fleet by model, and the holders by group, model and profile. */
final class Pricing {
    private record Item(Optional<CardModel> model, Optional<MigProfile> profile, Rate rate) {}

    private final Tariff tariff;
    private final List<String> dimensions;
    private final SortedMap<Key, Map<Item, List<Usage>>> groups = new TreeMap<>();

    /** The held time at the cards' rates, whatever profile prices make of the bill. */
    Exact shares = Exact.ZERO;

    Exact unallocated = Exact.ZERO;
    Exact unobserved = Exact.ZERO;

    Pricing(Ledger ledger, Tariff tariff, List<String> dimensions) {
        this.tariff = tariff;
        this.dimensions = dimensions;
        for (Window period : tariff.periods()) {
            Ledger part = ledger.during(period);
            priceFleet(part);
            priceHolders(part);
        }
        tariff.requireAllPriced();
    }

    private void priceFleet(Ledger part) {
        part.by("model")
                .forEach((key, usage) -> tariff.ofCard(
                                model(key, 0), part.window().start())
                        .ifPresent(rate -> {
                            shares = shares.plus(Exact.of(rate, usage.allocated()));
                            unallocated = unallocated.plus(
                                    Exact.of(rate, usage.unallocated().orElse(GpuTime.ZERO)));
                            unobserved = unobserved.plus(
                                    Exact.of(rate, usage.unobserved().orElse(GpuTime.ZERO)));
                        }));
    }

    private void priceHolders(Ledger part) {
        int size = dimensions.size();
        Instant time = part.window().start();
        String[] finer = Stream.concat(dimensions.stream(), Stream.of("model", "profile"))
                .toArray(String[]::new);
        Map<List<@Nullable String>, Optional<Item>> items = new HashMap<>();
        part.by(finer)
                .forEach((key, usage) -> items.computeIfAbsent(
                                key.values().subList(size, size + 2), values -> item(key, time))
                        .ifPresent(item -> groups.computeIfAbsent(key.prefix(size), group -> new LinkedHashMap<>())
                                .computeIfAbsent(item, same -> new ArrayList<>())
                                .add(usage)));
    }

    private Optional<Item> item(Key key, Instant time) {
        Optional<CardModel> model = model(key, dimensions.size());
        Optional<MigProfile> profile =
                Optional.ofNullable(key.values().get(dimensions.size() + 1)).map(MigProfile::of);
        return profile.flatMap(it -> tariff.ofInstance(model, it, time))
                .or(() -> tariff.ofCard(model, time))
                .map(rate -> new Item(model, profile, rate));
    }

    private static Optional<CardModel> model(Key key, int index) {
        return Optional.ofNullable(key.values().get(index)).map(CardModel::of);
    }

    /** The charges of each group that held anything. */
    SortedMap<Key, List<Charge>> charges() {
        SortedMap<Key, List<Charge>> charges = new TreeMap<>();
        groups.forEach((key, items) -> charges.put(
                key,
                items.entrySet().stream()
                        .map(it -> new Charge(
                                it.getKey().model(),
                                it.getKey().profile(),
                                it.getKey().rate(),
                                it.getValue()))
                        .toList()));
        return charges;
    }
}
