package io.gpuaas.testbed;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds what tests need from outside the project. Without it a test skips and says so, or in CI fails. */
public final class Needs {
    private static final Set<String> ALREADY_SAID = ConcurrentHashMap.newKeySet();

    private Needs() {}

    /** The project's top folder. */
    public static Path root() {
        return Path.of(System.getProperty("gpuaas.root", ".")).toAbsolutePath().normalize();
    }

    /** Finds a program on the path. */
    public static Path program(String name) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, name))
                .filter(place -> Files.isRegularFile(place) && Files.isExecutable(place))
                .findFirst()
                .orElseThrow(() -> absent(name + " is not on the path"));
    }

    /** A file of third-party data, under {@code GPUAAS_SHARED} or else {@code shared} beside the project. */
    public static Path shared(String name) {
        Path folder = root().resolve(System.getenv().getOrDefault("GPUAAS_SHARED", "../shared"))
                .normalize();
        if (!Files.exists(folder.resolve(name))) {
            throw absent("the third-party data is not in " + folder + ", and GPUAAS_SHARED may name its folder");
        }
        return folder.resolve(name);
    }

    private static RuntimeException absent(String reason) {
        if (!Set.of("", "false", "0").contains(System.getenv().getOrDefault("CI", ""))) {
            return new IllegalStateException("CI must skip nothing, but " + reason);
        }
        if (ALREADY_SAID.add(reason)) {
            System.err.println("SKIPPING some tests: " + reason);
        }
        return new TestAbortedException(reason);
    }
}
