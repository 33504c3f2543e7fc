package io.gpuaas.cli;

import io.gpuaas.cost.review.TrainingHealth;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "training",
        description = "Shows each training job's stragglers, hangs, checkpoint cost and communication.",
        customSynopsis = "gpuaas training" + ReviewFlags.SYNOPSIS,
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class TrainingCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    ReviewFlags review;

    @Override
    public void run() {
        TrainingHealth result = review.read(spec).training();
        format.print(spec, result::toTable, result::toJson, result::toCsv);
        Format.printFindings(spec, result.findings());
    }
}
