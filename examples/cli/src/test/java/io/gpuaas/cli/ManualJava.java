package io.gpuaas.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.testbed.Needs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import javax.tools.ToolProvider;

/** Compiles blocks of Java in one go, each as a class whose fields are what its page takes for granted. */
final class ManualJava implements AutoCloseable {
    private static final Path PRELUDES = ManualFolder.SUPPLIES.resolveSibling("preludes.txt");
    private static final String CLASS = """
            %s
            import io.fabric8.kubernetes.client.*;
            import java.nio.file.*;
            import java.util.*;
            import java.util.function.*;
            import static org.junit.jupiter.api.Assertions.*;
            public class %s {
                static Function<String, String> standIn;
                static Function<String, Path> supplied;
                static java.io.PrintStream printed;
                public static void run(Function<String, String> urls, Function<String, Path> files, java.io.PrintStream out) throws Exception {
                    standIn = urls;
                    supplied = files;
                    printed = out;
                    new %2$s().block();
                }
            %s
                Object block() throws Exception {
            %s
                    return null;
                }
            }
            """;

    private final List<ManualBlock> blocks;
    private final URLClassLoader classes;

    ManualJava(List<ManualBlock> blocks, Path folder) throws IOException {
        this.blocks = blocks;
        String imports = Files.readString(Needs.root().resolve("examples/jshell/imports.jsh"));
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-cp", System.getProperty("java.class.path"), "-d", folder.toString()));
        for (ManualBlock block : blocks) {
            String source = CLASS.formatted(imports, nameOf(block), staged(preludeOf(block)), staged(block.text()));
            arguments.add(Files.writeString(folder.resolve(nameOf(block) + ".java"), source)
                    .toString());
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int exitCode = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments.toArray(String[]::new));
        assertThat(exitCode).as(errors.toString(UTF_8)).isZero();
        classes = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
    }

    private String nameOf(ManualBlock block) {
        return "Block" + blocks.indexOf(block) + "_" + block.place().replaceAll("\\W", "_");
    }

    private static String preludeOf(ManualBlock block) throws IOException {
        StringBuilder fields = new StringBuilder();
        boolean applies = false;
        for (String line : Files.readAllLines(PRELUDES)) {
            if (line.startsWith("#")) {
                applies = line.equals("# every page")
                        || List.of(line.split(" ", -1)).contains(block.page());
            } else if (applies) {
                fields.append(line).append('\n');
            }
        }
        return fields.toString();
    }

    /** Turns the example's addresses, files, clock and console into the test's. */
    private static String staged(String code) {
        return code.replaceAll("\"\\w+://[^\"]*\"", "standIn.apply($0)")
                .replace("Path.of(", "supplied.apply(")
                .replace("Instant.now()", "Instant.parse(\"2026-09-15T12:00:00Z\")")
                .replaceAll("System\\.(out|err)", "printed");
    }

    /** Returns what the block printed. */
    String run(ManualBlock block, ManualFolder folder, ManualServers servers) throws Throwable {
        assertThat(block.text())
                .as("It would reach the cluster of whoever runs the tests")
                .doesNotContain("KubernetesClientBuilder");
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Function<String, String> urls = servers::standInFor;
        Function<String, Path> files = folder::file;
        try {
            classes.loadClass(nameOf(block))
                    .getMethod("run", Function.class, Function.class, PrintStream.class)
                    .invoke(null, urls, files, new PrintStream(out, true, UTF_8));
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
        return out.toString(UTF_8);
    }

    @Override
    public void close() throws IOException {
        classes.close();
    }
}
