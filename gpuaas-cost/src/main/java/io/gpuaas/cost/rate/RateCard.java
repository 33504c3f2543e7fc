package io.gpuaas.cost.rate;

import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Currency;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.immutables.value.Value;

/**
 * Prices in one currency, by model, MIG profile, pool, purchase option and date. At each moment the rate that began last applies, and their
 * order does not matter.
 *
 * <pre>{@code
 * RateCard.of(
 *         Rate.of("NVIDIA H100 80GB HBM3", "USD 2.50"),
 *         Rate.of("NVIDIA H100 80GB HBM3", "USD 2.10").withStart("2026-10-01"),
 *         Rate.of("NVIDIA H100 80GB HBM3", "USD 0.45").withProfile("1g.10gb"));
 * }</pre>
 */
@Value.Immutable
public abstract class RateCard {
    RateCard() {}

    /** Takes at least one rate. It refuses two currencies, and two prices for the same thing from the same time. */
    public static RateCard of(Rate... rates) {
        return of(List.of(rates));
    }

    /** As {@link #of(Rate...)}. There are no pools, so every card is on demand. */
    public static RateCard of(List<Rate> rates) {
        return ImmutableRateCard.builder().rates(rates).build();
    }

    /** A card belongs to the first pool that matches it. */
    public static RateCard of(List<NodePool> pools, List<Rate> rates) {
        return ImmutableRateCard.builder().pools(pools).rates(rates).build();
    }

    /** One price for every card, such as {@code USD 2.50}. */
    public static RateCard flat(String perHour) {
        return flat(Money.parse(perHour));
    }

    /** One price for every card, of zero or more. */
    public static RateCard flat(Money perHour) {
        return of(Rate.ofAnyModel(perHour));
    }

    /**
     * Reads a file of at most 2 MiB: JSON if its name ends in {@code .json}, a price sheet if in {@code .csv} or
     * {@code .tsv}, and otherwise YAML.
     *
     * @throws BadInputException with every fault in the file, each with its place
     */
    public static RateCard read(Path file) {
        return file.toString().matches("(?is).*\\.[ct]sv")
                ? PriceSheet.read(file)
                : RateCardFile.read(Fields.read(file, RateCardFile.WHAT, RateCardFile.KEYS));
    }

    /** Reads the text of a YAML file, as {@link #read} does. */
    public static RateCard parse(String yaml) {
        return RateCardFile.read(Fields.parse("rate card", yaml, RateCardFile.WHAT, RateCardFile.KEYS));
    }

    /** The rates, in the order given. There is at least one. */
    public abstract List<Rate> rates();

    /** The pools, in the order given. A card belongs to the first that matches it. */
    public abstract List<NodePool> pools();

    /** Returns what {@link #parse} reads. */
    public String toYaml() {
        return RateCardFile.write(this);
    }

    /** The currency of all its rates, and of any statement priced with them. */
    public Currency currency() {
        return rates().get(0).perHour().currency();
    }

    @Value.Check
    void check() {
        if (rates().isEmpty()) {
            throw new BadInputException("A rate card needs at least one rate");
        }
        List<String> faults = new ArrayList<>();
        Map<List<Object>, Rate> byIdentity = new HashMap<>();
        Set<String> pools = new HashSet<>();
        pools().stream()
                .filter(pool -> !pools.add(pool.name()))
                .forEach(pool -> faults.add("The pool " + pool.name() + " is listed twice"));
        for (Rate rate : rates()) {
            rate.pool()
                    .filter(it -> !pools.contains(it))
                    .ifPresent(it -> faults.add(rate + " names a pool that is not listed under pools"));
            Rate earlier = byIdentity.putIfAbsent(rate.identity(), rate);
            if (!rate.perHour().currency().equals(currency())) {
                faults.add(rate + " is not in " + currency() + ", as the first rate is");
            } else if (earlier != null && !earlier.equals(rate)) {
                faults.add(rate + " contradicts " + earlier);
            }
        }
        if (!faults.isEmpty()) {
            throw new BadInputException(String.join("\n", faults));
        }
    }

    @Override
    public String toString() {
        return "RateCard: " + Texts.some(rates().stream().map(Rate::toString).toList());
    }
}
