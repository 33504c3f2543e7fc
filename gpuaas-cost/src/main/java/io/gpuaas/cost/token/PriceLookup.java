package io.gpuaas.cost.token;

import io.gpuaas.allocation.ledger.tokens.HostedServices;
import io.gpuaas.allocation.ledger.tokens.ModelNames;
import io.gpuaas.allocation.ledger.tokens.ModelSpelling;
import io.gpuaas.allocation.ledger.tokens.ModelTokens;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.rate.TokenPrices;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds a model in a price list, which may spell it in another way or by another of its names. */
final class PriceLookup {
    private final TokenPrices prices;
    private final ModelNames names;
    private final Map<List<Object>, String> found = new HashMap<>();

    PriceLookup(TokenPrices prices, ModelNames names) {
        this.prices = prices;
        this.names = names;
    }

    Money nothing() {
        return Money.zero(prices.currency());
    }

    Money charge(Map<String, Tokens> byListedName) {
        return Sums.of(prices.currency(), byListedName.entrySet(), it -> prices.charge(it.getKey(), it.getValue()));
    }

    /** Tries the name in the record first, so that a LoRA adapter or a model group keeps its own price. */
    String listedName(String model, ModelTokens.RequestedName requested) {
        return found.computeIfAbsent(
                List.of(model, requested),
                key -> Stream.of(
                                requested.model(), HostedServices.unmarked(requested.model()), requested.group(), model)
                        .filter(name -> !name.isEmpty())
                        .flatMap(name -> spelling(name).stream())
                        .findFirst()
                        .or(() -> only(it -> names.isSpellingOf(it, model)))
                        .orElse(model));
    }

    private Optional<String> spelling(String name) {
        return prices.lists(name)
                ? Optional.of(name)
                : only(it -> ModelSpelling.key(it).equals(ModelSpelling.key(name)));
    }

    /** Empty unless exactly one entry matches. */
    private Optional<String> only(Predicate<String> fits) {
        List<String> listed = prices.models().stream().filter(fits).toList();
        return listed.size() == 1 ? Optional.of(listed.get(0)) : Optional.empty();
    }
}
