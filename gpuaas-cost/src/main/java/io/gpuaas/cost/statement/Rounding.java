package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.model.quantity.Money;
import java.util.Currency;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Rounds once, from the top down: the asset cost half-even, then its parts, then the billed cost by each dimension in
 * turn. So the totals never depend on the grouping, and adding a dimension never changes the sums above it.
 */
final class Rounding {

    /** Totals that are known only if the ledger covers whole cards. */
    record Fleet(Money asset, Money unallocated, Money unobserved) {}

    record Totals(Money billed, Money variance, Optional<Fleet> fleet) {}

    private Rounding() {}

    static Totals ofFleet(Pricing pricing, ExactAmount billed, Currency currency) {
        List<ExactAmount> parts = List.of(
                billed,
                pricing.shares.minus(billed),
                ExactAmount.ofCharges(pricing.unallocated),
                ExactAmount.ofCharges(pricing.unobserved));
        Money asset = ExactAmount.sum(parts).rounded(currency);
        List<Money> rounded = ExactAmount.apportion(asset, parts);
        return new Totals(
                rounded.get(0),
                Money.zero(currency).minus(rounded.get(1)),
                Optional.of(new Fleet(asset, rounded.get(2), rounded.get(3))));
    }

    static Totals ofSomeHolders(Pricing pricing, ExactAmount billed, Currency currency) {
        return new Totals(billed.rounded(currency), billed.minus(pricing.shares).rounded(currency), Optional.empty());
    }

    /** Shares a rounded total among the groups whose charges make it up. Ties go to the key that sorts first. */
    static Map<Key, Money> ofLines(Money total, Map<Key, List<Charge>> charges) {
        SortedMap<Key, ExactAmount> exact = new TreeMap<>();
        charges.forEach((key, own) -> exact.put(key, ExactAmount.ofCharges(own)));
        Map<Key, Money> costs = new HashMap<>();
        if (!exact.isEmpty()) {
            descend(total, exact, 0, costs);
        }
        return costs;
    }

    private static void descend(Money total, SortedMap<Key, ExactAmount> group, int depth, Map<Key, Money> costs) {
        if (group.size() == 1) {
            costs.put(group.firstKey(), total);
            return;
        }
        SortedMap<Key, SortedMap<Key, ExactAmount>> children = new TreeMap<>();
        group.forEach((key, cost) -> children.computeIfAbsent(Keys.prefix(key, depth + 1), prefix -> new TreeMap<>())
                .put(key, cost));
        List<ExactAmount> sums = children.values().stream()
                .map(child -> ExactAmount.sum(child.values()))
                .toList();
        Iterator<Money> shares = ExactAmount.apportion(total, sums).iterator();
        children.values().forEach(child -> descend(shares.next(), child, depth + 1, costs));
    }
}
