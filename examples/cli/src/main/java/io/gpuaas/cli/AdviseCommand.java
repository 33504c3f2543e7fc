package io.gpuaas.cli;

import io.gpuaas.cost.review.Advice;
import io.gpuaas.cost.review.FollowUp;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "advise",
        description = "Ranks changes by the money that they save, each with evidence, assumptions and a patch.",
        customSynopsis = "gpuaas advise" + ReviewFlags.SYNOPSIS,
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class AdviseCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(
            names = "--since",
            paramLabel = "FILE",
            description = "Earlier advice in JSON. Compares A, U and E with its promise instead.")
    @Nullable
    Path since;

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    ReviewFlags review;

    @Override
    public void run() {
        Advice advice = review.read(spec).advice();
        if (since == null) {
            format.print(spec, advice::toTable, advice::toJson, advice::toCsv);
        } else {
            FollowUp followUp = advice.since(since);
            format.print(spec, followUp::toTable, followUp::toJson, followUp::toCsv);
        }
        Format.printFindings(spec, advice.findings());
    }
}
