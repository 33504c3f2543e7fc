package io.gpuaas.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.UsageFile;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** The working folder of one block of the manual. A file that the block reads and has not written is supplied. */
record ManualFolder(Path path) {
    static final Path SUPPLIES = Needs.root().resolve("examples/cli/src/test/resources/manual/files");

    private static final Map<String, String> LIKE_AN_EXAMPLE = Map.of(
            "prices.yaml", "examples/prices.yaml",
            "policy.yaml", "examples/policy.yaml",
            "new-quota.yaml", "examples/portal/kueue.yaml");

    /** Where the block's file of that name is. There may be none. */
    Path file(String name) {
        if (name.startsWith("examples/")) {
            return Needs.root().resolve(name);
        }
        Path file = path.resolve(name);
        try {
            if (!Files.exists(file)) {
                supply(name, file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return file;
    }

    private void supply(String name, Path file) throws IOException {
        switch (name) {
            case "ledgers" ->
                LedgerFiles.write(
                        Meter.standard().read(UsageFile.read(file("examples/usage.csv")), Window.month("2026-09")),
                        file);
            case "gateway.jsonl.gz" -> {
                try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
                    out.write(Files.readString(file("examples/gateway.jsonl")).getBytes(UTF_8));
                }
            }
            case "openb_pod_list_default.csv" -> Files.copy(Needs.shared("traces/" + name), file);
            default -> {
                Path supply =
                        LIKE_AN_EXAMPLE.containsKey(name) ? file(LIKE_AN_EXAMPLE.get(name)) : SUPPLIES.resolve(name);
                if (Files.isRegularFile(supply)) {
                    Files.copy(supply, file);
                }
            }
        }
    }
}
