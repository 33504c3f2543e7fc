package io.gpuaas.cli;

import io.gpuaas.adapter.gitops.BackstageTemplate;
import io.gpuaas.cost.request.Catalog;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "backstage", description = "Writes the form of a request as a Backstage template.", sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class BackstageCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(
            names = "--catalog",
            required = true,
            paramLabel = "FILE",
            description = "The teams and cards to choose from.")
    Path catalog;

    @Option(
            names = "--repo",
            required = true,
            paramLabel = "OWNER/NAME",
            description = "The GitHub repository to which requests are proposed.")
    String repository;

    @Option(
            names = "--out",
            required = true,
            paramLabel = "DIR",
            description = "Where template.yaml and its skeleton are written or replaced.")
    Path out;

    @Override
    public void run() {
        BackstageTemplate.files(Catalog.read(catalog), repository)
                .forEach((path, text) -> OutFiles.write(out.resolve(path), text, spec));
    }
}
