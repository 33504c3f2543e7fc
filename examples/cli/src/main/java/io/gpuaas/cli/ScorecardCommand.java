package io.gpuaas.cli;

import io.gpuaas.cost.review.Scorecard;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "scorecard",
        description = "Holds the platform to its seven acceptance checks.",
        customSynopsis = "gpuaas scorecard" + ReviewFlags.SYNOPSIS,
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ScorecardCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    ReviewFlags review;

    @Override
    public void run() {
        Scorecard result = review.read(spec).scorecard();
        format.print(spec, result::toTable, result::toJson, result::toCsv);
        Format.printFindings(spec, result.findings());
    }
}
