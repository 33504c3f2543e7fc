package io.gpuaas.cli;

import io.gpuaas.cost.rate.TokenPrices;
import io.gpuaas.cost.token.TokenPolicy;
import io.gpuaas.model.finding.BadInputException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a model's cost is split among its tenants, and what they are charged. */
final class TokenFlags {
    @Option(
            names = "--split",
            paramLabel = "POLICY",
            description =
                    "output (default); time, as engines measured it; or weights of input, cached and output, as 1:0.1:4.")
    @Nullable
    String split;

    @Option(
            names = "--token-prices",
            paramLabel = "FILE",
            description = "A price list to charge tenants at, with the margin shown.")
    @Nullable
    Path prices;

    @Option(
            names = "--alias",
            paramLabel = "NAME=MODEL",
            description = "Counts an adapter or another name as this model. May be repeated.")
    Map<String, String> aliases = new LinkedHashMap<>();

    boolean areGiven() {
        return split != null || prices != null || !aliases.isEmpty();
    }

    TokenPolicy policy() {
        TokenPolicy policy = split == null ? TokenPolicy.outputOnly() : policyOf(split);
        for (Map.Entry<String, String> alias : aliases.entrySet()) {
            policy = policy.withAlias(alias.getKey(), alias.getValue());
        }
        return prices == null ? policy : policy.withPrices(TokenPrices.read(prices));
    }

    private static TokenPolicy policyOf(String split) {
        if (split.matches("(\\d+(\\.\\d+)?:){2}\\d+(\\.\\d+)?")) {
            double[] weights = Stream.of(split.split(":", -1))
                    .mapToDouble(Double::parseDouble)
                    .toArray();
            return TokenPolicy.weighted(weights[0], weights[1], weights[2]);
        }
        return switch (split.toLowerCase(Locale.ROOT)) {
            case "output" -> TokenPolicy.outputOnly();
            case "time" -> TokenPolicy.byMeasuredTime();
            default -> throw new BadInputException("Write --split as output, time, or three weights such as 1:0.1:4.");
        };
    }
}
