package io.gpuaas.cli;

import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.token.TokenPolicy;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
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

    @Mixin
    TokenFlags tokens;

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
        TokenPolicy policy = tokens.policy();
        TokenStatement bill = TokenStatement.of(
                source.read(billed, serving, spec.commandLine().getErr()), rates, policy);
        format.print(spec, bill::toTable, bill::toJson, bill::toCsv);
        Format.printFindings(spec, bill.findings());
    }
}
