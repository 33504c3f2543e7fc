package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.rate.NodePool;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prices a ledger exactly, period by period: the fleet by model and pool, and the holders by group and profile too. */
final class Pricing {
    private final EffectiveRates rates;
    private final List<String> dimensions;
    private final List<String> fleetDimensions;
    private final List<String> holderDimensions;
    private final ZoneId zone;
    private final NavigableMap<Key, Map<PricedItem, Charge.Parts>> groups = new TreeMap<>();

    /** The ledger, with its sums in all and by the dimensions. */
    final Ledger summed;

    /** The allocated time at whole-card rates, ignoring MIG profile prices. */
    ExactAmount shares = ExactAmount.ZERO;

    final List<Charge> unallocated = new ArrayList<>();
    final List<Charge> unobserved = new ArrayList<>();

    Pricing(Ledger ledger, EffectiveRates rates, List<String> dimensions) {
        this.rates = rates;
        this.dimensions = dimensions;
        List<String> places = rates.hasPools() ? List.of("model", "cluster", "node") : List.of("model");
        this.fleetDimensions = Stream.concat(dimensions.stream().filter("day"::equals), places.stream())
                .toList();
        this.holderDimensions = Stream.of(dimensions, places, List.of("profile"))
                .flatMap(List::stream)
                .toList();
        this.zone = ledger.window().zone();
        Ledger all = ledger.withSubtotals(
                rates.periods().stream().map(Window::start).toList(),
                List.of(List.of(), dimensions, fleetDimensions, holderDimensions));
        for (Window period : rates.periods()) {
            Ledger part = all.during(period);
            priceFleet(part);
            priceHolders(part);
        }
        rates.requireAllPriced();
        this.summed = all.keepingSubtotals(List.of(List.of(), dimensions));
    }

    private void priceFleet(Ledger part) {
        Map<List<Object>, Charge.Parts> items = new LinkedHashMap<>();
        part.by(fleetDimensions.toArray(String[]::new))
                .forEach((key, usage) -> item(
                                key, Optional.empty(), part.window().start())
                        .ifPresent(item -> {
                            Window window = windowOf(key, part.window());
                            shares = shares.plus(ExactAmount.of(item.rate(), usage.allocated()));
                            items.computeIfAbsent(List.of(item, window), same -> new Charge.Parts(item))
                                    .add(usage, window);
                        }));
        for (Charge.Parts parts : items.values()) {
            unallocated.add(new Charge(parts, usage -> usage.unallocated().orElse(GpuTime.ZERO)));
            unobserved.add(new Charge(parts, usage -> usage.unobserved().orElse(GpuTime.ZERO)));
        }
        Stream.of(unallocated, unobserved)
                .forEach(charges -> charges.removeIf(it -> it.gpuTime().isZero()));
    }

    private void priceHolders(Ledger part) {
        int size = dimensions.size();
        String[] finer = holderDimensions.toArray(String[]::new);
        Map<List<@Nullable String>, Optional<PricedItem>> items = new HashMap<>();
        Instant start = part.window().start();
        part.by(finer)
                .forEach((key, usage) -> items.computeIfAbsent(
                                key.values().subList(size, finer.length),
                                values -> item(key, key.get("profile").map(MigProfile::of), start))
                        .ifPresent(
                                item -> groups.computeIfAbsent(Keys.prefix(key, size), group -> new LinkedHashMap<>(2))
                                        .computeIfAbsent(item, Charge.Parts::new)
                                        .add(usage, windowOf(key, part.window()))));
    }

    private Optional<PricedItem> item(Key key, Optional<MigProfile> profile, Instant time) {
        Optional<CardModel> model = key.get("model").map(CardModel::of);
        Optional<NodePool> pool = rates.hasPools()
                ? rates.poolOf(key.get("cluster").orElse(""), key.get("node").orElse(""), time)
                : Optional.empty();
        return rates.item(model, profile, pool, time);
    }

    private Window windowOf(Key key, Window period) {
        Optional<Window> own = Optional.empty();
        if (key.dimensions().contains("hour")) {
            own = key.get("hour")
                    .map(OffsetDateTime::parse)
                    .map(it -> Window.of(it.toInstant(), it.plusHours(1).toInstant()));
        } else if (key.dimensions().contains("day")) {
            own = key.get("day")
                    .map(LocalDate::parse)
                    .map(it -> Window.of(
                            it.atStartOfDay(zone).toInstant(),
                            it.plusDays(1).atStartOfDay(zone).toInstant()));
        }
        return own.flatMap(period::overlap).orElse(period);
    }

    /** Gives up the charges of each group that held anything. */
    SortedMap<Key, List<Charge>> takeCharges() {
        SortedMap<Key, List<Charge>> charges = new TreeMap<>();
        while (!groups.isEmpty()) {
            Map.Entry<Key, Map<PricedItem, Charge.Parts>> group = groups.pollFirstEntry();
            charges.put(
                    group.getKey(),
                    group.getValue().values().stream()
                            .map(parts -> new Charge(parts, Usage::allocated))
                            .toList());
        }
        return charges;
    }
}
