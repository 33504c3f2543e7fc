package io.gpuaas.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.zip.GZIPOutputStream;

/** Hands each parser input far beyond its limits, and prints what is not refused for the right reason. */
final class OversizedInputs {
    private static final int MEBIBYTE = 1 << 20;
    private static final String NESTED = "{\"a\":".repeat(100_000);
    private static final String ALIASES = "a: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]\n";

    private final Path folder;

    private OversizedInputs(Path folder) {
        this.folder = folder;
    }

    public static void main(String[] args) throws Exception {
        OversizedInputs inputs = new OversizedInputs(Path.of(args[0]));
        inputs.hugeFiles();
        inputs.hugeLines();
        inputs.deepNesting();
        inputs.manyValues();
        inputs.bombs();
        inputs.shortTextsThatExpand();
    }

    private void hugeFiles() throws Exception {
        Set<Parser> streamed =
                Set.of(Parser.FRAMES, Parser.RANGE_ANSWER, Parser.LABEL_VALUES, Parser.ACCESS_LOG, Parser.INCIDENT_LOG);
        for (Parser parser : Parser.values()) {
            if (!parser.target.equals("texts") && !streamed.contains(parser)) {
                expect(parser, zeros(fileOf(parser), 3L << 30), "limit");
            }
        }
    }

    private void hugeLines() throws Exception {
        for (Parser parser : List.of(Parser.USAGE, Parser.SACCT, Parser.OWNERS, Parser.ACCESS_LOG)) {
            expect(parser, zeros(fileOf(parser), 900 * MEBIBYTE), "limit of 4 MiB");
        }
        expect(Parser.CLUSTER_DUMP, "{\"kind\":\"" + "a".repeat(5 * MEBIBYTE), "exceeds");
        expect(Parser.KUEUE_DUMP, "kind: " + "a ".repeat(2 * MEBIBYTE), "prints: a line is over the limit of 1 MiB");
        expect(
                Parser.OTLP,
                "{\"resourceSpans\":[{\"scopeSpans\":[{\"spans\":[{\"name\":\"" + "a".repeat(MEBIBYTE),
                "limit");
        expect(Parser.LABEL_VALUES, "{\"data\":[\"" + "a".repeat(5 * MEBIBYTE), "exceeds");
        expect(Parser.PROMETHEUS_CONFIG, "a: " + "b".repeat(2 * MEBIBYTE), "limit of 1 MiB");
        expect(Parser.TIME, "1".repeat(MEBIBYTE), "no date");
        expect(Parser.MONEY, "USD " + "1".repeat(MEBIBYTE), "no amount");
        expect(Parser.DURATION, "1".repeat(MEBIBYTE) + "s", "no duration");
        expect(Parser.MATCHER, "a=~" + "b".repeat(MEBIBYTE), "limit");
        expect(Parser.MATCHER, "a=~[" + "b".repeat(MEBIBYTE), "limit");
    }

    private void deepNesting() throws Exception {
        for (Parser parser : List.of(Parser.RATE_CARD, Parser.OPENCOST_PRICES, Parser.OTLP)) {
            expect(parser, NESTED, "limit");
        }
        for (Parser parser : List.of(Parser.INSTANT_ANSWER, Parser.RANGE_ANSWER, Parser.CLUSTER_DUMP)) {
            expect(parser, NESTED, "nesting depth");
        }
        expect(Parser.SCENARIO, "a: " + "[".repeat(100_000), "nesting depth");
        expect(Parser.STATEMENT, NESTED, "damaged");
        expect(Parser.ADVICE, NESTED, "not valid JSON");
        expect(Parser.ACCESS_LOG, NESTED, "not valid JSON");
        expect(Parser.MATCHER, "a=~" + "(".repeat(10_000) + ")".repeat(10_000), "limit");
    }

