package io.gpuaas.cli;

import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.rate.TokenPrices;
import io.gpuaas.cost.token.TokenPolicy;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "tokens",
        description = "Gives each served model's cost and cost per million tokens, and splits it among tenants.",
        customSynopsis = "gpuaas tokens SOURCE (--month M | --from T --to T) --prices FILE [OPTIONS]",
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class TokensCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    WindowFlags window;

    @Option(names = "--prices", required = true, paramLabel = "FILE", description = "The rate card, in YAML or JSON.")
    Path prices;

    @Option(
            names = "--split",
            paramLabel = "POLICY",
            description =
                    "output (default); time, as engines measured it; or weights of input, cached and output, as 1:0.1:4.")
    String split = "output";

    @Option(
            names = "--token-prices",
            paramLabel = "FILE",
            description = "A price list to charge tenants at, with the margin shown.")
    @Nullable
    Path tokenPrices;

    @Option(
            names = "--alias",
            paramLabel = "NAME=MODEL",
            description = "Counts an adapter or another name as this model. May be repeated.")
    Map<String, String> aliases = new LinkedHashMap<>();

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    ServingFlags serving;

    @Mixin
    SourceFlags source;

    @Override
    public void run() {
        Window billed = window.window();
        RateCard rates = RateCard.read(prices);
        TokenPolicy policy = tokenPrices == null ? split() : split().withPrices(TokenPrices.read(tokenPrices));
        for (Map.Entry<String, String> alias : aliases.entrySet()) {
            policy = policy.withAlias(alias.getKey(), alias.getValue());
        }
        TokenStatement bill = TokenStatement.of(
                source.read(billed, serving, spec.commandLine().getErr()), rates, policy);
        format.print(spec, bill::toTable, bill::toJson, bill::toCsv);
        Format.printFindings(spec, bill.findings());
    }

    private TokenPolicy split() {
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
