package io.gpuaas.cost.rate;

import io.gpuaas.cost.document.Typed;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * What tenants are charged for a million tokens of each model. Immutable.
 *
 * <pre>
 * currency: USD
 * models:
 *   - {model: llama, input: 1.00, cached: 0.10, output: 4.00}
 * </pre>
 */
public final class TokenPrices {
    private static final List<String> KEYS = List.of("currency", "models");
    private static final List<String> MODEL_KEYS = List.of("model", "input", "cached", "output");

    private record Price(BigDecimal input, BigDecimal cached, BigDecimal output) {}

    private final Map<String, Price> prices = new TreeMap<>();
    private final Currency currency;

    private TokenPrices(Fields list) {
        Optional<Currency> given = list.required("currency", "USD", Typed::currency);
        if (list.list(
                                "models",
                                MODEL_KEYS,
                                fields -> add(fields, Typed.money(given).andThen(Money::amount)))
                        .isEmpty()
                && list.isSound()) {
            list.fault("models", "there are none; list a model with its input and output prices");
        }
        this.currency = list.finish(given::orElseThrow);
    }

    /** With no price of their own, cached tokens cost as other input does. */
    private Optional<Price> add(Fields fields, Function<String, BigDecimal> price) {
        Optional<String> model = fields.required("model", "llama", text -> text);
        BigDecimal input = fields.required("input", "1.00", price).orElse(BigDecimal.ZERO);
        Price own = new Price(
                input,
                fields.optional("cached", price).orElse(input),
                fields.required("output", "4.00", price).orElse(BigDecimal.ZERO));
        if (model.isPresent() && prices.put(model.get(), own) != null) {
            fields.fault("model", "this model is listed twice; keep one");
        }
        return Optional.of(own);
    }

    /** Reads YAML or JSON. A {@link BadInputException} names every fault by its place. */
    public static TokenPrices read(Path file) {
        return new TokenPrices(Fields.read(file, "a price list", KEYS));
    }

    /** Reads the text of a YAML file, as {@link #read(Path)} does. */
    public static TokenPrices parse(String yaml) {
        return new TokenPrices(Fields.parse("token prices", yaml, "a price list", KEYS));
    }

    /** The currency of all its prices. */
    public Currency currency() {
        return currency;
    }

    /** The models that have a price, in order, as the list spells them. */
    public List<String> models() {
        return List.copyOf(prices.keySet());
    }

    /** Whether a model of exactly this name has a price, so that {@link #charge} takes it. */
    public boolean lists(String model) {
        return prices.containsKey(model);
    }

    /**
     * Prices tokens exactly, which may be finer than a cent.
     *
     * @throws BadInputException if the model has no price
     */
    public Money charge(String model, Tokens tokens) {
        Price price = prices.get(model);
        if (price == null) {
            throw new BadInputException("The token prices have none for '" + Texts.excerpt(model) + "'. They list: "
                    + Texts.some(prices.keySet()) + ".");
        }
        return Money.of(
                currency,
                price.input()
                        .multiply(BigDecimal.valueOf(tokens.input() - tokens.cached()))
                        .add(price.cached().multiply(BigDecimal.valueOf(tokens.cached())))
                        .add(price.output().multiply(BigDecimal.valueOf(tokens.output())))
                        .movePointLeft(6));
    }

    @Override
    public String toString() {
        return "TokenPrices in " + currency + ": " + Texts.some(prices.keySet());
    }
}