    private void manyValues() throws Exception {
        expect(Parser.OPENCOST_PRICES, "[" + "1,".repeat(1_000_000) + "1]", "limit of 250000 values");
        expect(Parser.CLUSTER_DUMP, "{\"a\":[" + "{},".repeat(2_000_000), "limit of 500000");
        expect(Parser.RANGE_ANSWER, "{\"warnings\":[" + "\"a\",".repeat(1_000_000), "limit of 10000");
        expect(
                Parser.RANGE_ANSWER,
                "{\"data\":{\"result\":[{\"metric\":{" + "\"a\":\"b\",".repeat(500_000),
                "limit of 1024");
        // An unknown retention is no fault, so this must only not overflow.
        expect(Parser.RETENTION, "999999999y".repeat(20_000), "accepted");
        expect(Parser.USAGE, "start,end,model,gpus\n" + ",".repeat(MEBIBYTE), "500 columns");
        expect(Parser.USAGE, "\n".repeat(4 * MEBIBYTE), "no header");
    }

    private void bombs() throws Exception {
        Path log = folder.resolve("log.csv.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(log))) {
            Files.copy(zeros(folder.resolve("zeros"), 80 * MEBIBYTE), out);
        }
        expect(Parser.ACCESS_SHEET, log, "limit of 4 MiB");

        // One part, whose cluster's name claims 511 MiB.
        Path body = Files.write(folder.resolve("body"), new byte[] {1, -128, -128, -64, -1, 1});
        try (InputStream in = Files.newInputStream(zeros(body, 520 * MEBIBYTE))) {
            expect(Parser.LEDGER_2, Files.write(fileOf(Parser.LEDGER_2), Envelopes.ledger(2, in)), "limit of 512 MiB");
        }
        // A frame that claims 49 MB, and has none.
        expect(Parser.FRAMES, Files.write(fileOf(Parser.FRAMES), new byte[] {-128, -128, -80, 23, 0, 0, 0, 0}), "cut");
        expect(Parser.FRAMES, Files.write(fileOf(Parser.FRAMES), new byte[] {-1, -1, -1, -1, 7}), "limit");
    }

    private void shortTextsThatExpand() throws Exception {
        expect(Parser.RATE_CARD, ALIASES, "unknown key");
        expect(Parser.KUEUE_DUMP, ALIASES, "alias");
        expect(Parser.MATCHER, "a=~((b{1000}){1000}){1000}", "limit");
        expect(Parser.SACCT, seedWith(Parser.SACCT, "[01-03]", "[1-999999999]"), "limit");
        expect(Parser.SACCT, seedWith(Parser.SACCT, "[01-03]", "[1-999999999][2-1]"), "no list of nodes");
        expect(Parser.SACCT, seedWith(Parser.SACCT, "[01-03]", "[1-99999]" + "a".repeat(100_000)), "limit");
        expect(Parser.SACCT, seedWith(Parser.SACCT, "gpu=4", "gpu=999999999"), "no count");
        String huge = "1e999999999";
        expect(Parser.MONEY, "USD " + huge, "no amount");
        expect(Parser.USAGE, seedWith(Parser.USAGE, "0.5", huge), "no number");
        expect(Parser.RATE_CARD, seedWith(Parser.RATE_CARD, "2.50", huge), "no price");
        expect(Parser.KUEUE_DUMP, seedWith(Parser.KUEUE_DUMP, "2Ti", huge), "no quantity");
        expect(Parser.OTLP, seedWith(Parser.OTLP, "0.01", huge), "no number");
        expect(Parser.ADVICE, seedWith(Parser.ADVICE, "0.85", huge), "cannot be followed up");
        expect(Parser.STATEMENT, seedWith(Parser.STATEMENT, "\"number\": 1", "\"number\": " + huge), "damaged");
    }

    private static String seedWith(Parser parser, String old, String replacement) throws IOException {
        return Files.readString(parser.seed()).replace(old, replacement);
    }

    private Path fileOf(Parser parser) throws IOException {
        Path file = folder.resolve(parser.seed().getFileName());
        Files.deleteIfExists(file);
        return file;
    }

    /** The file is sparse, so it takes neither time nor disk. */
    private static Path zeros(Path path, long length) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.setLength(length);
        }
        return path;
    }

    private void expect(Parser parser, String text, String reason) throws Exception {
        expect(parser, Files.write(fileOf(parser), text.getBytes(UTF_8)), reason);
    }

    private static void expect(Parser parser, Path file, String reason) throws Exception {
        String refusal = parser.refusalOf(file).orElse("it was accepted");
        if (!refusal.contains(reason)) {
            System.out.println(parser + " should say '" + reason + "', but " + refusal);
        }
    }
}
