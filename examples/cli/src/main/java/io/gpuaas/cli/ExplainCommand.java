package io.gpuaas.cli;

import io.gpuaas.cost.review.Explanation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "explain",
        description = "Splits all capacity into work and the causes of idle time.",
        customSynopsis = "gpuaas explain" + ReviewFlags.SYNOPSIS,
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ExplainCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(
            names = "--where",
            paramLabel = "NAME=VALUE",
            description = "Keeps a part, such as team=dev or job=pretrain. May be repeated.")
    List<String> where = new ArrayList<>();

    @Option(
            names = "--by",
            split = ",",
            paramLabel = "NAME",
            description = "Also says whose each cause is, by team, job or any label.")
    List<String> by = List.of();

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    ReviewFlags review;

    @Override
    public void run() {
        Map<String, String[]> kept = Flags.conditions(where);
        Explanation narrowed = review.read(spec).explanation();
        for (Map.Entry<String, String[]> condition : kept.entrySet()) {
            narrowed = narrowed.where(condition.getKey(), condition.getValue());
        }
        Explanation causes = narrowed;
        String[] names = Flags.names(by);
        format.print(spec, () -> causes.toTable(names), () -> causes.toJson(names), () -> causes.toCsv(names));
        Format.printFindings(spec, causes.findings());
    }
}
