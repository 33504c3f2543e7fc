package io.gpuaas.cost.token;

import io.gpuaas.allocation.ledger.tokens.ModelSpelling;
import io.gpuaas.allocation.ledger.tokens.ModelTokens;
import io.gpuaas.cost.rate.TokenPrices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** How a model's cost is split among its tenants, and what they are charged. */
public final class TokenPolicy {
    /** The weight of one token of each kind. {@code input} is for uncached input. */
    record Weights(BigDecimal input, BigDecimal cached, BigDecimal output) {
        BigDecimal of(Tokens tokens) {
            return input.multiply(BigDecimal.valueOf(tokens.input() - tokens.cached()))
                    .add(cached.multiply(BigDecimal.valueOf(tokens.cached())))
                    .add(output.multiply(BigDecimal.valueOf(tokens.output())));
        }

        boolean weighsInput() {
            return input.signum() + cached.signum() > 0;
        }
    }

    /** Null if the weights come from measured prefill and decode times. */
    private final @Nullable Weights weights;

    private final @Nullable TokenPrices prices;
    private final Map<String, String> aliases;

    private TokenPolicy(@Nullable Weights weights, @Nullable TokenPrices prices, Map<String, String> aliases) {
        this.weights = weights;
        this.prices = prices;
        this.aliases = aliases;
    }

    /** Splits by output tokens, which is the default. A model with no output, such as an embedding model, is split by input. */
    public static TokenPolicy outputOnly() {
        return weighted(0, 0, 1);
    }

    /** Takes what one token of each kind weighs. A cached token weighs {@code cached} in place of {@code input}. */
    public static TokenPolicy weighted(double input, double cached, double output) {
        if (!DoubleStream.of(input, cached, output).allMatch(it -> it == 0 || (it >= 1e-9 && it <= 1e9))
                || input + cached + output == 0) {
            throw new BadInputException("Weights must be 0 or from 1e-9 to 1e9, and not all 0");
        }
        return new TokenPolicy(
                new Weights(BigDecimal.valueOf(input), BigDecimal.valueOf(cached), BigDecimal.valueOf(output)),
                null,
                Map.of());
    }

    /** Weighs a model's uncached input by its engines' prefill time, and its output by their decode time. */
    public static TokenPolicy byMeasuredTime() {
        return new TokenPolicy(null, null, Map.of());
    }

    /** Charges tenants at a price list. Their share of the cost is still shown, and so is the margin. */
    public TokenPolicy withPrices(TokenPrices list) {
        return new TokenPolicy(weights, list, aliases);
    }

    /** Treats a name as another model, such as a LoRA adapter as its base model. The name keeps its own price. */
    public TokenPolicy withAlias(String name, String model) {
        Map<String, String> more = new HashMap<>(aliases);
        more.put(name, model);
        return new TokenPolicy(weights, prices, more);
    }

    String modelOf(String name) {
        if (aliases.isEmpty() || aliases.containsKey(name)) {
            return aliases.getOrDefault(name, name);
        }
        Set<String> models = aliases.entrySet().stream()
                .filter(it -> ModelSpelling.key(it.getKey()).equals(ModelSpelling.key(name)))
                .map(Map.Entry::getValue)
                .collect(Collectors.toSet());
        return models.size() == 1 ? models.iterator().next() : name;
    }

    /** The price list, if tenants are charged at one. */
    @Internal
    public Optional<TokenPrices> prices() {
        return Optional.ofNullable(prices);
    }

    Weights weightsOf(String model, ModelTokens counted, Tokens all) {
        if (weights != null) {
            // A model that is known to make no output, such as an embedding model, is split by its input.
            boolean makesNoOutput = all.output() == 0
                    && (counted.engine().isPresent() || !counted.logged().mostLackOutput());
            return makesNoOutput && !weights.weighsInput()
                    ? new Weights(BigDecimal.ONE, BigDecimal.ONE, BigDecimal.ZERO)
                    : weights;
        }
        if (counted.prefillMillis() + counted.decodeMillis() == 0 && all.output() > 0) {
            throw new BadInputException(
                    "No engine of '" + Texts.excerpt(model)
                            + "' shows its prefill and decode times, so its cost cannot be split by them. Give weights instead.");
        }
        // Time per token for prefill and decode, both multiplied by the two token counts to stay whole numbers.
        return new Weights(
                BigDecimal.valueOf(counted.prefillMillis()).multiply(BigDecimal.valueOf(Math.max(1, all.output()))),
                BigDecimal.ZERO,
                BigDecimal.valueOf(counted.decodeMillis())
                        .multiply(BigDecimal.valueOf(Math.max(1, all.input() - all.cached()))));
    }

    @Override
    public String toString() {
        return weights == null
                ? "by prefill and decode time"
                : !weights.weighsInput()
                        ? "by output tokens"
                        : "by tokens, weighing input " + weights.input() + ", cached " + weights.cached()
                                + " and output " + weights.output();
    }
}
