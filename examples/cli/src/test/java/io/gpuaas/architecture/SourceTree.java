package io.gpuaas.architecture;

import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A checkout of gpuaas: this one, or that of the last release. */
record SourceTree(Path root) {
    static final SourceTree CURRENT = new SourceTree(Needs.root());
    static final List<String> LIBRARY_MODULES =
            List.of("gpuaas-model", "gpuaas-metrics", "gpuaas-allocation", "gpuaas-cost", "gpuaas-k8s-adapter");

    private static final Pattern EXPORT_TO_EVERYONE = Pattern.compile("exports\\s+([\\w.]+)\\s*;");

    /** The packages that users may import. */
    Set<String> apiPackages() {
        Set<String> packages = new TreeSet<>();
        LIBRARY_MODULES.stream()
                .map(module -> root.resolve(module + "/src/main/java/module-info.java"))
                .filter(Files::exists)
                .flatMap(file -> EXPORT_TO_EVERYONE.matcher(read(file)).results())
                .forEach(export -> packages.add(export.group(1)));
        return packages;
    }

    List<SourceFile> library() {
        return mainSources(LIBRARY_MODULES);
    }

    List<SourceFile> commandLine() {
        return mainSources(List.of("examples/cli"));
    }

    /** The text of the README and of each page under docs. */
    List<String> manual() {
        return Stream.concat(Stream.of(root.resolve("README.md")), files(root.resolve("docs"), ".md").stream())
                .map(SourceTree::read)
                .toList();
    }

    private List<SourceFile> mainSources(List<String> modules) {
        return SourceFile.parse(modules.stream()
                .flatMap(module -> files(root.resolve(module + "/src/main/java/io"), ".java").stream())
                .toList());
    }

    private static List<Path> files(Path folder, String suffix) {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(suffix))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
