package io.gpuaas.cli;

import io.gpuaas.metrics.exporter.Dialects;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A site's own exporters, resources and engines. */
final class DialectFlags {
    @Option(
            names = "--dialects",
            paramLabel = "FILE",
            description = "YAML that describes exporters, resources or engines that gpuaas does not know.")
    @Nullable
    Path file;

    private @Nullable Dialects read;

    /** It is read once, as the file may be a pipe. */
    Dialects get() {
        if (read == null) {
            read = file == null ? Dialects.standard() : Dialects.read(file);
        }
        return read;
    }
}
