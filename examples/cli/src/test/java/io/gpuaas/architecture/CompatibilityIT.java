package io.gpuaas.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Holds this build's jars to the {@link DocumentedApi} of the last release, which {@code .ci/baseline} builds. */
@EnabledIfSystemProperty(named = "api.baseline", matches = ".+", disabledReason = "-Dapi.baseline is not given")
class CompatibilityIT {
    @Test
    void whatTheLastReleaseDocumentedStillLinks() throws IOException {
        Path root = SourceTree.CURRENT.root();
        Path baseline = root.resolve(System.getProperty("api.baseline"));
        String version = System.getProperty("gpuaas.version");
        SourceTree release = new SourceTree(baseline.resolve("source"));
        List<String> modules = SourceTree.LIBRARY_MODULES;

        DocumentedApi api = new DocumentedApi(
                release.manual(),
                // A release may have a module with no descriptor.
                Stream.of(release, SourceTree.CURRENT)
                        .flatMap(it -> it.apiPackages().stream())
                        .collect(Collectors.toSet()),
                modules.stream().map(it -> baseline.resolve(it + ".jar")).toList(),
                modules.stream()
                        .map(it -> root.resolve(it + "/target/" + it + "-" + version + ".jar"))
                        .toList());
        Files.write(root.resolve("examples/cli/target/documented-api.txt"), api.names());

        assertThat(api.names()).contains("io.gpuaas.allocation.ledger.Ledger");
        assertThat(api.breaks()).isEmpty();
    }
}
